"""Spreadsheets."""

import datetime
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import Note, UserError, unknown
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.grid import SAMPLED_ROWS, find_heading, table_of


class Xlsx(Reader):
    """A sheet of an Excel or OpenDocument workbook.

    It is the first with data, unless --sheet gives a name or number. A formula counts as the value last
    saved for it, and a cell merged down several rows fills them all.
    """

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def read(self, source: Source) -> Table:
        from python_calamine import CalamineError, CalamineWorkbook

        merged = source.suffix == ".xls"
        if zipfile.is_zipfile(source.path):
            with zipfile.ZipFile(source.path) as archive:
                check_size(source.name, bytes=sum(member.file_size for member in archive.infolist()))
                sheets = filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist())
                merged = sum(_surveyed(source, archive.read(name)) for name in sheets) > 0
        try:
            with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheet, notes = _chosen(book, source, merged)
                rows = sheet.to_python()
                if merged and sheet.start:
                    _fill_merged(rows, sheet.merged_cell_ranges, *sheet.start)
        except CalamineError as error:
            raise ValueError(f"it is not a workbook that opens without a password ({error})") from error
        filled = (index for index, row in enumerate(rows) if any(cell != "" for cell in row))
        head = list(islice(filled, SAMPLED_ROWS))
        heading = find_heading([list(map(_text, rows[index])) for index in head], source)
        if heading.start == len(head):
            raise UserError(f"The sheet {sheet.name!r} of {source.name} has no rows of data. See --sheet.")
        start = head[heading.start]
        columns = [_column(cells) for cells in zip(*rows[start:], strict=True)]
        lines = sheet.start[0] + np.arange(start, len(rows)) + 1
        table = table_of(columns, replace(heading, notes=heading.notes + notes), lambda: lines)
        return replace(table, place=lambda row: f"row {table.lines and table.lines()[row]}")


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
    sheet = next((each for each in sheets if each.height > 1 and each.width > 1), None)
    sheet = sheet or get(book.sheet_names[0])
    others = ", ".join(repr(name) for name in names if name != sheet.name)
    note = Note(f"Read the sheet {sheet.name!r} of {source.name}. --sheet picks another: {others}.")
    return sheet, (note,) if others else ()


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
