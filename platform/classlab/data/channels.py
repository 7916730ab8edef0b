"""Long tables with a row for each channel too: `id, time, kind, value`."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from classlab.contract import Integers, Note
from classlab.contract.reader import check_size
from classlab.data import sampling
from classlab.data.clock import Clock
from classlab.data.columns import CATEGORY, NUMBER, ColumnParser
from classlab.data.phrases import quoted
from classlab.data.reading import ROLES, Reading
from classlab.data.sheet import Sheet
from classlab.data.spec import Spec
from classlab.errors import UserError

_KIND = re.compile(r"kind|channel|sensor|signal|variable|axis|measure(ment)?|parameter", re.IGNORECASE)
_SAMPLED_ROWS = 200_000


def learnt(table: Sheet, reading: Reading, spec: Spec, notes: list[Note]) -> tuple[Sheet, Reading]:
    """The training table with a column for each channel, if one of its columns names channels."""
    taken = {*(getattr(reading, role) for role in ROLES), *map(table.match, (*spec.drop, *spec.keep))}
    free = [name for name in reading.layout if name not in taken]
    kind = table.find(spec.channel) if spec.channel else _kind_column(table, reading, free)
    if kind is None:
        return table, reading
    if not (values := _value_columns(table, reading, [name for name in free if name != kind])):
        raise UserError(
            f"{kind!r} names channels, but {table.name} has no column of numbers for their values."
        )
    reading = replace(reading, channel=kind, values=values)
    wide = spread(table, reading)
    channels = [name for name in wide.columns if name not in table.columns or name in values]
    notes.append(Note(f"The column {kind!r} names the channels: {quoted(channels)}. --drop ignores it."))
    return wide, replace(reading, layout=[n for n in reading.layout if n not in (kind, *values)] + channels)


def _kind_column(table: Sheet, reading: Reading, free: list[str]) -> str | None:
    """One that tells apart the rows of a case at one time, or that is called `kind` beside a `value`."""
    if not (reading.is_series and reading.time) or len(free) > 12:
        return None
    # Subjects may share their times too, so one of the two columns must have a telling name.
    has_value = table.match("value") in free
    suspects = [n for n in free if _KIND.fullmatch(n) or (has_value and reading.case and not reading.window)]
    if not suspects:
        return None
    head = replace(table, cells=lambda j: table.cells(j)[:_SAMPLED_ROWS], part=table.part[:_SAMPLED_ROWS])
    cases, moments = _numbered(head, reading.group, reading.case), None
    for name in suspects:
        is_named = bool(_KIND.fullmatch(name))
        if (
            not is_named
            and ColumnParser(name, head.place, needs_dates=False).parse(head[name]).type != CATEGORY
        ):
            continue
        if not 1 < _numbered(head, name).max() + 1 < len(head.part) / 2:
            continue
        if moments is None:
            moments = _numbered(head, reading.group, reading.case, reading.time).max() + 1
        parts_rows = (
            _numbered(head, reading.group, reading.case, reading.time, name).max() + 1 > 1.4 * moments
        )
        varies = _numbered(head, reading.group, reading.case, name).max() > cases.max()
        if parts_rows or (is_named and varies and has_value):
            return name
    return None


def _value_columns(table: Sheet, reading: Reading, free: list[str]) -> list[str]:
    """`value`; or else the numbers that change within a case."""
    if (name := table.match("value")) in free:
        return [str(name)]
    cases = _numbered(table, reading.group, reading.case)
    columns = {
        name: ColumnParser(name, table.place, reading.decimal or ".").parse(table[name]) for name in free
    }
    return [
        name
        for name, column in columns.items()
        if column.type.startswith(NUMBER) and pd.Series(column.values).groupby(cases).std().max() > 0
    ]


def _numbered(table: Sheet, *names: str | None) -> Integers:
    """Equal numbers for the rows that agree in these columns, in the order they first appear."""
    codes = table.part
    for name in filter(None, names):
        more, levels = pd.factorize(table[name].to_pandas(), use_na_sentinel=False)
        codes = pd.factorize(codes * len(levels) + more)[0]
    return codes


def spread(table: Sheet, reading: Reading) -> Sheet:
    """A row for each case and time. A channel is called `KIND`, or `KIND:COLUMN` with several values."""
    kinds = table.text(kind := table.find(str(reading.channel))).sorted()
    if kinds.codes.min() < 0:
        raise UserError(f"{table.place(kinds.first_row(-1))} has no {kind!r}. Every row needs its channel.")
    rows = _moments(table, reading, kinds.codes)
    firsts, values = np.unique(rows, return_index=True)[1], list(map(table.find, reading.values))
    check_size(table.name, columns=len(kinds.values), values=len(firsts) * len(kinds.values) * len(values))
    kept = table.take(firsts)
    columns: dict[str, Any] = {name: kept[name] for name in table.columns if name not in (kind, *values)}
    for value in values:
        wide = np.full((len(kinds.values), len(firsts)), np.nan)
        parser = ColumnParser(value, table.place, reading.decimal or ".", NUMBER)
        wide[kinds.codes, rows] = parser.parse(table[value]).values
        for word, channel in zip(kinds.values, wide, strict=True):
            columns[f"{word}:{value}" if len(values) > 1 or word in columns else word] = pa.array(channel)
    positions = {name: j for j, name in enumerate(columns)}
    return replace(kept, columns=positions, cells=list(columns.values()).__getitem__)


def _moments(table: Sheet, reading: Reading, kinds: Integers) -> Integers:
    """Each row's place in the wide table: by case, by its channel's restarts so far, and by time."""
    cases = _numbered(table, *map(table.match, (reading.group, reading.case)))
    times, sessions = np.zeros(len(cases)), np.zeros_like(cases)
    if time := table.match(reading.time):
        times = Clock.read(table, replace(reading, time=time))[1]
        channels = cases * (kinds.max() + 1) + kinds
        rows = np.argsort(channels, kind="stable")
        starts = np.flatnonzero(np.diff(channels[rows], prepend=-1))
        order, restarts = sampling.in_time(times[rows], starts)
        counts = restarts.searchsorted(np.arange(len(rows)), "right")
        counts -= counts[starts].repeat(sampling.lengths_of(starts, len(rows)))
        sessions[rows if order is None else rows[order]] = counts
    keys = pd.DataFrame({"case": cases, "session": sessions, "time": times})
    keys["repeat"] = keys.groupby([*keys, kinds]).cumcount()
    return np.asarray(keys.groupby(list(keys)).ngroup(), np.intp)
