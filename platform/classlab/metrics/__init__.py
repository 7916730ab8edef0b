"""The table of metrics. It imports no NumPy, so that a config can be checked without waiting for it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from classlab.metrics.formulas import Codes, Floats, Scores, Tally

AUTO = "auto"
UNEQUAL_SHARE = 0.75
"""Classes are far from equal where the commonest has this share of the cases, or more."""


@dataclass(frozen=True)
class Metric:
    """A score of a classifier's answers. Its formula is the function of its name in `formulas`."""

    name: str
    title: str
    needs: Literal["predictions", "probabilities"]
    decision: Literal["likeliest", "equal_priors", "tuned"]
    """The rule that turns probabilities into the labels that suit it."""
    chance: Callable[[Sequence[float]], float]
    """The best score that can be had without looking at a case, from the classes' shares, positive last."""
    weighs: Literal["cases", "classes", "positives"] = "classes"
    """What counts alike in it. That sets how many cases its interval rests on."""
    sign: int = 1
    """1 if more is better, −1 if less is."""
    bounds: tuple[float, float] = (0.0, 1.0)
    in_percent: bool = False
    blunder: float = 0.0
    """Of a loss: what a confident mistake between two classes costs. Its interval allows for unseen ones."""

    def of_counts(self, counts: Tally) -> Floats:
        """Scores (...), from counts (..., n_classes)."""
        scores: Floats = _formula(self.name)(counts)
        return scores

    def of_predictions(self, truth: Codes, predictions: Codes, n_classes: int) -> Floats:
        """Scores (...), from class positions (n,) and (..., n)."""
        return self.of_counts(_formula("tally")(truth, predictions, n_classes))

    def of_scores(self, truth: Codes, scores: Scores) -> float:
        """The score of probabilities (n, n_classes). A metric of predictions judges their arg max."""
        if self.needs == "predictions":
            return float(self.of_predictions(truth, scores.argmax(axis=1), scores.shape[1]))
        return float(_formula(self.name)(truth, scores))


def _formula(name: str) -> Any:
    return getattr(import_module("classlab.metrics.formulas"), name)


def _one_class_in_all(shares: Sequence[float]) -> float:
    return 1 / sum(share > 0 for share in shares)


def _share_of_positives(shares: Sequence[float]) -> float:
    return shares[-1] if len(shares) == 2 else _one_class_in_all(shares)


def _entropy(shares: Sequence[float]) -> float:
    return -sum(share * math.log(share) for share in shares if share)


def _impurity(shares: Sequence[float]) -> float:
    return (1 - sum(share**2 for share in shares)) / (2 if len(shares) == 2 else 1)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", "predictions", "likeliest", max, "cases", in_percent=True),
        Metric(
            "balanced_accuracy",
            "balanced accuracy",
            "predictions",
            "equal_priors",
            _one_class_in_all,
            in_percent=True,
        ),
        Metric("f1_macro", "macro F1", "predictions", "tuned", _one_class_in_all, in_percent=True),
        Metric("kappa", "kappa", "predictions", "tuned", lambda _: 0.0, bounds=(-1.0, 1.0)),
        Metric("roc_auc", "ROC AUC", "probabilities", "equal_priors", lambda _: 0.5),
        Metric(
            "log_loss",
            "log loss",
            "probabilities",
            "likeliest",
            _entropy,
            "cases",
            -1,
            (0.0, math.inf),
            blunder=3.0,
        ),
        Metric(
            "average_precision",
            "average precision",
            "probabilities",
            "equal_priors",
            _share_of_positives,
            "positives",
        ),
        Metric(
            "brier",
            "Brier score",
            "probabilities",
            "likeliest",
            _impurity,
            "cases",
            -1,
            (0.0, 2.0),
            blunder=0.6,
        ),
        Metric("mcc", "MCC", "predictions", "tuned", lambda _: 0.0, bounds=(-1.0, 1.0)),
    )
}
CHOICES = (AUTO, *METRICS)
"""What the key `metric` may be."""


def automatic(class_counts: Iterable[Iterable[int]]) -> str:
    """What `auto` comes to, from each data set's class sizes: balanced accuracy if any is far from equal."""
    unequal = any(max(counts) >= UNEQUAL_SHARE * sum(counts) for counts in map(list, class_counts))
    return "balanced_accuracy" if unequal else "accuracy"
