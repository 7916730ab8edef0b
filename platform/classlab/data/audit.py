"""What a user should know about the data before trusting a score, and which cases a split must not part."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Note, Series
from classlab.data.copies import chance_repeats, first_equals, joined
from classlab.data.dependence.subjects import units_by_class
from classlab.data.draft import Draft
from classlab.data.features import Features, repeated_ids
from classlab.data.giveaways import giveaways, joint_giveaway
from classlab.data.phrases import counted, listed, nearly_equal, quoted
from classlab.data.spec import Spec
from classlab.errors import UserError

_CHANCE_MARGIN = 1.5
"""Equal cases are copies where there are this many times as many as chance explains."""


def overview(draft: Draft) -> Iterator[Note]:
    """The size of the data and of its classes."""
    labels, n_columns = draft.labels.sorted(), len(draft.features.names)
    sizes, n = labels.counts(), len(labels.codes)
    size = f"{counted(n, 'case')}, {counted(n_columns, 'feature')}"
    if draft.series is not None:
        lengths = sorted({case.shape[1] for case in draft.series})
        steps = (
            f"{lengths[0]:,} to {lengths[-1]:,} steps" if len(lengths) > 1 else counted(lengths[0], "step")
        )
        size = f"{counted(n, 'series')} of {steps}, {counted(n_columns, 'channel')}"
    yield Note(f"{size}, {counted(len(sizes), 'class')}.", "detail")
    classes = listed((f"{label} ({k:,})" for label, k in zip(labels.values, sizes, strict=True)), 40)
    yield Note(
        f"Class sizes: {classes}. Always naming the largest is right for {sizes.max() / n:.1%}.", "detail"
    )


def findings(draft: Draft, units: Integers | None) -> Iterator[Note]:
    """How the columns were read, and what may make a score mislead."""
    yield from _table(draft) if draft.series is None else _series(draft)
    if draft.part.any():
        yield from _parts(draft)
    if units is not None:
        labels = draft.labels
        n_units = units_by_class(units, labels.codes)
        if lone := [labels.values[k] for k in np.flatnonzero((n_units == 1) & (labels.counts() > 1))]:
            yield Note(
                f"All the cases of {quoted(lone)} are in one group, or copies of one case, so a split "
                "that tests such a class has nothing to learn it from.",
                "caution",
            )


def _table(draft: Draft) -> Iterator[Note]:
    features = draft.features
    yield from _types(features)
    if (missing := np.isnan(features.values)).any():
        yield Note(f"Missing, and imputed inside each split: {features.tally(missing)}.")
    if constant := _constant(features.names, features.values):
        yield Note(f"The same in every case: {quoted(constant)}.", "detail")
    if draft.groups is None and (ids := repeated_ids(features)):
        yield Note(f"Used as a feature, but named like an id: {quoted(ids)}. See --group and --drop.")
    is_category = [name in features.categories for name in features.names]
    alone = giveaways(features.values, draft.labels.codes, is_category).tolist()
    if found := alone or joint_giveaway(features.values, draft.labels.codes, is_category):
        yield Note(
            f"The label follows almost perfectly from {'each of ' if len(alone) > 1 else ''}"
            f"{quoted(features.names[j] for j in found)} {'alone' if alone else 'together'}. If that will "
            "not be known for new cases, leave it out with --drop.",
            "caution",
        )


def _series(draft: Draft) -> Iterator[Note]:
    series, channels = draft.series, draft.features.names
    assert series is not None
    yield from _types(draft.features)
    moving = np.ptp(series[0], axis=1) > 0
    still = [name for j, name in enumerate(channels) if not moving[j] and _never_changes(series, j)]
    if still:
        yield Note(f"The same in every case, at every step: {quoted(still)}.", "detail")
    if isinstance(series, list):
        lengths = np.array([[case.shape[1]] for case in series], dtype=np.float64)
        if n_lone := int((lengths == 1).sum()):
            yield Note(f"Only one time step in {counted(n_lone, 'series')}. Is a case's id mistyped?")
        if len(giveaways(lengths, draft.labels.codes, [False])):
            yield Note("The label follows almost perfectly from the length of a series alone.", "caution")


def _never_changes(series: Series, channel: int) -> bool:
    return all((case[channel] == series[0][channel, 0]).all() for case in series)


def _constant(names: Sequence[str], values: Floats) -> list[str]:
    head = values[:16]
    suspects = np.flatnonzero(~(np.fmax.reduce(head) > np.fmin.reduce(head)))
    rest = values[:, suspects]
    return [names[j] for j in suspects[np.fmax.reduce(rest) == np.fmin.reduce(rest)]]


def _types(features: Features) -> Iterator[Note]:
    by_type = defaultdict(list)
    for name in features.names:
        categories = features.categories.get(name)
        shown = repr(name) if categories is None else f"{name!r} ({listed(categories, 4)})"
        by_type[features.types.get(name, "number")].append(shown)
    for kind, names in by_type.items():
        plural = {"category": "categories", "date": "days since 1970"}.get(
            kind, kind.replace("number", "numbers")
        )
        yield Note(f"Read as {plural}: {listed(names, 30)}.", "detail")
    for name, categories in features.categories.items():
        if pairs := nearly_equal(categories):
            yield Note(f"In {name!r}, these are nearly the same, but count as different: {pairs}.")


def _parts(draft: Draft) -> Iterator[Note]:
    test = draft.part > 0
    yield Note(f"Its own parts: {(~test).sum():,} cases to train on, {test.sum():,} to test on.", "detail")
    if len(unseen := np.setdiff1d(draft.labels.codes[test], draft.labels.codes[~test])):
        yield Note(f"Only the test part has {quoted(draft.labels.values[k] for k in unseen)}.", "caution")
    if draft.groups and len(shared := np.intersect1d(draft.groups.codes[test], draft.groups.codes[~test])):
        text = f"Both parts have cases of {counted(len(shared), 'group')}, which flatters a fixed split."
        yield Note(text, "caution")


def units_of(draft: Draft, clumps: Integers | None, spec: Spec, notes: list[Note]) -> Integers | None:
    """Equal numbers for the cases that must stay together: groups, or else `clumps`, joined with copies."""
    duplicates = "independent" if spec.independent and spec.duplicates == "auto" else spec.duplicates
    firsts = _copies(draft, duplicates, notes)
    if draft.groups is None and clumps is not None:
        return pd.factorize(clumps)[0] if firsts is None else joined(clumps, firsts)
    if draft.groups is None:
        return None if firsts is None else pd.factorize(firsts)[0]
    groups = pd.factorize(draft.groups.codes)[0]
    if not groups.any():
        raise UserError("All the cases are in one group, so no split can keep it whole. Check --group.")
    notes.append(Note(f"No generated split parts any of the {groups.max() + 1:,} groups.", "detail"))
    if blank := int((draft.groups.codes < 0).sum()):
        notes.append(Note(f"The cases with no group form one of their own: {counted(blank, 'case')}."))
    if firsts is None:
        return groups
    units = joined(groups, firsts)
    if duplicates == "auto" and np.bincount(units).max() > max(len(units) // 2, np.bincount(groups).max()):
        text = "Copies link most groups, so splits keep only the groups whole, and may part copies."
        notes.append(Note(text, "caution"))
        return groups
    return units


def _copies(draft: Draft, duplicates: str, notes: list[Note]) -> Integers | None:
    X = draft.features.values if draft.series is None else draft.series
    firsts = first_equals(X)
    if not (n := int((firsts != np.arange(len(X))).sum())):
        return None
    repeats, why = f"Equal to an earlier case: {counted(n, 'case')}", f"as `duplicates: {duplicates}` asks"
    together = duplicates != "independent"
    if duplicates == "auto":
        expected = 0.0 if isinstance(X, list) else chance_repeats(X.reshape(len(X), -1), draft.labels.codes)
        together, why = n > _CHANCE_MARGIN * expected, f"since chance explains about {expected:,.0f}"
    if not together:
        notes.append(Note(f"{repeats}. They count as independent cases, {why}."))
        return None
    splits = "each generated split" + ", unless protocol=resample" * bool(draft.part.any())
    notes.append(Note(f"{repeats}. They count as copies, {why}, and stay on one side of {splits}."))
    if leaked := int((draft.part > draft.part[firsts]).sum()):
        text = f"The test part repeats {counted(leaked, 'training case')}, which flatters a fixed split."
        notes.append(Note(text, "caution"))
    return firsts
