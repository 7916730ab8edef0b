"""Columns that say when a case was taken, and whether cases that are near in time are alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers
from classlab.data.dependence.likeness import Rate, agreement, correlations, likeness, ranked, spread

_SAMPLED_PAIRS, _FEWEST_CASES, _FEWEST_TIMES = 1000, 20, 5
_SURPRISE, _Z = 6, 4
_EPOCH_SECONDS = (6e8, 2.2e9)
"""1989 to 2039."""


def possible_clocks(values: Floats) -> Integers:
    """The columns of (n_cases, n_columns) that rise, fall or are large, to judge by a few rows."""
    if len(values) < _FEWEST_CASES:
        return np.empty(0, np.intp)
    some = values[spread(len(values), 64)]
    up, down = (np.diff(some, axis=0) > 0).sum(axis=0), (np.diff(some, axis=0) < 0).sum(axis=0)
    monotone = (np.minimum(up, down) <= (up + down) / 8) & (up + down >= _FEWEST_TIMES)
    return np.flatnonzero(monotone | (np.fmin.reduce(some) > 19e6))


def is_time_stamp(values: Floats) -> bool:
    """Whether these are all dates as 20241231, or seconds since 1970, or thousandths of them and so on."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 19e6 and high < 21e6:
        return bool(not ((values % 1 > 0) | (values % 100 > 31) | (values % 10_000 > 1231)).any())
    return any(
        _EPOCH_SECONDS[0] < low / unit < high / unit < _EPOCH_SECONDS[1] for unit in (1, 1e3, 1e6, 1e9)
    )


def rising_steps(values: Floats) -> Floats | None:
    """The steps of a column that rises or falls down the file at an even pace; None for any other.

    A file that is sorted by a measurement rises too, but by larger steps in its tails, where values are few.
    """
    steps = np.diff(values[np.isfinite(values)])
    steps = steps if (steps > 0).sum() >= (steps < 0).sum() else -steps
    if (steps < 0).sum() > 0.05 * (steps != 0).sum() or (steps > 0).sum() < _FEWEST_TIMES:
        return None
    steps = steps[steps >= 0]
    rises = np.flatnonzero(steps)
    paces = steps[rises] / np.diff(rises, prepend=-1)
    sizes = pd.Series((paces / paces.mean()).round(3)).rank().to_numpy() - (len(paces) + 1) / 2
    position = np.linspace(-1, 1, len(paces))
    for trend in (position, np.abs(position)):
        correlation = sizes @ trend / max(sizes.std() * trend.std() * len(paces), 1e-9)
        if abs(correlation) > max(0.2, 3 / np.sqrt(len(paces))):
            return None
    return steps


def ranks(times: Floats) -> Integers:
    """From 0, and equal for equal times. A case with no time takes that of the case above it."""
    return np.unique(pd.Series(times).ffill().bfill().to_numpy(), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Succession:
    """How alike the cases are that follow each other in `times`."""

    times: Floats
    points: Floats
    """(n_cases, n_coordinates)."""
    classes: Integers
    coordinate: int | None = None
    """The times' own column among the points, which must not count as likeness."""

    @cached_property
    def _order(self) -> Integers:
        """Equal times are shuffled, or a file that is sorted by class would seem to have runs of labels."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(self.times)))
        return rows[np.argsort(self.times[rows], kind="stable")]

    def _labels(self, lag: int) -> Rate:
        return agreement(self._order[:-lag], self._order[lag:], self.classes)

    @property
    def labels_run(self) -> bool:
        """Whether the time tells about the label."""
        return self._labels(1).surprise >= _SURPRISE and self._labels(1).excess >= 0.1

    @property
    def labels_alternate(self) -> bool:
        """Whether labels come in several runs each, as they do in time, and not in a file sorted by class."""
        near, far = self._labels(1), self._labels(max(len(self._order) // 8, 1))
        n_changes = np.count_nonzero(np.diff(self.classes[self._order]))
        fading = Rate(near.seen, max(far.seen, far.chance), near.n)
        is_sorted = n_changes < 1.5 * (self.classes.max() + 1)
        return not is_sorted and fading.surprise >= _SURPRISE and fading.excess >= 0.4

    @cached_property
    def _pairs(self) -> tuple[Floats, Integers, Integers]:
        first = spread(max(len(self._order) - 1, 0), _SAMPLED_PAIRS)
        used, pairs = np.unique([first, first + 1], return_inverse=True)
        rows = self._order[used]
        points = self.points[rows]
        if self.coordinate is not None:
            points = np.delete(points, self.coordinate, axis=1)
        first, second = pairs.reshape(2, -1)
        return ranked(points, self.classes[rows]), first, second

    @cached_property
    def correlation(self) -> float:
        """The features' mean rank correlation with the next case's, within a class; 0 if it may be chance."""
        correlation, z = likeness(*self._pairs)
        return correlation if z >= _Z else 0.0

    @property
    def drifts(self) -> bool:
        """Whether most features drift; or some do, and the labels come in runs, which they could betray."""
        residuals, first, _ = self._pairs
        if len(pd.unique(self.times[self._order])) < _FEWEST_TIMES or not residuals.any():
            return False
        each = correlations(*self._pairs)
        by_chance = (np.sqrt(2 * np.log(len(each))) + 2) / np.sqrt(len(first))
        if self.correlation and np.median(each) >= 0.2:
            return True
        return self.labels_run and (self.correlation >= 0.03 or bool(each.max() >= max(0.3, by_chance)))
