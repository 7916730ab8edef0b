"""A data set's entry -> a `Dataset`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from classlab.contract import Dataset, Note
from classlab.contract.reader import Cases, Source, Table
from classlab.data import audit
from classlab.data.draft import Draft, from_cases, from_tables
from classlab.data.sources import paths_of, read_parts
from classlab.data.spec import Spec
from classlab.errors import UserError


def load(name: str, spec: Mapping[str, Any]) -> Dataset:
    """Read, type and audit the data that one entry of the `dataset` group describes."""
    parsed, notes = Spec.parse(name, spec), list[Note]()
    paths = paths_of(parsed)
    draft = _draft(parsed, paths, notes)
    n_train = int((draft.part == 0).sum()) if len(paths) > 1 else None
    if n_train in (0, len(draft.part)):
        raise UserError(f"{paths[bool(n_train)].name} has no labelled cases. Both parts need their labels.")
    units = audit.units_of(draft, parsed.duplicates, notes)
    X = draft.features.laid_out() if draft.series is None else draft.series
    return Dataset(
        X,
        draft.labels.texts(),
        tuple(draft.features.names),
        draft.groups.texts("(none)") if draft.groups else None,
        units,
        n_train,
        tuple(dict.fromkeys([*audit.overview(draft), *notes, *audit.findings(draft, units)])),
        _reading(draft, parsed, paths, isinstance(X, pd.DataFrame)),
        tuple(map(str, paths)),
    )


def _draft(spec: Spec, paths: list[Path], notes: list[Note]) -> Draft:
    parts = read_parts(spec, paths)
    notes += [note for _, part in parts for note in part.notes]
    tables = [(name, part) for name, part in parts if isinstance(part, Table)]
    cases = [(name, part) for name, part in parts if isinstance(part, Cases)]
    if tables and cases:
        raise UserError(
            f"{tables[0][0]} and {cases[0][0]} are laid out differently. Save both in one format."
        )
    return from_tables(tables, spec, notes) if tables else from_cases(cases, spec, notes)


def _reading(draft: Draft, spec: Spec, paths: list[Path], is_frame: bool) -> dict[str, Any]:
    features = draft.features
    return draft.reading | {
        "kind": "series" if draft.series is not None else "frame" if is_frame else "table",
        "columns": list(features.names),
        "types": dict(features.types),
        "categories": {name: list(categories) for name, categories in features.categories.items()},
        "window": spec.window,
        "stride": spec.stride,
        "suffix": Source(paths[0]).suffix if paths else None,
        "reader": spec.reader,
        "options": dict(spec.options) if paths else {},
    }
