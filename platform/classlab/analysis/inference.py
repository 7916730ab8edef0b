"""Intervals and tests, as functions of plain numbers."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from classlab.contract import Floats

ALPHA = 0.05
ROUNDING = 1e-12
"""Scores that differ by less are equal."""


@dataclass(frozen=True)
class Estimate:
    """A figure with its standard error, and the degrees of freedom of that error."""

    value: float
    error: float
    freedom: float

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Student's two-sided interval."""
        margin = float(special.stdtrit(self.freedom, 1 - alpha / 2)) * self.error
        return self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        """Of the two-sided t-test against zero; 1 where the error is unknown."""
        if not self.error > 0:
            return 1.0
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.error))


def corrected_mean(values: Floats, test_to_train: float, least_variance: float = 0.0) -> Estimate:
    """The mean over J splits, with variance (1/J + n_test/n_train) s² (Nadeau and Bengio, 2003).

    Splits on which the score is undefined do not count. `least_variance` stands in for an s² of zero.
    """
    values = values[~np.isnan(values)]
    n = len(values)
    if n < 2:
        return Estimate(float(values[0]) if n else math.nan, math.nan, math.nan)
    mean = float(values.mean())
    variance = float((values - mean) @ (values - mean)) / (n - 1)
    variance = variance if variance > ROUNDING**2 else least_variance
    return Estimate(mean, math.sqrt((1 / n + test_to_train) * variance), n - 1)


def wilson(share: float, n: int) -> tuple[float, float]:
    """Wilson's interval for a share of n independent cases."""
    z2 = float(special.ndtri(1 - ALPHA / 2)) ** 2
    margin = math.sqrt(z2 * (share * (1 - share) / n + z2 / (4 * n**2)))
    centre, scale = share + z2 / (2 * n), 1 + z2 / n
    return min((centre - margin) / scale, share), max((centre + margin) / scale, share)


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value, from the cases that only one of two methods got right."""
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))


def paired_shares(wins: int, losses: int, n: int) -> Estimate:
    """The difference of two accuracies on the same n cases, with Bonett and Price's (2012) error."""
    won, lost = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    return Estimate((wins - losses) / n, math.sqrt((won + lost - (won - lost) ** 2) / (n + 2)), math.inf)


def holm(p_values: Floats, n_tests: int) -> Floats:
    """Holm's adjusted p-values in a family of `n_tests`. Those not given count as 1."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * (n_tests - np.arange(len(order))))
    return np.minimum(adjusted, 1.0)


def midranks(values: Floats) -> Floats:
    """Ranks from 1 for the smallest; equal values share their mean."""
    rounded = np.round(values, 12)
    ordered = np.sort(rounded)
    ranks: Floats = (ordered.searchsorted(rounded, "left") + ordered.searchsorted(rounded, "right") + 1) / 2
    return ranks


def friedman(ranks: Floats) -> float:
    """The p-value of Friedman's test with the correction for ties, from ranks (n_data_sets, n_methods)."""
    centred = ranks - (ranks.shape[1] + 1) / 2
    spread, freedom = float((centred**2).sum()), ranks.shape[1] - 1
    if not spread:
        return 1.0
    return float(special.chdtrc(freedom, freedom * (centred.sum(axis=0) ** 2).sum() / spread))


def wilcoxon(differences: Floats) -> float:
    """The exact two-sided p-value of the signed-rank test. Zeros are dropped, and ties share ranks."""
    differences = differences[np.abs(differences) > ROUNDING]
    doubled = (2 * midranks(np.abs(differences))).astype(np.intp)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(_rank_sum_cdf(tuple(sorted(doubled.tolist())))[smaller]))


@lru_cache(maxsize=256)
def _rank_sum_cdf(ranks: tuple[int, ...]) -> Floats:
    """P(sum ≤ s) for s = 0, 1, ..., when each rank counts with probability ½."""
    chances = np.zeros(sum(ranks) + 1)
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] += chances[:-rank]
        chances /= 2
    return chances.cumsum()
