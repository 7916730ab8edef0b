"""The methods of one block against each other: the best, those tied with it, and what it owes to luck."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classlab.analysis import inference
from classlab.analysis.bootstrap import Bootstrap, optimism, spread
from classlab.analysis.design import Design
from classlab.analysis.inference import ALPHA, Estimate
from classlab.analysis.results import Result, score
from classlab.metrics import direction
from classlab.store.stored import Block, StoredStudy


@dataclass(frozen=True)
class Verdict:
    """An entry of `verdict.json`. Where no method has a score, `best` and its figures are None."""

    dataset: str
    train_fraction: float
    metric: str
    best: str | None
    tied_with_best: list[str]
    """The other methods that the study cannot tell from the best, better ones first."""
    best_score: float | None
    best_score_corrected: float | None
    best_score_interval: list[float] | None
    majority_rate: float
    test: str
    p_values: dict[str, float]
    """Of each other method against the best, corrected over all pairs."""
    failed: list[str]


@dataclass(frozen=True, eq=False)
class Contest:
    """The results of the methods that met the same splits."""

    design: Design
    metric: str
    results: Mapping[str, Result]
    """By method, in the study's order."""

    @classmethod
    def of(cls, study: StoredStudy, block: Block, metric: str) -> "Contest":
        """Score every row of a block."""
        design = Design(block, study.datasets[block.dataset])
        bootstrap = Bootstrap(design, study.seed)
        return cls(design, metric, {row.method: score(row, bootstrap, metric) for row in block.rows})

    @property
    def dataset(self) -> str:
        """The data set's name."""
        return self.design.block.dataset

    @property
    def train_fraction(self) -> float:
        """The share of the cases that a split trains on."""
        return self.design.block.train_fraction

    @cached_property
    def scores(self) -> dict[str, float]:
        """The metric, of the methods that have it, in the study's order."""
        return {name: r.means[self.metric] for name, r in self.results.items() if self.metric in r.means}

    @cached_property
    def ranked(self) -> list[Result]:
        """The methods that have a score, best first. The earlier of two equals comes first."""
        sign = -direction(self.metric)
        return [self.results[m] for m in sorted(self.scores, key=lambda m: round(sign * self.scores[m], 12))]

    @property
    def test(self) -> str:
        """The name of the test that `compare` uses."""
        if self.design.is_binomial(self.metric):
            return "exact McNemar test"
        return "paired bootstrap t-test" if self.design.pooled else "corrected resampled t-test"

    def compare(self, first: Result, second: Result) -> tuple[Estimate, float]:
        """The first's score less the second's, and the p-value of that gap on its own."""
        design, metric = self.design, self.metric
        # Gaps that never vary are still only known to the nearest case: a rounding variance.
        if not design.pooled:
            gaps = first.by_split[metric] - second.by_split[metric]
            gap = inference.corrected_mean(gaps, design.test_to_train, design.sizes.mean() ** -2 / 12)
        elif design.is_binomial(metric):
            assert first.correct is not None and second.correct is not None  # noqa: PT018
            wins, losses = (
                int((first.correct > second.correct).sum()),
                int((first.correct < second.correct).sum()),
            )
            return inference.paired_shares(wins, losses, len(design.cases)), inference.mcnemar(wins, losses)
        else:
            assert first.replicates is not None and second.replicates is not None  # noqa: PT018
            value, drawn = (
                first.means[metric] - second.means[metric],
                first.replicates[0] - second.replicates[0],
            )
            gap = spread(value, drawn, design.n_units, 1 / design.n_units / math.sqrt(12))
        return gap, gap.p_value

    @property
    def n_pairs(self) -> int:
        """The best was picked from the same scores, so any pair might have been the one tested."""
        return math.comb(len(self.ranked), 2)

    @cached_property
    def verdict(self) -> Verdict:
        """What this block shows."""
        best, others = next(iter(self.ranked), None), self.ranked[1:]
        alone = np.array([self.compare(self.ranked[0], other)[1] for other in others])
        adjusted = inference.holm(alone, self.n_pairs).tolist()
        p_values = {other.method: p for other, p in zip(others, adjusted, strict=True)}
        interval = best.intervals[self.metric] if best else (math.nan, math.nan)
        return Verdict(
            self.dataset,
            self.train_fraction,
            self.metric,
            best=best.method if best else None,
            tied_with_best=[method for method, p in p_values.items() if p > ALPHA],
            best_score=best.means[self.metric] if best else None,
            best_score_corrected=self._corrected(best.method) if best else None,
            best_score_interval=None if math.isnan(interval[0]) else list(interval),
            majority_rate=self.design.majority_rate,
            test=self.test,
            p_values=p_values,
            failed=[name for name, result in self.results.items() if result.errors],
        )

    def _corrected(self, best: str) -> float | None:
        sign = direction(self.metric)
        replicates = [r.replicates for r in self.results.values() if r.replicates is not None]
        luck = optimism(replicates, list(self.scores).index(best), sign)
        return None if math.isnan(luck) else self.scores[best] - sign * luck

    def standing(self, method: str) -> str:
        """`best`, `tied`, `worse` or `failed`; empty for a method with no score here."""
        if method == self.verdict.best:
            return "best"
        if method in self.verdict.p_values:
            return "tied" if self.verdict.p_values[method] > ALPHA else "worse"
        return "failed" if method in self.results and self.results[method].errors else ""


def by_dataset(contests: Sequence[Contest]) -> dict[str, list[Contest]]:
    """Each data set's contests, by rising training fraction."""
    grouped: dict[str, list[Contest]] = {contest.dataset: [] for contest in contests}
    for contest in sorted(contests, key=lambda contest: contest.train_fraction):
        grouped[contest.dataset].append(contest)
    return grouped
