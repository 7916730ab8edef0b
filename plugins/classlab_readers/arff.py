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
_SPACED_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_START = re.compile(rb"(\xef\xbb\xbf)?(\s*%[^\r\n]*+)*+\s*@relation\s", re.IGNORECASE)
_KEEL_ROLE = re.compile(r"@(input|output)s?\s+(.*)", re.IGNORECASE)
_GAPS = pa.array(["?", "<null>"])
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    values: list[str]
    """Of a nominal attribute."""


class Arff(Reader):
    """Weka's ARFF: a table, dense or sparse, or series in a relational attribute. Also KEEL's .dat.

    The label is KEEL's output, the attribute called class, or else the last, unless --target names another.
    """

    suffixes = (".arff",)

    @classmethod
    def confidence(cls, source: Source) -> float:
        return 2 if not source.path.is_dir() and _START.match(source.head()) else super().confidence(source)

    def read(self, source: Source) -> Table | Cases:
        numbers, lines = numbered_lines(source, comment="%")
        lines = [_BEFORE_COMMENT.findall(line)[0].rstrip() if "%" in line else line for line in lines]
        start = next((index + 1 for index, line in enumerate(lines) if line[:5].lower() == "@data"), 0)
        attributes = list(_attributes(lines[:start], at_line(source, numbers)))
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
        roles = {role[1].lower(): _values(role[2]) for role in map(_KEEL_ROLE.match, lines[:start]) if role}
        usual = [*roles.get("output", []), *(name for name in names if name.lower() == "class"), names[-1]]
        inputs = {name.casefold() for name in (*roles.get("input", names), usual[0])}
        unused = {name: "not among the file's @inputs" for name in names if name.casefold() not in inputs}
        return Table(pa.Table.from_arrays(typed, names), usual[0], lines=lambda: numbers, unused=unused)


def _attributes(header: list[str], place: Callable[[int], str]) -> Iterator[_Attribute]:
    """Those inside a relational attribute only number its time steps."""
    inside = False
    for index, line in enumerate(header):
        if line[:4].lower() == "@end":
            inside = False
        elif not inside and (match := _ATTRIBUTE.match(line)):
            nominal = match[2].startswith("{")
            kind = "nominal" if nominal else re.split(r"\W", match[2])[0].lower()
            if nominal and "}" not in match[2]:
                raise UserError(
                    f"{place(index)}: the list of values never ends. Close it with }}, "
                    "and put quotes around any value with a %, which starts a comment."
                )
            listed = match[2][1:].rpartition("}")[0]
            values = (_values if "," in listed else _spaced_values)(listed) if nominal else []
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


def _spaced_values(text: str) -> list[str]:
    """Tabs and spaces part values as commas do. Many files leave a value with a space unquoted, though."""
    return list(map(_unquoted, _SPACED_VALUE.findall(text)))


def _cells(attributes: list[_Attribute], rows: list[str], place: Callable[[int], str]) -> list[Any]:
    """Columns of text."""
    text = "\n".join(rows)
    if not any(mark in text for mark in ("{", '"', "\\", " '", "\t'")):
        with suppress(pa.ArrowInvalid):
            columns = text_columns(text.encode(), len(attributes), quote="'", missing="?")
            if len(columns[0]) == len(rows):
                return columns
    cells = [_row(attributes, row, index, place) for index, row in enumerate(rows)]
    return [pa.array(column, pa.string()) for column in zip(*cells, strict=True)]


def _row(attributes: list[_Attribute], row: str, index: int, place: Callable[[int], str]) -> list[str]:
    row = re.sub(r",\s*\{[\d.]+\}$", "", row)  # A case's weight.
    if row.startswith("{"):
        given = {int(j): _unquoted(value.strip()) for j, value in _SPARSE_ENTRY.findall(row)}
        values = [given.pop(j, (attribute.values or ["0"])[0]) for j, attribute in enumerate(attributes)]
        values += given.values()
    elif len(values := _values(row)) != len(attributes) and len(_spaced_values(row)) == len(attributes):
        values = _spaced_values(row)
    if len(values) != len(attributes):
        raise UserError(
            f"{place(index)} has {len(values)} values, but there are {len(attributes)} attributes."
        )
    return values


def _typed(attribute: _Attribute, cells: Any, place: Callable[[int], str]) -> Any:
    cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(cells, _GAPS), None, cells)
    if attribute.type in _NUMERIC:
        return pa.array(to_numbers(cells, lambda row: f"{place(row)}, attribute {attribute.name!r}"))
    if attribute.type != "nominal":
        return cells
    declared = pa.array([None, "", *map(str.strip, attribute.values)], pa.string())
    if (row := pc.index(pc.is_in(cells, declared), False).as_py()) >= 0:
        raise UserError(
            f"{place(row)}: {cells[row].as_py()[:40]!r} is not among the values that the attribute "
            f"{attribute.name!r} declares. Correct it, or add it to the @attribute line."
        )
    return cells.dictionary_encode()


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
    known = _typed(attributes[1], pa.array(labels), place).to_pylist() if len(attributes) == 2 else None
    return Cases(split_series(cases, ",", place), known)
