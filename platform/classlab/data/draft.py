"""What readers return -> labelled cases, ready for the audit."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from classlab.contract import Integers, Note, Series
from classlab.contract.reader import Cases, Table, check_size
from classlab.data import arrays, sheet
from classlab.data.amounts import decimal_mark, has_thousands
from classlab.data.columns import CATEGORY, Typist
from classlab.data.features import Features, unfit_columns
from classlab.data.labels import check_labels, guess_target
from classlab.data.phrases import counted, quoted
from classlab.data.recordings import Recordings, Roles, Runs, runs_of
from classlab.data.sheet import Sheet
from classlab.data.spec import Spec
from classlab.data.words import Words
from classlab.errors import UserError, unknown

_CLOCK_NAME = re.compile(
    r"(t|ts|ms|s|secs?|seconds|time.*|step|frame|sample|index|unnamed 1)(\W.*)?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Draft:
    """Cases that all have a label."""

    features: Features
    """The table; for series, just the channels' names and types."""
    series: Series | None
    labels: Words
    groups: Words | None
    part: Integers
    """For each case: 0 in the training part, 1 in the test part."""
    reading: dict[str, Any] = field(default_factory=dict)


def from_tables(parts: Sequence[tuple[str, Table]], spec: Spec, notes: list[Note]) -> Draft:
    """A case is a row; or, with `case` or `window`, a series of rows."""
    table, added = sheet.pooled(parts, spec, notes), parts[0][1].added
    roles = _roles(table, parts[0][1], spec, notes)
    spec = replace(spec, drop=(*spec.drop, *added))
    decimal = spec.decimal or decimal_mark(table.columns.values())
    layout = [name for name in table.columns if name not in added]
    reading = asdict(roles) | {"layout": layout, "named": table.named, "decimal": decimal}
    where = f"The column {roles.target!r} of {table.name}"
    if roles.case is None and spec.window is None:
        check_size(table.name, cases=len(table.part))
        labels = table.words(roles.target)
        if len(rows := _labelled(labels, where, "row", notes)) < len(table.part):
            table, labels = table.take(rows), labels[rows]
        features = _features(table, roles, spec, decimal, notes)
        features = _fit_columns(
            features, unfit_columns(features, table.part), _found(table, spec.keep), notes
        )
        groups = table.words(roles.group) if roles.group else None
        return Draft(features, None, labels, groups, table.part, reading)
    if roles.case and spec.window is None:
        table = _labelled_cases(table, roles, notes)
    runs = runs_of(table, roles, spec.window is not None, decimal or ".", notes)
    channels = _channels(table, roles, runs, _features(table, roles, spec, decimal, notes), spec, notes)
    owner = roles.group or (roles.case if spec.window and len(set(runs.names)) > 1 else None)
    groups = table.words(owner)[runs.first_rows] if owner else None
    draft = Draft(
        channels, runs.series(channels.values), runs.labels, groups, table.part[runs.first_rows], reading
    )
    return _finished_series(draft, runs.names, runs.offsets, where, spec, notes)


def from_cases(parts: Sequence[tuple[str, Cases]], spec: Spec, notes: list[Note]) -> Draft:
    """The reader has already said what a case and its label are."""
    name, data = parts[0][0], arrays.pooled(parts, notes)
    labels, groups = arrays.words_of(parts, "y"), arrays.words_of(parts, "groups")
    if labels is None:
        lacking = next(name for name, cases in parts if cases.y is None)
        raise UserError(f"{lacking} has no labels. Give them as y, or name their array with --target.")
    for key in ("group", "case", "time", "categorical", *(["window"] if data.is_table else [])):
        if getattr(spec, key):
            raise UserError(f"{name} holds ready-made cases, so `{key}` does not apply: remove it.")
    for column in {*spec.drop, *spec.keep}.difference(data.columns):
        raise unknown("column", column, data.columns, name)
    kept = [j for j, column in enumerate(data.columns) if column not in spec.drop]
    reading = {"layout": data.columns, "named": bool(len(parts[0][1].columns))}
    if data.is_table:
        rows = _labelled(labels, name, "case", notes)
        some = rows if len(rows) < len(data.part) else slice(None)
        features = Features(data.columns, np.asarray(data.X)[some]).select([data.columns[j] for j in kept])
        features = features.finite(notes)
        features = _fit_columns(features, unfit_columns(features, data.part[some]), spec.keep, notes)
        return Draft(features, None, labels[some], groups and groups[some], data.part[some], reading)
    channels = _fit_columns(
        Features([data.columns[j] for j in kept], np.empty((0, len(kept)))), {}, (), notes
    )
    series = [case[kept] for case in data.X] if spec.drop else data.X
    draft = Draft(channels, series, labels, groups, data.part, reading)
    return _finished_series(draft, data.names, np.zeros_like(data.part), name, spec, notes)


def _roles(table: Sheet, hints: Table, spec: Spec, notes: list[Note]) -> Roles:
    given = {role: getattr(spec, role) or getattr(hints, role) for role in asdict(Roles())}
    found = {role: table.find(name) for role, name in given.items() if name}
    dropped = _found(table, spec.drop)
    if "target" not in found:
        found["target"] = guess_target(table, {*found.values(), *dropped}, notes)
    for role, name in found.items():
        if name == found["target"] and role != "target":
            raise UserError(f"The column {name!r} cannot be both the target and the {role}. Name another.")
    if both := dropped & _found(table, spec.keep):
        raise UserError(f"{quoted(both)} cannot be both dropped and kept. Remove it from one of them.")
    if "time" in found and "case" not in found and spec.window is None:
        raise UserError("--time orders the rows of a series: add --case to say whose they are, or --window.")
    return Roles(**found)


def _found(table: Sheet, names: Sequence[str]) -> set[str]:
    return set(map(table.find, names))


def _labelled(labels: Words, where: str, noun: str, notes: list[Note]) -> Integers:
    check_labels(labels, where, notes)
    rows = np.flatnonzero(labels.codes >= 0)
    if len(rows) < len(labels.codes):
        notes.append(Note(f"Left out {counted(len(labels.codes) - len(rows), noun)} with no label."))
    return rows


def _labelled_cases(table: Sheet, roles: Roles, notes: list[Note]) -> Sheet:
    """Without the cases that have no label on any row, such as a row of totals."""
    labels = table.words(roles.target)
    if labels.codes.min() >= 0 or not labels.values:
        return table
    cases = table.words(roles.case).codes
    rows = np.flatnonzero(np.isin(cases, cases[labels.codes >= 0]))
    if len(rows) < len(cases):
        notes.append(Note(f"Left out {counted(len(cases) - len(rows), 'row')} of cases with no label."))
    return table.take(rows)


def _features(table: Sheet, roles: Roles, spec: Spec, decimal: str | None, notes: list[Note]) -> Features:
    keep, categorical = _found(table, spec.keep), _found(table, spec.categorical)
    taken = ({*asdict(roles).values(), *_found(table, spec.drop)} - keep) | {roles.target}
    names = [name for name in table.columns if name not in taken]
    typists = (
        Typist(name, table.place, decimal or ".", CATEGORY if name in categorical else None, name in keep)
        for name in names
    )
    features = Features.of(names, (t.read(table.columns[t.name]) for t in typists), len(table.part))
    if decimal == ",":
        notes.append(Note("The numbers have decimal commas.", "detail"))
    elif decimal is None:
        numeric = (name for name in names if name not in features.categories)
        if unsure := [name for name in numeric if has_thousands(table.columns[name])]:
            notes.append(
                Note(
                    f"In {quoted(unsure)}, a comma is read as parting thousands: 1,234 is 1234. "
                    'If it is the decimal mark, set `decimal: ","` on the data set.'
                )
            )
    return features.finite(notes)


def _fit_columns(features: Features, reasons: dict[str, str], keep: Any, notes: list[Note]) -> Features:
    features = features.without(reasons, keep, notes)
    if not features.names:
        why = "".join(f" {note.text}" for note in notes if note.text.startswith("Left out"))
        raise UserError(f"No column is left to learn from.{why} Add columns that describe each case.")
    return features


def _channels(
    table: Sheet, roles: Roles, runs: Runs, columns: Features, spec: Spec, notes: list[Note]
) -> Features:
    """The columns of a long table that are signals."""
    if len(runs.starts) == len(runs.order) and spec.window is None:
        raise UserError(
            f"Every {roles.case!r} of {table.name} has one row, so it holds no series. Check --case."
        )
    reasons, within = unfit_columns(columns, table.part), np.ones(len(runs.order), bool)
    within[runs.starts] = False
    for j, name in enumerate(columns.names):
        if reason := _no_signal(name, columns.values[:, j], runs.order, within[1:]):
            reasons.setdefault(name, reason)
    reasons |= dict.fromkeys(columns.categories, "text, but a channel holds numbers")
    return _fit_columns(columns, reasons, _found(table, spec.keep) - set(columns.categories), notes)


def _no_signal(name: str, values: Any, order: Integers, within: Any) -> str | None:
    head = np.diff(values[order[:256]])[within[:255]]
    if (head < 0).any():
        return None
    steps = np.diff(values[order])[within]
    if not (np.abs(steps) > 0).any() and len(np.unique(values[order[np.append(True, ~within)]])) > 1:
        return "fixed within each series, so no signal (--keep uses it)"
    if steps.any() and (steps >= 0).all() and _CLOCK_NAME.fullmatch(name):
        return "only a count of time (--time sorts by it, --keep uses it)"
    return None


def _finished_series(
    draft: Draft, names: Sequence[str], offsets: Integers, where: str, spec: Spec, notes: list[Note]
) -> Draft:
    assert draft.series is not None
    rows = _labelled(draft.labels, where, "recording" if spec.window else "series", notes)
    recordings = Recordings(draft.series, names, np.arange(len(names))).take(rows)
    recordings, groups = recordings.mended(draft.features.names, notes), draft.groups
    if spec.window:
        recordings = recordings.windows(spec.window, spec.stride or spec.window, offsets[rows], notes)
        groups = groups or Words([f"recording {i + 1}" for i in range(len(names))], np.arange(len(names)))
        check_labels(draft.labels[recordings.origin], f"{where}, cut into windows,", [])
    rows = recordings.origin
    labels, groups = draft.labels[rows], groups and groups[rows]
    return Draft(draft.features, recordings.X, labels, groups, draft.part[rows], draft.reading)
