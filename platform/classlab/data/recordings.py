"""Series: gathered from the rows of a long table, mended where they have gaps, and cut into windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from classlab.contract import Floats, Integers, Note, Series, take
from classlab.contract.reader import check_size
from classlab.data.columns import ORDERED, Typist
from classlab.data.phrases import counted
from classlab.data.sheet import Sheet
from classlab.data.words import Words
from classlab.errors import UserError


@dataclass(frozen=True)
class Roles:
    """The columns that are not features."""

    target: str | None = None
    group: str | None = None
    case: str | None = None
    time: str | None = None


@dataclass(frozen=True, eq=False)
class Runs:
    """The rows of a long table, sorted into series."""

    order: Integers
    starts: Integers
    """Where in `order` each series starts."""
    names: list[str]
    offsets: Integers
    """The step of its case at which each series starts: 0, but where a recording changes its label."""
    labels: Words

    @property
    def first_rows(self) -> Integers:
        """A row of each series."""
        return self.order[self.starts]

    def series(self, values: Floats) -> Series:
        """From the table's (n_rows, n_channels) values."""
        channels = values.T.take(self.order, axis=1)
        if len(set(np.diff(self.starts, append=len(self.order)).tolist())) == 1:
            return np.ascontiguousarray(channels.reshape(len(channels), len(self.starts), -1).swapaxes(0, 1))
        return [np.ascontiguousarray(case) for case in np.split(channels, self.starts[1:], axis=1)]


def runs_of(sheet: Sheet, roles: Roles, continuous: bool, decimal: str, notes: list[Note]) -> Runs:
    """Cases come in the order they first appear. A `continuous` one breaks wherever its label changes."""
    cases, groups, labels = map(sheet.words, (roles.case, roles.group, roles.target))
    if roles.case and cases.codes.min() < 0:
        raise UserError(
            f"{sheet.place(cases.first_row(-1))} has no {roles.case!r}. Every row needs its case."
        )
    # Case numbers may start again in each group, and in a test part.
    key = pd.factorize(((groups.codes + 1) * (len(cases.values) + 1) + cases.codes + 1) * 2 + sheet.part)[0]
    order, restarts = _in_time(sheet, roles, key, continuous, decimal, notes)
    new_case = np.diff(key[order], prepend=-1) != 0
    breaks = new_case | restarts | (np.diff(labels.codes[order], prepend=-2) != 0) if continuous else new_case
    starts, case_starts = np.flatnonzero(breaks), np.flatnonzero(new_case)
    check_size(sheet.name, cases=len(starts))
    first_rows = order[starts]
    owners = [words.texts()[first_rows] for words in (groups, cases) if words.values]
    if len(owners) == 2 and len(np.unique(owners[1])) == len(case_starts):
        owners = owners[1:]
    names = ["/".join(name) for name in zip(*owners, strict=True)] or [sheet.name] * len(starts)
    offsets = starts - case_starts[np.searchsorted(case_starts, starts, "right") - 1]
    return Runs(order, starts, names, offsets, _label_of_each(sheet, labels, order, starts, names))


def _in_time(
    sheet: Sheet, roles: Roles, key: Integers, continuous: bool, decimal: str, notes: list[Note]
) -> tuple[Integers, Any]:
    """The rows by case and then by time, and where in that order a recording's clock starts again."""
    as_written = np.argsort(key, kind="stable")
    if roles.time is None:
        return as_written, False
    times, same_case = _times(sheet, roles.time, decimal), np.diff(key[as_written]) == 0
    backwards = same_case & (np.diff(times[as_written]) < 0)
    order = np.lexsort((times, key)) if backwards.any() else as_written
    ties = np.flatnonzero(same_case & (np.diff(times[order]) == 0))
    if not len(ties):
        return order, False
    if continuous:
        return as_written, np.append(False, backwards)
    if backwards.any():
        raise UserError(
            f"{sheet.place(order[ties[0] + 1])} has the same case and {roles.time!r} as "
            f"{sheet.place(order[ties[0]])}. Each case needs an id of its own, in the column that --case "
            "names. If the ids start again for each subject, name that column with --group."
        )
    notes.append(
        Note(f"Rows of a case with the same {roles.time!r} keep their order: {counted(len(ties), 'row')}.")
    )
    return order, False


def _times(sheet: Sheet, name: str, decimal: str) -> Floats:
    column = Typist(name, sheet.place, decimal, ORDERED).read(sheet.columns[name])
    if not (known := np.isfinite(column.values)).all():
        raise UserError(f"{sheet.place(int(known.argmin()))} has no {name!r}. Every row needs its time.")
    return column.values


def _label_of_each(sheet: Sheet, labels: Words, order: Integers, starts: Integers, names: list[str]) -> Words:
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
    return Words(labels.values, of_series)


@dataclass(frozen=True, eq=False)
class Recordings:
    """Series, and for each the recording that it is, or that it was cut from."""

    X: Series
    names: Sequence[str]
    origin: Integers

    def take(self, rows: Integers) -> Self:
        """These series."""
        if len(rows) == len(self.origin):
            return self
        return type(self)(stacked(take(self.X, rows)), [self.names[row] for row in rows], self.origin[rows])

    def mended(self, channels: Sequence[str], notes: list[Note]) -> Self:
        """Cut off trailing steps that have no values, and fill other gaps by linear interpolation."""
        if isinstance(self.X, np.ndarray) and np.isfinite(self.X).all():
            return self
        cases, n_filled, n_trimmed = list(self.X), 0, 0
        for index, case in enumerate(cases):
            if (known := np.isfinite(case)).all():
                continue
            if not (has_values := known.any(axis=1)).all():
                raise UserError(
                    f"The case {self.names[index]!r} has no values in its channel "
                    f"{channels[int(has_values.argmin())]!r}. Remove the case, or the channel with --drop."
                )
            length = np.flatnonzero(known.any(axis=0))[-1] + 1
            cases[index] = np.array([_interpolated(channel) for channel in case[:, :length]])
            n_filled += int((~known[:, :length]).sum())
            n_trimmed += length < case.shape[1]
        if n_trimmed:
            notes.append(
                Note(f"Empty steps are cut from the end of {counted(n_trimmed, 'series')}.", "detail")
            )
        if n_filled:
            notes.append(
                Note(f"Filled {counted(n_filled, 'missing value')} by interpolating along the channel.")
            )
        return replace(self, X=stacked(cases))

    def windows(self, window: int, stride: int, offsets: Integers, notes: list[Note]) -> Self:
        """Each series cut into windows, which are named `recording[start:stop]`."""
        lengths = np.array([case.shape[1] for case in self.X])
        counts = np.maximum((lengths - window) // stride + 1, 0)
        if not counts.any():
            raise UserError(
                f"No window of {window} steps fits: the longest stretch with one label has {lengths.max()}. "
                "Shorten --window."
            )
        n = int(counts.sum())
        check_size(f"The data, cut every {stride} steps,", cases=n, values=n * window * len(self.X[0]))
        if not counts.all():
            short = counted(int((counts == 0).sum()), "recording")
            notes.append(Note(f"Left out {short} with fewer than the window's {window} steps."))
        cut = np.flatnonzero(counts).tolist()
        X = np.empty((n, len(self.X[0]), window))
        np.concatenate(
            [sliding_window_view(self.X[i], window, 1)[:, ::stride].swapaxes(0, 1) for i in cut], out=X
        )
        starts = (
            (i, start) for i in cut for start in range(offsets[i], offsets[i] + counts[i] * stride, stride)
        )
        names = [f"{self.names[i]}[{start}:{start + window}]" for i, start in starts]
        return type(self)(X, names, np.repeat(self.origin, counts))


def _interpolated(channel: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(channel))
    return np.interp(np.arange(len(channel)), known, channel[known])


def stacked(cases: Series) -> Series:
    """One array, if the series are equally long."""
    if isinstance(cases, list) and len({case.shape for case in cases}) == 1:
        return np.array(cases)
    return cases
