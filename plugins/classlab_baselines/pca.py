"""Principal component analysis."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Floats, Interval, Shape, Transformer
from classlab_baselines.axes import centred, principal_axes

_BLOCK_ENTRIES = 2**15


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

    def _fit(self, X: Floats, y: Any) -> None:
        X, self.mean_ = centred(X)
        squares, axes = principal_axes(X)
        if not squares.size:  # All cases are equal: any axis will do.
            squares, axes = np.zeros(1), np.eye(X.shape[1], 1)
        kept = n_leading(squares, self.n_components)
        axes = axes[:, :kept].T
        # An eigenvector's sign is arbitrary: make its largest entry positive, as scikit-learn does.
        signs = np.sign(np.take_along_axis(axes, abs(axes).argmax(axis=1)[:, None], axis=1))
        self.components_: Floats = axes * signs
        self.explained_variance_ = squares[:kept] / max(len(X) - 1, 1)

    def _transform(self, X: Floats) -> Floats:
        projection = self._projection().T
        projected, step = np.empty((len(X), projection.shape[1])), max(_BLOCK_ENTRIES // X.shape[1], 512)
        for start in range(0, len(X), step):
            np.matmul(X[start : start + step] - self.mean_, projection, out=projected[start : start + step])
        return projected

    def _projection(self) -> Floats:
        if not self.whiten:
            return self.components_
        variances = self.explained_variance_[:, None]
        # An axis with only rounding noise on it must not be blown up.
        return self.components_ / np.sqrt(np.where(variances > 1e-14 * variances[0], variances, np.inf))
