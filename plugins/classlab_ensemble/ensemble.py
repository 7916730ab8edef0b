"""A weighted mean of other methods' probabilities."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import nnls

from classlab.contract import Classifier, Facts, Floats, Integers, Interval, Split


def blend_weights(residuals: Floats, evenness: float) -> Floats:
    """The w ≥ 0 with Σw = 1 that minimises ‖residuals w‖² + evenness ‖w‖². `residuals` is (n, n_members).

    That is wᵀAw for some A = RᵀR, and w is the direction of the v ≥ 0 with the least ‖Rv‖² + (Σv − 1)².
    """
    n_members = residuals.shape[1]
    root: Any = np.linalg.qr(np.vstack([residuals, np.sqrt(evenness) * np.eye(n_members)]), mode="r")
    system = np.vstack([root / (np.linalg.norm(root) or 1), np.ones(n_members)])
    direction = nnls(system, np.eye(n_members + 1)[-1])[0]
    weights: Floats = direction / direction.sum()
    return weights


class Ensemble(Classifier):
    """Blend methods, with weights learnt from their held-out probabilities inside each training split.

    The weights are shares that minimise the sum of the cases' Brier scores plus evenness · ‖w‖².

    members: methods of the study, or shipped ones; by default, those of the default suite.
    evenness: pulls the weights towards the plain mean, the more so the fewer cases there are.
    """

    facts = Facts(takes="probabilities", held_out=True)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "members": "no_validation",
        "evenness": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(self, members: Sequence[str] | None = None, evenness: float = 10.0) -> None:
        self.members = members
        self.evenness = evenness

    predict_proba = Classifier.class_scores

    def diagnostics(self) -> Mapping[str, float]:
        """Each member's weight."""
        names = self.members or map(str, range(len(self.weights_)))
        return {f"weight.{name}": weight for name, weight in zip(names, self.weights_, strict=True)}

    def _fit(self, X: Floats, y: Integers) -> None:
        residuals = X - np.eye(X.shape[2])[y][:, None]
        self.weights_ = blend_weights(residuals.swapaxes(1, 2).reshape(-1, X.shape[1]), self.evenness)

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats:
        """The members have held each case out already, and a few weights can hardly learn it by heart."""
        self._fit(X, y)
        return self._class_scores(X)

    def _class_scores(self, X: Floats) -> Floats:
        scores: Floats = self.weights_ @ X
        return scores
