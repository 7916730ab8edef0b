"""A method's fits on a block -> its scores, their intervals and what else its fits reported."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classlab import metrics
from classlab.analysis.bootstrap import Bootstrap, Replicates, auc_values, spread
from classlab.analysis.design import Design
from classlab.analysis.inference import corrected_mean, wilson
from classlab.contract import Floats
from classlab.metrics import formulas
from classlab.records import Failure, Fit
from classlab.store.stored import Row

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
    correct: NDArray[np.bool_] | None
    """For each prediction of the design."""
    replicates: Replicates | None
    """Of the study's metric; None if the method has no such score."""

    @property
    def method(self) -> str:
        """The method's name."""
        return self.row.method

    @property
    def error(self) -> str:
        """The first failure's message; empty if there was none."""
        return next(iter(self.errors.values()), "")


def score(row: Row, bootstrap: Bootstrap, metric: str) -> Result:
    """Read a row's fits once, and keep all that the analysis needs of them."""
    design, outcomes = bootstrap.design, row.fits()
    errors = {split: fit.message for split, fit in enumerate(outcomes) if isinstance(fit, Failure)}
    fits = [_NOTHING if isinstance(fit, Failure) else fit for fit in outcomes]
    predictions: formulas.Codes = np.concatenate(
        [
            truth if fit is _NOTHING else fit.predictions
            for fit, truth in zip(fits, design.split_truths, strict=True)
        ]
    )
    by_split = _split_scores(design, fits, predictions)
    for values in by_split.values():
        values[list(errors)] = math.nan
    means = {} if errors else _means(design, fits, predictions, by_split)
    replicates = {
        name: _replicates(bootstrap, name, fits, predictions, means[name])
        for name in {metric, "accuracy" if design.pooled else metric} & means.keys()
    }
    intervals = {
        name: _interval(design, name, means[name], by_split[name], replicates.get(name))
        for name in {"accuracy", metric} & means.keys()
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
        correct=None if errors else predictions == design.truth,
        replicates=replicates.get(metric),
    )


def _distinct(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _mean_diagnostics(fits: Sequence[Fit]) -> dict[str, float]:
    values = defaultdict(list)
    for fit in fits:
        for key, value in fit.diagnostics.items():
            values[key].append(value)
    return {key: fmean(of_key) for key, of_key in values.items()}


def _of_scores(name: str, truth: formulas.Codes, fit: Fit) -> float:
    if fit.scores is None or (metrics.METRICS[name].sign < 0 and not fit.probabilistic):
        return math.nan
    return metrics.OF_SCORES[name](truth, fit.scores)


def _split_scores(design: Design, fits: Sequence[Fit], predictions: formulas.Codes) -> dict[str, Floats]:
    counts = formulas.tally_parts(design.truth, predictions, len(design.data.classes), design.splits)
    scores = {name: of(counts) for name, of in metrics.OF_PREDICTIONS.items()}
    # On one left-out case, the scores that weigh classes against each other mean nothing.
    undefined = set(metrics.NAMES) - {"accuracy", "log_loss"} if design.pooled and len(fits) > 1 else set()
    for name in metrics.NAMES:
        if name in undefined:
            scores[name] = np.full(len(fits), math.nan)
        elif name in metrics.OF_SCORES:
            scores[name] = np.array(
                [_of_scores(name, *split) for split in zip(design.split_truths, fits, strict=True)]
            )
    scores["fit_seconds"] = np.array([fit.fit_seconds for fit in fits], dtype=np.float64)
    scores["predict_seconds"] = np.array([fit.predict_seconds for fit in fits], dtype=np.float64)
    return scores


def _class_scores(fits: Sequence[Fit]) -> list[formulas.Scores]:
    """Of every split, or of none."""
    scores: list[formulas.Scores] = [fit.scores for fit in fits if fit.scores is not None]
    return scores if len(scores) == len(fits) else []


def _means(
    design: Design, fits: Sequence[Fit], predictions: formulas.Codes, by_split: Mapping[str, Floats]
) -> dict[str, float]:
    defined = {name: values[~np.isnan(values)] for name, values in by_split.items()}
    means = {name: float(values.mean()) if len(values) else math.nan for name, values in defined.items()}
    scores, probabilistic = _class_scores(fits), all(fit.probabilistic for fit in fits)
    if design.pooled and len(fits) > 1:
        counts = formulas.tally(design.truth, predictions, len(design.data.classes))
        whole = Fit(_NOTHING.predictions, np.concatenate(scores) if scores else None, probabilistic)
        means |= {name: float(of(counts)) for name, of in metrics.OF_PREDICTIONS.items()}
        means |= {name: _of_scores(name, design.truth, whole) for name in metrics.OF_SCORES}
    lacking = {"log_loss": not (scores and probabilistic), "roc_auc": not scores}
    return {name: mean for name, mean in means.items() if not (math.isnan(mean) or lacking.get(name))}


def _replicates(
    bootstrap: Bootstrap, name: str, fits: Sequence[Fit], predictions: formulas.Codes, mean: float
) -> Replicates:
    if name in metrics.OF_PREDICTIONS:
        return bootstrap.of_predictions(name, predictions)
    design, scores = bootstrap.design, _class_scores(fits)
    if name == "log_loss":
        return bootstrap.of_mean(formulas.log_losses(design.truth, np.concatenate(scores)))
    if name == "brier":
        return bootstrap.of_mean(formulas.squared_errors(design.truth, np.concatenate(scores)))
    if design.pooled:
        return bootstrap.of_mean(auc_values([design.truth], [np.concatenate(scores)], mean))
    return bootstrap.of_mean(auc_values(design.split_truths, scores, mean))


def _interval(
    design: Design, name: str, mean: float, by_split: Floats, replicates: Replicates | None
) -> tuple[float, float]:
    if design.is_binomial(name):
        return wilson(mean, len(design.cases))
    if design.pooled and replicates is not None:
        estimate = spread(mean, replicates[0], design.n_units)
    else:
        estimate = corrected_mean(by_split, design.test_to_train)
    if estimate.error == 0 and name != "log_loss" and 0 <= mean <= 1:
        return wilson(mean, design.n_units)  # No mistake so far does not mean that none can happen.
    low, high = np.clip(estimate.interval(), *metrics.METRICS[name].bounds)
    return float(low), float(high)
