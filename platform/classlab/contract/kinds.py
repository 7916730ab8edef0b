"""The kinds of data that pass between steps, and their layouts.

frame       a DataFrame with names, categories and gaps
table       (n_cases, n_features), finite
series      (n_cases, n_channels, n_times), or a list of (n_channels, n_times_i)
gaussians   `Gaussians`
systems     `Systems`

A blend takes `probabilities`, (n_cases, n_members, n_classes): what its members say of cases they never saw.

A plugin may add a kind: any name, for any `Batch`.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from classlab.digest import digest
from classlab.errors import UserError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Labels: TypeAlias = NDArray[Any]
Series: TypeAlias = Floats | list[Floats]


@dataclass(frozen=True, eq=False)
class Split:
    """The rows to learn from and the rows to predict, each ascending. A row may be on neither side."""

    train: Integers
    test: Integers

    @cached_property
    def key(self) -> str:
        """Equal for equal splits."""
        return digest(self.train.astype("<i8").tobytes(), self.test.astype("<i8").tobytes())


@dataclass(frozen=True, eq=False)
class Batch:
    """Arrays that share their first axis, the case. Indexing with rows gives those cases."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Integers | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def shape(self) -> tuple[int, ...]:
        """(n_cases,), by which scikit-learn's splitters index a batch like an array."""
        return (len(self),)


@dataclass(frozen=True, eq=False)
class Gaussians(Batch):
    """Means (n, d) and covariances (n, d, d)."""

    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class Systems(Batch):
    """Linear dynamical systems x' = Ax, y = Cx: A (n, order, order) and C (n, n_channels, order)."""

    A: Floats
    C: Floats


class Precomputed:
    """What a component's `precompute` returns, and its `fit`, `transform` and `predict` accept as cases."""

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, rows: Integers) -> Self:
        raise NotImplementedError


def take(X: Any, rows: Integers) -> Any:
    """These cases of `X`, whatever its kind."""
    if isinstance(X, list):
        return [X[row] for row in rows]
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def squared_lengths(X: Floats) -> Floats:
    """‖x‖² along the last axis."""
    lengths: Floats = np.einsum("...j,...j->...", X, X)
    return lengths


def checked(kind: str, X: Any) -> Any:
    """`X` in the layout of `kind`: float64 and finite. A kind that a plugin added passes as it is."""
    return X if kind not in _CHECKS or isinstance(X, Precomputed) else _CHECKS[kind](X)


def is_clean_table(X: Any) -> bool:
    """Whether `X` is already a table: a test that costs a fiftieth of scikit-learn's conversion."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and X.size > 0 and _is_finite(X)


def _is_finite(X: Floats) -> bool:
    return bool(np.isfinite(X).all())


def _table(X: Any) -> Floats:
    table: Floats = X if is_clean_table(X) else check_array(X, dtype=np.float64)
    return table


def _series(X: Any) -> Series:
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.size:
        array = np.asarray(X, dtype=np.float64)
        if _is_finite(array):
            return array
    rows = X.to_numpy() if isinstance(X, pd.DataFrame) else X
    cases = [np.array(case, np.float64, copy=None, ndmin=2) for case in rows]
    if not cases:
        raise UserError("There are no series: at least one case is needed.")
    for index, case in enumerate(cases):
        if case.ndim != 2 or not case.size or len(case) != len(cases[0]):
            raise UserError(
                f"Case {index} has shape {case.shape}, but each series must be (n_channels, n_times), "
                f"with the {len(cases[0])} channels of case 0."
            )
        if not _is_finite(case):
            channel, step = np.argwhere(~np.isfinite(case))[0]
            raise UserError(
                f"Case {index}, channel {channel} holds {case[channel, step]} at step {step}: "
                "fill the gap, or leave the case out."
            )
    return np.array(cases) if len({case.shape for case in cases}) == 1 else cases


def _batch(cls: type[Batch], n_dimensions: tuple[int, int]) -> Callable[[Any], Batch]:
    names = [field.name for field in fields(cls)]

    def check(X: Any) -> Batch:
        if not isinstance(X, cls | tuple):
            raise UserError(f"Expected {cls.__name__}({', '.join(names)}), not {type(X).__name__}.")
        given = X if isinstance(X, tuple) else [getattr(X, name) for name in names]
        arrays = [np.asarray(array, dtype=np.float64) for array in given]
        if tuple(array.ndim for array in arrays) != n_dimensions or len({len(a) for a in arrays}) != 1:
            raise UserError(f"Shapes {[array.shape for array in arrays]} do not fit: {cls.__doc__}")
        if not all(map(_is_finite, arrays)):
            raise UserError(f"{cls.__name__} must be finite, but these hold NaN or infinity.")
        return cls(*arrays)

    return check


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "frame": lambda X: X if isinstance(X, pd.DataFrame) else pd.DataFrame(X),
    "table": _table,
    "series": _series,
    "gaussians": _batch(Gaussians, (2, 3)),
    "systems": _batch(Systems, (3, 3)),
}
