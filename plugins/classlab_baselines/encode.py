"""Frames with categories and gaps -> tables of finite numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlab.contract import Facts, Floats, Integers, Interval, Shape, Transformer, UserError


@dataclass(frozen=True)
class Levels:
    """The categories of one column that get a feature each, sorted, and the one that fills its gaps."""

    column: int
    names: tuple[str, ...]
    commonest: int


def medians(numbers: Floats) -> Floats:
    """The median of what is present in each column of (n_cases, n_columns); 0 where nothing is."""
    ordered = np.sort(numbers.T, axis=1)
    n_present = len(numbers) - np.isnan(ordered).sum(axis=1)
    columns = np.arange(len(ordered))
    middle: Floats = (ordered[columns, (n_present - 1) // 2] + ordered[columns, n_present // 2]) / 2
    return np.nan_to_num(middle)


def _as_categories(column: "pd.Series[Any]") -> tuple[NDArray[np.signedinteger], list[str]]:
    """Each cell's position among the column's values, −1 for a gap, and those values as text."""
    values = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    # A gap turns a column of whole numbers into floats, which must not rename its categories.
    names = [
        str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values.categories.tolist()
    ]
    return values.codes, names


def _levels(position: int, column: "pd.Series[Any]", most: int) -> Levels:
    codes, names = _as_categories(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(names)).tolist()
    # A category's type lists the test part's levels too: only those that occur here count.
    ranked = sorted((-count, name) for count, name in zip(counts, names, strict=True) if count)
    kept = sorted({name for _, name in ranked[:most]})
    return Levels(position, tuple(kept), kept.index(ranked[0][1]) if kept else -1)


def _level_numbers(levels: Levels, column: "pd.Series[Any]") -> Integers:
    """Each cell's position in `levels.names`, or −1."""
    codes, names = _as_categories(column)
    known = {name: number for number, name in enumerate(levels.names)}
    numbers: Integers = np.array([*(known.get(name, -1) for name in names), levels.commonest])
    return numbers.take(codes)


def _numbers(frame: pd.DataFrame, columns: Integers) -> Floats:
    part = frame if len(columns) == frame.shape[1] else frame.take(columns, axis=1)
    if all(dtype.kind in "fiub" for dtype in set(part.dtypes.tolist())):
        numbers = part.to_numpy(np.float64, na_value=np.nan)
    else:
        numbers = np.column_stack([_column_numbers(column) for _, column in part.items()])
    if np.isinf(numbers).any():
        case, column = np.argwhere(np.isinf(numbers))[0]
        raise UserError(
            f"Column {part.columns[column]!r} is infinite in case {case}: give a number, or leave it empty."
        )
    return numbers


def _column_numbers(column: "pd.Series[Any]") -> Floats:
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return pd.to_numeric(column.astype(object)).to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"Column {column.name!r} held numbers in training, so give it a number or a gap: {error}."
        ) from error


class Encode(Transformer):
    """Fill the gaps of a frame, and give each category a column of 0 and 1.

    A gap gets the training cases' median, or their commonest category. A category that training lacked is
    0 in all its column's features. The numeric columns come first, then the categories in sorted order.
    Times and durations count as seconds.

    max_levels: how many of a column's commonest categories get a feature. The rest count as unseen.
    """

    facts = Facts(takes="frame")
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_levels": [Interval(Integral, 1, None, closed="left")]
    }

    def __init__(self, max_levels: int = 100) -> None:
        self.max_levels = max_levels

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"max_levels": [10, 30, 100, 300]}

    def _fit(self, X: pd.DataFrame, y: Any) -> None:
        if X.empty:
            raise UserError(f"The frame has shape {X.shape}: at least one case and one column are needed.")
        types = X.dtypes.tolist()
        if np.dtype(object) in set(types):
            types = X.convert_dtypes().dtypes.tolist()
        numeric = np.array([dtype.kind in "fiubmM" for dtype in types])
        self.columns_ = [str(name) for name in X.columns.tolist()]
        self.numeric_ = np.flatnonzero(numeric)
        self.medians_ = medians(_numbers(X, self.numeric_))
        self.levels_ = [_levels(c, X.iloc[:, c], self.max_levels) for c in np.flatnonzero(~numeric).tolist()]

    def _transform(self, X: pd.DataFrame) -> Floats:
        X = self._in_training_order(X)
        numbers = _numbers(X, self.numeric_)
        start = numbers.shape[1]
        table = np.zeros((len(X), max(1, start + sum(len(levels.names) for levels in self.levels_))))
        table[:, :start] = np.where(np.isnan(numbers), self.medians_, numbers)
        for levels in self.levels_:
            found = _level_numbers(levels, X.iloc[:, levels.column])
            cases = np.flatnonzero(found >= 0)
            table[cases, start + found[cases]] = 1
            start += len(levels.names)
        return table

    def _in_training_order(self, X: pd.DataFrame) -> pd.DataFrame:
        names = [str(name) for name in X.columns.tolist()]
        unnamed = [str(position) for position in range(len(self.columns_))]
        if names == self.columns_ or (len(names) == len(unnamed) and unnamed in (names, self.columns_)):
            return X
        positions = {name: position for position, name in enumerate(names)}
        if missing := [name for name in self.columns_ if name not in positions]:
            raise UserError(f"The data lacks columns that training had: add {', '.join(map(repr, missing))}.")
        return X.take([positions[name] for name in self.columns_], axis=1)
