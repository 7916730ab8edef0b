"""Multinomial logistic regression with a ridge or lasso penalty."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from classlab.contract import Facts, Floats, Integers, Interval, Shape, StrOptions, UserError, unknown
from classlab_baselines.linear import LinearClassifier
from classlab_baselines.newton import SoftmaxLoss

_FEWEST_PRODUCTS, _MOST_PRODUCTS = 30, 5000

Solutions = Iterator[tuple[Floats, Floats]]
"""W (n_features, n_classes) and b (n_classes,), for each C in turn."""


def principal_coordinates(X: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """XV for the principal axes V of X, and the map W ↦ VW. The axes of a wide table are never formed.

    Weights under a ridge penalty lie in the span of the rows, so a fit to XV has the same optimum.
    """
    if X.shape[1] <= len(X):
        axes = np.linalg.eigh(X.T @ X).eigenvectors
        return (axes.T @ X.T).T, lambda W: axes @ W
    values, vectors = np.linalg.eigh(X @ X.T)
    kept = values > values[-1] * len(X) * np.finfo(float).eps
    mixtures = vectors[:, kept] / np.sqrt(values[kept])
    return mixtures * values[kept], lambda W: ((mixtures @ W).T @ X).T


def ridge_path(X: Floats, y: Integers, case_weights: Floats, values: Sequence[float]) -> Solutions:
    """The minima of C Σ weight × log loss + ½‖W‖², by Newton's method."""
    n_classes = y.max() + 1

    @cache
    def rotated() -> tuple[SoftmaxLoss, Callable[[Floats], Floats]]:
        Z, along_axes = principal_coordinates(X)
        return SoftmaxLoss(Z, y, case_weights), along_axes

    # Finding the axes takes about as long as this many products. A wide table always gains from them.
    n_trials = X.shape[1] // (3 * n_classes) if len(X) > X.shape[1] else 0
    unrotated = SoftmaxLoss(X, y, case_weights) if n_trials >= _FEWEST_PRODUCTS else None
    for C in values:
        # Two classes have one weight vector w, which a softmax holds as ±w / 2 for half the penalty.
        penalty = (2.0 if n_classes == 2 else 1.0) / C
        if unrotated:
            weights, is_optimal = unrotated.minimise(penalty, n_trials)
            if is_optimal:
                yield weights[:, :-1].T, weights[:, -1]
                continue
        loss, along_axes = rotated()
        weights, is_optimal = loss.minimise(penalty, _MOST_PRODUCTS)
        if not is_optimal:
            warnings.warn("Logistic regression did not converge: lower C.", ConvergenceWarning, stacklevel=2)
        yield along_axes(weights[:, :-1].T), weights[:, -1]


def lasso_path(
    X: Floats, y: Integers, case_weights: Floats, values: Sequence[float], l1_ratio: float
) -> Solutions:
    """The same with an L1 term in the penalty, by scikit-learn's SAGA."""
    spread = np.array([[-0.5, 0.5]]) if y.max() == 1 else np.eye(y.max() + 1)
    for C in values:
        solver = LogisticRegression(C=C, l1_ratio=l1_ratio, solver="saga", max_iter=5000, random_state=0)
        solver.fit(X, y, case_weights)
        yield solver.coef_.T @ spread, solver.intercept_ @ spread


class Logistic(LinearClassifier):
    """Multinomial logistic regression with a ridge or lasso penalty. Scale the features first.

    The model is that of scikit-learn's `LogisticRegression`. Under the ridge penalty it is solved on the
    principal axes of the data where that pays, so neither correlated features nor a wide table slow it.

    C: the weight of the log loss against the penalty. Smaller values regularise more.
    l1_ratio: r in the penalty r‖W‖₁ + ½(1 − r)‖W‖². Above 0, some weights become 0, and fits are slower.
    class_weight: `balanced` gives each class the same total weight; {LABEL: weight} gives your own.
    """

    facts = Facts(path=("C",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [Interval(Real, 0, None, closed="neither")],
        "l1_ratio": [Interval(Real, 0, 1, closed="both")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
    }

    def __init__(
        self, C: float = 1.0, l1_ratio: float = 0.0, class_weight: str | Mapping[Any, float] | None = None
    ) -> None:
        self.C = C
        self.l1_ratio = l1_ratio
        self.class_weight = class_weight

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"C": [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0], "l1_ratio": [0.0, 0.5, 1.0]}

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Solutions:
        case_weights = self._class_weights(y)[y]
        if self.l1_ratio and len(self.classes_) > 1:
            return lasso_path(X, y, case_weights, values, self.l1_ratio)
        return ridge_path(X, y, case_weights, values)

    def _class_weights(self, y: Integers) -> Floats:
        """Labels are compared as text, since YAML reads the key 1 as a number."""
        labels = list(map(str, self.classes_))
        if isinstance(self.class_weight, str):
            balanced: Floats = len(y) / (len(labels) * np.bincount(y))
            return balanced
        given = {str(label): weight for label, weight in (self.class_weight or {}).items()}
        # A rare class may be absent from a split, so a stranger is a slip only if some class has no weight.
        if (strangers := given.keys() - labels) and labels - given.keys():
            raise unknown("class", min(strangers), labels, "logistic.class_weight")
        if not all(isinstance(weight, Real) and 0 < float(weight) < np.inf for weight in given.values()):
            raise UserError(f"logistic.class_weight is {given}: give each class a number above 0.")
        return np.array([given.get(label, 1) for label in labels], dtype=np.float64)
