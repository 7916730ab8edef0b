"""Each series as the Gaussian of its time steps."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from classlab.contract import Facts, Gaussians, Series, Shape, Transformer
from classlab_stationary.moments import KERNELS, RIDGE, RIDGE_GRID, moments, typical_variances, widen


class Gaussian(Transformer):
    """Describe each series by the mean and covariance of its time steps.

    ridge: added to the diagonal of each covariance, as a share of that channel's median variance in the
        training series, so it has no unit. It keeps constant channels and short series comparable.
        With 0 the covariances are the maximum-likelihood ones, and the step learns nothing.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"ridge": [RIDGE]}

    def __init__(self, ridge: float = 0.01) -> None:
        self.ridge = ridge

    @property
    def facts(self) -> Facts:
        return Facts(
            takes="series", gives="gaussians", learns=self.ridge != 0, supervised=False, kernels=KERNELS
        )

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"ridge": RIDGE_GRID}

    def memory(self, shape: Shape) -> int:
        return 8 * shape.n_cases * shape.n_channels**2

    def fit_transform(self, X: Any, y: Any = None) -> Gaussians:
        """Fit and transform, from one pass over the series."""
        return self._learn(self._training_data(X))

    def _fit(self, X: Series, y: Any) -> None:
        self._learn(X)

    def _learn(self, X: Series) -> Gaussians:
        gaussians = moments(X)
        self.ridge_ = self.ridge * typical_variances(gaussians)
        return widen(gaussians, self.ridge_)

    def _transform(self, X: Series) -> Gaussians:
        return widen(moments(X), self.ridge_) if self.ridge else moments(X)
