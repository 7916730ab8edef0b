"""Cases as points of a few hundred coordinates, so that any data set can cheaply say which are alike."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Series

MOST_COORDINATES = 256
_SEGMENTS = 16
T = TypeVar("T")


def spread(n: int, most: int) -> Integers:
    """At most `most` of the positions 0 to n - 1, evenly spread."""
    return np.linspace(0, n - 1, min(n, most)).astype(np.intp)


def at_edges(columns: list[T], most: int) -> list[T]:
    """At most `most`: the first and the last, where a wide table keeps what is known about its cases."""
    return columns[: most // 2] + columns[most // 2 :][-(most // 2) :]


def outlines(series: Series) -> Floats:
    """(n_cases, n_coordinates): for each channel, its spread, its roughness and its means in 16 segments."""
    if isinstance(series, list):
        return np.concatenate([outlines(case[None]) for case in series])
    series = series[:, spread(series.shape[1], MOST_COORDINATES // _SEGMENTS)]
    n_times = series.shape[2]
    starts = np.arange(_SEGMENTS) * n_times // _SEGMENTS
    means = np.add.reduceat(series, starts, axis=2) / np.maximum(np.diff(starts, append=n_times), 1)
    roughness = np.abs(np.diff(series)).sum(axis=2) / n_times
    return np.hstack([means.reshape(len(series), -1), series.std(axis=2), roughness])


def ranked(points: Floats, classes: Integers) -> Floats:
    """Each column's ranks less their class's mean, at unit variance. A missing cell is 0."""
    ranks = pd.DataFrame(points).rank().to_numpy()
    residuals = np.zeros_like(ranks)
    for rows in pd.Series(classes).groupby(classes).indices.values():
        block, known = np.nan_to_num(ranks[rows]), np.isfinite(ranks[rows])
        residuals[rows] = known * (block - block.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    return np.asarray(residuals / np.sqrt(np.maximum((residuals**2).sum(axis=0) / max(len(points), 1), 1e-9)))


def squared_distances(points: Floats) -> Floats:
    """(n, n), with infinity from a point to itself."""
    lengths = np.einsum("ij,ij->i", points, points)
    distances = np.maximum(lengths[:, None] - 2 * (points @ points.T) + lengths, 0)
    np.fill_diagonal(distances, np.inf)
    return np.asarray(distances)


@dataclass(frozen=True)
class Rate:
    """How often something happened in `n` trials, and how often chance would have it."""

    seen: float
    chance: float
    n: int

    @property
    def excess(self) -> float:
        """Cohen's kappa: 0 as by chance, 1 for always."""
        return (self.seen - self.chance) / max(1 - self.chance, 1e-9)

    @property
    def surprise(self) -> float:
        """n KL(seen, chance). By Chernoff's bound, chance gets so high with probability exp(-surprise)."""
        if self.seen <= self.chance:
            return 0.0
        seen, chance = np.clip([[self.seen, 1 - self.seen], [self.chance, 1 - self.chance]], 1e-9, 1)
        return float(self.n * seen @ np.log(seen / chance))


def agreement(first: Integers, second: Integers, classes: Integers) -> Rate:
    """How often these pairs of cases share their class."""
    if not len(first):
        return Rate(0, 0, 0)
    shares = np.bincount(classes) / len(classes)
    return Rate(float((classes[first] == classes[second]).mean()), float(shares @ shares), len(first))


def correlations(residuals: Floats, first: Integers, second: Integers) -> Floats:
    """For each column of `ranked`, its correlation over these pairs of cases."""
    a, b = residuals[first], residuals[second]
    return np.asarray(2 * (a * b).sum(axis=0) / np.maximum((a**2 + b**2).sum(axis=0), 1e-9))


def likeness(residuals: Floats, first: Integers, second: Integers) -> tuple[float, float]:
    """The mean correlation of the columns over these pairs of cases, and its z-score.

    For unrelated cases x and y with covariance C, the product x·y has variance |C|², the Frobenius norm.
    """
    if not len(first) or not residuals.any():
        return 0.0, 0.0
    products = np.einsum("ij,ij->i", residuals[first], residuals[second])
    some = residuals[spread(len(residuals), 200)]
    by_chance = np.sqrt(((some @ some.T)[np.triu_indices(len(some), 1)] ** 2).mean()) + 1e-9
    variance = (residuals**2).sum(axis=1).mean()
    return float(products.mean() / variance), float(products.mean() * np.sqrt(len(first)) / by_chance)
