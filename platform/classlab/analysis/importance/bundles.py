"""What is shuffled as one: a column with those that say the same, a channel, or a stretch of time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from classlab.contract import Dataset, Floats, Integers
from classlab.data.profile import numbers
from classlab.data.reading import Reading

CORRELATED = 0.8
"""Spearman's ρ from which one column could stand in for another, and hide its importance."""
_MOST_BUNDLES = 100
_STRETCHES = 8
_MOST_ROWS = 2000
_LEVEL = re.compile(r"(.+?)=.*|(.+)[_.:].*")


@dataclass(frozen=True, eq=False)
class Bundle:
    """The `kind` is `column`, `channel`, `time`, or `rest` for all the columns that get no bundle."""

    kind: str
    names: Sequence[str]
    """The first leads: it is the one most related to the classes."""
    columns: Integers
    """Positions among the columns or channels, in the order of `names`."""
    span: tuple[float, float] = (0.0, 1.0)
    """Of a series, as shares of its length."""


def bundles_of(dataset: Dataset, favoured: Sequence[str] = ()) -> list[Bundle]:
    """Every column is in one. Where there are too many, those `favoured` or related to the classes lead."""
    is_series = dataset.kind == "series"
    values, codes = _sample(dataset)
    names = np.array(dataset.columns or [f"x{index}" for index in range(values.shape[1])], dtype=object)
    ranks = _unit_ranks(values)
    strengths = (((codes == np.unique(codes)[:, None]) @ ranks) ** 2).T @ (1 / np.unique_counts(codes).counts)
    order = np.argsort(-strengths - 2 * np.isin(names, favoured), kind="stable")
    families, is_free, bundles = _families(values, names.tolist()), np.ones(len(names), bool), list[Bundle]()
    while is_free.any() and len(bundles) < _MOST_BUNDLES:
        is_alike = is_free & (abs(ranks[:, lead := order[is_free[order]][0]] @ ranks) >= CORRELATED)
        is_member = is_free & np.isin(families, [families[lead], *families[is_alike]])
        members = order[is_member[order]]
        bundles.append(Bundle("channel" if is_series else "column", names[members].tolist(), members))
        is_free &= ~is_member
    if len(rest := np.flatnonzero(is_free)):
        bundles.append(Bundle("rest", [f"the other {len(rest):,} together"], rest))
    return [*bundles, *(_stretches(dataset) if is_series else ())]


def _sample(dataset: Dataset) -> tuple[Floats, Integers]:
    """Rows of a table, or steps of series, with the class of each."""
    if dataset.kind == "series":
        values = np.concatenate(list(dataset.X), axis=1).T
        codes = dataset.codes.repeat([case.shape[1] for case in dataset.X])
    else:
        values, codes = numbers(dataset.X), dataset.codes
    rows = np.random.default_rng(0).permutation(len(codes))[:_MOST_ROWS]
    return values[rows], codes[rows]


def _unit_ranks(values: Floats) -> Floats:
    """Centred and of length 1, so that their inner products are Spearman's ρ. A gap is 0."""
    ranks = pd.DataFrame(values).rank().to_numpy()
    centred = np.nan_to_num(ranks - (np.count_nonzero(~np.isnan(values), axis=0) + 1) / 2)
    unit: Floats = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    return unit


def _families(values: Floats, names: Sequence[str]) -> Integers:
    """Equal for the levels of a category that came encoded: `site_north`, `site_south`, never 1 together."""
    families, stems = np.arange(len(names)), defaultdict(list)
    for column in np.flatnonzero(((values == 0) | (values == 1)).all(axis=0)).tolist():
        if match := _LEVEL.fullmatch(names[column]):
            stems[match[1] or match[2]].append(column)
    for columns in stems.values():
        if values[:, columns].sum(axis=1).max() <= 1:
            families[columns] = columns[0]
    return families


def _stretches(dataset: Dataset) -> list[Bundle]:
    """Named by their steps, from 0; or by their share of the time, where the series differ in length."""
    shape = dataset.shape
    n_ticks = shape.max_length if shape.min_length == shape.max_length else 100
    ends = np.linspace(0, n_ticks, min(_STRETCHES, shape.min_length) + 1).round().astype(int).tolist()
    return [
        Bundle(
            "time",
            [
                f"steps {a} to {b - 1}"
                if shape.min_length == shape.max_length
                else f"{a}% to {b}% of the time"
            ],
            np.arange(shape.n_channels - Reading(**dataset.reading).n_fixed),
            (a / n_ticks, b / n_ticks),
        )
        for a, b in pairwise(ends)
    ]
