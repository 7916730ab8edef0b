"""Cases to be labelled, read the way a model's training data was."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Integers, Note, Series
from classlab.contract.reader import Cases, Source, Table, check_size
from classlab.data import arrays, sheet
from classlab.data.amounts import amount, decimal_mark
from classlab.data.columns import CATEGORY, NUMBER, Typist
from classlab.data.features import Features
from classlab.data.phrases import counted, quoted
from classlab.data.recordings import Recordings, Roles, runs_of, stacked
from classlab.data.sheet import Sheet
from classlab.data.sources import paths_of, read_parts
from classlab.data.spec import Spec
from classlab.errors import UserError, unknown

Reading = Mapping[str, Any]
_OPTIONS = ("encoding", "header", "sheet", "case", "time", "decimal", "reader")


@dataclass(frozen=True, eq=False)
class NewCases:
    """Cases of the kind that a model was trained on, with its columns in its order."""

    X: Any
    """A frame in place of a table, where there are missing cells."""
    names: list[str] | None = None
    """Of the cases of a long table or a folder, and of windows."""
    notes: tuple[Note, ...] = ()


def read_new(source: Any, reading: Reading, **options: Any) -> NewCases:
    """From a path, a DataFrame, an array or a list, given the training data's `Dataset.reading`."""
    for option in set(options).difference(_OPTIONS):
        raise unknown("option", option, _OPTIONS)
    spec = _spec(source, reading, {key: value for key, value in options.items() if value is not None})
    [(name, part)] = read_parts(spec, paths_of(spec))
    notes = list(part.notes)
    if isinstance(part, Cases) and reading["categories"] and np.ndim(part.X[0]) == 1:
        part = Table(pd.DataFrame(part.X), named=False)
    if isinstance(part, Table):
        return _from_table(sheet.pooled([(name, part)], spec, notes), part, spec, reading, notes)
    return _from_cases(name, part, reading, notes)


def _spec(source: Any, reading: Reading, options: dict[str, Any]) -> Spec:
    if not isinstance(source, str | os.PathLike):
        is_row = reading["kind"] != "series" and len(source) and np.isscalar(next(iter(source)))
        if isinstance(source, pd.Series) and is_row:
            source = source.to_frame().T.infer_objects()
        elif is_row and not isinstance(source, pd.DataFrame):
            source = [list(source)]
        return Spec.parse("X", {"X": source} | options)
    same: dict[str, Any] = {"path": source}
    if Source(Path(source)).suffix == reading["suffix"] and "reader" not in options:
        same |= {"reader": reading["reader"], "options": reading["options"]}
    if reading["named"] and any(amount(name, ".") for name in reading["columns"][-1:]):
        same["header"] = True  # Names that are numbers, as wavelengths are, look like a first case.
    return Spec.parse("X", same | options)


def _from_table(table: Sheet, hints: Table, spec: Spec, reading: Reading, notes: list[Note]) -> NewCases:
    given = [table.find(name) for name in (spec.case, spec.time) if name]
    table = _as_in_training(table, reading, {*given, hints.case, hints.target})
    decimal = spec.decimal or decimal_mark(table.columns.values()) or reading.get("decimal") or "."
    names = reading["columns"]
    typists = (Typist(name, table.place, decimal, reading["types"].get(name, NUMBER)) for name in names)
    columns = (typist.read(table.columns[table.find(typist.name)]) for typist in typists)
    features = Features.of(names, columns, len(table.part)).finite(notes)
    if reading["kind"] != "series":
        check_size(table.name, cases=len(table.part))
        return _table(_known_spellings(features, reading, notes), reading, notes)
    roles = _roles(table, hints, spec, reading)
    runs = runs_of(table, roles, reading["window"] is not None, decimal, notes)
    return _series(runs.series(features.values), runs.names, runs.offsets, reading, notes)


def _roles(table: Sheet, hints: Table, spec: Spec, reading: Reading) -> Roles:
    """A file with no column of cases is one series."""
    case, time = (
        table.match(getattr(spec, role)) or table.match(reading.get(role)) or getattr(hints, role)
        for role in ("case", "time")
    )
    for role, found in {"case": case or time or reading["window"], "time": time}.items():
        if found is None and reading.get(role) in reading["layout"]:
            raise UserError(f"{table.name} lacks {reading[role]!r}. Name another column with --{role}.")
    target = table.match(reading.get("target")) if reading["window"] else None
    return Roles(target, table.match(reading.get("group")), case, time)


def _as_in_training(table: Sheet, reading: Reading, roles: set[str | None]) -> Sheet:
    """Columns are matched by name; by position only where one side has no names."""
    missing = [name for name in reading["columns"] if table.match(name) is None]
    if table.named and not missing:
        return table
    if table.named and reading["named"]:
        raise UserError(
            f"{table.name} lacks the {'column' if len(missing) == 1 else 'columns'} {quoted(missing, 20)}, "
            f"which the model needs. It has {quoted(table.columns, 20)}."
        )
    free = [name for name in table.columns if name not in roles]
    if reading["kind"] == "series" and "target" not in reading and len(free) > len(reading["layout"]):
        free = [name for name in free if not _holds_words(table, name)]
    renamed = dict(zip(free, _layout(table.name, len(free), reading), strict=True))
    columns = {renamed.get(name, name): cells for name, cells in table.columns.items()}
    return replace(table, columns=columns, named=True)


def _holds_words(table: Sheet, name: str) -> bool:
    return Typist(name, table.place).read(table.columns[name]).type == CATEGORY


def _layout(name: str, width: int, reading: Reading) -> list[str]:
    """Names for `width` unnamed columns: the features, or the training file's with or without its label."""
    layout = reading["layout"]
    layouts = [reading["columns"], [column for column in layout if column != reading.get("target")], layout]
    for columns in layouts:
        if len(columns) == width:
            return list(columns)
    what = "channel" if reading["kind"] == "series" else "column"
    names = f": {quoted(reading['columns'])}" if reading["named"] else ""
    raise UserError(
        f"{name} has {counted(width, what)}, but the model needs {len(reading['columns'])}{names}."
    )


def _known_spellings(features: Features, reading: Reading, notes: list[Note]) -> Features:
    """A category that went through a spreadsheet or pandas as a number gets its spelling back: 1 is 01."""
    values, categories = features.values, {}
    for name, found in features.categories.items():
        known = reading["categories"][name]
        by_value = {_value(word): word for word in known} | {word: word for word in known}
        spelled = [by_value.get(word) or by_value.get(_value(word), word) for word in found]
        if unseen := sorted(set(spelled).difference(known)):
            notes.append(Note(f"In {name!r}, the model never saw {quoted(unseen)}."))
        categories[name] = [*known, *unseen]
        column = values[:, list(features.names).index(name)]
        positions = np.append(pd.Index(categories[name]).get_indexer(pd.Index(spelled)), np.nan)
        column[:] = positions[np.nan_to_num(column, nan=-1).astype(np.intp)]
    return replace(features, categories=categories)


def _value(word: str) -> object:
    return amount(word, ".") or word.casefold()


def _from_cases(name: str, cases: Cases, reading: Reading, notes: list[Note]) -> NewCases:
    data = arrays.pooled([(name, cases)], notes, reading["layout"])
    X, columns = data.X, data.columns
    if cases.sparse and columns[0] == "0" and reading["layout"][0] == "1":
        raise UserError(
            f"{name} numbers its features from 0, but the training data did from 1. Renumber them."
        )
    if data.is_table and reading["kind"] == "series" and len(reading["columns"]) == 1:
        X, columns = np.asarray(X)[:, None], reading["columns"]
    if (X[0].ndim == 2) != (reading["kind"] == "series"):
        needed = (
            "series, (n_cases, n_channels, n_times)" if X[0].ndim == 1 else "a table, (n_cases, n_features)"
        )
        raise UserError(f"A case of {name} has the shape {X[0].shape}, but the model needs {needed}.")
    if not (len(cases.columns) and set(columns) >= set(reading["columns"])):
        columns = _layout(name, len(columns), reading)
    if reading["kind"] != "series":
        return _table(
            Features(columns, np.asarray(X)).select(reading["columns"]).finite(notes), reading, notes
        )
    if columns != reading["columns"]:
        channels = [columns.index(channel) for channel in reading["columns"]]
        X = stacked([case[channels] for case in X])
    new = _series(X, data.names or list(map(str, range(len(X)))), np.zeros_like(data.part), reading, notes)
    return new if cases.names is not None or reading["window"] else replace(new, names=None)


def _table(features: Features, reading: Reading, notes: list[Note]) -> NewCases:
    if (missing := np.isnan(features.values)).any():
        notes.append(Note(f"Missing, and imputed: {features.tally(missing)}."))
    return NewCases(features.laid_out(as_frame=reading["kind"] == "frame"), None, tuple(notes))


def _series(
    X: Series, names: Sequence[str], offsets: Integers, reading: Reading, notes: list[Note]
) -> NewCases:
    recordings = Recordings(X, names, np.arange(len(X))).mended(reading["columns"], notes)
    if window := reading["window"]:
        recordings = recordings.windows(window, reading["stride"] or window, offsets, notes)
    return NewCases(recordings.X, list(recordings.names), tuple(notes))
