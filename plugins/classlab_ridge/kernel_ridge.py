"""The `kernel_ridge` classifier."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.base import clone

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
    resolve,
    squared_lengths,
)
from classlab_ridge.gram import Solution, indicators, solve_gram
from classlab_ridge.linear import blocks, solve_linear

_LAMS = np.logspace(1, -4, 11).tolist()
_MOST_FEATURES = 1000
_MOST_RANKED_CASES = 5000
_AMPLE_CASES_A_FEATURE = 10
_FEWEST_CENTRES = 100


def distances(A: Floats, B: Floats, kernel: str) -> Floats:
    """(n_a, n_b): ‖a − b‖₁ for `laplace`, and ‖a − b‖₂² for `gaussian`."""
    if kernel == "laplace":
        return np.asarray(squareform(pdist(A, "cityblock")) if A is B else cdist(A, B, "cityblock"))
    squares: Floats = squared_lengths(A)[:, None] + squared_lengths(B) - 2 * (A @ B.T)
    return squares.clip(min=0)


class KernelRidge(Classifier):
    """Kernel ridge regression on class indicators, with features weighted by their importance.

    The kernel is exp(−d / (width · mean d)), over the training cases' distances d. Scale the features first.

    kernel: `laplace`, where d is the sum of absolute differences, or `gaussian`, the sum of their squares.
    width: the kernel's reach. Smaller is more local.
    lam: the penalty. `auto` takes the one with the least leave-one-out error, which needs no refits.
    weighting: each feature is multiplied by its importance to this power, and the 1,000 weightiest are
        kept. 0 keeps all as they are.
    ranker: the classifier whose `feature_importances_` those are.
    max_centres: up to this many cases, the fit is exact. With more, it is a ridge on every case's kernel
        values against a random sample of them, which shrinks as they grow so that the time stays level.
    """

    parts: ClassVar[Mapping[str, str]] = {"ranker": "classifier"}
    facts = Facts(held_out=True)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "kernel": [StrOptions({"laplace", "gaussian"})],
        "width": [Interval(Real, 0, None, closed="neither")],
        "lam": [Interval(Real, 0, None, closed="neither"), StrOptions({"auto"})],
        "weighting": [Interval(Real, 0, None, closed="left")],
        "max_centres": [Interval(Integral, 2, None, closed="left")],
        "random_state": [Interval(Integral, 0, None, closed="left"), None],
    }

    def __init__(
        self,
        kernel: str = "laplace",
        width: float = 0.5,
        lam: float | str = "auto",
        weighting: float = 0.75,
        ranker: Any = "forest",
        max_centres: int = 2000,
        random_state: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.lam = lam
        self.weighting = weighting
        self.ranker = ranker
        self.max_centres = max_centres
        self.random_state = random_state

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {
            "width": [4.0, 1.0, 0.5, 0.25],
            "weighting": [0.0, 0.5, 1.0],
            "kernel": ["laplace", "gaussian"],
        }

    def memory(self, shape: Shape) -> int:
        n_centres = self._n_centres(shape.n_cases)
        by_case = 4 * n_centres + 16 * shape.n_features + 32 * len(_LAMS) * shape.n_classes
        return 48 * n_centres**2 + shape.n_cases * by_case

    def thinning(self, shape: Shape) -> str | None:
        n_centres = self._n_centres(shape.n_cases)
        if n_centres < shape.n_cases:
            return f"compares each case with {n_centres:,} of the others"
        is_cut = self.weighting and shape.n_features > _MOST_FEATURES
        return f"keeps the {_MOST_FEATURES:,} weightiest features" if is_cut else None

    def diagnostics(self) -> Mapping[str, float]:
        return {"lam": self.lam_}

    def _n_centres(self, n_cases: int) -> int:
        """The work grows as n_cases · n_centres²."""
        level = int(self.max_centres * min(1, np.sqrt(2 * self.max_centres / n_cases)))
        return min(n_cases, self.max_centres, max(level, _FEWEST_CENTRES))

    def _fit(self, X: Floats, y: Integers) -> None:
        self._fit_held_out(X, y, None)

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats | None:
        # The features' weights have seen every label. That flatters the formula's held-out scores unless
        # independent cases far outnumber the weights.
        is_ample = splits is None and len(X) >= _AMPLE_CASES_A_FEATURE * X.shape[1]
        is_fair = is_ample or (not self.weighting and splits != [])
        rows = np.random.default_rng(self.random_state).permutation(len(X))
        ranked = np.sort(rows[:_MOST_RANKED_CASES])
        self._weigh(X[ranked], y[ranked])
        targets = indicators(y, len(self.classes_))
        solution = self._solve(self._placed(X), targets, rows, splits if is_fair else None)
        self.weights_, self.intercept_, self.lam_ = solution.weights, solution.intercept, solution.lam
        return solution.held_out if is_fair else None

    def _weigh(self, X: Floats, y: Integers) -> None:
        weights = self._importances(X, y) ** self.weighting if self.weighting else np.ones(X.shape[1])
        n_kept = np.clip(np.count_nonzero(weights), 1, _MOST_FEATURES if self.weighting else None)
        self.columns_ = np.sort(np.argsort(-weights, kind="stable")[:n_kept])
        self.mean_ = X[:, self.columns_].mean(axis=0)
        spread = np.abs(X[:, self.columns_] - self.mean_).max() or 1.0  # Squares must not overflow.
        self.scales_ = weights[self.columns_] / spread

    def _importances(self, X: Floats, y: Integers) -> Floats:
        ranker = clone(resolve("classifier", self.ranker))
        if ranker.get_params().get("random_state", 0) is None:
            ranker.set_params(random_state=self.random_state)
        if not hasattr(ranker.fit(X, y), "feature_importances_"):
            raise UserError(f"{type(ranker).__name__} has no feature_importances_. Use ranker=forest.")
        return np.asarray(ranker.feature_importances_, np.float64).clip(min=0)

    def _placed(self, X: Floats) -> Floats:
        placed: Floats = (X.take(self.columns_, axis=1) - self.mean_) * self.scales_
        return placed

    def _solve(self, X: Floats, targets: Floats, rows: Integers, splits: Sequence[Split] | None) -> Solution:
        """The weights of the solution apply to kernel values less `offsets_`."""
        lams = _LAMS if self.lam == "auto" else [float(self.lam)]
        self.centres_ = X[np.sort(rows[: self._n_centres(len(X))])]
        apart = distances(self.centres_, self.centres_, self.kernel)
        self.reach_ = self.width * float(apart.mean()) or 1.0
        if len(apart) == len(X):
            self.offsets_ = np.zeros(len(X))
            return solve_gram(np.exp(apart / -self.reach_, out=apart), targets, lams, splits)
        values: Any = np.empty((len(X), len(apart)), np.float32)
        for part in blocks(*values.shape):
            values[part] = self._kernel_values(X[part])
        self.offsets_ = values.mean(axis=0, dtype=np.float64)
        return solve_linear(values, self.offsets_, targets, lams, splits)

    def _kernel_values(self, X: Floats) -> Floats:
        return np.exp(distances(X, self.centres_, self.kernel) / -self.reach_)

    def _class_scores(self, X: Floats) -> Floats:
        parts = (self._placed(X[part]) for part in blocks(len(X), len(self.centres_)))
        scores = [(self._kernel_values(part) - self.offsets_) @ self.weights_ for part in parts]
        return np.concatenate(scores) + np.asarray(self.intercept_)
