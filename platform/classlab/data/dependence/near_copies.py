"""Cases that are far closer to each other than to any other: a sample measured twice, or saved twice."""

import numpy as np

from classlab.contract import Floats, Integers
from classlab.data.copies import components
from classlab.data.dependence.likeness import spread, squared_distances

_SAMPLED_CASES, _MOST_COPIES, _FEWEST_PAIRS = 1000, 30, 12
_MOAT = 2.1
"""Just over 2, so that whole numbers, whose distances are 1, 2, ..., never leave it empty."""
_FEWEST_CLUMPS, _TREES, _LEAF_SIZE = 8, 6, 400


def near_copies(points: Floats, classes: Integers, distinct: Integers) -> Integers | None:
    """Equal numbers for near copies among the `distinct` rows of (n_cases, n_coordinates), if any."""
    if len(distinct) < 2 * _FEWEST_CLUMPS:
        return None
    some = points[distinct[spread(len(distinct), _SAMPLED_CASES)]]
    known = np.isfinite(some)
    centre = np.where(known, some, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    scale = np.where(known, some - centre, 0).std(axis=0)
    if np.count_nonzero(scale) < 2:
        return None
    weights = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)

    def scaled(rows: Integers) -> Floats:
        return np.asarray((points[rows] - centre) * weights)

    rows = distinct
    if len(rows) > _SAMPLED_CASES:
        # Copies would seldom meet in a random sample, but they do in a neighbourhood.
        few = np.flatnonzero(scale)[spread(int(np.count_nonzero(scale)), 4)]
        offsets = np.nan_to_num((points[:, few][rows] - points[rows[len(rows) // 2], few]) * weights[few])
        rows = rows[np.argpartition((offsets**2).sum(axis=1), _SAMPLED_CASES)[:_SAMPLED_CASES]]
    radius = _radius(scaled(rows), classes[rows])
    if radius is None:
        return None
    clumps = _linked(scaled(distinct), radius)
    sizes = np.bincount(clumps)
    return clumps if sizes.max() <= len(distinct) / 6 and (sizes > 1).sum() >= _FEWEST_CLUMPS else None


def _radius(points: Floats, classes: Integers) -> float | None:
    """The distance within which cases are near copies; None if there is no such."""
    distances = _least_distances(points)
    n_pairs = _before_moat(distances, len(points)) or _beyond_trend(distances, len(points))
    if not n_pairs:
        return None
    radius = min(distances[n_pairs - 1 : n_pairs + 1].mean(), _MOAT * distances[n_pairs - 1])
    # Tight classes, and the cells that columns of few values make, outlast a shuffle of the other columns.
    rng, shuffled = np.random.default_rng(0), points.copy()
    fine = _fine_columns(points)
    for label in np.unique(classes):
        cells = np.ix_(classes == label, fine)
        shuffled[cells] = rng.permuted(points[cells], axis=0)
    return radius if (_least_distances(shuffled) <= radius).sum() <= n_pairs / 4 else None


def _fine_columns(points: Floats) -> Integers:
    """Those with many values."""
    return np.flatnonzero((np.diff(np.sort(points, axis=0), axis=0) > 0).sum(axis=0) >= _FEWEST_CLUMPS)


def _before_moat(distances: Floats, n_cases: int) -> int:
    """How many pairs lie within a radius whose doubling adds hardly any.

    In smooth data, even along a line, doubling a small radius at least doubles the pairs within it.
    """
    within = np.arange(max(_FEWEST_PAIRS, n_cases // 40), len(distances))
    moat = _MOAT * distances[within - 1]
    within = within[
        (np.searchsorted(distances, moat, "right") <= 1.25 * within) & (moat < distances.max(initial=0))
    ]
    if not len(within):
        return 0
    within = within[_MOAT * distances[within - 1] >= distances[within[-1] - 1]]
    return int(within[np.argmax(distances[within] - distances[within - 1])])


def _beyond_trend(distances: Floats, n_cases: int) -> int:
    """How many pairs lie within a radius that holds 4 times as many as larger radii predict.

    In smooth data the pairs within r grow as r^D, and D is measured between 2 and 4 times as many pairs.
    This finds copies that are many but noisy. It does not hold for whole numbers, whose distances are tied.
    """
    within = np.arange(max(2 * _FEWEST_PAIRS, n_cases // 5), len(distances) // 4)
    if not len(within) or np.isclose(distances[1:], distances[:-1], 1e-9, 0)[: 2 * within[0]].mean() > 0.1:
        return 0
    near, far, farther = np.log([distances[k * within - 1] + 1e-12 for k in (1, 2, 4)])
    predicted = 2 * 0.5 ** ((far - near) / np.maximum(farther - far, 1e-12))
    return (
        int(within[np.argmax(within * (1 - predicted) * (predicted <= 0.5))])
        if predicted.min() <= 0.25
        else 0
    )


def _least_distances(points: Floats) -> Floats:
    """Rising, and 4 times as many as there would be if every case had the most copies."""
    n = len(points)
    squares = _squares(points)[np.tri(n, k=-1, dtype=bool)]
    most = min(len(squares) // 2, 2 * n * _MOST_COPIES)
    least = np.partition(squares, most)[: most + 1]
    return np.sort(np.sqrt(least[np.isfinite(least)]))


def _squares(points: Floats) -> Floats:
    """Squared distances, in which a few gaps count for nothing and the other columns for more."""
    if not (gaps := np.isnan(points)).any():
        return squared_distances(points)
    known, values = 1.0 - gaps, np.nan_to_num(points)
    lengths, shared, each = values**2 @ known.T, known @ known.T, known.sum(axis=1)
    squares = np.maximum(lengths + lengths.T - 2 * values @ values.T, 0) * len(gaps.T) / np.maximum(shared, 1)
    return np.where(shared >= np.maximum(0.6 * np.maximum.outer(each, each), 2), squares, np.inf)


def _linked(points: Floats, radius: float) -> Integers:
    """Searches the leaves of a few random projection trees: one may part two copies, but hardly all."""
    rng, links = np.random.default_rng(0), []
    fine = _fine_columns(points[spread(len(points), _SAMPLED_CASES)])
    for _ in range(1 if len(points) <= _LEAF_SIZE else _TREES):
        # Few columns each, so that a gap misleads few trees.
        leaves, values = [np.arange(len(points))], np.nan_to_num(points[:, rng.permutation(fine)[:2]])
        while len(leaves[0]) > _LEAF_SIZE:
            along = values @ rng.normal(size=values.shape[1])
            leaves = [half for rows in leaves for half in np.array_split(rows[np.argsort(along[rows])], 2)]
        links += [rows[np.argwhere(_squares(points[rows]) <= radius**2)] for rows in leaves]
    first, second = np.concatenate(links).T
    return components(first, second, len(points))
