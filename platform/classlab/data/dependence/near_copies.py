"""Cases that are far closer to each other than to any other: a sample measured twice, or saved twice."""

import numpy as np

from classlab.contract import Floats, Integers
from classlab.data.copies import components
from classlab.data.dependence.likeness import spread, squared_distances

_SAMPLED_CASES, _MOST_COPIES, _FEWEST_PAIRS = 1000, 30, 12
_MOAT = 2.1
"""Just over 2, so that whole numbers, whose distances are 1, 2, ..., never leave it empty."""
_FEWEST_CLUMPS = 8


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
        return np.asarray(np.nan_to_num((points[rows] - centre) * weights))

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
    radius = float(distances[n_pairs - 1 : n_pairs + 1].mean())
    # Tight classes, and the cells that a few yes/no columns make, outlast a shuffle of each column.
    rng, shuffled = np.random.default_rng(0), points.copy()
    for label in np.unique(classes):
        shuffled[classes == label] = rng.permuted(points[classes == label], axis=0)
    return radius if (_least_distances(shuffled) <= radius).sum() <= n_pairs / 4 else None


def _before_moat(distances: Floats, n_cases: int) -> int:
    """How many pairs lie within a radius whose doubling adds hardly any.

    In smooth data, even along a line, doubling a small radius at least doubles the pairs within it.
    """
    within = np.arange(max(_FEWEST_PAIRS, n_cases // 40), len(distances))
    moat = _MOAT * distances[within - 1]
    within = within[(np.searchsorted(distances, moat, "right") <= 1.25 * within) & (moat < distances[-1])]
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
    squares = squared_distances(points)[np.tri(n, k=-1, dtype=bool)]
    most = min(len(squares) // 2, 2 * n * _MOST_COPIES)
    return np.sort(np.sqrt(np.partition(squares, most)[: most + 1]))


def _linked(points: Floats, radius: float) -> Integers:
    """Searches a projection, which brings no two points further apart, and then measures in full."""
    from scipy.spatial import KDTree

    n, width = points.shape
    n_axes = min(width, 64 if n <= 5000 else 12)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(width, n_axes)))[0]
    reach = radius * min(1, 1.5 * np.sqrt(n_axes / width))
    projected = points @ axes
    found = KDTree(projected).query(projected, k=8, distance_upper_bound=reach, eps=1)[1]
    first, second = [], []
    for others in np.transpose(found):
        rows = np.flatnonzero(others < n)
        rows = rows[np.linalg.norm(points[rows] - points[others[rows]], axis=1) <= radius]
        first.append(rows)
        second.append(others[rows])
    return components(np.concatenate(first), np.concatenate(second), n)
