"""Typed columns side by side, and which of them are no features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Note
from classlab.data.columns import DATE, NUMBER, Column
from classlab.data.phrases import counted, listed
from classlab.errors import UserError

_LARGEST = 1e150
_INDEX_NAME = re.compile(r"unnamed:? [01]|__index_level_\d+__", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(?:.*[ _.-])?(?:id|idx|index|row|no|nr|#)\.?)|.*[a-z](?:Id|ID)")
_DATE_NAME = re.compile(r"(.*[ _])?(date|datetime|timestamp)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Features:
    """(n_rows, n_columns) values: numbers, or positions in a column's categories. NaN is a missing cell."""

    names: Sequence[str]
    values: Floats
    types: Mapping[str, str] = field(default_factory=dict)
    """Of the columns that are not plain numbers."""
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    n_limits: Sequence[int] = ()
    """For each column, as it was read: how many cells gave only a limit, such as `<0.05`."""

    @classmethod
    def of(cls, names: Sequence[str], columns: Iterable[Column], n_rows: int) -> Self:
        """Takes the columns one at a time, so that only one is held twice."""
        values, types, categories = np.empty((n_rows, len(names)), order="F"), {}, {}
        n_limits = []
        for j, (name, column) in enumerate(zip(names, columns, strict=True)):
            values[:, j] = column.values
            n_limits.append(column.n_limits)
            if column.type != NUMBER:
                types[name] = column.type
            if column.type == "category":
                categories[name] = column.categories
        return cls(names, values, types, categories, n_limits)

    def select(self, names: Sequence[str]) -> Self:
        """These columns, in this order."""
        if list(names) == list(self.names):
            return self
        position = {name: j for j, name in enumerate(self.names)}
        types = {name: self.types[name] for name in names if name in self.types}
        categories = {name: self.categories[name] for name in names if name in self.categories}
        return type(self)(names, self.values[:, [position[name] for name in names]], types, categories)

    def finite(self, notes: list[Note]) -> Self:
        """With infinities as missing cells. Numbers that are too large to compute with are refused."""
        check_magnitudes(self.values.T, self.names)
        infinite = np.isinf(self.values)
        if not infinite.any():
            return self
        notes.append(Note(f"Infinite values count as missing: {self.tally(infinite)}."))
        return replace(self, values=np.where(infinite, np.nan, self.values))

    def limits(self) -> list[Note]:
        """Says how cells that give only a limit were read, if there are any."""
        text = "A value below a limit, such as <0.1, is read as half the limit, and one above as the limit"
        return [Note(f"{text}: {self.tally(np.array([self.n_limits]))}.")] if any(self.n_limits) else []

    def tally(self, cells: Any) -> str:
        """How many of these cells there are, and in which columns."""
        counts = cells.sum(axis=0)
        columns = listed(f"{counts[j]:,} in {self.names[j]!r}" for j in np.flatnonzero(counts).tolist())
        return f"{counted(int(counts.sum()), 'cell')} ({columns})"

    def laid_out(self, as_frame: bool = False) -> Any:
        """A table; or a frame, if there are categories or missing cells."""
        if not (as_frame or self.categories or np.isnan(self.values).any()):
            return np.require(self.values, requirements=["C", "W"])
        frame = pd.DataFrame(self.values, columns=list(self.names))
        for name, categories in self.categories.items():
            codes = np.nan_to_num(frame[name].to_numpy(), nan=-1).astype(np.intp)
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(list(categories), dtype="str"))
        return frame


def check_magnitudes(columns: Floats, names: Sequence[str]) -> None:
    """Refuse finite numbers whose squares, once summed, overflow. `columns` is (n_columns, ...)."""
    huge = (columns > _LARGEST) | (columns < -_LARGEST)
    if huge.any() and (huge := huge & np.isfinite(columns)).any():
        first = tuple(np.argwhere(huge)[0])
        value = float(columns[first])
        raise UserError(
            f"The column {names[first[0]]!r} holds {value!r}, and numbers past {_LARGEST:g} are too large to "
            f"compute with. If it stands for no value, add --missing={value!r}. Otherwise rescale the column."
        )


def unfit_columns(features: Features, part: Integers) -> dict[str, str]:
    """The columns that cannot tell a new case's class, or would seem to through the order of the rows."""
    values, names = features.values, features.names
    reasons = {}
    for j in np.flatnonzero(np.isnan(values[0])).tolist():
        if np.isnan(values[:, j]).all():
            reasons[names[j]] = "no values"
    for j in _possible_numbering(features):
        if names[j] not in features.types and _numbers_rows(names[j], values[:, j], part):
            reasons[names[j]] = "only a numbering of the rows (--keep uses it)"
    for j, name in enumerate(names):
        if features.types.get(name) == DATE or (name not in features.types and _DATE_NAME.fullmatch(name)):
            reasons[name] = "dates or times (--keep reads them as numbers)"
        elif name in features.categories and _names_rows(len(features.categories[name]), values[:, j]):
            reasons[name] = "ids or free text, different in most rows (--keep reads them as categories)"
    return reasons


def id_column(features: Features, unfit: Sequence[str]) -> str | None:
    """An unfit column that is different in every row; by choice, one that is named like an id."""
    columns = dict(zip(unfit, features.select(unfit).values.T, strict=True))
    distinct = (name for name, values in columns.items() if pd.Index(values).is_unique)
    undated = [name for name in distinct if features.types.get(name) != DATE]
    return min(
        undated, key=lambda name: (not _ID_NAME.fullmatch(name), name not in features.types), default=None
    )


def repeated_ids(features: Features) -> list[str]:
    """Columns that are named like ids, and so may say which rows belong together."""
    return [name for name in features.names if name.lower().endswith("id") and _ID_NAME.fullmatch(name)]


def _possible_numbering(features: Features) -> list[int]:
    """A look at the first rows spares nearly every column a look at all of them."""
    head = np.sort(features.values[:16], axis=0)
    whole = ~np.asarray((head > np.floor(head)).any(axis=0))
    distinct = ~np.asarray((np.diff(head, axis=0) == 0).any(axis=0))
    whole[2:] &= distinct[2:]  # An index comes first, and repeats where frames were stacked.
    return list(np.flatnonzero(whole))


def _numbers_rows(name: str, values: Floats, part: Integers) -> bool:
    if 0 < (gaps := np.isnan(values)).sum() <= len(values) // 10:  # As where --missing 99 meets row 99.
        values, part = values[~gaps], part[~gaps]
    if _INDEX_NAME.fullmatch(name):
        return bool((values == np.round(values)).all())
    values = values[part == 0]  # A test part may start again from 1.
    steps, n = np.diff(values), len(values)
    if n < 5 or not (values == np.round(values)).all():
        return False
    named, span = bool(_ID_NAME.fullmatch(name)), np.ptp(values) + 1
    if (steps > 0).all() or (steps < 0).all():
        return named or bool(span <= (2 * n if n >= 20 else n))
    return (named or bool(span == n >= 20)) and len(pd.unique(values)) == n


def _names_rows(n_categories: int, values: Floats) -> bool:
    n_filled = int((~np.isnan(values)).sum())
    return 5 <= n_categories == n_filled or n_categories > max(20, min(n_filled // 2, 1000))
