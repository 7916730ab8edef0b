"""Orange's tables, whose header gives each column's type and role."""

import csv
import re
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import UserError
from classlab.contract.reader import Source, Table
from classlab_readers.delimited import Delimited

_LINE_END = re.compile(r"\r\n?|\n")
_SAMPLED_LINES = 12
_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ROLES = {"c", "class", "m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"(?=[cmiwCDTS]{1,2}#)([cmiw]?)([CDTS]?)([cmiw]?)#(.+)")


class _Variable(NamedTuple):
    name: str
    type: str
    role: str
    """As the type, one letter in lower case, or none."""


class Orange(Delimited):
    """Orange's tables: rows of names, types and roles, or names with flags, as in `cD#species`.

    The class is the label. Meta, ignored, weight and string columns are no features.
    """

    suffixes = ()

    @classmethod
    def confidence(cls, source: Source) -> float:
        if source.path.is_dir() or source.suffix not in Delimited.suffixes or source.header is False:
            return 0
        return 2 * bool(_header(source.head(2**20).decode(errors="replace"))[0])

    def read(self, source: Source) -> Table:
        variables, n_rows, separator = _header(text := source.text())
        if not variables:
            raise UserError(f"{source.name} lacks Orange's header, with the columns' types and roles.")
        # Blank lines stand in for the header's, so that the rows keep their numbers.
        names = separator.join(f"v{j}" for j in range(len(variables)))
        body = names + "\n" * n_rows + "".join(_LINE_END.split(text, n_rows)[n_rows:])
        table = Delimited(separator).parse(replace(source, header=True), body.encode())
        columns = [pc.if_else(pc.equal(column, "~"), None, column) for column in table.cells.columns]
        typed = [
            c.dictionary_encode() if v.type == "d" else c for v, c in zip(variables, columns, strict=True)
        ]
        target = next((each.name for each in variables if each.role == "c"), None)
        unused = [each.name for each in variables if (each.role or each.type == "s") and each.name != target]
        return replace(
            table,
            cells=pa.Table.from_arrays(typed, [each.name for each in variables]),
            target=target,
            unused=dict.fromkeys(unused, "the header marks such a column as no feature"),
        )


def _header(text: str) -> tuple[list[_Variable], int, str]:
    """The variables (none if it is not Orange's), the last line that declares them, and the separator."""
    lines = _LINE_END.split(text.removeprefix("\ufeff"), _SAMPLED_LINES)[:_SAMPLED_LINES]
    separator = max("\t,;", key="".join(lines).count)
    try:
        cells = ([cell.strip() for cell in next(csv.reader([line], delimiter=separator))] for line in lines)
        rows = {number: row for number, row in enumerate(cells, 1) if any(row)}
    except csv.Error:
        rows = {}
    filled = list(rows.values())
    for names, types, flags, last in zip(filled, filled[1:], filled[2:], list(rows)[2:], strict=False):
        if _are_declarations(types, flags):
            blanks = [""] * len(names)
            return list(map(_declared, names, types + blanks, flags + blanks)), last, separator
    first, names = next(iter(rows.items()), (0, []))
    matches = list(map(_PREFIXED.fullmatch, names))
    variables = [
        _Variable(match[4], match[2].lower(), match[1] or match[3]) if match else _Variable(name, "", "")
        for name, match in zip(names, matches, strict=True)
    ]
    is_flagged = any(each.role == "c" for each in variables) or all(matches)
    return variables if is_flagged else [], first, separator


def _are_declarations(types: list[str], flags: list[str]) -> bool:
    """A type may also be a list of values. Rows of one-letter categories can look much like both."""
    words = [word for cell in flags for word in re.split(r"(?<!\\) +", cell) if word and "=" not in word]
    if not _TYPES.intersection(types) or not _ROLES.issuperset(words):
        return False
    are_types = all(not cell or cell in _TYPES or " " in cell for cell in types)
    return are_types and (len(words) < len(types) or any(len(word) > 1 for word in words))


def _declared(name: str, type: str, flags: str) -> _Variable:
    role = next((word[0] for word in flags.split() if word in _ROLES), "")
    return _Variable(name, "d" if " " in type else "s" if type == "text" else type[:1], role)
