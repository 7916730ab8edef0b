"""Permutation importance (Breiman, 2001): how much worse cases are predicted with others' values."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from classlab.analysis.importance.bundles import Bundle
from classlab.analysis.inference import Estimate
from classlab.contract import Floats, Integers, squared_lengths, take
from classlab.data.profile import numbers

Predict = Callable[[Any], Floats]
"""Cases -> (n_cases, n_classes) probabilities."""

_VALUES_A_BATCH = 2**19
_ROWS_A_BATCH = 2**13


def draw_donors(n_cases: int, n_shuffles: int, random: np.random.Generator) -> Integers:
    """(n_shuffles, n_cases): whose values each case gets. Each row is a cycle, so none keeps its own."""
    order = random.permuted(np.tile(np.arange(n_cases), (n_shuffles, 1)), axis=1)
    donors = np.empty_like(order)
    np.put_along_axis(donors, order, np.roll(order, 1, axis=1), axis=1)
    return donors


def brier(probabilities: Floats, truth: Integers) -> Floats:
    """Each case's Brier score (..., n_cases): the squared error, halved with two classes."""
    n_classes = probabilities.shape[-1]
    return squared_lengths(probabilities - np.eye(n_classes)[truth]) / (2 if n_classes == 2 else 1)


def shuffled(
    predict: Predict, X: Any, own: Floats, bundles: Sequence[Bundle], donors: Integers
) -> Iterator[Floats]:
    """For each bundle, the probabilities (n_shuffles, n_cases, n_classes) with the donors' values in it.

    `own` is `predict(X)`. Many shuffles share a call, and cases that a shuffle leaves as they were get none.
    """
    cases, givers = np.tile(np.arange(len(X)), len(donors)), donors.ravel()
    values = None if isinstance(X, list) or X.ndim == 3 else numbers(X)
    width = max(case.size for case in X) if values is None else values.shape[1]
    n_rows = int(np.clip(_VALUES_A_BATCH // width, 256, _ROWS_A_BATCH))
    step = max(1, n_rows // len(cases))
    for some in (bundles[start : start + step] for start in range(0, len(bundles), step)):
        changes = np.array([_changes(values, bundle, cases, givers) for bundle in some])
        which, places = np.nonzero(changes)
        probabilities = np.tile(own, (len(some), len(donors), 1))
        for part in (slice(start, start + n_rows) for start in range(0, len(places), n_rows)):
            b, at = which[part], places[part]
            parts = [(some[index], np.flatnonzero(b == index)) for index in np.unique(b)]
            if values is None:
                probabilities[b, at] = predict(_mixed_series(X, cases[at], givers[at], parts))
            else:
                probabilities[b, at] = predict(like(X, _mixed_rows(values, cases[at], givers[at], parts)))
        yield from probabilities.reshape(len(some), *donors.shape, -1)


def _changes(values: Floats | None, bundle: Bundle, cases: Integers, givers: Integers) -> Any:
    if values is None:
        return np.ones(len(cases), bool)
    cells = np.nan_to_num(values[:, bundle.columns], nan=np.inf)
    return (cells[cases] != cells[givers]).any(axis=1)


def _mixed_rows(
    values: Floats, cases: Integers, givers: Integers, parts: Sequence[tuple[Bundle, Integers]]
) -> Floats:
    mixed = values[cases]
    for bundle, rows in parts:
        mixed[rows[:, None], bundle.columns] = values[givers[rows, None], bundle.columns]
    return mixed


def _mixed_series(X: Any, cases: Integers, givers: Integers, parts: Sequence[tuple[Bundle, Integers]]) -> Any:
    """A donor of another length is stretched to fit."""
    mixed = [case.copy() for case in take(X, cases)] if isinstance(X, list) else X[cases]
    for bundle, rows in parts:
        channels = bundle.columns[:, None]
        for row in rows.tolist():
            length, donor = mixed[row].shape[1], X[givers[row]]
            steps = np.arange(*(round(share * length) for share in bundle.span))
            mixed[row][channels, steps] = donor[channels, steps * donor.shape[1] // length]
    return mixed


def like(X: Any, values: Floats) -> Any:
    """The inverse of `numbers`: these rows as a table or frame of the same types as `X`."""
    if not isinstance(X, pd.DataFrame):
        return values
    columns = {
        name: pd.Categorical.from_codes(np.nan_to_num(column, nan=-1).astype(np.intp), dtype=dtype)
        if isinstance(dtype, pd.CategoricalDtype)
        else column
        for (name, dtype), column in zip(X.dtypes.items(), values.T, strict=True)
    }
    return pd.DataFrame(columns)


def importance(rises: Floats, units: Integers, is_crossed: bool) -> Estimate:
    """The mean of the cases' rises in loss, with an error from how their independent units differ.

    `is_crossed` where the cases that test one fit also train the others. A chance pattern in two folds then
    counts once from either side, which can double the variance.
    """
    n_units, mean = int(units.max()) + 1, float(rises.mean())
    influence = np.bincount(units, rises - mean) / len(rises)
    variance = influence @ influence * n_units / (n_units - 1) if n_units > 1 else np.nan
    return Estimate(mean, float(np.sqrt(variance * (1 + is_crossed))), max(1, n_units - 1))
