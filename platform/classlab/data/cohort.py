"""New cases with their true labels, as far as they can judge a saved model."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from classlab.contract import Dataset, Labels, Note, take
from classlab.data.categorical import Categorical, to_arrow
from classlab.data.labels import as_trained
from classlab.data.loading import NewCases
from classlab.data.phrases import counted, quoted
from classlab.data.reading import Reading
from classlab.data.sources import one_each
from classlab.data.traces import Flags, Traces
from classlab.errors import UserError


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Dataset):
    """A data set whose classes are a model's, though it may lack some of them."""

    known: Labels = field(kw_only=True)

    @cached_property
    def classes(self) -> Labels:
        """The model's."""
        return self.known


def true_labels(cases: NewCases, trained: Reading, known: Labels, notes: list[Note], y: Any = None) -> Labels:
    """Each case's label in the model's spelling; empty where it has none."""
    table = cases.draft.table
    name = cases.draft.reading.target or table.match(trained.target)
    if y is not None:
        labels = Categorical.of(to_arrow(one_each(y, len(cases.about), "y")))
    elif name is None and "y" not in table.columns:
        lacks = f"column {trained.target!r}" if trained.target else "labels"
        raise UserError(
            f"{table.name} has no {lacks}. Name the column of true labels with --target, or use "
            "`classlab predict` for cases that have none."
        )
    elif cases.timeline:
        words, codes = np.unique(cases.timeline.truth, return_inverse=True)
        labels = Categorical(words.tolist(), codes).respelled(str)
    else:
        labels = cases.draft.cases.text(name or "y")
    return as_trained(labels, known.tolist(), table.name, notes).texts()


def cohort_of(
    cases: NewCases, labels: Labels, trained: Reading, known: Labels, traces: Traces | None, notes: list[Note]
) -> tuple[Cohort, Flags]:
    """The cases that have a label of the model's and are new to it, and which those are."""
    table, ids = cases.draft.cases, cases.draft.ids()
    group = table.match(trained.group) or ("groups" if "groups" in table.columns else None)
    groups = table.text(group).texts("(none)") if group else None
    kept = _labelled(table.name, labels, known, notes)
    if traces is None:
        notes.append(Note("This model keeps no trace of its training cases, so check that these are new."))
    else:
        is_equal, is_same = traces.copies(cases.X, ids)
        if cases.timeline:
            is_same = _with_those_between(is_same, cases.timeline.recordings)
        kept &= ~_trained_on(table.name, is_equal, is_same, kept, notes)
    ids, groups = (None if names is None else names[kept] for names in (ids, groups))
    if traces is not None:
        _point_out(traces.namesakes(ids, groups), notes)
    if trained.group and groups is None and not cases.timeline:
        notes.append(Note(f"With no column {trained.group!r}, the intervals take the cases as independent."))
    if ids is None:  # The scored cases are counted anew, so their numbers would not lead back to the file.
        ids = np.char.add("line ", cases.about["line"].to_numpy(str)[kept])
    rows, is_timed = np.flatnonzero(kept), cases.timeline is not None
    if groups is not None and len(set(groups)) == 1 and is_timed:
        notes.append(Note("All windows are of one group, so the intervals say nothing of other groups."))
        groups = None
    units = None if groups is None else np.unique(groups, return_inverse=True)[1]
    order = np.arange(len(rows)) if is_timed else None
    X, columns = take(cases.X, rows), tuple(trained.columns)
    return Cohort(X, labels[kept], columns, groups, units, order=order, ids=ids, known=known), kept


def _labelled(file: str, labels: Labels, known: Labels, notes: list[Note]) -> Flags:
    is_known, absent = np.isin(labels, known), np.setdiff1d(known, labels).tolist()
    strange = labels[~is_known & (labels != "")]
    if len(strange) and absent:
        raise UserError(
            f"{file} has {quoted(np.unique(strange))}, which the model does not know, and none of its "
            f"{quoted(absent)}. Spell the labels as in training, or empty those that are no class of it."
        )
    if not is_known.any():
        raise UserError(f"No case of {file} has a label. To label them, use `classlab predict`.")
    if len(strange):
        notes.append(
            Note(
                f"Left out {counted(len(strange), 'case')} labelled {quoted(np.unique(strange))}. The model "
                f"knows only {quoted(known)}, so it is wrong on them all unless that is a misspelling."
            )
        )
    if n_blank := int((labels == "").sum()):
        notes.append(Note(f"Left out {counted(n_blank, 'case')} with no single label."))
    if absent:
        notes.append(Note(f"No case is {quoted(absent)}, so the scores speak only of the other classes."))
    return is_known


def _with_those_between(is_same: Flags, recordings: Labels) -> Flags:
    """At another stride only every so many windows are training's own, but the rest hold the same signal."""
    widened = is_same.copy()
    for name in np.unique(recordings[is_same]):
        windows = np.flatnonzero(recordings == name)
        known = np.flatnonzero(is_same[windows])
        widened[windows[known[0] : known[-1] + np.diff(known).max(initial=1)]] = True
    return widened


def _trained_on(file: str, is_equal: Flags, is_same: Flags, among: Flags, notes: list[Note]) -> Flags:
    if is_same[among].all():
        raise UserError(
            f"The model was trained on every case of {file}, so a score on them would flatter it. Give it "
            "cases that it has not seen; the study's own verdict says what to expect of those."
        )
    if n := int(is_same[among].sum()):
        notes.append(Note(f"Left out {counted(n, 'case')} that the model was trained on."))
    if n := int((is_equal & ~is_same)[among].sum()):
        notes.append(
            Note(
                f"Kept {counted(n, 'case')} equal to one that the model was trained on, since its training "
                "cases equal each other about as often."
            )
        )
    return is_same


def _point_out(namesakes: dict[str, Labels], notes: list[Note]) -> None:
    """They stay, since a second cohort often numbers its cases or subjects from 1 again."""
    notes += [
        Note(
            f"The model was trained on the {kind} of {counted(len(names), 'case')} "
            f"({quoted(dict.fromkeys(names), 4)}). If those are the same subjects, the scores flatter it."
        )
        for kind, names in namesakes.items()
        if len(names)
    ]
