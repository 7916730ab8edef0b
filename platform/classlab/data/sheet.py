"""The tables that readers return, pooled, with tidy column names."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from classlab.contract import Integers, Note
from classlab.contract.reader import Table, check_size
from classlab.data.phrases import quoted
from classlab.data.spec import Spec
from classlab.data.words import Words, tidy, to_arrow
from classlab.errors import UserError, unknown


@dataclass(frozen=True, eq=False)
class Sheet:
    """Arrow columns by name."""

    name: str
    columns: Mapping[str, Any]
    part: Integers
    """For each row: 0 in the training part, 1 in the test part."""
    place: Callable[[int], str]
    """A row's file and line."""
    named: bool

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

    def words(self, name: str | None) -> Words:
        """A column as text; blanks alone for None."""
        return Words.of(self.columns[name]) if name else Words([], np.full(len(self.part), -1))

    def take(self, rows: Integers) -> Self:
        """These rows."""
        columns = dict(zip(self.columns, pa.table(dict(self.columns)).take(rows).columns, strict=True))
        return replace(self, columns=columns, part=self.part[rows], place=lambda row: self.place(rows[row]))

    def renamed(self, names: Sequence[str]) -> Self:
        """With these names for the columns, in order."""
        return replace(self, columns=dict(zip(names, self.columns.values(), strict=True)), named=True)


def _folded(name: str) -> str:
    return " ".join(tidy(name).casefold().replace("_", " ").split())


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
    train, *tests = (_sheet(name, table, spec, notes) for name, table in parts)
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
    absent, n = pa.nulls(len(test.part)), len(train.part)
    return replace(
        train,
        columns={
            k: _joined(v, test.columns.get(test.match(k) or "", absent)) for k, v in train.columns.items()
        },
        part=np.concatenate([train.part, test.part + 1]),
        place=lambda row: train.place(row) if row < n else test.place(row - n),
    )


def _joined(*columns: Any) -> Any:
    if columns[0].type != columns[1].type:
        columns = tuple(pa.array(Words.of(column).texts(), pa.string()) for column in columns)
    return pa.chunked_array([chunk for column in columns for chunk in getattr(column, "chunks", [column])])


def _sheet(name: str, table: Table, spec: Spec, notes: list[Note]) -> Sheet:
    cells = table.cells
    n_rows, n_columns = cells.shape
    check_size(name, rows=n_rows, columns=n_columns, values=n_rows * n_columns)
    if not n_rows or not n_columns:
        raise UserError(f"{name} has no rows of data.")
    if isinstance(cells, pd.DataFrame):
        roles = (spec.target, spec.group, spec.case, spec.time)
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
    place = table.place or (lambda row: f"row {row}")
    return Sheet(
        name,
        dict(zip(unique_names(spec.columns or written, notes), columns, strict=True)),
        np.zeros(n_rows, np.intp),
        lambda row: f"{name}, {place(int(row))}",
        table.named or bool(spec.columns),
    )


def _arrow_columns(frame: pd.DataFrame) -> list[Any]:
    """Floats are taken as one block, which is far quicker where there are thousands of columns."""
    is_float = (frame.dtypes == np.float64).to_numpy()
    floats = iter(np.ascontiguousarray(frame.iloc[:, is_float].to_numpy().T))
    return [
        pa.array(next(floats)) if plain else to_arrow(frame.iloc[:, j]) for j, plain in enumerate(is_float)
    ]
