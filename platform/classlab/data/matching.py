"""How new cases are fitted to the training data's reading: its columns, spellings and scales."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from classlab.contract import Floats, Note, Series
from classlab.contract.reader import Cases, Table
from classlab.data.amounts import meaning
from classlab.data.columns import CATEGORY, NUMBER, PERCENTAGE, Column, ColumnParser
from classlab.data.features import Features
from classlab.data.phrases import counted, quoted
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet
from classlab.data.spec import Spec
from classlab.errors import UserError

_SAME_SCALE = 5
"""Values are on training's scale if they are within this factor of its smallest and largest."""


def roles(table: Sheet, hints: Table, spec: Spec, reading: Reading) -> tuple[Sheet, Reading]:
    """The table under training's column names, and their roles. With no `case` it is one series."""
    given = [table.find(name) for name in (spec.case, spec.time, spec.id) if name]
    table = _renamed(table, reading, {*given, hints.case, hints.target})
    found: dict[str, Any] = dict.fromkeys(("target", "group", "case", "time"))
    found["id"] = table.match(spec.id or reading.id) or (table.match(hints.id) if spec.labels else None)
    if reading.is_series:
        found |= {
            "target": reading.window and (table.match(reading.target) or hints.target),
            "group": table.match(reading.group),
        }
        for role in ("time", "case"):
            trained = getattr(reading, role)
            found[role] = table.match(getattr(spec, role)) or table.match(trained) or getattr(hints, role)
            optional = role == "case" and (found["time"] or reading.window)
            if found[role] is None and trained in reading.layout and not optional:
                raise UserError(f"{table.name} lacks {trained!r}. Name another column with --{role}.")
    return table, replace(reading, **found)


def _renamed(table: Sheet, reading: Reading, taken: set[str | None]) -> Sheet:
    """Columns are matched by name; by position only where one side has no names."""
    missing = [name for name in reading.columns if table.match(name) is None]
    if table.named and not missing:
        return table
    if table.named and reading.named:
        raise UserError(
            f"{table.name} lacks the {'column' if len(missing) == 1 else 'columns'} {quoted(missing, 20)}, "
            f"which the model needs. It has {quoted(table.columns, 20)}."
        )
    free = [name for name in table.columns if name not in taken]
    if reading.is_series and not reading.target and len(free) > len(reading.layout):
        free = [name for name in free if ColumnParser(name, table.place).parse(table[name]).type != CATEGORY]
    renamed = dict(zip(free, _layout(table.name, len(free), reading), strict=True))
    return table.renamed([renamed.get(name, name) for name in table.columns])


def _layout(name: str, width: int, reading: Reading) -> list[str]:
    """Names for `width` unnamed columns: the features, or the training file's with or without its label."""
    unlabelled = [name for name in reading.layout if name != reading.target]
    for columns in (reading.columns, reading.offered, unlabelled, reading.layout):
        if len(columns) == width:
            return list(columns)
    found = counted(width, "channel" if reading.is_series else "column")
    names = f": {quoted(reading.columns)}" if reading.named else ""
    raise UserError(f"{name} has {found}, but the model needs {len(reading.columns)}{names}.")


def arrays(
    name: str, cases: Cases, X: Series, columns: list[str], reading: Reading
) -> tuple[Series, list[str]]:
    """Ready-made cases in training's shape, and training's names for their columns."""
    if cases.sparse and columns[0] == "0" and reading.layout[0] == "1":
        raise UserError(
            f"{name} numbers its features from 0, but the training data did from 1. Renumber them."
        )
    if X[0].ndim == 1 and reading.is_series and len(reading.columns) == 1:
        return np.asarray(X)[:, None], list(reading.columns)
    if (X[0].ndim == 2) != reading.is_series:
        needed = "series, (n_cases, n_channels, n_times)" if reading.is_series else "(n_cases, n_features)"
        raise UserError(f"A case of {name} has the shape {X[0].shape}, but the model needs {needed}.")
    by_name = len(cases.columns) and set(columns) >= set(reading.columns)
    return X, columns if by_name else _layout(name, len(columns), reading)


def features(table: Sheet, reading: Reading, shows_decimal: bool, notes: list[Note]) -> Features:
    """Training's columns, each of the type that it had."""

    def column(name: str) -> Column:
        parser = ColumnParser(name, table.place, reading.decimal or ".", reading.types.get(name, NUMBER))
        parser = replace(parser, words=reading.categories.get(name, ()))
        parsed = parser.parse(cells := table[table.find(name)])
        if parsed.type == CATEGORY:
            return _respelled(parsed, reading.categories[name])
        if parser.expected == PERCENTAGE and parsed.type == NUMBER and np.nan_to_num(parsed.values).any():
            return _percentages(parsed.values, name, table.name, reading.ranges.get(name, (0, 1)), notes)
        if (
            not shows_decimal
            and name in reading.ranges
            and not _on_scale(parsed.values, reading.ranges[name])
        ):
            mark = "," if parser.decimal == "." else "."
            with suppress(UserError):
                if _on_scale(
                    (other := replace(parser, decimal=mark).parse(cells)).values, reading.ranges[name]
                ):
                    notes.append(Note(f"In {name!r}, {mark!r} is read as the decimal mark: only that fits."))
                    return other
        return parsed

    return Features.of(reading.columns, map(column, reading.columns), len(table.part))


def _percentages(values: Floats, name: str, file: str, bounds: Sequence[float], notes: list[Note]) -> Column:
    """With no sign, 20.5% may be written 20.5 or 0.205. Training's range tells which, or nothing does."""
    divisors = [divisor for divisor in (100, 1) if _on_scale(values / divisor, bounds)]
    first = values[np.nan_to_num(values) != 0][0]
    if len(divisors) != 1:
        raise UserError(
            f"The column {name!r} had % signs in training and has none in {file}, so {first:g} could mean "
            f"{first:g}% or {100 * first:g}%. Write each value with its % sign."
        )
    notes.append(
        Note(f"{name!r} had % signs in training: {first:g} is read as {100 * first / divisors[0]:g}%.")
    )
    return Column(values / divisors[0], PERCENTAGE)


def _on_scale(values: Floats, bounds: Sequence[float]) -> bool:
    sizes, ends = np.abs(values[np.isfinite(values) & (values != 0)]), np.abs(bounds)
    smallest = 0 if bounds[0] <= 0 <= bounds[1] else ends.min()
    return bool(((smallest / _SAME_SCALE <= sizes) & (sizes <= ends.max() * _SAME_SCALE)).all())


def _respelled(column: Column, known: Sequence[str]) -> Column:
    """A category that became a number gets its spelling back: 1 is 01. An unknown dash is a missing cell."""
    by_value = {meaning(word): word for word in known} | {word: word for word in known}
    spelled = [by_value.get(word) or by_value.get(meaning(word), word) for word in column.categories]
    categories = [*known, *sorted(word for word in set(spelled).difference(known) if word.strip("-–—."))]
    index = {word: position for position, word in enumerate(categories)}
    positions = np.array([*(index.get(word, np.nan) for word in spelled), np.nan])
    return Column(positions[np.nan_to_num(column.values, nan=-1).astype(np.intp)], CATEGORY, categories)
