"""One score for each data set and method: those measured here, and beside them those that are quoted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pandas as pd

from classlab.analysis.comparison import Comparison, by_dataset
from classlab.analysis.inference import ROUNDING
from classlab.metrics import METRICS

QUOTED = " (quoted)"
"""Ends the name of a method whose scores are others'."""


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """Its frames have a row for each data set and a column for each method, with NaN for no figure."""

    metric: str
    scores: pd.DataFrame
    """A data set's training fractions share their cases, so they count once, by their mean."""
    deviations: pd.DataFrame
    """Standard deviations over the splits."""
    seconds: pd.DataFrame
    """To tune, fit and predict on one split."""
    quoted: frozenset[str]
    failed: frozenset[str]

    @classmethod
    def of(cls, comparisons: Sequence[Comparison], metric: str) -> "Scoreboard":
        """A quoted score that is one of ours, rounded, is set to ours, so that the two tie."""
        study, groups = comparisons[0].study, by_dataset(comparisons)
        figures = {
            name: {m: _measured(group, m) for m in study.methods if all(m in c.scores for c in group)}
            for name, group in groups.items()
        }
        for name, row in figures.items():
            ours = [score for score, *_ in row.values()]
            for method, quotes in study.quoted.items():
                if quote := quotes.get(name):
                    score = min(ours, key=lambda own: abs(own - quote["score"]), default=math.inf)
                    is_same = abs(score - quote["score"]) <= quote["rounding"] + ROUNDING
                    row[method + QUOTED] = (score if is_same else quote["score"], quote["sd"], None)
        quoted = [method + QUOTED for method in study.quoted]
        methods = [*study.methods, *quoted]
        table = np.array([[row.get(m, (None,) * 3) for m in methods] for row in figures.values()], float)
        scores, deviations, seconds = (pd.DataFrame(part.T, list(groups), methods) for part in table.T)
        failed = frozenset(m for c in comparisons for m, result in c.results.items() if result.errors)
        return cls(metric, scores, deviations, seconds, frozenset(quoted), failed)

    @property
    def sign(self) -> int:
        """1 if higher scores are better, and else -1."""
        return METRICS[self.metric].sign

    def short(self, method: str) -> str:
        """Its name where room is scarce: a dagger marks one that is quoted."""
        return f"{method.removesuffix(QUOTED)}†" if method in self.quoted else method

    def key(self, methods: Sequence[str]) -> str:
        """What a caption adds if any of these is quoted."""
        return ". Methods marked † are quoted" * bool(self.quoted.intersection(methods))


def _measured(group: Sequence[Comparison], method: str) -> tuple[float, float | None, float | None]:
    by_split = group[-1].results[method].by_split[group[-1].metric]
    is_spread = len(group) == 1 and len(by_split) > 1 and not group[0].design.pools(METRICS[group[0].metric])
    return (
        fmean(comparison.scores[method] for comparison in group),
        float(by_split.std(ddof=1)) if is_spread else None,
        fmean(comparison.results[method].seconds for comparison in group),
    )
