"""Intervals and tests, as functions of plain numbers."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from classlab.contract import Floats, Integers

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


def tukey(t: Floats, n_methods: Integers, freedom: float) -> Floats:
    """The chance that some pair among this many equal methods has a t statistic beyond ±t.

    That is the studentised range at t√2, by the trapezoid rule over the highest of the methods' normal
    errors, and over the logarithm of their estimated scale.
    """
    highest, logs = np.linspace(-7, 7, 57), np.linspace(-12, 6, 73) / math.sqrt(min(freedom, 1e12))
    densities = np.exp(min(freedom, 1e12) * (logs - np.expm1(2 * logs) / 2))
    ranges = math.sqrt(2) * np.abs(t)[:, None, None] * np.exp(logs)[:, None]
    n_others, below = n_methods[:, None, None] - 1, special.ndtr(highest)
    beyond = below**n_others - (below - special.ndtr(highest - ranges)) ** n_others
    weights = np.exp(-(highest**2) / 2) * (highest[1] - highest[0]) / math.sqrt(2 * math.pi)
    chances: Floats = np.clip(
        n_methods * np.einsum("tsh,h,s", beyond, weights, densities) / densities.sum(), 0, 1
    )
    return chances


def tukey_limit(n_methods: int, freedom: float) -> float:
    """The t statistic at which `tukey` is ALPHA. It lies between Student's and Bonferroni's."""
    low, high = -special.stdtrit(freedom, ALPHA / 2 / np.array([1, math.comb(n_methods, 2)]))
    while high > 1.001 * low:
        middle = np.sqrt([low * high])
        is_short = tukey(middle, np.array([n_methods]), freedom)[0] > ALPHA
        low, high = (middle[0], high) if is_short else (low, middle[0])
    return float(high)


def step_down(t: Floats, freedom: float) -> Floats:
    """P-values of the others against the best. Each method that is found worse leaves the family."""
    order, adjusted = np.argsort(-np.abs(t)), np.empty(len(t))
    adjusted[order] = np.maximum.accumulate(tukey(t[order], len(t) + 1 - np.arange(len(t)), freedom))
    return adjusted


def wilson(share: float, n: float) -> tuple[float, float]:
    """Wilson's interval for a share of n independent cases."""
    z2 = float(special.ndtri(1 - ALPHA / 2)) ** 2
    margin = math.sqrt(z2 * (share * (1 - share) / n + z2 / (4 * n**2)))
    centre, scale = share + z2 / (2 * n), 1 + z2 / n
    return min((centre - margin) / scale, share), max((centre + margin) / scale, share)


def mcnemar(wins: int, losses: int) -> float:
    """The exact test as a normal deviate, from the cases that only one of two methods got right."""
    return -float(special.ndtri(min(0.5, special.bdtr(min(wins, losses), wins + losses, 0.5))))


def paired_shares(wins: int, losses: int, n: int) -> Estimate:
    """The difference of two accuracies on the same n cases, with Bonett and Price's (2012) error."""
    won, lost = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    return Estimate((wins - losses) / n, math.sqrt((won + lost - (won - lost) ** 2) / (n + 2)), math.inf)


def holm(p_values: Floats) -> Floats:
    """Holm's adjusted p-values."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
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
