"""From a classifier's scores to probabilities and labels, by the rule that is best for the study's metric."""

from dataclasses import dataclass

import numpy as np

from classlab.contract import Floats, Integers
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
        return Answers((probabilities * self.weights).argmax(axis=1), probabilities)


def decide(held_out: Floats, truth: Integers, metric: str, keeps_labels: bool, example: Floats) -> Decision:
    """Learn both from the held-out scores (n_cases, n_classes) of the training cases.

    The weights are the priors to the power −γ: 0 gives the likeliest class, and 1 equal priors.
    """
    n_classes, judge = held_out.shape[1], METRICS[metric]
    priors = np.bincount(truth, minlength=n_classes) / len(truth)
    calibration = calibrate(held_out, truth, None if keeps_labels else priors, example)
    if keeps_labels:
        return Decision(calibration)
    weights = np.where(priors > 0, priors, 1) ** -np.array(_POWERS[judge.decision])[:, None]
    if len(weights) == 1 or not (scored := ~np.isnan(held_out).any(axis=1)).any():
        return Decision(calibration, weights[0])
    predictions = (calibration.probabilities(held_out[scored]) * weights[:, None]).argmax(axis=2)
    return Decision(
        calibration, weights[judge.of_predictions(truth[scored], predictions, n_classes).argmax()]
    )
