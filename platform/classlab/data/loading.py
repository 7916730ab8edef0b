"""A data set's entry -> a `Dataset`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Dataset, checked
from classlab.contract.reader import Cases
from classlab.data.sources import paths_of, read_parts
from classlab.data.spec import Spec


def load(name: str, spec: Mapping[str, Any]) -> Dataset:
    """Read a data set."""
    parsed = Spec.parse(name, spec)
    paths = paths_of(parsed)
    X, y, groups, sizes, columns = [], [], [], [], ()
    for _, part in read_parts(parsed, paths):
        if isinstance(part, Cases):
            X.append(part.X)
            y += [str(label) for label in part.y]
            columns = tuple(part.columns)
        else:
            frame = part.cells if isinstance(part.cells, pd.DataFrame) else part.cells.to_pandas()
            frame.columns = list(parsed.columns or frame.columns)
            y += [str(label).strip() for label in frame.pop(parsed.target or part.target)]
            if group := parsed.group or part.group:
                groups += list(frame.pop(group).astype(str))
            frame = frame.drop(columns=list(parsed.drop))
            X.append(frame if not paths else frame.to_numpy(float))
            columns = tuple(frame.columns)
        sizes.append(len(y))
    pooled: Any = X[0]
    if not isinstance(pooled, pd.DataFrame):
        pooled = [np.asarray(case, float) for part in X for case in part]
        pooled = np.array(pooled) if pooled[0].ndim == 1 else checked("series", pooled)
    units = np.unique(groups, return_inverse=True)[1] if groups else None
    n_train = sizes[0] if len(sizes) > 1 else None
    named = np.array(groups) if groups else None
    return Dataset(pooled, np.array(y), columns, named, units, n_train, files=tuple(map(str, paths)))
