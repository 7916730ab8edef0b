"""Spreadsheets."""

import datetime
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from classlab.contract import Note, UserError, unknown
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.grid import SAMPLED_ROWS, find_heading, table_of


class Xlsx(Reader):
    """A sheet of an Excel or OpenDocument workbook: the first with data, unless --sheet gives a name or number.

    A formula counts as the value that the spreadsheet last saved for it.
    """

    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def read(self, source: Source) -> Table:
        from python_calamine import CalamineError, CalamineWorkbook

        if zipfile.is_zipfile(source.path):
            _check_extent(source)
        try:
            with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheet, notes = _chosen(book, source)
                rows = sheet.to_python()
        except CalamineError as error:
            raise ValueError(f"it is not a workbook that opens without a password ({error})") from error
        filled = (index for index, row in enumerate(rows) if any(cell != "" for cell in row))
        head = list(islice(filled, SAMPLED_ROWS))
        heading = find_heading([list(map(_text, rows[index])) for index in head], source)
        if heading.start == len(head):
            raise UserError(f"The sheet {sheet.name!r} of {source.name} has no rows of data. See --sheet.")
        start = head[heading.start]
        columns = [_column(cells) for cells in zip(*rows[start:], strict=True)]
        first_row = sheet.start[0] + start + 1
        return table_of(
            columns, replace(heading, notes=heading.notes + notes), lambda row: f"row {first_row + row}"
        )


def _check_extent(source: Source) -> None:
    """A sheet is read as one rectangle, so one far-off cell costs as much memory as all those before it."""
    with zipfile.ZipFile(source.path) as archive:
        check_size(source.name, bytes=sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as member:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
                if corner:
                    width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(corner[1])))
                    check_size(f"{source.name}, up to its last used cell,", values=width * int(corner[2]))


def _chosen(book: Any, source: Source) -> tuple[Any, tuple[Note, ...]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if source.sheet is not None:
        known = {str(i + 1): name for i, name in enumerate(names)} | {name.casefold(): name for name in names}
        if source.sheet.casefold() not in known:
            raise unknown("sheet", source.sheet, names, source.name)
        return book.get_sheet_by_name(known[source.sheet.casefold()]), ()
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    sheets = (book.get_sheet_by_name(name) for name in names if name in shown)
    sheet = next((each for each in sheets if each.height > 1 and each.width > 1), None)
    sheet = sheet or book.get_sheet_by_index(0)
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
