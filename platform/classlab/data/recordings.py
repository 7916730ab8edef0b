"""Series: gathered from the rows of a long table, and mended where values are missing."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Note, Series
from classlab.contract.reader import check_size
from classlab.data import sampling
from classlab.data.arrays import stacked
from classlab.data.categorical import Categorical
from classlab.data.clock import Clock
from classlab.data.draft import Draft
from classlab.data.phrases import counted, nearly_equal
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet
from classlab.errors import UserError

_NONE = np.arange(0)


def gathered(draft: Draft, notes: list[Note]) -> Draft:
    """Rows -> series, in the order they first appear.

    One for windows breaks at gaps, where its clock starts again, and in training where its label changes.
    """
    sheet, reading = draft.table, draft.reading
    blank = Categorical([], np.broadcast_to(-1, len(sheet.part)))
    cases, groups = sheet.text(reading.case) if reading.case else blank, draft.groups or blank
    labels = draft.labels if reading.is_training or not reading.window else blank
    if reading.case and cases.codes.min() < 0:
        raise UserError(
            f"{sheet.place(cases.first_row(-1))} has no {reading.case!r}. Every row needs its case."
        )
    if reading.is_training and (pairs := nearly_equal(groups.values)):
        notes.append(Note(f"These groups are nearly the same, but count as different: {pairs}.", "caution"))
    # Case numbers may start again in each group, and in a test part.
    order, case_starts = _by_case(groups.codes, cases.codes, sheet.part)
    clock, times, restarts = Clock(), None, _NONE
    if reading.time:
        clock, times = Clock.read(sheet, reading)
        order, restarts = _in_time(sheet, reading, times, order, case_starts, notes)
        times = _taken(times, order)
    channels = _taken(draft.features.values.T, order)
    recordings = starts = np.union1d(case_starts, restarts)
    if times is not None and reading.heeds_time:
        times = sampling.untied(times, starts)
    if reading.window:
        recordings = np.union1d(starts, _changes(_taken(labels.codes, order)))
        gaps = _gaps(reading, channels, times, starts, notes) if reading.heeds_time else _NONE
        starts = np.union1d(recordings, gaps)
    check_size(sheet.name, cases=len(starts))
    table, order = (sheet, draft.rows) if order is None else (sheet.take(order), order)
    firsts = order[starts]
    owners = [column[firsts].texts() for column in (groups, cases) if column.values]
    if len(owners) == 2 and len(np.unique(owners[1])) == len(case_starts):
        owners = owners[1:]
    names = ["/".join(name) for name in zip(*owners, strict=True)] or [sheet.name] * len(starts)
    owner = draft.groups or (cases if reading.window and len(cases.values) > 1 else None)
    return replace(
        draft,
        features=replace(draft.features, values=channels.T),
        series=list(np.split(channels, starts[1:], axis=1)) if reading.window else _split(channels, starts),
        labels=labels[firsts] if reading.window else _label_of_each(sheet, labels, order, starts, names),
        groups=owner and owner[firsts],
        table=table,
        rows=starts,
        origin=recordings.searchsorted(starts, "right") - 1,
        offsets=starts - case_starts[case_starts.searchsorted(starts, "right") - 1],
        names=names,
        times=times,
        clock=clock,
    )


def _taken(values: Any, order: Integers | None) -> Any:
    return values if order is None else values.take(order, axis=-1)


def _changes(*columns: Integers) -> Integers:
    """The first row, and those that differ from the one before."""
    return np.append(0, np.flatnonzero(np.any([c[1:] != c[:-1] for c in columns], axis=0)) + 1)


def _by_case(*keys: Integers) -> tuple[Integers | None, Integers]:
    """The order that brings each case's rows together, or None if they are; and where each case starts."""
    runs = _changes(*keys)
    of_runs = pd.MultiIndex.from_arrays([key[runs] for key in keys]).factorize()[0]
    if of_runs.max() == len(runs) - 1:
        return None, runs
    key = np.repeat(of_runs, sampling.lengths_of(runs, len(keys[0])))
    order = np.argsort(key, kind="stable")
    return order, _changes(key[order])


def _split(channels: Floats, starts: Integers) -> Series:
    if len(set(sampling.lengths_of(starts, channels.shape[1]).tolist())) == 1:
        return np.ascontiguousarray(channels.reshape(len(channels), len(starts), -1).swapaxes(0, 1))
    return [np.ascontiguousarray(case) for case in np.split(channels, starts[1:], axis=1)]


def _in_time(
    sheet: Sheet,
    reading: Reading,
    times: Floats,
    by_case: Integers | None,
    starts: Integers,
    notes: list[Note],
) -> tuple[Integers | None, Integers]:
    """The rows by case and then by time, and where in that order a recording's clock starts again."""
    times = _taken(times, by_case)
    order, restarts = sampling.in_time(times, starts)
    if order is not None and not reading.heeds_time:  # Version 0.2.0 knew a new start by equal times alone.
        order = np.lexsort((times, starts.searchsorted(np.arange(len(times)), "right")))
        restarts = _NONE
    in_order = _taken(times, order)
    ties = np.setdiff1d(np.flatnonzero(in_order[1:] == in_order[:-1]) + 1, np.append(starts, restarts))
    if reading.window and len(ties) and not reading.heeds_time:
        return by_case, np.flatnonzero(times[1:] < times[:-1]) + 1
    rows = by_case if order is None else order if by_case is None else by_case[order]
    if reading.window and len(restarts):
        assert rows is not None
        where = f"{counted(len(restarts), 'time')}, first at {sheet.place(rows[restarts[0]])}"
        notes.append(Note(f"{reading.time!r} starts again {where}. Each start begins a new recording."))
    elif not reading.window and order is not None and len(restarts) + len(ties):
        assert rows is not None
        raise _shared_id(sheet, reading, rows, in_order, starts, int(np.append(restarts, ties).min()))
    if len(ties):
        some = counted(len(ties), "row")
        notes.append(Note(f"Rows of a case with the same {reading.time!r} keep their order: {some}."))
    return rows, restarts


def _shared_id(
    sheet: Sheet, reading: Reading, rows: Integers, times: Floats, starts: Integers, at: int
) -> UserError:
    first = starts[starts.searchsorted(at, "right") - 1]
    twin = first + np.abs(times[first:at] - times[at]).argmin()
    return UserError(
        f"{sheet.place(rows[at])} has {'' if times[twin] == times[at] else 'about '}the same case and "
        f"{reading.time!r} as {sheet.place(rows[twin])}. Each case needs an id of its own, in the column "
        "that --case names. If the ids start again for each subject, name that column with --group; if a "
        "column names each row's channel, name it with --channel."
    )


def _gaps(
    reading: Reading, channels: Floats, times: Floats | None, starts: Integers, notes: list[Note]
) -> Integers:
    """The rows that follow a pause in the times, or in the values."""
    if times is None:
        return _NONE
    gaps = sampling.gaps(times, starts, reading.max_gap)
    if np.isnan(channels[0]).any() and (is_known := ~np.isnan(channels).all(axis=0)).any():
        known = np.flatnonzero(is_known)
        firsts = np.unique(np.minimum(known.searchsorted(starts), len(known) - 1))
        gaps = np.setdiff1d(
            np.union1d(gaps, known[sampling.gaps(times[known], firsts, reading.max_gap)]), starts
        )
    if len(gaps):
        notes.append(Note(f"The recordings are cut at {counted(len(gaps), 'gap')}, which no window spans."))
    return gaps


def _label_of_each(
    sheet: Sheet, labels: Categorical, order: Integers, starts: Integers, names: list[str]
) -> Categorical:
    """A label need be written on only one row of its case."""
    codes = labels.codes[order]
    of_series = np.maximum.reduceat(codes, starts)
    differing = (codes >= 0) & (codes != np.repeat(of_series, np.diff(starts, append=len(order))))
    if differing.any():
        step = int(differing.argmax())
        case = np.searchsorted(starts, step, "right") - 1
        raise UserError(
            f"{sheet.place(order[step])}: the case {names[case]!r} has two labels, "
            f"{labels.values[codes[step]]!r} and {labels.values[of_series[case]]!r}. Give each case its own "
            "id and one label, or cut it into windows with --window."
        )
    return Categorical(labels.values, of_series)


def mended(draft: Draft, notes: list[Note]) -> Draft:
    """Cut off trailing steps that have no values, and fill other gaps by linear interpolation."""
    if draft.is_long and not np.isnan(draft.features.values).any():
        return draft
    if draft.reading.window and draft.reading.heeds_time:
        draft = _with_values(draft, notes)
    assert draft.series is not None
    if isinstance(draft.series, np.ndarray) and np.isfinite(draft.series).all():
        return draft
    cases, gaps, n_trimmed = list(draft.series), [~np.isfinite(case) for case in draft.series], 0
    for index in [index for index, gap in enumerate(gaps) if gap.any()]:
        if (is_empty := gaps[index].all(axis=1)).any():
            raise UserError(
                f"The case {draft.name(index)!r} has no values in its channel "
                f"{draft.features.names[int(is_empty.argmax())]!r}. Remove it, or the channel with --drop."
            )
        length = np.flatnonzero(~gaps[index].all(axis=0))[-1] + 1
        n_trimmed += length < cases[index].shape[1]
        is_timed = draft.times is not None and draft.reading.heeds_time
        times = _taken(draft.times, draft.rows[index] + np.arange(length)) if is_timed else np.arange(length)
        cases[index] = np.array([_interpolated(channel, times) for channel in cases[index][:, :length]])
        gaps[index] = gaps[index][:, :length]
    if n_trimmed:
        notes.append(Note(f"Empty steps are cut from the end of {counted(n_trimmed, 'series')}.", "detail"))
    if n_filled := sum(map(np.count_nonzero, gaps)):
        notes.append(
            Note(f"Filled {counted(int(n_filled), 'missing value')} by interpolating along the channel.")
        )
    return replace(
        draft,
        series=cases if draft.reading.window else stacked(cases),
        filled=list[Any](gaps) if n_filled else None,
    )


def _with_values(draft: Draft, notes: list[Note]) -> Draft:
    """Without the pieces between gaps that lack a channel, if their recording has others."""
    assert draft.series is not None
    is_whole = np.array([np.isfinite(case).any(axis=1).all() for case in draft.series])
    if not (n := int((is_lost := ~is_whole & np.isin(draft.origin, draft.origin[is_whole])).sum())):
        return draft
    notes.append(Note(f"Left out {counted(n, 'piece')} between gaps, in which a channel has no values."))
    return draft.take(np.flatnonzero(~is_lost))


def _interpolated(channel: Floats, times: Any) -> Floats:
    known = np.isfinite(channel)
    return np.where(known, channel, np.interp(times, times[known], channel[known]))
