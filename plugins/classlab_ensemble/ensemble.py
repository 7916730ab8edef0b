"""A weighted mean of other methods' probabilities."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Classifier, Facts, Floats, Integers, Interval, Split

_BEST_MEMBERS = 5


def greedy_weights(errors: Floats, n_steps: int) -> Floats:
    """Ensemble selection with replacement (Caruana et al., 2004): add the member that most lowers the error.

    `errors` is the members' Gram matrix of residuals, so that weights w have the Brier score wᵀ errors w.
    """
    counts = np.zeros(len(errors))
    for _ in range(n_steps):
        counts[(2 * errors @ counts + errors.diagonal()).argmin()] += 1
    return counts / n_steps


class Ensemble(Classifier):
    """Blend methods, with weights learnt from their held-out probabilities inside each training split.

    The weights are those of greedy selection on the Brier score, moved by `shrinkage` towards the plain mean
    of the five best members, since few cases tell weights apart poorly. `members` names methods of the study
    or shipped ones; by default, those of the default suite.
    """

    facts = Facts(takes="probabilities", held_out=True)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "members": "no_validation",
        "n_steps": [Interval(Integral, 1, None, closed="left")],
        "shrinkage": [Interval(Real, 0, 1, closed="both")],
    }

    def __init__(
        self, members: Sequence[str] | None = None, n_steps: int = 25, shrinkage: float = 0.5
    ) -> None:
        self.members = members
        self.n_steps = n_steps
        self.shrinkage = shrinkage

    predict_proba = Classifier.class_scores

    def diagnostics(self) -> Mapping[str, float]:
        """Each member's weight."""
        names = self.members or map(str, range(len(self.weights_)))
        return {f"weight.{name}": weight for name, weight in zip(names, self.weights_, strict=True)}

    def _fit(self, X: Floats, y: Integers) -> None:
        residuals = X - np.eye(X.shape[2])[y][:, None]
        errors = np.einsum("nak,nbk->ab", residuals, residuals) / len(y)
        best = np.argsort(errors.diagonal(), kind="stable")[:_BEST_MEMBERS]
        even = np.bincount(best, minlength=len(errors)) / len(best)
        self.weights_ = (1 - self.shrinkage) * greedy_weights(errors, self.n_steps) + self.shrinkage * even

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats:
        """The members have held each case out already, and a few weights can hardly learn it by heart."""
        self._fit(X, y)
        return self._class_scores(X)

    def _class_scores(self, X: Floats) -> Floats:
        scores: Floats = self.weights_ @ X
        return scores
