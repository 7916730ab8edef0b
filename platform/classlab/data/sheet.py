"""The tables that readers return, pooled, with tidy column names."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from classlab.contract import Integers, Note
from classlab.contract.reader import Cases, Table, check_size, folded
from classlab.data.categorical import Categorical, tidy, to_arrow
from classlab.data.phrases import quoted
from classlab.data.sources import one_each
from classlab.data.spec import Spec
from classlab.errors import UserError, unknown


@dataclass(frozen=True, eq=False)
class Sheet:
    """Arrow columns by name: `sheet[name]`. A column is put together only when it is asked for."""

    name: str
    columns: Mapping[str, int]
    cells: Callable[[int], Any]
    """The column at a position."""
    part: Integers
    """For each row: 0 in the training part, 1 in the test part."""
    place: Callable[[int], str]
    """A row's file and line."""
    lines: Callable[[], Integers]
    """Every row's line in its file."""
    named: bool

    def __getitem__(self, name: str) -> Any:
        return self.cells(self.columns[name])

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {_folded(name): name for name in reversed(list(self.columns))}

    def match(self, name: str | None) -> str | None:
        """The column with this name, or else with this name in another letter case."""
        return name if name is None or name in self.columns else self._by_folded.get(_folded(name))

    def find(self, name: str) -> str:
        """As `match`, but the column must be there."""
        if (found := self.match(name)) is not None:
            return found
        if not self.named:
            raise UserError(
                f"Unknown column {name!r} in {self.name}. It has no row of column names, so its columns "
                f"are numbered from 1 to {len(self.columns)}."
            )
        raise unknown("column", name, self.columns, self.name)

    def text(self, name: str | None) -> Categorical:
        """A column as text; blanks alone if there is no such column."""
        if name is None or name not in self.columns:
            return Categorical([], np.full(len(self.part), -1))
        return Categorical.of(self[name])

    def take(self, rows: Integers) -> Self:
        """These rows."""
        if len(rows) == len(self.part) and np.array_equal(rows, np.arange(len(rows))):
            return self
        return replace(
            self,
            cells=lambda j: self.cells(j).take(rows),
            part=self.part[rows],
            place=lambda row: self.place(rows[row]),
            lines=lambda: self.lines()[rows],
        )

    def with_column(self, name: str, cells: Any) -> Self:
        """With other cells in this column."""
        position = self.columns[name]
        return replace(self, cells=lambda j: cells if j == position else self.cells(j))

    def renamed(self, names: Sequence[str]) -> Self:
        """With these names for the columns, in order."""
        return replace(self, columns=dict(zip(names, self.columns.values(), strict=True)), named=True)


def _folded(name: str) -> str:
    return folded(tidy(name))


def unique_names(written: Iterable[object], notes: list[Note]) -> list[str]:
    """Tidy names: the third column is `unnamed 3` if it has none, and a second `x` is `x (2)`."""
    names = [" ".join(tidy(str(name)).split()) or f"unnamed {j + 1}" for j, name in enumerate(written)]
    taken, seen = set(names), Counter[str]()
    if len(taken) == len(names):
        return names
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[j] = f"{name} ({seen[name]})"
    renamed = quoted(name for name in names if name not in taken)
    notes.append(Note(f"Some columns share a name. The later ones are called {renamed}."))
    return names


def pooled(parts: Sequence[tuple[str, Table]], spec: Spec, notes: list[Note]) -> Sheet:
    """The training part's rows, and then any test part's, whose columns are matched by name."""
    train, *tests = (sheet_of(name, table, spec, notes) for name, table in parts)
    if not tests:
        return train
    [test] = tests
    if not (train.named and test.named) and len(test.columns) != len(train.columns):
        raise UserError(
            f"{test.name} has {len(test.columns)} columns and {train.name} has {len(train.columns)}. "
            "Without a row of column names, they need the same columns in the same order."
        )
    if not (train.named and test.named):
        test = test.renamed(list(train.columns))
    dropped = {train.match(name) for name in spec.drop}
    if missing := [name for name in train.columns if test.match(name) is None and name not in dropped]:
        raise UserError(
            f"{test.name} lacks {quoted(missing)}. A test part needs every column of {train.name}."
        )
    return _stacked(train, test)


def of_cases(parts: Sequence[tuple[str, Cases]]) -> Sheet:
    """The `y`, `groups` and `names` of ready-made cases, as far as every part has them."""
    keys = [key for key in ("y", "groups", "names") if all(getattr(c, key) is not None for _, c in parts)]
    sheets = []
    for name, cases in parts:
        columns = {key: to_arrow(one_each(getattr(cases, key), len(cases.X), key)) for key in keys}
        sheets.append(_of_columns(name, columns, len(cases.X), Table(None, lines=cases.lines)))
    return reduce(_stacked, sheets)


def _stacked(train: Sheet, test: Sheet) -> Sheet:
    in_test, n = [test.match(name) for name in train.columns], len(train.part)
    return replace(
        train,
        cells=lambda j: _joined(
            train.cells(j), test[name] if (name := in_test[j]) else pa.nulls(len(test.part))
        ),
        part=np.concatenate([train.part, test.part + 1]),
        place=lambda row: train.place(row) if row < n else test.place(row - n),
        lines=lambda: np.concatenate([train.lines(), test.lines()]),
    )


def _joined(*columns: Any) -> Any:
    if columns[0].type != columns[1].type:
        columns = tuple(pa.array(Categorical.of(column).texts(), pa.string()) for column in columns)
    return pa.chunked_array([chunk for column in columns for chunk in getattr(column, "chunks", [column])])


def sheet_of(name: str, table: Table, spec: Spec, notes: list[Note]) -> Sheet:
    """One part, with tidy names for its columns."""
    cells = table.cells
    n_rows, n_columns = cells.shape
    check_size(name, rows=n_rows, columns=n_columns, values=n_rows * n_columns)
    if not n_rows or not n_columns:
        raise UserError(f"{name} has no rows of data.")
    if isinstance(cells, pd.DataFrame):
        roles = (spec.target, spec.group, spec.case, spec.time, spec.id, spec.order)
        if levels := [
            level for level in cells.index.names if level and level in roles and level not in cells
        ]:
            cells = cells.reset_index(levels)
        written, columns = list(cells.columns), _arrow_columns(cells)
    else:
        written, columns = cells.column_names, cells.columns
    if spec.columns and len(spec.columns) != len(columns):
        raise UserError(f"{name} has {len(columns)} columns, but `columns` names {len(spec.columns)}.")
    if spec.target and written.count(spec.target) > 1:
        raise UserError(f"{name} has several columns called {spec.target!r}. Rename all but the labels' one.")
    by_name = dict(zip(unique_names(spec.columns or written, notes), columns, strict=True))
    return _of_columns(name, by_name, n_rows, replace(table, named=table.named or bool(spec.columns)))


def _of_columns(name: str, columns: dict[str, Any], n_rows: int, table: Table) -> Sheet:
    def lines() -> Integers:
        return np.asarray(table.lines()) if table.lines else np.arange(1, n_rows + 1)

    def place(row: int) -> str:
        if table.place:
            return f"{name}, {table.place(int(row))}"
        return f"{name}, line {lines()[row]}" if table.lines else f"{name}, row {row}"

    positions, part = {column: j for j, column in enumerate(columns)}, np.broadcast_to(np.intp(0), n_rows)
    return Sheet(name, positions, list(columns.values()).__getitem__, part, place, lines, table.named)


def _arrow_columns(frame: pd.DataFrame) -> list[Any]:
    """Floats are taken as one block, which is far quicker where there are thousands of columns."""
    is_float = (frame.dtypes == np.float64).to_numpy()
    floats = iter(np.ascontiguousarray(frame.iloc[:, is_float].to_numpy().T))
    return [
        pa.array(next(floats)) if plain else to_arrow(frame.iloc[:, j]) for j, plain in enumerate(is_float)
    ]
