"""What a draft holds that may tie cases together: its columns, used or not, and its cases' names."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers
from classlab.data.categorical import to_arrow
from classlab.data.columns import CATEGORY, DATE, NUMBER, Column, ColumnParser
from classlab.data.copies import first_equals
from classlab.data.dependence.likeness import MOST_COORDINATES, at_edges, outlines, spread
from classlab.data.dependence.subjects import Candidate, stems
from classlab.data.dependence.time_order import Succession, possible_clocks
from classlab.data.draft import Draft
from classlab.errors import UserError

NAMES = "the cases' names"
_MOST_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class Clues:
    """A draft's cases as points, and the columns that may say whose they are, or when they were taken."""

    draft: Draft
    source: Any = None
    """The DataFrame that it was read from, if any, whose index is a clue too."""

    @property
    def classes(self) -> Integers:
        return self.draft.labels.codes

    @cached_property
    def points(self) -> Floats:
        """(n_cases, n_coordinates): some of a table's columns, or the outlines of series."""
        if self.draft.series is not None:
            return outlines(self.draft.series)
        return self.draft.features.select(self._coordinates).values

    @cached_property
    def measures(self) -> Floats:
        """The points, with categories blanked, whose codes have no order."""
        is_category = [name in self.draft.features.categories for name in self._coordinates]
        return np.where(is_category, np.nan, self.points) if any(is_category) else self.points

    @cached_property
    def distinct(self) -> tuple[Integers, Integers]:
        """The cases that equal no earlier one; and for every case, the position among them of its equal."""
        firsts = first_equals(self.points)
        is_first = firsts == np.arange(len(firsts))
        return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[firsts]

    @cached_property
    def _coordinates(self) -> list[str]:
        names = self.draft.features.names if self.draft.series is None else []
        return [names[j] for j in spread(len(names), MOST_COORDINATES)]

    def _coordinate(self, name: str) -> int | None:
        return self._coordinates.index(name) if name in self._coordinates else None

    def _features(self, positions: Integers) -> dict[str, Column]:
        features = self.draft.features
        names = {features.names[j]: j for j in at_edges(positions.tolist(), _MOST_COLUMNS)}
        return {
            name: Column(
                features.values[:, j], features.types.get(name, NUMBER), features.categories.get(name, ())
            )
            for name, j in names.items()
        }

    @cached_property
    def _unused(self) -> dict[str, Column]:
        """The columns that are no features, dropped ones too: a subject with no name is still one."""
        reading, cases, columns = self.draft.reading, self.draft.cases, {}
        taken = {*self.draft.features.names, reading.target, reading.group, reading.case}
        cells = {
            name: cases[name]
            for name in at_edges(
                [n for n in reading.layout if n not in taken and n in cases.columns], _MOST_COLUMNS
            )
        }
        if isinstance(self.source, pd.DataFrame) and not isinstance(
            index := self.source.index, pd.RangeIndex
        ):
            for level, name in enumerate(index.names):
                if name not in cases.columns:
                    cells[str(name or "index")] = to_arrow(index.get_level_values(level)[cases.lines() - 1])
        for name, column in cells.items():
            with suppress(UserError):  # Nothing asked that it be understood.
                columns[name] = ColumnParser(name, cases.place, reading.decimal or ".").parse(column)
        return columns

    def candidates(self) -> Iterator[Candidate]:
        """Texts, their stems, and whole numbers."""
        columns = dict(self._unused)
        if self.draft.series is None:
            head = self.draft.features.values[spread(len(self.classes), 32)]
            is_whole = ~(head > np.floor(head)).any(axis=0)
            is_varied = (np.diff(np.sort(head, axis=0), axis=0) > 0).sum(axis=0) >= 3
            columns |= self._features(np.flatnonzero(is_whole & is_varied))
        for name, column in columns.items():
            if column.type == CATEGORY:
                codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
                labels, some = self.draft.labels, spread(len(codes), 32)
                spells_label = all(
                    codes[i] >= 0 and labels.values[labels.codes[i]] in column.categories[codes[i]]
                    for i in some
                )
                yield Candidate(
                    name, codes, column.categories, self._coordinate(name), spells_label=spells_label
                )
                yield from stems(name, codes, column.categories)
            elif column.type == NUMBER:
                codes, levels = pd.factorize(column.values, sort=True)
                if not (levels % 1).any():
                    yield Candidate(name, codes, levels, self._coordinate(name))
        if self.draft.names is not None:
            names = (
                [name.rpartition("[")[0] for name in self.draft.names]
                if self.draft.reading.window
                else self.draft.names
            )
            codes, levels = pd.factorize(np.array(names, dtype=object))
            yield from stems(self.draft.reading.case or NAMES, codes, list(levels))

    def possible_clocks(self) -> dict[str, Column]:
        """Dates, and the numbers that may be times."""
        columns = {
            name: column
            for name, column in self._unused.items()
            if column.type == DATE
            or (column.type != CATEGORY and len(possible_clocks(column.values[:, None])))
        }
        if self.draft.series is None:
            features = self._features(possible_clocks(self.draft.features.values))
            columns |= {name: column for name, column in features.items() if column.type != CATEGORY}
        return {name: column for name, column in columns.items() if np.isfinite(column.values).mean() >= 0.9}

    def succession(self, times: Floats, name: str = "", rows: Integers | None = None) -> Succession:
        """Of these cases, or of all, in the order of the column `name`."""
        if rows is not None:
            times = np.where(np.isin(np.arange(len(times)), rows), times, np.nan)
        return Succession(times, self.measures, self.classes, self._coordinate(name))

    def without(self, reasons: dict[str, str]) -> "Clues":
        """With these columns left out of the features."""
        if not reasons:
            return self
        draft = self.draft.select([name for name in self.draft.features.names if name not in reasons])
        return replace(self, draft=replace(draft, left_out={**draft.left_out, **reasons}))
