"""The ridge classifier."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from classlab.contract import (
    Classifier,
    Facts,
    Floats,
    Integers,
    Interval,
    Shape,
    Split,
    StrOptions,
    UserError,
)
from classlab_ridge.gram import indicators
from classlab_ridge.linear import blocks, solve_linear

_LAMS = np.logspace(2, -5, 15).tolist()


class Ridge(Classifier):
    """Least squares on class indicators of ±1, with the penalty λ‖w‖² and a free intercept.

    It suits far more features than cases, and does not scale them: put `standard` before it.

    lam: λ, in units of the cases' mean squared distance from their centre. Of a list, it takes the one with
        the least squared error on held-out cases, which a formula gives without refitting. `auto` lists
        values from 100 down to 0.00001.
    """

    facts = Facts(held_out=True, single_precision=True)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "lam": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"}), list]
    }

    def __init__(self, lam: float | list[float] | str = "auto") -> None:
        self.lam = lam

    def memory(self, shape: Shape) -> int:
        side = min(shape.n_cases, shape.n_features)
        return 8 * (5 * side**2 + 4 * len(_LAMS) * shape.n_cases * shape.n_classes)

    def diagnostics(self) -> Mapping[str, float]:
        return {"lam": self.lam_}

    def _lams(self) -> list[float]:
        lams = _LAMS if isinstance(self.lam, str) else self.lam if isinstance(self.lam, list) else [self.lam]
        if not lams or not all(isinstance(lam, Real) and 0 < float(lam) < np.inf for lam in lams):
            raise UserError(f"ridge.lam must be a positive number, a list of them or auto, not {self.lam}.")
        return lams

    def _fit(self, X: Floats, y: Integers) -> None:
        self._fit_held_out(X, y, None)

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats:
        self.mean_ = X.mean(axis=0, dtype=np.float64).astype(X.dtype)
        solution = solve_linear(X, self.mean_, indicators(y, len(self.classes_)), self._lams(), splits)
        self.weights_, self.intercept_, self.lam_ = solution.weights, solution.intercept, solution.lam
        return solution.held_out

    def _class_scores(self, X: Floats) -> Floats:
        scores = np.tile(self.intercept_, (len(X), 1))
        for columns in blocks(X.shape[1], len(X)):
            # In double precision, so that a case scores the same in a batch of any size.
            scores += (
                np.subtract(X[:, columns], self.mean_[columns], dtype=np.float64) @ self.weights_[columns]
            )
        return scores
