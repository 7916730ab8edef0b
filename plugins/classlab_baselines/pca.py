"""Principal component analysis, by scikit-learn's solvers."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn import decomposition

from classlab.contract import Facts, Floats, Interval, Shape, Transformer, checked
from classlab_baselines.centring import centred


def n_leading(variances: Floats, wanted: float | None) -> int:
    """How many of the falling `variances` to keep: a count, or the fewest that hold a share of their sum."""
    if isinstance(wanted, Integral):
        return int(wanted)
    if wanted is None or wanted == 1:
        return len(variances)
    return int(np.searchsorted(variances.cumsum(), wanted * variances.sum())) + 1


class PCA(Transformer):
    """Project each case on the directions of greatest variance.

    n_components: a whole number of components, or a fraction up to 1.0: the share of the variance to
        keep. There are never more components than the training data has.
    whiten: scale each component to unit variance.
    """

    facts = Facts(supervised=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [
            Interval(Integral, 1, None, closed="left"),
            Interval(Real, 0, 1, closed="right"),
            None,
        ],
        "whiten": ["boolean"],
    }

    def __init__(self, n_components: float | None = 0.95, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"n_components": [0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999], "whiten": [False, True]}

    def diagnostics(self) -> Mapping[str, float]:
        return {"components": len(self.components_)}

    def inverse_transform(self, X: Any) -> Any:
        """The cases, as far as these components tell them."""
        return checked("table", X) @ self._loadings() + self.mean_

    def _fit(self, X: Floats, y: Any) -> None:
        X, self.mean_ = centred(X)
        if X.any():
            solver = "covariance_eigh" if len(X) > X.shape[1] else "full"
            fitted = decomposition.PCA(svd_solver=solver).fit(X)
            axes, variances = fitted.components_, fitted.explained_variance_
        else:  # All cases are equal: any axis will do.
            axes, variances = np.eye(1, X.shape[1]), np.zeros(1)
        if X.shape[1] > len(X):  # Past the rank, the axes of a wide table are arbitrary.
            variances = variances[variances >= variances[0] * len(X) * np.finfo(float).eps]
        self.explained_variance_ = variances[: n_leading(variances, self.n_components)]
        self.explained_variance_ratio_ = self.explained_variance_ / (variances.sum() or 1)
        self.components_: Floats = axes[: len(self.explained_variance_)].copy()

    def _transform(self, X: Floats) -> Floats:
        projected: Floats = (X - self.mean_) @ self._projection().T
        return projected

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"pc{number + 1}" for number in range(len(self.components_))]

    def _loadings(self) -> Floats:
        lengths: Floats = np.sqrt(self.explained_variance_[:, None] if self.whiten else 1.0)
        return self.components_ * lengths

    def _projection(self) -> Floats:
        if not self.whiten:
            return self.components_
        variances = self.explained_variance_[:, None]
        # An axis with only rounding noise on it must not be blown up.
        return self.components_ / np.sqrt(np.where(variances > 1e-14 * variances[0], variances, np.inf))
