"""Keeps the cases of one subject, or near copies, on one side of each split."""

from itertools import takewhile

import numpy as np

from classlab.contract import Note
from classlab.data.categorical import Categorical
from classlab.data.dependence.clues import NAMES
from classlab.data.dependence.near_copies import near_copies
from classlab.data.dependence.remedies import Dependence, Remedy
from classlab.data.dependence.subjects import Candidate, nested_subjects, nests, one_of_each
from classlab.data.phrases import quoted


def group(found: Dependence) -> bool:
    """By subjects, or else by near copies. False if the user keeps the subjects' column, and so allows it."""
    clues, recordings = found.clues, found.draft.groups
    (rows, firsts), candidates, copies = clues.distinct, list(clues.candidates()), None
    if recordings:  # The windows of a recording are alike, whatever else they share.
        rows = one_of_each(recordings.codes, rows)
        candidates = [each for each in candidates if nests(recordings.codes, each.codes)]
    chain = nested_subjects(candidates, clues.measures, clues.classes, rows)
    if not (recordings or (chain and chain[0].is_certain) or found.spec.duplicates == "independent"):
        copies = near_copies(clues.points, clues.classes, rows)
    if copies is not None and chain:  # Near copies share their age, too.
        chain = nested_subjects(candidates, clues.measures, clues.classes, one_of_each(copies[firsts], rows))
    if found.order is not None:  # With --order, the question is about later cases, perhaps of these subjects.
        chain = [each for each in chain if each.is_pure]
    kept = [each for each in candidates if found.is_kept(each.column)]
    levels = list(takewhile(lambda level: not any(map(level.equals, kept)), (e.candidate for e in chain)))
    if levels:
        _group_subjects(found, levels, candidates)
    elif copies is not None and not chain:
        found.clumps, n = copies[firsts], (np.bincount(copies)[copies] > 1).sum()
        action = f"Kept near copies on one side of each split: {n:,} cases have one."
        found.record(Remedy(action, "on unrelated cases", "on more copies of these"))
    return bool(levels) or not chain


def _group_subjects(found: Dependence, levels: list[Candidate], candidates: list[Candidate]) -> None:
    """By the coarsest of `levels`. A case that has none is a group of its own."""
    subject = levels[-1]
    name, nameless = subject.column, subject.codes < 0
    # Of two columns of scattered numbers, there is no telling which is the name, and which a weight.
    aliases = [each for each in candidates if (each.is_text or not subject.is_plain) and subject.equals(each)]
    left_out = found.leave_out([each.column for each in [*levels, *aliases]], "names of subjects")
    if others := quoted(dict.fromkeys(each for each in left_out if each != name)):
        found.notes.append(Note(f"Left out {others}: no two groups share a value (--keep uses it)."))
    texts = [str(level) if subject.is_text else f"{level:.0f}" for level in subject.levels]
    found.clumps = np.where(nameless, len(texts) + np.cumsum(nameless) - 1, subject.codes)
    found.grouped_by = name
    if not found.draft.part.any():  # A test part that shares groups is refused, but nobody named these.
        found.regroup(
            Categorical([*texts, *(f"(none {i + 1})" for i in range(nameless.sum()))], found.clumps)
        )
    shown = name if name == NAMES else repr(name)
    shown = f"the shared part of {shown} ({quoted(texts, 2)})" if subject.is_stem else shown
    can_keep = found.draft.series is None and not subject.is_stem and name in found.draft.left_out
    action = f"Grouped the cases by {shown}{', and left it out of the features' * can_keep}."
    keep = tuple(each.column for each in levels) if can_keep else ()
    found.record(Remedy(action, "on new groups", f"on more cases from these {len(texts):,}", keep))


def check_test_part(found: Dependence) -> None:
    """Say so if the data's own split parts cases that belong together."""
    clumps, is_test = found.clumps, found.draft.part > 0
    if clumps is not None and (n := np.isin(clumps[is_test], clumps[~is_test]).sum()):
        whose = f"share their {found.grouped_by!r} with" if found.grouped_by else "are near copies of"
        text = f"Of the test part's cases, {n:,} {whose} training cases, which flatters a fixed split."
        found.notes.append(Note(f"{text} protocol=cv pools the parts, and keeps them together.", "caution"))
