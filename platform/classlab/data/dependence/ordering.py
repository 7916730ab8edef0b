"""Puts cases in their order in time, and leaves out the columns that only say when a case was taken."""

import re

import numpy as np
import pandas as pd

from classlab.contract import Floats, Note
from classlab.data.columns import DATE, ColumnParser
from classlab.data.dependence.clocks import TELLING_CLOCK
from classlab.data.dependence.remedies import Dependence, Remedy
from classlab.data.dependence.subjects import nests, one_of_each, units_by_class
from classlab.data.dependence.time_order import Succession, is_time_stamp, ranks, rising_steps
from classlab.data.draft import Draft
from classlab.data.phrases import counted
from classlab.errors import UserError


def follow_order(found: Dependence, name: str) -> None:
    """The user's own."""
    name, times = _times(found.draft, name)
    if not (known := np.isfinite(times)).all():
        place = found.draft.cases.place(int(known.argmin()))
        raise UserError(f"{place} has no {name!r}. With --order, every case needs its time.")
    found.leave_out([name], "the order of the cases")
    found.order = ranks(times)
    text = f"The cases are in the order of {name!r}, at {counted(found.order.max() + 1, 'time')}."
    found.notes.append(Note(text, "detail"))


def _times(draft: Draft, name: str) -> tuple[str, Floats]:
    cases = draft.cases
    if draft.series is None and name in draft.features.names and name not in cases.columns:
        return name, draft.features.select([name]).values[:, 0]
    if (name := cases.find(name)) == draft.reading.target:
        raise UserError(f"The column {name!r} cannot be both the target and the order. Name another.")
    column = ColumnParser(name, cases.place, draft.reading.decimal or ".").parse(cases[name])
    # 2024-03 and 2024Q1 sort as text does, but 'week 10' and 'March' do not.
    texts = column.categories
    if odd := [text for text in texts if len(text) != len(texts[0]) or not re.match(r"\d{4}", text)]:
        raise UserError(
            f"--order needs dates or numbers, but {name!r} holds {odd[0][:40]!r}. Add such a column."
        )
    return name, column.values


def leave_out_counters(found: Dependence) -> None:
    """Rising sample numbers. Counters among channels have gone before the recordings were cut."""
    if clocks := [name for name, reason in found.draft.left_out.items() if reason == TELLING_CLOCK]:
        found.remedies.append(Remedy.leaving_out(clocks, "a clock or counter, which tells recordings apart"))
    reason = "only a numbering of the rows"
    for name, values in _rising_features(found).items():
        steps = None if (values % 1 > 0).any() or is_time_stamp(values) else rising_steps(values)
        if steps is None or (steps > 0).mean() < 0.98:
            continue
        # A few far-flung numbers that tell nothing may be prices, and do no harm.
        is_telling = found.clues.succession(values).labels_run
        if is_telling and found.leave_out([name], reason):
            found.record(Remedy.leaving_out([name], f"{reason}, which tells the label in this file"))
        elif (np.median(steps) <= 50 or len(steps) >= 60) and found.leave_out([name], reason):
            found.notes.append(Note(f"Left out {name!r}: {reason} (--keep uses it)."))


def leave_out_times(found: Dependence) -> None:
    """Times that are written as numbers, where they tell the label."""
    reason = "only a time, which tells the label in this file"
    for name, values in _rising_features(found).items():
        if _is_telling_time(found.clues.succession(values, name)) and found.leave_out([name], reason):
            found.record(Remedy.leaving_out([name], reason))


def _rising_features(found: Dependence) -> dict[str, Floats]:
    names = found.draft.features.names if found.draft.series is None else ()
    return {name: column.values for name, column in found.clues.possible_clocks().items() if name in names}


def _is_telling_time(succession: Succession) -> bool:
    if is_time_stamp(succession.times):
        return succession.labels_run
    if (steps := rising_steps(succession.times)) is None:
        return False
    return succession.labels_alternate or (succession.labels_run and steps.std() <= 0.3 * steps.mean())


def find_order(found: Dependence) -> None:
    """By the time along which the features drift most, from one group to the next if there are groups."""
    units, rows = found.draft.groups.codes if found.draft.groups else found.clumps, found.clues.distinct[0]
    rows, columns, strengths = (
        rows if units is None else one_of_each(units, rows),
        found.clues.possible_clocks(),
        {},
    )
    for name, column in columns.items():
        succession = found.clues.succession(column.values, name, rows)
        is_stamp = column.type == DATE or is_time_stamp(column.values)
        # Other numbers may just count the rows of a file that is sorted by class.
        is_time = is_stamp or (rising_steps(column.values) is not None and succession.labels_alternate)
        if is_time and not found.is_kept(name) and succession.drifts:
            strengths[name] = is_stamp, succession.correlation
    if strengths:
        name = max(strengths, key=strengths.__getitem__)
        found.order = ranks(columns[name].values)
        action = f"Tested on whole stretches of {name!r}, since the features drift along it."
        found.record(Remedy(action, "at other times", "in between these cases"))


def block_lone_recordings(found: Dependence) -> None:
    """Where classes have one recording each to learn from, only other stretches of it can test them."""
    draft, classes = found.draft, found.clues.classes
    assert draft.groups
    assert draft.reading.window
    n_recordings = units_by_class(draft.groups.codes[draft.part == 0], classes[draft.part == 0])
    is_lone = (n_recordings == 1).mean() >= 0.5 and np.median(np.bincount(classes)) > 1
    if found.has_users_groups and not (is_lone and nests(draft.groups.codes, classes)):
        return
    if is_lone or found.spec.independent:
        found.regroup(None)
    if is_lone and not found.spec.independent:
        found.gap = (draft.reading.window - 1) // (draft.reading.stride or draft.reading.window)
        found.order = np.argsort(np.argsort(pd.factorize(classes)[0], kind="stable"))
        action = "Tested on whole stretches of each recording, since a class has no other."
        found.record(Remedy(action, "on other stretches of these recordings", "on shuffled windows"))


def check_stretches(found: Dependence) -> None:
    """Say what no split can show, if the classes follow each other in time."""
    assert found.order is not None
    classes = found.clues.classes[np.argsort(found.order, kind="stable")]
    if np.count_nonzero(np.diff(classes)) == classes.max():
        text = (
            "Each class is one stretch of time, so no split can tell the classes from whatever else changed "
            "between them, such as a sensor's place. To learn that, record each class again."
        )
        found.notes.append(Note(text, "caution"))


def ask_about_neighbours(found: Dependence) -> None:
    """Clean files are often sorted so that neighbouring rows are alike, so this alone changes no split."""
    clues = found.clues
    rows = clues.succession(np.arange(len(clues.classes), dtype=float), rows=clues.distinct[0])
    if (likeness := rows.correlation) >= 0.15:
        text = (
            f"Each case resembles the next in the file, beyond their classes (correlation {likeness:.2f}). "
            "Were they taken in turn, or from one subject? Then add protocol=blocked, or --group."
        )
        is_grave = likeness >= 0.6 and rows.labels_run
        found.notes.append(Note(text, "caution" if is_grave else "notice" if likeness >= 0.35 else "detail"))
