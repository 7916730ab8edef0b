"""What one method's held-out probabilities are worth, at every threshold. The splits are pooled."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logit

from classlab.analysis.design import Design
from classlab.analysis.rates import Share, share
from classlab.analysis.results import Result
from classlab.contract import Floats
from classlab.metrics import formulas
from classlab.records import Fit

_CASES_FOR_TEN_BINS = 100
"""Of the rarer outcome."""
_SUREST = 1e-6
_MOST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Curves:
    """Each prediction has a probability of an event, and the event happens or not.

    With two classes the event is that the case is positive. With more, it is that the label given is right.
    """

    design: Design
    result: Result
    chances: Floats
    happened: formulas.Flags
    ranking: Floats
    """Orders the predictions as `chances` do, also where those are rounded to 1."""

    @classmethod
    def of(cls, design: Design, result: Result) -> Self | None:
        """None if the method gave no probabilities, as in records of format 1."""
        fits = [fit for fit in result.row.fits() if isinstance(fit, Fit) and fit.probabilistic]
        if result.correct is None or len(fits) < len(design.sizes):
            return None
        scores = np.concatenate([fit.scores for fit in fits if fit.scores is not None]).astype(np.float64)
        if scores.shape[1] == 2:
            ranking = formulas.evidence(scores)[design.positive]
            return cls(design, result, scores[:, design.positive], design.truth == design.positive, ranking)
        chances = scores[np.arange(len(scores)), np.concatenate([fit.predictions for fit in fits])]
        return cls(design, result, chances, result.correct, chances)

    @cached_property
    def _counts(self) -> tuple[Floats, Floats]:
        """The events, and the predictions, at or above each distinct value, from the highest down."""
        places = np.unique(-self.ranking, return_inverse=True)[1]
        return np.bincount(places, self.happened).cumsum(), np.bincount(places).cumsum().astype(np.float64)

    @property
    def n_rarer(self) -> float:
        """How many cases have the rarer outcome, which is what a calibration rests on."""
        return float(min(self.happened.mean(), 1 - self.happened.mean())) * self.design.n_tested

    def roc(self) -> tuple[Floats, Floats]:
        """1 − specificity, and sensitivity."""
        found, called = (np.append(0, counts) for counts in self._counts)
        return (called - found) / (called[-1] - found[-1]), found / found[-1]

    def precision_recall(self) -> tuple[Floats, Floats]:
        """Sensitivity, and precision."""
        found, called = self._counts
        return found / found[-1], found / called

    def coverage(self) -> tuple[Floats, Floats]:
        """The share of cases that are answered, surest first, and the accuracy on those."""
        right, answered = self._counts
        return answered / answered[-1], right / answered

    def net_benefit(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """(found − false alarms · t / (1 − t)) / n, when acting from t up, and when acting on every case.

        Vickers and Elkin, 2006. Acting on no case gives 0.
        """
        sides = [np.sort(self.chances[side]) for side in (self.happened, ~self.happened)]
        found, alarms = (len(side) - side.searchsorted(thresholds) for side in sides)
        odds, n = thresholds / (1 - thresholds), len(self.chances)
        return (found - alarms * odds) / n, (len(sides[0]) - len(sides[1]) * odds) / n

    def calibration(self) -> list[tuple[float, Share]]:
        """In bins of equal width: the mean probability, and how often the event happened."""
        n_bins = 10 if self.n_rarer >= _CASES_FOR_TEN_BINS else 5
        bins = np.linspace(0, 1, n_bins + 1)[1:-1].searchsorted(self.chances)
        return [
            (float(self.chances[among].mean()), share(self.design, self.result, self.happened, among))
            for among in (bins == place for place in np.unique(bins))
        ]

    @cached_property
    def threshold(self) -> float:
        """Of two classes: the one probability that calls as many cases positive as the splits' own did."""
        is_called = self.happened == self.result.correct
        if (is_called == (self.chances > 0.5)).all():
            return 0.5
        n_below = int((~is_called).sum())
        return float(np.concatenate([[0], np.sort(self.chances), [1]])[n_below : n_below + 2].mean())


def calibration_slope(chances: Floats, happened: formulas.Flags) -> float:
    """Cox's (1958) slope of the outcome's log odds on the predicted ones: under 1 is too sure.

    It is NaN where a threshold parts the outcomes, since no finite slope then fits best.
    """
    z = logit(np.clip(chances, _SUREST, 1 - _SUREST))
    yes, no = z[happened], z[~happened]
    if not (len(yes) and len(no) and yes.min() < no.max() and no.min() < yes.max()):
        return math.nan
    features, weights = np.stack([z - z.mean(), np.ones_like(z)]), np.zeros(2)
    for _ in range(_MOST_STEPS):
        p = expit(weights @ features)
        step = np.linalg.lstsq((features * p * (1 - p)) @ features.T, features @ (happened - p))[0]
        weights += step
        if np.abs(step).max() < 1e-8:
            return float(weights[0])
    return math.nan
