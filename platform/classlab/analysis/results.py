"""A method's fits on a block -> its scores, their intervals and what else its fits reported."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from classlab.analysis import influence
from classlab.analysis.design import Design
from classlab.analysis.intervals import interval
from classlab.contract import Floats
from classlab.metrics import METRICS, Metric, formulas
from classlab.records import Failure, Fit
from classlab.store.stored import Row

TIMES = ("fit_seconds", "predict_seconds")
OVERLAP = 0.9
"""Each case also trains the models that predict the others, which ties their outcomes together. That adds up
to this share of the variance which training causes, as with one nearest neighbour, the worst case known."""
_NOTHING = Fit(np.empty(0, np.int16), fit_seconds=math.nan, predict_seconds=math.nan)


@dataclass(frozen=True, eq=False)
class Result:
    """One method on one block. A method that failed on any split has no means and no intervals."""

    row: Row
    errors: Mapping[int, str]
    """By split."""
    by_split: Mapping[str, Floats]
    """Each metric, `fit_seconds` and `predict_seconds`; NaN where one is undefined."""
    means: Mapping[str, float]
    """Of those that are defined; pooled scores where the design pools."""
    intervals: Mapping[str, tuple[float, float]]
    """Of accuracy and of the study's metric."""
    diagnostics: Mapping[str, float]
    tuned: Mapping[str, Sequence[Any]]
    """By split; `...` where a split has no such value."""
    edges: Counter[tuple[str, str]]
    """How many splits chose a parameter's `lowest` or `highest` value."""
    warnings: tuple[str, ...]
    views: tuple[str, ...]
    correct: formulas.Flags | None
    """For each prediction of the design."""
    influence: Floats
    """Of each unit on the study's metric; empty if the method has no such score."""
    instability: float
    """The share of its variance that comes from being trained anew for each split."""

    @property
    def method(self) -> str:
        """The method's name."""
        return self.row.method

    @property
    def variance(self) -> float:
        """Of the study's metric."""
        return _variance(self.influence, self.instability)

    @property
    def seconds(self) -> float:
        """To tune, fit and predict on one split."""
        return sum(self.means[name] for name in TIMES)

    @property
    def error(self) -> str:
        """The first failure's message; empty if there was none."""
        return next(iter(self.errors.values()), "")


def score(row: Row, design: Design, metric: str) -> Result:
    """Read a row's fits once, and keep all that the analysis needs of them."""
    outcomes = row.fits()
    errors = {split: fit.message for split, fit in enumerate(outcomes) if isinstance(fit, Failure)}
    fits = [_NOTHING if isinstance(fit, Failure) else fit for fit in outcomes]
    predictions: formulas.Codes = np.concatenate(
        [
            truth if fit is _NOTHING else fit.predictions
            for fit, truth in zip(fits, design.split_truths, strict=True)
        ]
    )
    by_split, correct = _split_scores(design, fits, predictions), predictions == design.truth
    for values in by_split.values():
        values[list(errors)] = math.nan
    means = {} if errors else _means(design, fits, predictions, by_split)
    instability = influence.instability(design, correct) if len(fits) > 1 else 0.0
    influences = {
        name: _influence(design, METRICS[name], fits, predictions)
        for name in {"accuracy", metric} & means.keys()
    }
    intervals = {
        name: interval(design, METRICS[name], means[name], _variance(of_units, instability))
        for name, of_units in influences.items()
    }
    return Result(
        row,
        errors,
        by_split,
        means,
        intervals,
        diagnostics={} if errors else _mean_diagnostics(fits),
        tuned={key: [fit.tuned.get(key, ...) for fit in fits] for key in _distinct(f.tuned for f in fits)},
        edges=Counter(edge for fit in fits for edge in fit.edges.items()),
        warnings=_distinct(fit.warnings for fit in fits),
        views=tuple(fits[0].views),
        correct=None if errors else correct,
        influence=influences.get(metric, np.empty(0)),
        instability=instability,
    )


def _distinct(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _mean_diagnostics(fits: Sequence[Fit]) -> dict[str, float]:
    values = defaultdict(list)
    for fit in fits:
        for key, value in fit.diagnostics.items():
            values[key].append(value)
    return {key: fmean(of_key) for key, of_key in values.items()}


def _variance(of_units: Floats, instability: float) -> float:
    return influence.variance(of_units) * (1 + OVERLAP * instability)


def _supports(fit: Fit, metric: Metric) -> bool:
    """Any class scores can rank the cases, but a loss needs probabilities. Old records may lack them."""
    return fit.scores is not None and (fit.probabilistic or metric.sign > 0)


def _of_scores(design: Design, metric: Metric, truth: formulas.Codes, scores: Any) -> float:
    if metric.weighs == "positives":
        return formulas.average_precision(truth, scores, design.positive)
    return metric.of_scores(truth, scores)


def _split_scores(design: Design, fits: Sequence[Fit], predictions: formulas.Codes) -> dict[str, Floats]:
    counts = formulas.tally_parts(design.truth, predictions, len(design.data.classes), design.splits)

    def of(metric: Metric) -> Any:
        if metric.weighs != "cases" and design.block.protocol == "leave_one_out":
            return [math.nan] * len(fits)  # On one case, weighing classes against each other means nothing.
        if metric.needs == "predictions":
            return metric.of_counts(counts)
        return [
            _of_scores(design, metric, truth, fit.scores) if _supports(fit, metric) else math.nan
            for truth, fit in zip(design.split_truths, fits, strict=True)
        ]

    times = {name: [getattr(fit, name) for fit in fits] for name in TIMES}
    scores = {name: of(metric) for name, metric in METRICS.items()}
    return {name: np.array(values, dtype=np.float64) for name, values in (scores | times).items()}


def _class_scores(fits: Sequence[Fit]) -> formulas.Scores:
    return np.concatenate([fit.scores for fit in fits if fit.scores is not None])


def _means(
    design: Design, fits: Sequence[Fit], predictions: formulas.Codes, by_split: Mapping[str, Floats]
) -> dict[str, float]:
    means = {name: float(values.mean()) for name, values in by_split.items()}
    counts = formulas.tally(design.truth, predictions, len(design.data.classes))
    for name, metric in METRICS.items():
        if metric.needs == "probabilities" and not all(_supports(fit, metric) for fit in fits):
            del means[name]
        elif design.pools(metric) and metric.needs == "predictions":
            means[name] = float(metric.of_counts(counts))
        elif design.pools(metric):
            means[name] = _of_scores(design, metric, design.truth, _class_scores(fits))
            if metric.sign > 0:
                # A fit leans against the class that its test cases were taken from. Pooled, that ranks
                # them the wrong way round for a method that knows nothing, down to an area of 0.
                means[name] = max(means[name], metric.chance(design.class_shares))
    return {name: mean for name, mean in means.items() if not math.isnan(mean)}


def _influence(design: Design, metric: Metric, fits: Sequence[Fit], predictions: formulas.Codes) -> Floats:
    if design.n_units < 2:
        return np.zeros(1)
    if metric.needs == "predictions":
        return influence.of_predictions(design, metric, predictions)
    return influence.of_scores(design, metric, _class_scores(fits))
