"""Multinomial logistic regression, by scikit-learn's solvers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.linear_model import LogisticRegression

from classlab.contract import Facts, Floats, Integers, Interval, Shape, StrOptions, squared_lengths, unknown
from classlab_baselines.linear import LinearClassifier

_MOST_DIRECT_WEIGHTS, _MOST_DIRECT_CONDITION = 256, 1e10
"""Past either, factorising the Hessian is slower than conjugate gradients, or fails."""


def row_space(X: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """XV for an orthonormal basis V of the rows of a wide X, and the map W ↦ VW, without forming V.

    Weights under a ridge penalty lie in that space, so a fit to XV has the same optimum (Hastie and
    Tibshirani, 2004).
    """
    values, vectors = np.linalg.eigh(X @ X.T)
    kept = values > values[-1] * len(X) * np.finfo(float).eps
    mixtures = vectors[:, kept] / np.sqrt(values[kept])
    return mixtures * values[kept], lambda W: ((mixtures @ W).T @ X).T


class Logistic(LinearClassifier):
    """Multinomial logistic regression with a ridge or lasso penalty. Scale the features first.

    The model and its solvers are those of scikit-learn's `LogisticRegression`. Under the ridge penalty, the
    work is done in the smaller of the numbers of cases and features.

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

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        n_classes = len(self.classes_)
        if n_classes == 1:
            yield from [(np.zeros((X.shape[1], 1)), np.zeros(1))] * len(values)
            return
        is_wide = X.shape[1] > len(X) and not self.l1_ratio and X.any()
        Z, in_features = row_space(X) if is_wide else (X, np.asarray)
        # The solvers' tolerance is absolute, so huge features take a larger unit, and C makes up for it.
        unit = 1.0 if self.l1_ratio else max(1.0, Z.max() / 1e3)
        Z /= unit
        solver = self._solver(Z, max(values) * unit**2)
        # Two classes have one weight vector w, which a softmax holds as ±w / 2.
        spread = np.array([[-0.5, 0.5]]) if n_classes == 2 else np.eye(n_classes)
        for C in values:
            solver.C = C * unit**2
            if not self.l1_ratio:  # The weights are within C n times the mean gradient of their optimum.
                solver.tol = np.clip(1e-3 / (solver.C * len(y)), 1e-9, 1e-6)
            solver.fit(Z, y)
            yield in_features(solver.coef_.T @ spread / unit), solver.intercept_ @ spread

    def _solver(self, Z: Floats, largest_C: float) -> LogisticRegression:
        """Each fit along a path starts from the one before."""
        common = {"class_weight": self._class_weights(), "warm_start": True}
        if self.l1_ratio:
            return LogisticRegression(
                solver="saga", l1_ratio=self.l1_ratio, max_iter=5000, random_state=0, **common
            )
        n_weights = (Z.shape[1] + 1) * (len(self.classes_) if len(self.classes_) > 2 else 1)
        condition = max(largest_C, 1) * squared_lengths(Z).max()
        is_direct = n_weights <= _MOST_DIRECT_WEIGHTS and condition <= _MOST_DIRECT_CONDITION
        solver = "newton-cholesky" if is_direct else "newton-cg"
        return LogisticRegression(solver=solver, max_iter=1000, **common)

    def _class_weights(self) -> str | dict[int, float] | None:
        """By position in `classes_`. Labels are compared as text, since YAML reads the key 1 as a number."""
        if not isinstance(self.class_weight, Mapping):
            return self.class_weight
        given = {str(label): weight for label, weight in self.class_weight.items()}
        labels = list(map(str, self.classes_))
        # A rare class may be absent from a split, so a stranger is a slip only if some class has no weight.
        if (strangers := given.keys() - labels) and labels - given.keys():
            raise unknown("class", min(strangers), labels, "logistic.class_weight")
        return {position: given.get(label, 1.0) for position, label in enumerate(labels)}
