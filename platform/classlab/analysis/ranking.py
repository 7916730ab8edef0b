"""Methods across data sets: mean ranks, Friedman's test, and Wilcoxon's with Holm's correction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np

from classlab.analysis import inference
from classlab.analysis.comparison import Comparison, by_dataset
from classlab.analysis.inference import ALPHA
from classlab.contract import Floats
from classlab.metrics import METRICS


@dataclass(frozen=True)
class Ranking:
    """Of the methods that have a score everywhere."""

    mean_ranks: Mapping[str, float]
    """Best first; 1 is the best rank."""
    n_datasets: int
    friedman_p: float
    n_needed: int
    """With fewer data sets, even a pair that falls the same way on all of them is not significant."""
    different: frozenset[tuple[str, str]]
    """The pairs that differ, the better ranked first."""

    def cliques(self, methods: Sequence[str]) -> list[tuple[int, int]]:
        """The first and last places of the longest runs of `methods` in which no pair differs."""
        runs: list[tuple[int, int]] = []
        for first in range(len(methods)):
            last = first
            while last + 1 < len(methods) and not any(
                (method, methods[last + 1]) in self.different for method in methods[first : last + 1]
            ):
                last += 1
            if last > max(first, runs[-1][1] if runs else 0):
                runs.append((first, last))
        return runs


def rank(comparisons: Sequence[Comparison], metric: str) -> Ranking | None:
    """None with fewer than two data sets or methods.

    A data set's training fractions share their cases, so they count once, by their mean.
    """
    datasets = by_dataset([comparison for comparison in comparisons if comparison.scores]).values()
    if len(datasets) < 2:
        return None
    scored = [comparison for group in datasets for comparison in group]
    methods = [
        method for method in scored[0].scores if all(method in comparison.scores for comparison in scored)
    ]
    if len(methods) < 2:
        return None
    scores = np.array([[fmean(c.scores[method] for c in group) for method in methods] for group in datasets])
    ranks = np.array([inference.midranks(-METRICS[metric].sign * row) for row in scores])
    means = ranks.mean(axis=0)
    order = np.argsort(means, kind="stable")
    mean_ranks = {methods[index]: float(means[index]) for index in order}
    p_value = inference.friedman(ranks)
    # On N data sets the least p-value is 2 / 2^N, and Holm's first step multiplies it by the pairs.
    n_needed = math.ceil(math.log2(2 * math.comb(len(methods), 2) / ALPHA))
    testable = len(datasets) >= n_needed and p_value <= ALPHA
    different = _different(list(mean_ranks), scores[:, order]) if testable else frozenset()
    return Ranking(mean_ranks, len(datasets), p_value, n_needed, different)


def _different(methods: Sequence[str], scores: Floats) -> frozenset[tuple[str, str]]:
    pairs = list(combinations(range(len(methods)), 2))
    alone = np.array([inference.wilcoxon(scores[:, a] - scores[:, b]) for a, b in pairs])
    adjusted = inference.holm(alone)
    return frozenset(
        (methods[a], methods[b]) for (a, b), p in zip(pairs, adjusted, strict=True) if p <= ALPHA
    )
