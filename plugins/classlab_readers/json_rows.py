"""JSON and JSON lines."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from classlab.contract import UserError
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.fields import numbered_lines
from classlab_readers.grid import left_out

_KEY = "(key)"


class Json(Reader):
    """A table in JSON: a record on each line, a list of records, or any layout that pandas writes.

    A nested value is the column `leaf.width`, and a list of numbers gives `x.1`, `x.2` and so on. Lists that
    differ in length, or hold anything else, are left out.
    """

    suffixes = (".json", ".jsonl", ".ndjson")

    def read(self, source: Source) -> Table:
        numbers, lines = numbered_lines(source)
        try:
            if not _are_lines(lines):
                return _table(*_rows(_parsed(source.text(), source, 1), source.wanted), source)
            records = [_parsed(line, source, number) for number, line in zip(numbers, lines, strict=True)]
            return replace(_table(records, (), source), place=None, lines=lambda: numbers)
        except RecursionError as error:
            raise ValueError("it is nested too deeply") from error


def _are_lines(lines: list[str]) -> bool:
    return len(lines) > 1 and lines[0][0] + lines[0][-1] in ("{}", "[]")


def _parsed(text: str, source: Source, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{source.name}, line {first_line + error.lineno - 1}"
        raise UserError(
            f"{where} is not JSON ({error.msg}, at character {error.colno}). Correct it."
        ) from error


def _rows(document: Any, wanted: Collection[str]) -> tuple[Any, tuple[str, ...]]:
    """The records, and those of their columns that only index them."""
    if not isinstance(document, dict):
        return document, ()
    values = list(document.values())
    match document:
        case {"columns": list(names), "data": list(rows)} if _all(list, rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows], ()
        case {"schema": dict(schema), "data": list(rows)}:
            return rows, tuple(schema.get("primaryKey", ()))
    if tables := [value for value in values if isinstance(value, list) and _all(dict, value)]:
        return tables[0] if len(tables) == 1 else None, ()
    if _all(list, values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)], ()
    if not _all(dict, values):
        return [document], ()
    if not _holds_records(document, wanted):
        keys = dict.fromkeys(key for column in values for key in column)
        document = {key: {name: column.get(key) for name, column in document.items()} for key in keys}
    return [{_KEY: key, **record} for key, record in document.items()], (_KEY,)


def _all(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _holds_records(document: dict[str, Any], wanted: Collection[str]) -> bool:
    """Whether objects within an object are rows. They may be columns, whose values have one type."""
    first = next(iter(document.values()))
    if any(name in first or name in document for name in wanted):
        return not any(name in document for name in wanted)
    is_mixed = len({isinstance(value, str) for value in first.values() if value is not None}) > 1
    return not all(map(str.isdecimal, first)) and (is_mixed or all(map(str.isdecimal, document)))


def _table(records: Any, index: tuple[str, ...], source: Source) -> Table:
    named = isinstance(records, list) and _all(dict, records)
    if not named and isinstance(records, list) and _all(list, records) and len(set(map(len, records))) == 1:
        records = [{str(j + 1): cell for j, cell in enumerate(row)} for row in records]
    elif not named:
        raise UserError(
            f'{source.name} must hold one list of records, such as {{"width": 2, "kind": "oak"}}.'
        )
    rows = [dict(_flat(record)) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    check_size(source.name, columns=len(names), values=len(names) * len(rows))
    columns, uneven = {}, []
    for name in names:
        cells = [row.get(name) for row in rows]
        if not any(isinstance(cell, list) for cell in cells):
            columns[name] = cells
        elif width := _vector_length(cells):
            check_size(source.name, values=(len(columns) + width) * len(rows))
            columns |= {f"{name}.{j + 1}": [cell and cell[j] for cell in cells] for j in range(width)}
        else:
            uneven.append(name)
    return Table(
        pd.DataFrame(columns, dtype=object),
        named=named,
        place=lambda row: f"record {row + 1}",
        notes=(left_out(uneven, "lists, but not of equally many numbers"),) * bool(uneven),
        unused=dict.fromkeys(index, "the table's index"),
    )


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _vector_length(cells: list[Any]) -> int:
    """0 unless the cells are lists of equally many numbers."""
    given = [cell for cell in cells if cell is not None]
    if not _all(list, given) or len(set(map(len, given))) > 1:
        return 0
    return len(given[0]) * all(isinstance(x, int | float | None) for cell in given for x in cell)
