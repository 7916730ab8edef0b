"""Weka's ARFF: tables, dense or sparse, and relational series."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import UserError
from classlab.contract.reader import Cases, Reader, Source, Table, check_size
from classlab_readers.fields import at_line, numbered_lines, split_series, text_columns, to_numbers

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_SPARSE_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    values: list[str]
    """Of a nominal attribute."""


class Arff(Reader):
    """Weka's ARFF: a table, dense or sparse, or series in a relational attribute.

    The label is the attribute called class, or else the last, unless --target names another.
    """

    suffixes = (".arff",)

    def read(self, source: Source) -> Table | Cases:
        numbers, lines = numbered_lines(source, comment="%")
        start = next((index + 1 for index, line in enumerate(lines) if line[:5].lower() == "@data"), 0)
        attributes = list(_attributes(lines[:start]))
        if not attributes or start == len(lines):
            raise UserError(f"{source.name} needs @attribute lines, then @data, then its cases.")
        rows, numbers = lines[start:], numbers[start:]
        if any(attribute.type == "relational" for attribute in attributes):
            return replace(
                _series(source.name, attributes, rows, at_line(source, numbers)), lines=lambda: numbers
            )
        check_size(source.name, columns=len(attributes), values=len(attributes) * len(rows))
        columns = _cells(attributes, rows, at_line(source, numbers))
        typed = [_typed(*pair, at_line(source, numbers)) for pair in zip(attributes, columns, strict=True)]
        names = [attribute.name for attribute in attributes]
        target = next((name for name in names if name.lower() == "class"), names[-1])
        return Table(pa.Table.from_arrays(typed, names), target, lines=lambda: numbers)


def _attributes(header: list[str]) -> Iterator[_Attribute]:
    """Those inside a relational attribute only number its time steps."""
    inside = False
    for line in header:
        if line[:4].lower() == "@end":
            inside = False
        elif not inside and (match := _ATTRIBUTE.match(line)):
            nominal = match[2].startswith("{")
            kind = "nominal" if nominal else re.split(r"\W", match[2])[0].lower()
            values = _values(match[2][1:].rpartition("}")[0]) if nominal else []
            yield _Attribute(_unquoted(match[1]), kind, values)
            inside = kind == "relational"


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[0] != value[-1]:
        return value
    return re.sub(
        r"\\(.)", lambda match: {"n": "\n", "t": "\t", "r": "\r"}.get(match[1], match[1]), value[1:-1]
    )


def _values(text: str) -> list[str]:
    values = _VALUE.findall(text)
    return [_unquoted(value) for value in (values if text.endswith(",") else values[:-1])]


def _cells(attributes: list[_Attribute], rows: list[str], place: Callable[[int], str]) -> list[Any]:
    """Columns of text, with nulls for `?`."""
    text = "\n".join(rows)
    if not any(mark in text for mark in ("{", '"', "\\", " '", "%")):
        with suppress(pa.ArrowInvalid):
            columns = text_columns(text.encode(), len(attributes), quote="'", missing="?")
            if len(columns[0]) == len(rows):
                return columns
    cells = [_row(attributes, row, index, place) for index, row in enumerate(rows)]
    columns = [pa.array(column, pa.string()) for column in zip(*cells, strict=True)]
    return [pc.if_else(pc.equal(column, "?"), None, column) for column in columns]


def _row(attributes: list[_Attribute], row: str, index: int, place: Callable[[int], str]) -> list[str]:
    row = re.sub(r",\s*\{[\d.]+\}$", "", row)  # A case's weight.
    if row.startswith("{"):
        given = {int(j): _unquoted(value.strip()) for j, value in _SPARSE_ENTRY.findall(row)}
        values = [given.pop(j, (attribute.values or ["0"])[0]) for j, attribute in enumerate(attributes)]
        values += given.values()
    else:
        values = _values(row)
    if len(values) != len(attributes):
        raise UserError(
            f"{place(index)} has {len(values)} values, but there are {len(attributes)} attributes."
        )
    return values


def _typed(attribute: _Attribute, cells: Any, place: Callable[[int], str]) -> Any:
    if attribute.type in _NUMERIC:
        return pa.array(to_numbers(cells, lambda row: f"{place(row)}, attribute {attribute.name!r}"))
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.equal(cells, "?"), None, cells)
    return cells.dictionary_encode() if attribute.type == "nominal" else cells


def _series(name: str, attributes: list[_Attribute], rows: list[str], place: Callable[[int], str]) -> Cases:
    """A case is one quoted value, with `\\n` between its channels, and then its label."""
    if attributes[0].type != "relational" or len(attributes) > 2:
        raise UserError(f"{name} must have one relational attribute, and then the label.")
    cases, labels = [], []
    for index, row in enumerate(rows):
        channels, quote, rest = row[1:].partition(row[0])
        if row[0] not in "'\"" or not quote:
            raise UserError(f"{place(index)} must start with its series, in quotes.")
        cases.append(channels.removesuffix("\\n").split("\\n"))
        labels.append(_unquoted(rest.strip(", \t")))
    known = [None if label == "?" else label for label in labels]
    return Cases(split_series(cases, ",", place), known if len(attributes) == 2 else None)
