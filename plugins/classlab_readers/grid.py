"""Where the table is, in rows that people laid out: below a title, with or without a header."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Note, UserError
from classlab.contract.reader import MISSING, Source, Table

SAMPLED_ROWS = 60
_SAMPLED_COLUMNS = 24
_MOST_NAMED = 8
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)
_NUMBER = re.compile(r"[-+−($€£ <>≤≥]*[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?[ %)$€£]*")


@dataclass(frozen=True)
class Heading:
    """What the first rows of a sheet show."""

    names: list[str] | None
    """None if no row names the columns."""
    start: int
    """The index of the first row of data."""
    notes: tuple[Note, ...] = ()


def find_heading(rows: Sequence[list[str]], source: Source) -> Heading:
    """From a sheet's first rows that are not blank."""
    if not rows:
        raise UserError(f"{source.name} is empty.")
    gaps = {word.casefold() for word in source.missing}
    cells = (
        [["?" if cell.strip().casefold() in gaps else cell for cell in row] for row in rows] if gaps else rows
    )
    top = _first_of_table(cells)
    headless = source.header is False or (source.header is None and _is_data(cells[top], cells[top + 1 :]))
    start = top + (not headless)
    if not headless and len(rows) > top + 2 and _is_heading(cells[top + 1], cells[top + 2 :]):
        start += 1
    elif not headless and top and _completes(rows[top - 1], rows[top]):
        top -= 1
    notes = []
    if top:
        notes.append(
            Note(f"Skipped the {f'{top} rows' if top > 1 else 'row'} above the table in {source.name}.")
        )
    if headless and source.header is None:
        notes.append(
            Note(f"{source.name} starts with data, not column names, so its columns are numbered from 1.")
        )
    if start - top < 2:
        return Heading(None if headless else rows[top], start, tuple(notes))
    notes.append(Note(f"{source.name} has two rows of headings. Neither is read as data."))
    return Heading(_from_two_rows(rows[top], rows[top + 1], source.wanted), start, tuple(notes))


def _completes(upper: list[str], lower: list[str]) -> bool:
    """Whether `upper` is no title, but names columns that `lower` leaves blank or calls alike."""
    if len(upper) != len(lower) or _n_filled(upper) < 2 or any(map(_is_number, upper)):
        return False
    counts = Counter(lower)
    return any(
        a.strip() and (not b.strip() or counts[b] > 1) for a, b in zip(upper[1:], lower[1:], strict=True)
    )


def _from_two_rows(upper: list[str], lower: list[str], wanted: Collection[str]) -> list[str]:
    """Names above units give the names. Groups above names give `width`, or `Petal width` if two have one."""
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(upper, lower, fillvalue="")]
    groups: list[str] = []
    for above, _ in pairs:  # A merged cell has its text in the first of its columns.
        groups.append(above or (groups[-1] if groups else ""))
    sizes = Counter(group for group, (_, b) in zip(groups, pairs, strict=True) if b)
    repeats, has_more_names = Counter(b for _, b in pairs), _n_names(lower) > _n_names(upper)

    def name(group: str, above: str, below: str) -> str:
        if above in wanted or below in wanted:
            return below if below in wanted else above
        if not below or (above and sizes[group] == 1 and not has_more_names):
            return above
        return f"{group} {below}" if repeats[below] > 1 else below

    return [name(group, *pair) for group, pair in zip(groups, pairs, strict=True)]


def _n_filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _n_names(row: list[str]) -> int:
    return len({cell.strip() for cell in row} - {""})


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def _is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING and not _is_number(cell)


def _columns(row: list[str], below: Sequence[list[str]]) -> list[tuple[str, list[str], bool]]:
    """For the first and last columns: the row's cell, the cells below it, and whether most are numbers."""
    half, sampled = _SAMPLED_COLUMNS // 2, []
    for j in dict.fromkeys([*range(len(row))[:half], *range(len(row))[-half:]]):
        cells = [other[j].strip() for other in below if j < len(other)]
        filled = [cell for cell in cells[:10] if cell.lower() not in MISSING]
        sampled.append((row[j].strip(), cells, 2 * sum(map(_is_number, filled)) > len(filled)))
    return sampled


def _first_of_table(rows: Sequence[list[str]]) -> int:
    """The first row as full as the data's; or an earlier one, if only gaps keep it from being so."""
    usual = median_low(map(_n_filled, rows[len(rows) // 2 :][:9]))
    top = next(index for index, row in enumerate(rows) if _n_filled(row) >= usual)
    while top and _is_data(rows[top], rows[top + 1 :], unsure=True):
        if len(rows[top - 1]) < len(rows[top]) - 1 or 2 * _n_filled(rows[top - 1]) <= usual:
            break
        top -= 1
    return top


def _is_data(row: list[str], below: Sequence[list[str]], unsure: bool = False) -> bool:
    """Whether `row` is like the rows below it. `unsure` is the answer for numbers beside a new word."""
    if [cell.strip() for cell in row if cell.strip()] in (
        [str(j + i) for j in range(_n_filled(row))] for i in (0, 1)
    ):
        return len(row) < 3  # pandas numbers the columns that have no names.
    columns = _columns(row, below)
    numeric = [cell for cell, _, is_numeric in columns if is_numeric or not below]
    words = [cell in cells for cell, cells, is_numeric in columns if not is_numeric and _is_word(cell)]
    if any(_is_word(cell) and not re.search(r"\d[.,]\d|^[-+]?inf$", cell.lower()) for cell in numeric):
        return False
    if not any(map(_is_number, numeric)):
        return bool(words) and all(words) and (len(row) == 1 or row not in below)
    return unsure or not words or any(words)


def _is_heading(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether `row` has words above the numbers and nothing in common with the data, as units do."""
    columns = _columns(row, below)
    numeric = [cell for cell, _, is_numeric in columns if is_numeric]
    has_data = any(_is_number(cell) or (_is_word(cell) and cell in cells) for cell, cells, _ in columns)
    is_unit = [_is_word(cell) and not re.match(r"[<>~]?\d", cell) for cell in numeric]
    return any(is_unit) and not has_data


def left_out(names: Sequence[str], reason: str) -> Note:
    """Says that these columns are no features, and why."""
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return Note(f"Left out {', '.join(map(repr, names[:_MOST_NAMED]))}{more}: {reason}.")


def table_of(columns: list[Any], heading: Heading, lines: Callable[[], Any]) -> Table:
    """From Arrow columns with nulls for empty cells: without blank rows, repeated headers or a total."""
    written = heading.names or []
    names = [*written, *[""] * (len(columns) - len(written))]
    used = [j for j, column in enumerate(columns) if names[j].strip() or not _is_blank(column)]
    if heading.names is None and used:
        used = list(range(used[-1] + 1))
    columns = [columns[j] for j in used]
    names = [names[j] if heading.names else str(j + 1) for j in used]
    cells, named = pa.Table.from_arrays(columns, names), heading.names is not None
    idle = np.union1d(_rows_of(columns, [""] * len(names)), _rows_of(columns, names if named else []))
    notes, last = heading.notes, len(cells) - 1
    last -= int((idle == np.arange(len(cells) - len(idle), len(cells))).sum())  # The idle rows at the end.
    if last > 2 and _is_total(columns, last, idle):
        idle, notes = np.append(idle, last), (*notes, Note("Left out the last row, which sums the others."))
    if not len(idle):
        return Table(cells, named=named, lines=lines, notes=notes)
    rows = np.delete(np.arange(len(cells)), idle)
    return Table(cells.take(rows), named=named, lines=lambda: lines()[rows], notes=notes)


def _is_total(columns: list[Any], row: int, idle: Any) -> bool:
    """Whether the row is called Total or Sum, and some column bears that out."""
    sampled = columns[:_SAMPLED_COLUMNS]
    if not any(_TOTAL.fullmatch(str(column[row].as_py())) for column in sampled):
        return False
    rows = np.setdiff1d(np.arange(row + 1), idle)
    for column in sampled:
        texts = pc.replace_substring(column.take(rows).cast(pa.string()), ",", ".").to_pandas()
        values = pd.to_numeric(texts, errors="coerce").to_numpy(float)
        if np.count_nonzero(np.nan_to_num(values)) > 2 and np.isclose(
            np.nansum(values[:-1]), values[-1], 1e-3
        ):
            return True
    return False


def _holds(column: Any, text: str) -> Any:
    if column.type != pa.string():
        return pc.and_(column.is_null(), not text)
    return pc.equal(pc.utf8_trim_whitespace(column), text.strip()).fill_null(not text)


def _is_blank(column: Any) -> bool:
    return bool(column.null_count == len(column) or pc.all(_holds(column, "")).as_py())


def _rows_of(columns: list[Any], texts: list[str]) -> Any:
    """The indices of the rows that hold just these texts."""
    if not texts:
        return np.empty(0, np.intp)
    j = next((j for j, column in enumerate(columns) if column.type != pa.string()), -1)  # Quickest to search.
    rows = pc.indices_nonzero(_holds(columns[j], texts[j])) if len(columns[j]) else pa.array([], pa.int64())
    for column, text in zip(columns, texts, strict=True):
        if not len(rows):
            break
        rows = rows.filter(_holds(column.take(rows), text))
    return np.asarray(rows).astype(np.intp)
