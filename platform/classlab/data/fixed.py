"""Columns that are fixed for a series, such as age or hand. They travel as its last, constant channels."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from classlab.contract import Floats, Note, Series
from classlab.data.arrays import stacked
from classlab.data.draft import Draft
from classlab.data.features import Features
from classlab.data.phrases import counted, quoted
from classlab.data.reading import Reading
from classlab.errors import UserError


def set_aside(draft: Draft, kept: Collection[str]) -> Draft:
    """Without the fixed columns among its channels. In training: the kept ones that never change."""
    if not draft.is_long:
        return draft
    reading = draft.reading
    if reading.is_training:
        reading = replace(reading, fixed=_usual_values(draft, [n for n in draft.features.names if n in kept]))
    if not reading.fixed:
        return draft
    fixed = draft.features.select(list(reading.fixed))
    if np.isnan(fixed.values).any():  # As a label, it need be written on only one row.
        owners = draft.origin.repeat(np.diff(draft.rows, append=len(fixed.values)))
        spread = pd.DataFrame(fixed.values).groupby(owners).ffill().groupby(owners).bfill()
        fixed = replace(fixed, values=spread.to_numpy())
    if not (channels := [name for name in draft.features.names if name not in reading.fixed]):
        raise UserError(f"No column of {draft.table.name} changes within a series. Check --case and --keep.")
    return replace(draft.select(channels), reading=reading, fixed=fixed)


def _usual_values(draft: Draft, names: list[str]) -> dict[str, float]:
    """The median of each of these columns that is fixed."""
    starts, usual = draft.rows[np.unique(draft.origin, return_index=True)[1]], {}
    for name in names:
        values = draft.features.select([name]).values[:, 0]
        low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        if (low == high).any() and not (high > low).any():
            usual[name] = float(np.nanmedian(low))
        elif name in draft.features.categories:
            raise UserError(f"{name!r} holds text that changes within a series. Remove it from --keep.")
    return usual


def joined(draft: Draft, reading: Reading, notes: list[Note]) -> tuple[Series, list[str]]:
    """The cases and their channels' names, with a constant channel for each number and each category."""
    if draft.fixed is None or draft.series is None:
        return draft.laid_out(), list(draft.features.names)
    columns = _encoded(replace(draft.fixed, values=draft.fixed.values[draft.rows]), reading, notes)
    values = np.column_stack(list(columns.values()))[..., None]
    cases = [np.vstack([x, v.repeat(x.shape[1], axis=1)]) for x, v in zip(draft.series, values, strict=True)]
    notes.append(Note(f"Fixed for a series, and joined to its features: {quoted(reading.fixed)}.", "detail"))
    return stacked(cases), [*draft.features.names, *columns]


def _encoded(fixed: Features, reading: Reading, notes: list[Note]) -> dict[str, Floats]:
    columns = {}
    for name, values in zip(fixed.names, fixed.values.T, strict=True):
        if n := int(np.isnan(values).sum()):
            notes.append(Note(f"{name!r} is missing in {counted(n, 'case')}, and is filled in."))
        if (known := reading.categories.get(name)) is None:
            columns[name] = np.nan_to_num(values, nan=reading.fixed[name])
            continue
        if new := fixed.categories[name][len(known) :]:
            notes.append(Note(f"In {name!r}, the model never saw {quoted(new)}."))
        columns |= {f"{name}={word}": 1.0 * (values == code) for code, word in enumerate(known)}
    return columns
