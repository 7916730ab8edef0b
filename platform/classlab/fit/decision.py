"""From a classifier's scores to probabilities and labels, by the rule that the study asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

from classlab.contract import Floats, Integers, Labels
from classlab.fit.answers import Answers
from classlab.fit.calibration import Calibration, calibrate
from classlab.metrics import METRICS

_POWERS = {"likeliest": (0.0,), "equal_priors": (1.0,), "tuned": (0.5, 0.25, 0.75, 0.0, 1.0)}


@dataclass(frozen=True, eq=False)
class Decision:
    """The label is the class with the largest probability × weight; with no weights, the classifier's own."""

    calibration: Calibration
    weights: Floats | None = None

    def applied(self, given: Answers) -> Answers:
        """Labels and probabilities, in place of the classifier's labels and scores."""
        probabilities = self.calibration.probabilities(given.scores)
        if self.weights is None:
            return Answers(given.predictions, probabilities)
        return self.of_probabilities(probabilities)

    def of_probabilities(self, probabilities: Floats) -> Answers:
        """The labels for probabilities that are calibrated already."""
        weighted = probabilities if self.weights is None else probabilities * self.weights
        return Answers(weighted.argmax(axis=1), probabilities)

    def threshold(self, positive: int) -> float:
        """With two classes, the probability of this one past which it is the label."""
        return 0.5 if self.weights is None else float(self.weights[1 - positive] / self.weights.sum())


@dataclass(frozen=True, eq=False)
class Rule:
    """What decisions aim at: `target`, as the key `decision` gives it; or else the metric."""

    classes: Labels
    metric: str
    target: Mapping[str, Any] = field(default_factory=dict)
    positive: str | None = None
    keeps_labels: bool = False
    """Whether the classifier's own labels stand, as they do under accuracy."""

    def learn(self, held_out: Floats, truth: Integers, example: Floats) -> Decision:
        """From the held-out scores (n_cases, n_classes) of the training cases. See `calibrate`."""
        priors = np.bincount(truth, minlength=len(self.classes)) / len(truth)
        calibration = calibrate(held_out, truth, None if self.keeps_labels else priors, example)
        if self.keeps_labels:
            return Decision(calibration)
        scored = ~np.isnan(held_out).any(axis=1)
        return Decision(
            calibration, self.weights(calibration.probabilities(held_out[scored]), truth[scored], priors)
        )

    def weights(self, probabilities: Floats, truth: Integers, priors: Floats) -> Floats:
        """Costs, or a threshold; or else the priors to the power −γ, where 1 takes all classes as equal."""
        if "costs" in self.target:
            costs = {str(label): float(cost) for label, cost in self.target["costs"].items()}
            return np.array([costs.get(str(label), 1.0) for label in self.classes])
        for name, share in self.target.items():
            is_wanted = (self.classes.astype(str) == self.positive) == (name == "sensitivity")
            found = probabilities[truth == is_wanted.argmax()]
            log_odds = np.log(found[:, is_wanted] + 1e-300) - np.log(found[:, ~is_wanted] + 1e-300)
            return np.asarray(expit(np.where(is_wanted, -1, 1) * _least_of_the_top(log_odds.ravel(), share)))
        judge = METRICS[self.metric]
        weights = np.where(priors > 0, priors, 1) ** -np.array(_POWERS[judge.decision])[:, None]
        if len(weights) == 1 or not len(truth):
            return np.asarray(weights[0])
        predictions = (probabilities * weights[:, None]).argmax(axis=2)
        return np.asarray(weights[judge.of_predictions(truth, predictions, len(priors)).argmax()])


def _least_of_the_top(values: Floats, share: float) -> float:
    """A bound that this share of new values pass, on average. The k-th least of n lets 1 − k / (n + 1)."""
    return float(np.quantile(values, 1 - share, method="weibull")) - 1e-9 if len(values) else 0.0
