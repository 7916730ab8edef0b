"""The methods of one block against each other: the best, those tied with it, and what it owes to luck."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classlab.analysis import inference, influence
from classlab.analysis.design import Design, Evidence
from classlab.analysis.inference import ALPHA, Estimate
from classlab.analysis.intervals import interval, with_all_cases
from classlab.analysis.results import OVERLAP, Result, score
from classlab.contract import Dataset
from classlab.metrics import METRICS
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
    """What to expect of `chosen` on new data."""
    best_score_interval: list[float] | None
    """The 95% interval of that."""
    majority_rate: float
    test: str
    p_values: dict[str, float]
    """Of each other method against the best, allowing for the number of methods."""
    failed: list[str]
    above_chance: bool
    """Whether that whole interval is better than `chance`."""
    cheapest_tie: str | None
    """The quickest to fit and predict, of the best and those tied with it."""
    grouped_by: str | None
    chosen: str | None
    """What `fit` saves: the best blend unless it is significantly worse than the best method, else that."""
    chance: float
    """The best score that can be had without looking at a case."""
    chance_gap: float | None
    """About how far a method can trail the best by chance."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The results of the methods that met the same splits."""

    design: Design
    metric: str
    results: Mapping[str, Result]
    """By method, in the study's order."""
    study: StoredStudy

    @classmethod
    def of(cls, study: StoredStudy, block: Block, metric: str, data: Dataset | None = None) -> "Comparison":
        """Score every row of a block. `data` stands in for the study's reading of the data set."""
        data = data or study.datasets[block.dataset]
        design = Design(block, data, int(study.tuning(block.dataset).positive != data.classes[0]))
        return cls(design, metric, {row.method: score(row, design, metric) for row in block.rows}, study)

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
        sign = -METRICS[self.metric].sign
        return [self.results[m] for m in sorted(self.scores, key=lambda m: round(sign * self.scores[m], 12))]

    @cached_property
    def _evidence(self) -> Evidence:
        return self.design.evidence(METRICS[self.metric])

    @property
    def _is_binomial(self) -> bool:
        return self.metric == "accuracy" and len(self.design.sizes) == 1 and self.design.independent

    @property
    def test(self) -> str:
        """The name of the test that `compare` uses."""
        return "exact McNemar test" if self._is_binomial else "paired jackknife t-test"

    @property
    def _freedom(self) -> float:
        """Units that train each other's models may err in pairs, which leaves half as many to count."""
        if self._is_binomial:
            return math.inf
        return max(1.0, (self._evidence.n_units - 1) / min(2, len(self.design.sizes)))

    def compare(self, first: Result, second: Result) -> tuple[Estimate, float]:
        """The first's score less the second's, and the t statistic of that gap."""
        if self._is_binomial and first.correct is not None and second.correct is not None:
            wins, losses = (first.correct > second.correct).sum(), (first.correct < second.correct).sum()
            gap = inference.paired_shares(int(wins), int(losses), len(first.correct))
            return gap, inference.mcnemar(int(wins), int(losses))
        lead = self.scores[first.method] - self.scores[second.method]
        if self.design.n_units < 2:
            return Estimate(lead, math.nan, math.nan), 0.0
        between = influence.variance(first.influence - second.influence)
        training = sum(r.instability * influence.variance(r.influence) for r in (first, second))
        # A gap that never varies is still known only to the nearest case. Probabilities are finer.
        rounding = self._evidence.step**2 / (1 if METRICS[self.metric].needs == "predictions" else 12)
        error = math.sqrt(between + OVERLAP * min(between, training) + rounding)
        return Estimate(lead, error, self._freedom), lead / error

    @cached_property
    def _p_values(self) -> dict[str, float]:
        t = {other.method: self.compare(self.ranked[0], other)[1] for other in self.ranked[1:]}
        return dict(zip(t, inference.step_down(np.array([*t.values()]), self._freedom).tolist(), strict=True))

    @cached_property
    def _level(self) -> list[Result]:
        """The best, and those tied with it."""
        return [result for result in self.ranked if self._p_values.get(result.method, 1) > ALPHA]

    @cached_property
    def candidates(self) -> list[Result]:
        """What `fit` picks the best of: the blends, unless the best of them is significantly worse."""
        blends = [result for result in self.ranked if self.study.methods[result.method].members]
        return blends if blends and blends[0] in self._level else self.ranked

    @cached_property
    def verdict(self) -> Verdict:
        """What this block shows."""
        metric, data = METRICS[self.metric], self.design.data
        expected, ends = self._expected() if self.ranked else (None, None)
        chance = metric.chance(self.design.class_shares)
        return Verdict(
            self.dataset,
            self.train_fraction,
            self.metric,
            best=self.ranked[0].method if self.ranked else None,
            tied_with_best=[result.method for result in self._level[1:]],
            best_score=self.scores[self.ranked[0].method] if self.ranked else None,
            best_score_corrected=expected,
            best_score_interval=ends,
            majority_rate=self.design.majority_rate,
            test=self.test,
            p_values=self._p_values,
            failed=[name for name, result in self.results.items() if result.errors],
            above_chance=ends is not None and all(metric.sign * (end - chance) > 0 for end in ends),
            cheapest_tie=min(self._level, key=lambda result: result.seconds).method if self.ranked else None,
            grouped_by=data.safeguard.grouped_by if data.safeguard else None,
            chosen=self.candidates[0].method if self.ranked else None,
            chance=chance,
            chance_gap=self._chance_gap(),
        )

    def _expected(self) -> tuple[float, list[float] | None]:
        """The interval spans those of the measured and the corrected score, since the correction errs too."""
        metric, chosen = METRICS[self.metric], self.candidates[0]
        expected = self.scores[chosen.method]
        if self.design.n_units < 2:
            return expected, None
        if len(self.candidates) > 1:
            scores = metric.sign * np.array([self.scores[result.method] for result in self.candidates])
            influences = metric.sign * np.array([result.influence for result in self.candidates])
            worth = metric.sign * influence.after_picking(scores, influences, self.study.seed)
            expected = float(np.clip(worth, *metric.bounds))
        ends = [*chosen.intervals[self.metric], *interval(self.design, metric, expected, chosen.variance)]
        worst, *_, best = sorted(ends, key=lambda end: metric.sign * end)
        # The gain from more cases is a rule of thumb, so it promises nothing that no method has scored.
        hopes = with_all_cases(self.design, metric, expected), self.scores[self.ranked[0].method]
        best = with_all_cases(self.design, metric, best, at_most=True)
        return min(hopes, key=lambda score: metric.sign * score), sorted([worst, best])

    def _chance_gap(self) -> float | None:
        """Each pair has its own. This is that of the last method that is tied, or else of the runner-up."""
        if len(self.ranked) < 2 or self.design.n_units < 2:
            return None
        rival = self._level[-1] if len(self._level) > 1 else self.ranked[1]
        gap, _ = self.compare(self.ranked[0], rival)
        margin = gap.error * inference.tukey_limit(max(2, len(self._level)), gap.freedom)
        return max(margin, abs(gap.value)) if rival in self._level else min(margin, abs(gap.value))

    def standing(self, method: str) -> str:
        """`best`, `tied`, `worse` or `failed`; empty for a method with no score here."""
        if method == self.verdict.best:
            return "best"
        if method in self.verdict.p_values:
            return "tied" if self.verdict.p_values[method] > ALPHA else "worse"
        return "failed" if method in self.results and self.results[method].errors else ""


def by_dataset(comparisons: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    """Each data set's comparisons, by rising training fraction."""
    grouped: dict[str, list[Comparison]] = {comparison.dataset: [] for comparison in comparisons}
    for comparison in sorted(comparisons, key=lambda comparison: comparison.train_fraction):
        grouped[comparison.dataset].append(comparison)
    return grouped
