"""Delimited text: CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa

from classlab.contract import Integers, UserError
from classlab.contract.reader import Reader, Source, Table, check_size, folded
from classlab_readers.endings import without_terminators
from classlab_readers.fields import text_columns
from classlab_readers.grid import SAMPLED_ROWS, Heading, find_heading, table_of

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATORS = "\t;,| "
_SAMPLED_BYTES = 2**18
_LONG_BYTES = 2**27
"""From this size on, a compiled parser saves the time that it takes to load."""
_PLAIN = re.compile(r"-?(?=[\d.]{1,16}(e|$))\d+\.?\d*(e[-+]?\d+)?", re.IGNORECASE)
_COMMENTS = ("#", "```")


class Delimited(Reader):
    """Delimited text: CSV, TSV and their kin, plain or compressed.

    The separator is a comma, a semicolon, a tab, a bar or a run of spaces, unless `separator` names it.
    """

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")

    def __init__(self, separator: str | None = None) -> None:
        self.separator = separator

    @classmethod
    def confidence(cls, source: Source) -> float:
        if source.path.is_dir():
            return 0
        return super().confidence(source) or 0.1 * (bool(source.encoding) or b"\0" not in source.head())

    def read(self, source: Source) -> Table:
        return self.parse(source, source.utf8())

    def parse(self, source: Source, content: bytes) -> Table:
        """From the source's content, in UTF-8."""
        if self.separator is not None and len(str(self.separator).encode()) != 1:
            raise UserError(f"The separator must be one plain character, not {self.separator!r}.")
        if re.match(rb'\s*(\{\s*"|\[\s*[\[{]|<[?!a-z][^,;\t\n]*>\s*[<\n])', content[:200]):
            raise UserError(
                f"{source.name} looks like JSON, XML or HTML, not a table. Save it as CSV; "
                "or if it is JSON, end its name in .json."
            )
        if declared := re.match(rb'"?sep=(.)"?[,;]*(?=[\r\n])', content):
            content = content[declared.end() :]
        if not (self.separator == ";" or declared):
            content = without_terminators(content)
        separator = self.separator or (declared[1].decode() if declared else _separator(content))
        text = _Text(source.name, content, separator)
        head = text.head()
        heading = find_heading([record.cells for record in head], source)
        if heading.start == len(head):
            raise UserError(
                f"{source.name} has no rows of data below its header. If it has none, add --no-header."
            )
        heading = _with_row_names(heading, head[heading.start :])
        rows = head[heading.start :]
        body = _Body(text, rows[0], len(heading.names or rows[0].cells), heading.names)
        columns = body.measurements(rows, source.verbatim) or body.columns()
        table = table_of(columns, heading, partial(body.lines, len(columns[0])))
        parsed = (cell for a, cell in zip(columns, rows[0].cells, strict=False) if a.type == pa.float64())
        return replace(table, decimal="." if any("." in cell for cell in parsed) else None)


class _Record(NamedTuple):
    cells: list[str]
    line: int
    offset: int


@dataclass(frozen=True)
class _Text:
    name: str
    content: bytes
    separator: str

    def records(self, line: int = 1, offset: int = 0) -> Iterator[_Record]:
        """The rows from here on that are not wholly empty lines. Slow, but it knows where each one is."""
        end = offset

        def lines() -> Iterator[str]:
            nonlocal end
            for match in _LINE.finditer(self.content, offset):
                end, text = match.end(), match[0].decode()
                yield text.replace("\t", " ").strip() if self.separator == " " else text

        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=True)
        first_line, start = line, offset
        try:
            for cells in reader:
                if reader.line_num > line - first_line + 1:
                    self._check_quotes(start, end, line)
                if cells:
                    yield _Record(cells, line, start)
                line, start = first_line + reader.line_num, end
        except csv.Error as error:
            raise self._open_quote(line) from error

    def _check_quotes(self, start: int, end: int, line: int) -> None:
        """A row may span lines inside quotes, but a stray quote would swallow rows unnoticed."""
        lines = io.StringIO(self.content[start:end].decode(), newline="")
        try:
            list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise self._open_quote(line) from error

    def _open_quote(self, line: int) -> UserError:
        return UserError(
            f'{self.name}, line {line}: a quote (") opens here and its field never ends. Close it.'
        )

    def head(self) -> list[_Record]:
        """The first rows that have something in them."""
        head: list[_Record] = []
        for record in self.records():
            if any(map(str.strip, record.cells)) and not (self.separator == " " and record.cells[0] == "#"):
                head.append(record)
            if len(head) == SAMPLED_ROWS or (record.offset > _SAMPLED_BYTES and len(head) >= 6):
                break
        return head


def _separator(content: bytes) -> str:
    """The one that gives the most lines the same number of fields. A comma loses ties: it may be decimal."""
    lines = content[:_SAMPLED_BYTES].splitlines()[:SAMPLED_ROWS]
    lines = [re.sub(rb'"[^"]*"', b"x", line) if b'"' in line else line for line in lines if line.strip()]

    def regularity(separator: str) -> float:
        if separator == " ":
            counts = [len(line.split()) - 1 for line in lines]
        else:
            counts = [line.count(separator.encode()) for line in lines]
        n_agreeing = max(Counter(filter(None, counts)).values(), default=0)
        return n_agreeing * (0.5 if separator == " " else 1)

    best = max(_SEPARATORS, key=regularity)
    if best == " " and (not lines or not all(b" " in line.strip() or b"\t" in line for line in lines[-3:])):
        return ","
    return best if regularity(best) else ","


def _with_row_names(heading: Heading, rows: list[_Record]) -> Heading:
    """A header may lack its first field, as R writes row names, or an empty last one."""
    if heading.names is None or any(len(row.cells) != len(heading.names) + 1 for row in rows):
        return heading
    if not any(row.cells[-1].strip() for row in rows):
        return replace(heading, names=[*heading.names, ""])
    firsts = [row.cells[0] for row in rows]
    are_names = all(not first.isdigit() for first in firsts) or firsts[:3] == ["1", "2", "3"]
    if len(set(firsts)) == len(firsts) > 2 and are_names and not any("." in first for first in firsts):
        return replace(heading, names=["", *heading.names])
    return heading


def _are_measured(cells: Sequence[str]) -> bool:
    """Whether they are plain numbers that vary, as those that name a subject or a session do not."""
    return all(map(_PLAIN.fullmatch, filter(None, cells))) and 4 * len(set(cells)) > len(cells)


@dataclass(frozen=True)
class _Body:
    """The rows of data."""

    text: _Text
    first: _Record
    width: int
    names: list[str] | None

    @cached_property
    def n_lines(self) -> int:
        """How many line ends there are. Too many for a table of this width are refused."""
        content, start = self.text.content, self.first.offset
        text = np.frombuffer(content, np.uint8, offset=start)
        blocks = (text[at : at + _SAMPLED_BYTES] for at in range(0, len(text), _SAMPLED_BYTES))
        n = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks) or content.count(b"\r", start)
        check_size(self.text.name, rows=n, columns=self.width, values=n * self.width)
        return n

    def measurements(self, head: list[_Record], verbatim: Sequence[str] | None) -> list[Any] | None:
        """With floats for the columns that hold measurements; None unless the file is long and plain."""
        content, start, separator = self.text.content, self.first.offset, self.text.separator
        if verbatim is None or not self.names or len(content) < _LONG_BYTES or separator not in ",;\t|":
            return None
        has_decimal_commas = separator != "," and content.find(b",", start) >= 0
        if (
            has_decimal_commas
            or content.find(b'"', start) >= 0
            or {len(r.cells) for r in head} != {self.width}
        ):
            return None
        columns = list(zip(*(row.cells for row in head), strict=True))
        uses = Counter(map(folded, [*self.names, *verbatim, ""]))
        are_numbers = [
            name.isascii() and uses[folded(name)] == 1 and _are_measured(cells)
            for name, cells in zip(self.names, columns, strict=True)
        ]
        if not any(are_numbers):
            return None
        from classlab_readers.scanning import scanned  # Imports Numba.

        room = 2 * max(len(cell) for cells in columns for cell in cells) + 8
        return scanned(content, start, self.n_lines, separator, are_numbers, room)

    def columns(self) -> list[Any]:
        """As text. Arrow reads a regular file; any other is first written again, row by row."""
        content, start, separator = self.text.content, self.first.offset, self.text.separator
        n_lines, quoted = self.n_lines, content.find(b'"', start) >= 0
        if separator != " " and not (quoted and f'{separator} "'.encode() in content):
            with suppress(pa.ArrowInvalid):
                columns = text_columns(
                    memoryview(content)[start:], self.width, separator, '"' if quoted else None
                )
                if not quoted or (len(columns[0]) == n_lines + (content[-1:] not in b"\r\n")):
                    return columns
        regular = io.StringIO()
        csv.writer(regular).writerows(record.cells for record in self._records())
        return text_columns(regular.getvalue().encode(), self.width)

    def lines(self, n_rows: int) -> Integers:
        """The line on which each row starts. Only rows that are fewer than the lines need be gone through."""
        if len(self.text.content[self.first.offset :].rstrip(b"\r\n").splitlines()) == n_rows:
            return self.first.line + np.arange(n_rows)
        return np.array([record.line for record in self._records()])

    def _records(self) -> Iterator[_Record]:
        """With exactly `width` cells each; blank ones in place of comments, and of notes below the table."""
        n_needed = (
            len("".join("x" if name.strip() else " " for name in self.names or []).rstrip()) or self.width
        )
        note = None
        for record in self.text.records(self.first.line, self.first.offset):
            cells = record.cells
            if len(cells) != self.width and (
                cells[0].startswith(_COMMENTS) or not any(map(str.strip, cells))
            ):
                cells = []
            elif len(cells) == 1 and n_needed > 2 and not cells[0][:1].isdigit():
                note, cells = note or record, []
            elif note or len(cells) < n_needed or any(map(str.strip, cells[self.width :])):
                raise self._misfit(note or record)
            yield _Record((cells + [""] * self.width)[: self.width], record.line, record.offset)

    def _misfit(self, record: _Record) -> UserError:
        n, usual = len(record.cells), "the header" if self.names else "the first row"
        fix = "Give it a field for each column, or remove it"
        if n > self.width:
            fix = "Remove the extra one, or put quotes around a value that holds the separator"
        return UserError(
            f"{self.text.name}, line {record.line} has {n} field{'s' * (n != 1)}, "
            f"but {usual} has {self.width}. {fix}."
        )
