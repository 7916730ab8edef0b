"""Multinomial logistic regression with a ridge penalty."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from classlab.contract import Facts, Floats, Integers, Interval, Shape
from classlab_baselines.axes import principal_axes
from classlab_baselines.linear import LinearClassifier

_MOST_STEPS = 2000


def softmax_regression(Z: Floats, y: Integers, penalties: Floats) -> Floats:
    """The W (n_classes, r) that minimises Σᵢ −log softmax(Wzᵢ)[yᵢ] + ½ Σⱼ penaltyⱼ ‖W[:, j]‖².

    The rows of `Z` (r, n_cases) are orthogonal, so scaling them to like curvature is all the
    preconditioning that L-BFGS needs, however the original features were scaled or correlated.
    """
    n_classes, n_cases = y.max() + 1, len(y)
    scales = 1 / np.sqrt(np.einsum("ij,ij->i", Z, Z) * (0.1 / n_classes) + penalties)
    Z, penalties = Z * scales[:, None], penalties * scales**2
    truth = y * n_cases + np.arange(n_cases)

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        W = flat.reshape(n_classes, -1)
        scores = W @ Z
        scores -= scores.max(axis=0)
        pull = W * penalties
        loss = np.vdot(W, pull) / 2 - scores.take(truth).sum()
        errors = np.exp(scores, out=scores)
        totals = errors.sum(axis=0)
        errors /= totals
        errors.ravel()[truth] -= 1
        return loss + np.log(totals).sum(), (errors @ Z.T + pull).ravel()

    options: Any = {"maxiter": _MOST_STEPS, "gtol": 1e-3, "ftol": 1e-12}
    start = np.zeros(n_classes * len(Z))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    if found.nit >= _MOST_STEPS:
        warnings.warn("Logistic regression did not converge: lower C.", ConvergenceWarning, stacklevel=2)
    weights: Floats = found.x.reshape(n_classes, -1) * scales
    return weights


class Logistic(LinearClassifier):
    """Multinomial logistic regression with a ridge penalty. Scale the features first.

    The model is that of scikit-learn's `LogisticRegression`, solved on the principal axes of the data.

    C: the weight of the log loss against the penalty ½‖W‖². Smaller values regularise more.
    """

    facts = Facts(path=("C",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {"C": [Interval(Real, 0, None, closed="neither")]}

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]}

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        _, axes = principal_axes(X)
        Z = np.vstack([axes.T @ X.T, np.ones(len(X))])
        # Two classes have one weight vector w, which a softmax holds as ±w / 2 for half the penalty.
        penalties = np.append(np.full(len(Z) - 1, 2.0 if len(self.classes_) == 2 else 1.0), 0.0)
        for C in values:
            W = softmax_regression(Z, y, penalties / C)
            yield axes @ W[:, :-1].T, W[:, -1]
