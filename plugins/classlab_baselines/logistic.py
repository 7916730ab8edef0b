"""Multinomial logistic regression with a ridge penalty."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from classlab.contract import Facts, Floats, Integers, Interval, Shape
from classlab_baselines.axes import principal_axes
from classlab_baselines.linear import LinearClassifier

_FEWEST_STEPS, _MOST_STEPS = 20, 2000


def softmax_regression(
    Z: Floats, squares: Floats, y: Integers, penalty: float, most_steps: int
) -> tuple[Floats, Floats, bool]:
    """The W (n_classes, r) and b that minimise Σᵢ −log softmax(Wzᵢ + b)[yᵢ] + ½ penalty ‖W‖², and if they do.

    `squares` are the squared lengths of the columns of `Z` (n_cases, r). Where those are orthogonal, scaling
    them to like curvature is all the preconditioning that L-BFGS needs.
    """
    n_classes, n_cases = y.max() + 1, len(y)
    penalties = np.append(np.full(len(squares), penalty), 0.0)
    scales = 1 / np.sqrt(np.append(squares, n_cases) * (0.1 / n_classes) + penalties)
    truth = y * n_cases + np.arange(n_cases)

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        W = flat.reshape(n_classes, -1) * scales
        scores = W[:, :-1] @ Z.T
        scores += W[:, -1:]
        scores -= scores.max(axis=0)
        pull = W * penalties
        loss = np.vdot(W, pull) / 2 - scores.take(truth).sum()
        errors = np.exp(scores, out=scores)
        totals = errors.sum(axis=0)
        errors /= totals
        errors.ravel()[truth] -= 1
        pull += np.column_stack([errors @ Z, errors.sum(axis=1)])
        return loss + np.log(totals).sum(), (pull * scales).ravel()

    # The scaled gradient counts in standard errors of the weights, and those grow finer with the cases.
    options: Any = {"maxiter": most_steps, "gtol": max(1e-3, 3e-6 * n_cases), "ftol": 1e-12}
    start = np.zeros(n_classes * len(scales))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    W = found.x.reshape(n_classes, -1) * scales
    return W[:, :-1], W[:, -1], found.nit < most_steps


class Logistic(LinearClassifier):
    """Multinomial logistic regression with a ridge penalty. Scale the features first.

    The model is that of scikit-learn's `LogisticRegression`. It is solved on the principal axes of the
    data where that pays, so correlated features do not slow it.

    C: the weight of the log loss against the penalty ½‖W‖². Smaller values regularise more.
    """

    facts = Facts(path=("C",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {"C": [Interval(Real, 0, None, closed="neither")]}

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]}

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        @cache
        def rotated() -> tuple[Floats, Floats, Floats]:
            squares, axes = principal_axes(X)
            return axes, (axes.T @ X.T).T, squares

        # Finding the axes takes about as long as this many steps. A wide table always gains from them.
        n_trial_steps = X.shape[1] // (4 * len(self.classes_)) if len(X) > X.shape[1] else 0
        own_squares = np.einsum("ij,ij->j", X, X)
        for C in values:
            # Two classes have one weight vector w, which a softmax holds as ±w / 2 for half the penalty.
            penalty, is_optimal = (2.0 if len(self.classes_) == 2 else 1.0) / C, False
            if n_trial_steps >= _FEWEST_STEPS:
                W, b, is_optimal = softmax_regression(X, own_squares, y, penalty, n_trial_steps)
            if not is_optimal:
                axes, Z, squares = rotated()
                W, b, is_optimal = softmax_regression(Z, squares, y, penalty, _MOST_STEPS)
                W = W @ axes.T
            if not is_optimal:
                warnings.warn(
                    "Logistic regression did not converge: lower C.", ConvergenceWarning, stacklevel=2
                )
            yield W.T, b
