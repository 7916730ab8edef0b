"""What readers return -> cases. Training data and new cases take the same steps.

Where the `Reading` is still open, `selection` decides; where training has settled it, `matching` follows it.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from classlab.contract import Note, Series
from classlab.contract.reader import Cases, Table, check_size
from classlab.data import arrays, channels, fixed, matching, missing, recordings, selection, sheet, windows
from classlab.data.amounts import decimal_mark, has_thousands
from classlab.data.draft import Draft
from classlab.data.features import Features, check_magnitudes
from classlab.data.labels import agreed
from classlab.data.phrases import quoted
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet
from classlab.data.sources import Parts
from classlab.data.spec import Spec
from classlab.errors import UserError


def read_cases(parts: Parts, spec: Spec, reading: Reading, notes: list[Note]) -> Draft:
    """A case is a row, a series of rows, a window of one, or what the reader says it is."""
    notes += [note for _, part in parts for note in part.notes]
    tables = [(name, part) for name, part in parts if isinstance(part, Table)]
    cases = [(name, part) for name, part in parts if isinstance(part, Cases)]
    if tables and cases:
        raise UserError(
            f"{tables[0][0]} and {cases[0][0]} are laid out differently. Save both in one format."
        )
    if cases and reading.categories and np.ndim(cases[0][1].X[0]) == 1:
        tables = [(name, Table(pd.DataFrame(part.X), named=False)) for name, part in cases]
    draft = _from_tables(tables, spec, reading, notes) if tables else _from_cases(cases, spec, reading, notes)
    if tables and draft.reading.is_series:
        draft = recordings.gathered(draft, notes)
    check_size(draft.table.name, cases=len(draft.rows))
    if draft.series is None:
        return draft
    if reading.is_training:
        draft = selection.labelled(selection.signals(draft, spec, notes), notes)
    else:
        draft = fixed.set_aside(draft, ())
    return windows.sampled(recordings.mended(draft, notes), spec, notes)


def _from_tables(parts: list[tuple[str, Table]], spec: Spec, reading: Reading, notes: list[Note]) -> Draft:
    table, hints = sheet.pooled(parts, spec, notes), parts[0][1]
    table = missing.blanked(table, spec.missing, _bookkeeping(hints, spec, reading))
    shown = spec.decimal or hints.decimal or decimal_mark(map(table.__getitem__, table.columns))
    if reading.is_training:
        spec = selection.without_unused(table, hints, spec, notes)
        reading = selection.roles(table, hints, spec, replace(reading, decimal=shown), notes)
        table = agreed(table, str(reading.target), parts[-1][0], notes)
        table, reading = channels.learnt(table, reading, spec, notes)
        table = selection.labelled_rows(table, reading, notes)
        features = missing.settled(selection.features(table, reading, spec), table, notes)
    else:
        reading = replace(reading, decimal=shown or reading.decimal)
        if table.match(reading.channel):
            case, time = spec.case or hints.case or reading.case, spec.time or reading.time
            table = channels.spread(table, replace(reading, case=case, time=time))
        table, reading = matching.roles(table, hints, spec, reading)
        features = matching.features(table, reading, shown is not None, notes)
    if reading.decimal == ",":
        notes.append(Note("The numbers have decimal commas.", "detail"))
    elif reading.decimal is None and reading.is_training:
        numeric = (name for name in features.names if name not in features.categories)
        if unsure := quoted(name for name in numeric if has_thousands(table[name])):
            text = f"In {unsure}, a comma is read as parting thousands: 1,234 is 1234. "
            notes.append(Note(text + 'If it is the decimal mark, set `decimal: ","` on the data set.'))
    notes += features.limits()
    draft = _draft(table, reading, features.finite(notes), None)
    return selection.fit_columns(draft, spec, notes) if reading.is_training else draft


def _bookkeeping(hints: Table, spec: Spec, reading: Reading) -> list[str | None]:
    """The columns in which a word for a missing value is just a name or a time, as 99 is for a patient."""
    roles = ("id", "group", "case", "time", "order")
    return [getattr(owner, role, None) for owner in (hints, spec, reading) for role in roles]


def _from_cases(parts: list[tuple[str, Cases]], spec: Spec, reading: Reading, notes: list[Note]) -> Draft:
    X, columns = arrays.pooled(parts, notes, reading.layout)
    table, named = sheet.of_cases(parts), bool(len(parts[0][1].columns))
    if codes := missing.numbers_among(spec.missing):
        X = arrays.stacked([np.where(np.isin(case, codes), np.nan, case) for case in X])
    table = missing.blanked(table, spec.missing, ("groups", "names"))
    if spec.id and not spec.labels:
        raise UserError(f"{table.name} holds ready-made cases, so `id` does not apply: remove it.")
    reading = replace(reading, id=None)
    if reading.is_training:
        kept = selection.arrays(parts, columns, X[0].ndim == 1, spec)
        reading = replace(reading, layout=columns, named=named)
        table = agreed(table, "y", parts[-1][0], notes)
    else:
        (X, columns), kept = matching.arrays(*parts[0], X, columns, reading), list(reading.columns)
    is_table = X[0].ndim == 1
    features = Features(columns, np.asarray(X) if is_table else np.empty((0, len(columns))))
    roles = replace(reading, target="y", group="groups" if "groups" in table.columns else None)
    draft = _draft(table, roles, features, None if is_table else X).select(kept)
    if draft.series is not None:
        for case in draft.series if isinstance(draft.series, list) else [draft.series.swapaxes(0, 1)]:
            check_magnitudes(case, draft.features.names)
    names = table.text("names").texts().tolist() if "names" in table.columns else None
    draft = replace(draft, reading=reading, features=draft.features.finite(notes), names=names)
    if reading.is_training and is_table:
        return selection.fit_columns(selection.labelled(draft, notes), spec, notes)
    return draft


def _draft(table: Sheet, reading: Reading, features: Features, series: Series | None) -> Draft:
    """A case for each row."""
    rows, groups = np.arange(len(table.part)), table.text(reading.group) if reading.group else None
    labels, offsets = table.text(reading.target), np.zeros(len(rows), np.intp)
    return Draft(reading, features, series, labels, groups, table, rows, rows, offsets)
