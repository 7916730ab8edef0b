"""What training data decides: the columns' roles and types, and which rows and columns to leave out."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classlab.contract import Floats, Integers, Note
from classlab.contract.reader import Cases, Table
from classlab.data import fixed
from classlab.data.categorical import Categorical
from classlab.data.columns import CATEGORY, ColumnParser
from classlab.data.dependence.clocks import CLOCK, clocks
from classlab.data.draft import Draft
from classlab.data.features import Features, id_column, unfit_columns
from classlab.data.labels import check_labels, guess_target
from classlab.data.missing import LIKE_GAPS
from classlab.data.phrases import counted, quoted
from classlab.data.reading import ROLES, Reading
from classlab.data.sheet import Sheet
from classlab.data.spec import Spec
from classlab.errors import UserError, unknown

_CLOCK_NAME = re.compile(r"(t|ts|ms|s|secs?|seconds|time.*|step|frame|sample|index|unnamed 1)(\W.*)?", re.I)


def without_unused(table: Sheet, hints: Table, spec: Spec, notes: list[Note]) -> Spec:
    """The columns that the file marks as no features are dropped, unless the user has named them."""
    named = {
        *map(table.match, (*spec.keep, *spec.drop, spec.order, *(getattr(spec, role) for role in ROLES)))
    }
    unused = {name: why for each, why in hints.unused.items() if (name := table.match(each)) not in named}
    for reason in dict.fromkeys(filter(None, unused.values())):
        names = quoted(str(name) for name in unused if unused[name] == reason)
        notes.append(Note(f"Left out {names}: {reason} (--keep uses it)."))
    return replace(spec, drop=(*spec.drop, *filter(None, unused)))


def roles(table: Sheet, hints: Table, spec: Spec, reading: Reading, notes: list[Note]) -> Reading:
    """The user names a role's column; else the reader does. The target may be guessed."""
    given = {role: getattr(spec, role) or getattr(hints, role, None) for role in ROLES}
    found: dict[str, Any] = {role: table.find(name) for role, name in given.items() if name}
    dropped = _found(table, spec.drop)
    if "target" not in found:
        found["target"] = guess_target(table, {*found.values(), *dropped}, notes)
    for role, name in found.items():
        if name == found["target"] and role != "target":
            raise UserError(f"The column {name!r} cannot be both the target and the {role}. Name another.")
    if both := dropped & _found(table, spec.keep):
        raise UserError(f"{quoted(both)} cannot be both dropped and kept. Remove it from one of them.")
    if "time" in found and "case" not in found and not spec.window:
        if not spec.time:
            raise UserError(f"{table.name} is one recording. Cut it into cases, as with --window 2s.")
        raise UserError("--time orders the rows of a series: add --case to say whose they are, or --window.")
    if spec.rate and "case" not in found and not spec.window:
        raise UserError("--rate is that of a series: add --case to say whose the rows are, or --window.")
    layout = [name for name in table.columns if name not in hints.added]
    return replace(reading, layout=layout, named=table.named, **found)


def arrays(parts: Sequence[tuple[str, Cases]], columns: list[str], is_table: bool, spec: Spec) -> list[str]:
    """The columns to use, of ready-made cases."""
    for name, cases in parts:
        if cases.y is None:
            raise UserError(f"{name} has no labels. Give them as y, or name their array with --target.")
    for key in ("group", "case", "time", "channel", "categorical", *(["window", "rate"] if is_table else [])):
        if getattr(spec, key):
            raise UserError(f"{parts[0][0]} holds ready-made cases, so `{key}` does not apply: remove it.")
    for column in {*spec.drop, *spec.keep}.difference(columns):
        raise unknown("column", column, columns, parts[0][0])
    return [column for column in columns if column not in spec.drop]


def _found(table: Sheet, names: Sequence[str]) -> set[str]:
    return set(map(table.find, names))


def labelled_rows(table: Sheet, reading: Reading, notes: list[Note]) -> Sheet:
    """Rows with no label go before any cell is parsed, since they may be totals or remarks."""
    if reading.window:
        return table
    labels = table.text(reading.target)
    if not reading.is_series:
        return table.take(_with_label(labels, table, reading, "row", notes))
    if labels.codes.min() >= 0 or not labels.values:
        return table
    cases = table.text(reading.case).codes
    rows = np.flatnonzero(np.isin(cases, cases[labels.codes >= 0]))
    if len(rows) < len(cases):
        notes.append(Note(f"Left out {counted(len(cases) - len(rows), 'row')} of cases with no label."))
    return table.take(rows)


def labelled(draft: Draft, notes: list[Note]) -> Draft:
    """The cases that have a label."""
    noun = "case" if draft.series is None else "recording" if draft.reading.window else "series"
    cases = _with_label(draft.labels, draft.table, draft.reading, noun, notes)
    return draft if len(cases) == len(draft.rows) else draft.take(cases)


def _with_label(
    labels: Categorical, table: Sheet, reading: Reading, noun: str, notes: list[Note]
) -> Integers:
    where = f"The column {reading.target!r} of {table.name}" if reading.target else table.name
    check_labels(labels, where, notes)
    rows = np.flatnonzero(labels.codes >= 0)
    if len(rows) < len(labels.codes):
        notes.append(Note(f"Left out {counted(len(labels.codes) - len(rows), noun)} with no label."))
    return rows


def features(table: Sheet, reading: Reading, spec: Spec) -> Features:
    """The columns that have no role, each typed by its cells."""
    keep, decimal = _found(table, spec.keep), reading.decimal or "."
    types = dict.fromkeys(_found(table, spec.categorical), CATEGORY)
    taken = {*(getattr(reading, role) for role in ROLES), *_found(table, spec.drop)} - keep | {reading.target}
    names = [name for name in reading.layout if name not in taken]
    parsers = (ColumnParser(n, table.place, decimal, types.get(n), n in keep, LIKE_GAPS) for n in names)
    return Features.of(names, (parser.parse(table[parser.name]) for parser in parsers), len(table.part))


def fit_columns(draft: Draft, spec: Spec, notes: list[Note]) -> Draft:
    """Without the columns that are no features. One of them may name the cases."""
    reading, reasons, keep = draft.reading, unfit_columns(draft.features, draft.part), _kept(draft, spec)
    if reading.is_series:
        reasons |= dict.fromkeys(draft.features.categories, "text, but a channel holds numbers")
    elif reading.target and not reading.id:
        reading = replace(reading, id=id_column(draft.features, [n for n in reasons if n not in keep]))
    return _without(replace(draft, reading=reading), reasons, keep, notes)


def signals(draft: Draft, spec: Spec, notes: list[Note]) -> Draft:
    """Without the channels that carry no signal."""
    draft = fixed.set_aside(draft, _kept(draft, spec))
    assert draft.series is not None
    counters = {draft.features.names[j]: reason for j, reason in clocks(draft.series).items()}
    if not draft.is_long:
        return _without(draft, counters, _kept(draft, spec), notes)
    if len(draft.rows) == len(draft.table.part) and not spec.window:
        case, name = draft.reading.case, draft.table.name
        raise UserError(f"Every {case!r} of {name} has one row, so it holds no series. Check --case.")
    within = np.ones(len(draft.table.part), bool)
    within[draft.rows] = False
    channels = zip(draft.features.names, draft.features.values.T, strict=True)
    reasons = {name: reason for name, values in channels if (reason := _no_signal(name, values, within))}
    if len(counters | reasons) < len(draft.features.names):
        reasons = counters | reasons
    return _without(draft, reasons, _kept(draft, spec), notes)


def _no_signal(name: str, values: Floats, within: Any) -> str | None:
    if (np.diff(values[:256])[within[1:256]] < 0).any():
        return None
    steps = np.diff(values)[within[1:]]
    if not (np.abs(steps) > 0).any() and len(np.unique(values[~within])) > 1:
        return "fixed within each series, so no signal (--keep joins it to the features)"
    if steps.any() and (steps >= 0).all() and _CLOCK_NAME.fullmatch(name):
        return CLOCK
    return None


def _kept(draft: Draft, spec: Spec) -> set[str]:
    return {draft.table.match(name) or name for name in spec.keep}


def _without(draft: Draft, reasons: dict[str, str], keep: set[str], notes: list[Note]) -> Draft:
    left_out = {name: reason for name, reason in reasons.items() if name not in keep}
    for reason in dict.fromkeys(left_out.values()):
        notes.append(Note(f"Left out {quoted(n for n in left_out if left_out[n] == reason)}: {reason}."))
    if not (names := [name for name in draft.features.names if name not in left_out]):
        why = "".join(f" {note.text}" for note in notes if note.text.startswith("Left out"))
        raise UserError(f"No column is left to learn from.{why} Add columns that describe each case.")
    return replace(draft.select(names), left_out={**draft.left_out, **left_out})
