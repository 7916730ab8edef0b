"""The `Cases` that readers return, checked and pooled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classlab.contract import Floats, Note, Series
from classlab.contract.reader import Cases, check_size
from classlab.data.sheet import unique_names
from classlab.errors import UserError

_LAYOUTS = "(n_cases, n_features), (n_cases, n_channels, n_times) or a list of (n_channels, n_times)"


def pooled(
    parts: Sequence[tuple[str, Cases]], notes: list[Note], known: Sequence[str]
) -> tuple[Series, list[str]]:
    """All parts' cases in float64, and their columns. Sparse ones get the `known` columns too."""
    columns, blocks = parts[0][1].columns, [_numbers(name, cases.X) for name, cases in parts]
    if all(cases.sparse for _, cases in parts):
        numbered = [list(map(int, cases.columns)) for _, cases in parts]
        every = [*(int(name) for name in known if name.isdecimal()), *(j for part in numbered for j in part)]
        low, high = min(every), max(every)
        margins = [(part[0] - low, high - part[-1]) for part in numbered]
        blocks = [np.pad(b, [(0, 0), m]) if any(m) else b for b, m in zip(blocks, margins, strict=True)]
        columns = list(map(str, range(low, high + 1)))
    if len({(block[0].ndim, len(block[0])) for block in blocks}) > 1:
        shapes = " and ".join(
            f"{block[0].shape} in {name}" for (name, _), block in zip(parts, blocks, strict=True)
        )
        raise UserError(f"A case has the shape {shapes}. Both parts need the same features or channels.")
    X = blocks[0] if len(blocks) == 1 else stacked([case for block in blocks for case in block])
    width = len(X[0])
    check_size(parts[0][0], cases=len(X), columns=width)
    if len(columns) not in (0, width):
        raise UserError(f"{parts[0][0]} has {width} columns, but {len(columns)} names for them.")
    return X, unique_names(columns, notes) if len(columns) else list(map(str, range(1, width + 1)))


def stacked(cases: Series) -> Series:
    """One array, if the series are equally long."""
    return np.array(cases) if isinstance(cases, list) and len({case.shape for case in cases}) == 1 else cases


def _numbers(name: str, X: Any) -> Series:
    if not hasattr(X, "__len__") or getattr(X, "ndim", 1) == 0 or not len(X):
        raise UserError(f"{name} has no cases.")
    if isinstance(X, np.ndarray) and X.dtype != object:
        check_size(name, cases=len(X), values=X.size)
        if X.ndim not in (2, 3) or not X.size:
            raise UserError(f"The cases of {name} have the shape {X.shape}, but must be {_LAYOUTS}.")
        return _floats(name, X)
    cases = [_floats(name, case) for case in X]
    if len({case.shape for case in cases}) == 1:
        return _numbers(name, np.array(cases))
    cases = [np.atleast_2d(case) for case in cases]
    for index, case in enumerate(cases):
        if case.ndim != 2 or not case.size or len(case) != len(cases[0]):
            raise UserError(
                f"Case {index} of {name} has the shape {case.shape}, and case 0 has {cases[0].shape}. "
                "Each series must be (n_channels, n_times), with the same channels."
            )
    return cases


def _floats(name: str, values: Any) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"The cases of {name} must be real numbers, laid out as {_LAYOUTS}: {error}."
        ) from error
