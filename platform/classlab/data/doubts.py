"""Why a new case's prediction may not be trusted."""

from typing import Any

import numpy as np

from classlab.contract import Note
from classlab.data.draft import Draft
from classlab.data.phrases import counted, quoted

_FAR = 10
"""A value is far outside training's range once it is this many times the range's width beyond it."""


def warnings_of(draft: Draft, notes: list[Note]) -> list[str]:
    """A warning for each case, empty where all is well. `notes` get the summary."""
    features, reading = draft.features, draft.reading
    names, (lows, highs) = features.names, draft.extremes()
    missing = np.isnan(lows) if draft.filled is None else np.array([x.any(axis=1) for x in draft.filled])
    if draft.series is None and missing.any():
        notes.append(Note(f"Missing, and filled in: {features.tally(missing)}."))
    unseen = np.zeros_like(missing)
    for j, name in enumerate(names):
        if new := features.categories.get(name, ())[len(known := reading.categories.get(name, ())) :]:
            unseen[:, j] = lows[:, j] >= len(known)
            notes.append(Note(f"In {name!r}, the model never saw {quoted(new)}."))
    low, high = np.array([reading.ranges.get(name, (np.nan, np.nan)) for name in names]).T
    margin = np.where(high > low, _FAR * (high - low), np.nan)
    far = (lows < low - margin) | (highs > high + margin)
    if far.any():
        notes.append(Note(f"Far outside the training data: {features.tally(far)}. Is the unit the same?"))
    doubts: dict[str, Any] = {
        "filled in": missing,
        "unseen category in": unseen,
        "far outside training in": far,
    }
    warnings = [""] * len(missing)
    for case in np.flatnonzero((missing | unseen | far).any(axis=1)).tolist():
        found = ((text, np.flatnonzero(cells[case]).tolist()) for text, cells in doubts.items())
        warnings[case] = "; ".join(f"{text} {quoted(names[j] for j in js)}" for text, js in found if js)
        if draft.series is None and missing[case].all():
            warnings[case] = "no values at all, so the prediction is a guess"
    if n := len(warnings) - warnings.count(""):
        notes.append(Note(f"See the column `warning` for {n:,} of {counted(len(warnings), 'case')}."))
    return warnings
