"""Series: gathered from the rows of a long table, mended where they have gaps, and cut into windows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from classlab.contract import Floats, Integers, Note, Series
from classlab.contract.reader import check_size
from classlab.data.arrays import stacked
from classlab.data.categorical import Categorical
from classlab.data.columns import ORDERED, ColumnParser
from classlab.data.draft import Draft
from classlab.data.labels import check_labels
from classlab.data.phrases import counted, quoted
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet
from classlab.errors import UserError


def gathered(draft: Draft, notes: list[Note]) -> Draft:
    """Rows -> series, in the order they first appear. One for windows breaks wherever its label changes."""
    sheet, reading = draft.table, draft.reading
    cases, groups, labels = sheet.text(reading.case), draft.groups or sheet.text(None), draft.labels
    if reading.case and cases.codes.min() < 0:
        raise UserError(
            f"{sheet.place(cases.first_row(-1))} has no {reading.case!r}. Every row needs its case."
        )
    # Case numbers may start again in each group, and in a test part.
    key = pd.factorize(((groups.codes + 1) * (len(cases.values) + 1) + cases.codes + 1) * 2 + sheet.part)[0]
    order, restarts = _in_time(sheet, reading, key, notes)
    new_case = np.diff(key[order], prepend=-1) != 0
    breaks = (
        new_case | restarts | (np.diff(labels.codes[order], prepend=-2) != 0) if reading.window else new_case
    )
    starts, case_starts = np.flatnonzero(breaks), np.flatnonzero(new_case)
    check_size(sheet.name, cases=len(starts))
    firsts = order[starts]
    owners = [column[firsts].texts() for column in (groups, cases) if column.values]
    if len(owners) == 2 and len(np.unique(owners[1])) == len(case_starts):
        owners = owners[1:]
    names = ["/".join(name) for name in zip(*owners, strict=True)] or [sheet.name] * len(starts)
    owner = draft.groups or (cases if reading.window and len(cases.values) > 1 else None)
    channels = draft.features.values.T.take(order, axis=1)
    return replace(
        draft,
        features=replace(draft.features, values=channels.T),
        series=_split(channels, starts),
        labels=_label_of_each(sheet, labels, order, starts, names),
        groups=owner and owner[firsts],
        table=sheet.take(order),
        rows=starts,
        origin=np.arange(len(starts)),
        offsets=starts - case_starts[np.searchsorted(case_starts, starts, "right") - 1],
        names=names,
    )


def _split(channels: Floats, starts: Integers) -> Series:
    if len(set(np.diff(starts, append=channels.shape[1]).tolist())) == 1:
        return np.ascontiguousarray(channels.reshape(len(channels), len(starts), -1).swapaxes(0, 1))
    return [np.ascontiguousarray(case) for case in np.split(channels, starts[1:], axis=1)]


def _in_time(sheet: Sheet, reading: Reading, key: Integers, notes: list[Note]) -> tuple[Integers, Any]:
    """The rows by case and then by time, and where in that order a recording's clock starts again."""
    as_written = np.argsort(key, kind="stable")
    if reading.time is None:
        return as_written, False
    times = (
        ColumnParser(reading.time, sheet.place, reading.decimal or ".", ORDERED)
        .parse(sheet[reading.time])
        .values
    )
    if not (known := np.isfinite(times)).all():
        raise UserError(
            f"{sheet.place(int(known.argmin()))} has no {reading.time!r}. Every row needs its time."
        )
    same_case = np.diff(key[as_written]) == 0
    backwards = same_case & (np.diff(times[as_written]) < 0)
    order = np.lexsort((times, key)) if backwards.any() else as_written
    ties = np.flatnonzero(same_case & (np.diff(times[order]) == 0))
    if not len(ties):
        return order, False
    if reading.window:
        return as_written, np.append(False, backwards)
    if backwards.any():
        raise UserError(
            f"{sheet.place(order[ties[0] + 1])} has the same case and {reading.time!r} as "
            f"{sheet.place(order[ties[0]])}. Each case needs an id of its own, in the column that --case "
            "names. If the ids start again for each subject, name that column with --group."
        )
    notes.append(
        Note(f"Rows of a case with the same {reading.time!r} keep their order: {counted(len(ties), 'row')}.")
    )
    return order, False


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
        cases[index] = np.array([_interpolated(channel) for channel in cases[index][:, :length]])
        gaps[index] = gaps[index][:, :length]
    if n_trimmed:
        notes.append(Note(f"Empty steps are cut from the end of {counted(n_trimmed, 'series')}.", "detail"))
    if n_filled := sum(map(np.count_nonzero, gaps)):
        notes.append(
            Note(f"Filled {counted(int(n_filled), 'missing value')} by interpolating along the channel.")
        )
    return replace(draft, series=stacked(cases), filled=list[Any](gaps) if n_filled else None)


def _interpolated(channel: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(channel))
    return np.interp(np.arange(len(channel)), known, channel[known])


def windows(draft: Draft, notes: list[Note]) -> Draft:
    """Each series cut into windows, which are named `recording[start:stop]`. A recording's are a group."""
    X, window, is_training = draft.series, draft.reading.window, draft.reading.is_training
    assert X is not None
    assert window
    stride, lengths = draft.reading.stride or window, np.array([case.shape[1] for case in X])
    counts = np.maximum((lengths - window) // stride + 1, 0)
    short = quoted(dict.fromkeys(map(draft.name, np.flatnonzero(counts == 0).tolist())))
    if not (n := int(counts.sum())):
        fix = "Shorten --window" if is_training else f"The model needs longer recordings than {short}"
        longest = f"the longest stretch{' with one label' * bool(draft.labels.values)} has {lengths.max()}"
        raise UserError(f"No window of {window} steps fits: {longest}. {fix}.")
    check_size(f"The data, cut every {stride} steps,", cases=n, values=n * window * len(X[0]))
    if short:
        some = counted(int((counts == 0).sum()), "recording")
        notes.append(Note(f"Left out {some} shorter than a window of {window} steps: {short}."))

    def cut(series: Series) -> Series:
        views = [
            sliding_window_view(series[i], window, 1)[:, ::stride].swapaxes(0, 1)
            for i in np.flatnonzero(counts)
        ]
        return np.concatenate(views, out=np.empty((n, len(series[0]), window), series[0].dtype))

    source = np.repeat(np.arange(len(X)), counts)
    steps = (np.arange(n) - (counts.cumsum() - counts)[source]) * stride
    origin, offsets = draft.origin[source], draft.offsets[source] + steps
    recordings = Categorical([f"recording {i + 1}" for i in range(origin[-1] + 1)], origin).respelled(str)
    if is_training:
        check_labels(draft.labels[source], f"{draft.table.name}, cut into windows,", [])
    return replace(
        draft,
        series=cut(X),
        filled=None if draft.filled is None else cut(draft.filled),
        labels=draft.labels[source],
        groups=draft.groups[source] if draft.groups else recordings,
        rows=draft.rows[source] + steps * draft.is_long,
        origin=origin,
        offsets=offsets,
        names=[
            f"{draft.name(i)}[{a}:{a + window}]"
            for i, a in zip(source.tolist(), offsets.tolist(), strict=True)
        ],
    )
