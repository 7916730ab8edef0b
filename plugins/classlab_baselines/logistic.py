"""Multinomial logistic regression with a ridge penalty."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, ClassVar

from sklearn.exceptions import ConvergenceWarning

from classlab.contract import Facts, Floats, Integers, Interval, Shape
from classlab_baselines.axes import principal_coordinates
from classlab_baselines.linear import LinearClassifier
from classlab_baselines.newton import SoftmaxLoss

_FEWEST_PRODUCTS, _MOST_PRODUCTS = 30, 5000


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
        def rotated() -> tuple[SoftmaxLoss, Callable[[Floats], Floats]]:
            Z, along_axes = principal_coordinates(X)
            return SoftmaxLoss(Z, y), along_axes

        # Finding the axes takes about as long as this many products. A wide table always gains from them.
        n_trials = X.shape[1] // (3 * len(self.classes_)) if len(X) > X.shape[1] else 0
        unrotated = SoftmaxLoss(X, y) if n_trials >= _FEWEST_PRODUCTS else None
        for C in values:
            # Two classes have one weight vector w, which a softmax holds as ±w / 2 for half the penalty.
            penalty = (2.0 if len(self.classes_) == 2 else 1.0) / C
            if unrotated:
                weights, is_optimal = unrotated.minimise(penalty, n_trials)
                if is_optimal:
                    yield weights[:, :-1].T, weights[:, -1]
                    continue
            loss, along_axes = rotated()
            weights, is_optimal = loss.minimise(penalty, _MOST_PRODUCTS)
            if not is_optimal:
                warnings.warn(
                    "Logistic regression did not converge: lower C.", ConvergenceWarning, stacklevel=2
                )
            yield along_axes(weights[:, :-1].T), weights[:, -1]
