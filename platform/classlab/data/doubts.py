"""Why a new case's prediction may not be trusted."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from classlab.contract import Floats, Note
from classlab.data.draft import Draft
from classlab.data.phrases import counted, quoted
from classlab.data.profile import FAR, Profile, measures

_MOST_DESCRIBED = 6


def warnings_of(draft: Draft, notes: list[Note], profile: Profile | None = None) -> list[str]:
    """A warning for each case, empty where all is well. `notes` get the summary.

    With no `profile`, as in a model of format 1, only the columns' ranges are known.
    """
    features, names, (lows, highs) = draft.features, draft.features.names, draft.extremes()
    gaps = np.isnan(lows) if draft.filled is None else np.array([x.any(axis=1) for x in draft.filled])
    missing, far, unlike = gaps, _out_of_range(draft, lows, highs), np.zeros_like(gaps)
    n_known = {name: len(words) for name, words in draft.reading.categories.items()}
    unseen = lows >= [n_known.get(name, np.nan) for name in names]
    if profile is not None:
        profile = profile.select(np.arange(len(names)))  # Columns that are fixed for a series come after.
        values = measures(features.values if draft.series is None else draft.series)
        values[:, [name in features.categories for name in names]] = np.nan
        if draft.series is None:
            missing, unseen = (
                profile.unexpected(gaps, profile.gaps),
                profile.unexpected(unseen, profile.novelty),
            )
        far = profile.extreme(values) | (far & (draft.series is not None))  # A series may have one spike.
        n_recordings = len(np.unique(draft.origin)) if draft.cuts else None
        changed = profile.changed(values, n_recordings)
        notes += map(Note, _changes(names, values, profile, changed, n_recordings))
        unlike = changed.any(axis=1) & ~np.isnan(values[..., 0]) & ~far
    if draft.series is None and missing.any():
        notes.append(Note(f"Missing, and filled in: {features.tally(missing)}."))
    for name in (names[j] for j in np.flatnonzero(unseen.any(axis=0)).tolist()):
        notes.append(
            Note(f"In {name!r}, the model never saw {quoted(features.categories[name][n_known[name] :])}.")
        )
    if far.any():
        notes.append(Note(f"Far outside the training data: {features.tally(far)}. Is the unit the same?"))
    doubts = {
        "filled in": missing,
        "unseen category in": unseen,
        "far outside training in": far,
        "this file is unlike training in": unlike,
    }
    patterns, which = np.unique(np.packbits(np.hstack([*doubts.values()]), axis=1), True, True, axis=0)[1:]
    texts = [_warning({text: cells[case] for text, cells in doubts.items()}, names) for case in patterns]
    warnings = np.array(texts, dtype=object)[which]
    if draft.series is None:
        warnings[gaps.all(axis=1)] = "no values at all, so the prediction is a guess"
    if n := int((warnings != "").sum()):
        notes.append(Note(f"See the column `warning` for {n:,} of {counted(len(warnings), 'case')}."))
    return list(warnings)


def _warning(doubts: dict[str, Any], names: Sequence[str]) -> str:
    found = ((text, np.flatnonzero(cells).tolist()) for text, cells in doubts.items())
    return "; ".join(f"{text} {quoted(names[j] for j in columns)}" for text, columns in found if columns)


def _out_of_range(draft: Draft, lows: Floats, highs: Floats) -> Any:
    low, high = np.array(
        [draft.reading.ranges.get(name, (np.nan, np.nan)) for name in draft.features.names]
    ).T
    margin = np.where(high > low, FAR * (high - low), np.nan)
    return (lows < low - margin) | (highs > high + margin)


def _changes(
    names: Sequence[str], values: Floats, profile: Profile, changed: Any, n_recordings: int | None
) -> Iterator[str]:
    """A sentence for each column that is not as it was, or for each two that have changed places."""
    columns = np.flatnonzero(changed.any(axis=1)).tolist()
    if len(columns) > _MOST_DESCRIBED:
        yield (
            f"{len(columns):,} of {len(names):,} columns are unlike the training data: "
            f"{quoted(names[j] for j in columns)}. Are the units and the order of the cells the same?"
        )
        return
    for a, b in combinations(list(columns), 2):
        if {a, b} <= set(columns) and not profile.select([a, b]).changed(
            values[:, [b, a]], n_recordings
        ).any():
            yield f"{names[a]!r} and {names[b]!r} seem to be swapped: each is as the other was in training."
            columns = [j for j in columns if j not in (a, b)]
    for j in columns:
        measure = int(changed[j].argmax())
        now, then = np.nanquantile(values[:, j, measure], [0.05, 0.95]), profile.usual(j, measure)
        now, then = np.exp([now, then]) if measure else (now, then)
        what = "values" if values.shape[2] == 1 else ("cases' means", "cases' standard deviations")[measure]
        yield (
            f"{names[j]!r} is unlike the training data: most {what} are from {now[0]:.4g} to {now[1]:.4g}, "
            f"and were from {then[0]:.4g} to {then[1]:.4g}. Has its unit or its zero changed?"
        )
