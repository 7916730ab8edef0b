"""Spreadsheets."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from classlab.contract import Note, UserError, unknown
from classlab.contract.reader import Reader, Source, Table, check_size, folded
from classlab_readers.grid import SAMPLED_ROWS, Heading, find_heading, table_of

_FEW_ROWS = 10
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Xlsx(Reader):
    """A sheet of an Excel or OpenDocument workbook.

    It is the first with the columns that are needed, unless --sheet gives a name or number. A formula counts
    as the value last saved for it, and a cell merged down several rows fills them all.
    """

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def read(self, source: Source) -> Table:
        from python_calamine import CalamineError, CalamineWorkbook

        merged, spans = source.suffix == ".xls", {}
        if zipfile.is_zipfile(source.path):
            with zipfile.ZipFile(source.path) as archive:
                check_size(source.name, bytes=sum(member.file_size for member in archive.infolist()))
                sheets = filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist())
                merged = sum(_surveyed(source, archive.read(name)) for name in sheets) > 0
                if "content.xml" in archive.namelist():
                    spans = _row_spans(archive.read("content.xml"))
        try:
            with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheet, notes = _chosen(book, source, merged)
                rows = sheet.to_python()
                if sheet.start:
                    ranges = sheet.merged_cell_ranges if merged else spans.get(sheet.name, [])
                    _fill_merged(rows, ranges, *sheet.start)
        except CalamineError as error:
            raise ValueError(f"it is not a workbook that opens without a password ({error})") from error
        head, heading = _heading(rows, source)
        if heading.start == len(head):
            raise UserError(f"The sheet {sheet.name!r} of {source.name} has no rows of data. See --sheet.")
        start = head[heading.start]
        columns = [_column(cells) for cells in zip(*rows[start:], strict=True)]
        lines = sheet.start[0] + np.arange(start, len(rows)) + 1
        table = table_of(columns, replace(heading, notes=heading.notes + notes), lambda: lines)
        return replace(table, place=lambda row: f"row {table.lines and table.lines()[row]}")


def _heading(rows: list[list[Any]], source: Source) -> tuple[list[int], Heading]:
    """The indices of the first rows that are not blank, and what they show."""
    filled = (index for index, row in enumerate(rows) if any(cell != "" for cell in row))
    head = list(islice(filled, SAMPLED_ROWS))
    return head, find_heading([list(map(_text, rows[index])) for index in head], source)


def _row_spans(xml: bytes) -> dict[str, list[Any]]:
    """The merged cells of each OpenDocument sheet, which calamine gives only for Excel's."""
    if b"number-rows-spanned" not in xml:
        return {}
    spans: dict[str, list[Any]] = {}
    found, row, column = [], 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        tag = element.tag.removeprefix(_ODF)
        if tag in ("table-cell", "covered-table-cell"):
            if (height := int(element.get(f"{_ODF}number-rows-spanned", 1))) > 1:
                found.append(((row, column), (row + height - 1, column)))
            column += int(element.get(f"{_ODF}number-columns-repeated", 1))
        elif tag == "table-row":
            row, column = row + int(element.get(f"{_ODF}number-rows-repeated", 1)), 0
        elif tag == "table":
            spans[element.get(f"{_ODF}name", "")], found, row = found, [], 0
        element.clear()
    return spans


def _surveyed(source: Source, xml: bytes) -> bool:
    """Whether a sheet has merged cells. It is read as one rectangle, which a far-off cell makes huge."""
    if corner := re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096]):
        width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(corner[1])))
        check_size(f"{source.name}, up to its last used cell,", values=width * int(corner[2]))
    return xml.find(b"mergeCell ", xml.rfind(b"sheetData>")) >= 0


def _fill_merged(rows: list[list[Any]], ranges: Any, first_row: int, first_column: int) -> None:
    for (top, left), (bottom, _) in ranges:
        column, spanned = left - first_column, rows[top - first_row : bottom - first_row + 1]
        if top >= first_row and 0 <= column < len(rows[0]):
            for row in spanned[1:]:
                row[column] = spanned[0][column]


def _chosen(book: Any, source: Source, merged: bool) -> tuple[Any, tuple[Note, ...]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    get = partial(book.get_sheet_by_name, load_merged_cells=merged)
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if source.sheet is not None:
        known = {str(i + 1): name for i, name in enumerate(names)} | {name.casefold(): name for name in names}
        if source.sheet.casefold() not in known:
            raise unknown("sheet", source.sheet, names, source.name)
        return get(known[source.sheet.casefold()]), ()
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    sheets = (get(name) for name in names if name in shown)
    sheet = _likeliest((each for each in sheets if each.height > 1 and each.width > 1), source)
    sheet = sheet or get(book.sheet_names[0])
    others = ", ".join(repr(name) for name in names if name != sheet.name)
    note = Note(f"Read the sheet {sheet.name!r} of {source.name}. --sheet picks another: {others}.")
    return sheet, (note,) if others else ()


def _likeliest(sheets: Iterable[Any], source: Source) -> Any:
    """The first with most of the wanted columns. Notes, short or all text, give way to a longer sheet."""
    wanted = set(map(folded, source.wanted))
    best, most, is_notes = None, -1, False
    for sheet in sheets:
        rows = sheet.to_python(nrows=SAMPLED_ROWS)
        with suppress(UserError):
            n_found = len(wanted.intersection(map(folded, _heading(rows, source)[1].names or [])))
            if (
                best is None
                or n_found > most
                or (n_found == most and is_notes and sheet.height > best.height)
            ):
                best, most = sheet, n_found
                has_numbers = any(type(cell) in (float, int) for row in rows for cell in row)
                is_notes = not n_found and (sheet.height < _FEW_ROWS or not has_numbers)
        if most == len(wanted) and not is_notes:
            break
    return best


def _column(cells: Sequence[Any]) -> Any:
    if set(map(type, cells)) <= {float, int}:
        return pa.array(cells, pa.float64())
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    return pa.array([_text(cell) or None for cell in cells], pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return repr(cell.total_seconds())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
