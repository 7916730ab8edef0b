"""Maps of the channels that are the same at every time step."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classlab.contract import Facts, Floats, Series, Transformer, checked
from classlab_baselines.centring import centred
from classlab_baselines.pca import PCA


def pooled_steps(X: Series) -> Floats:
    """Every time step of every series, as the rows of (n_steps, n_channels)."""
    channels = np.concatenate(X, axis=1) if isinstance(X, list) else X.swapaxes(0, 1).reshape(X.shape[1], -1)
    return channels.T


def map_steps(X: Series, function: Callable[[Floats], Floats]) -> Series:
    """Apply a function of (..., n_channels, n_times) that treats each time step alone."""
    if not isinstance(X, list):
        return function(X)
    mapped, ends = function(pooled_steps(X).T), np.cumsum([case.shape[1] for case in X]).tolist()
    return [mapped[:, start:end] for start, end in zip([0, *ends], ends, strict=False)]


class ChannelScale(Transformer):
    """Scale each channel to mean 0 and variance 1 over all the training steps.

    Series keep their levels relative to each other. A constant channel is only centred.
    """

    facts = Facts(takes="series", gives="series", supervised=False)

    def _fit(self, X: Series, y: Any) -> None:
        steps, self.mean_ = centred(pooled_steps(X))
        sd = np.sqrt(np.einsum("ij,ij->j", steps, steps) / len(steps))
        self.scale_ = np.where(sd > 0, sd, 1.0)

    def _transform(self, X: Series) -> Series:
        return map_steps(X, self._standardise)

    def _feature_names(self, names: list[str]) -> list[str]:
        return names

    def _standardise(self, steps: Floats) -> Floats:
        moved: Floats = steps - self.mean_[:, None]
        moved /= self.scale_[:, None]
        return moved


class ChannelPCA(PCA):
    """Replace the channels by their principal components over all the training steps.

    n_components: a whole number of channels, or a fraction up to 1.0: the share of the variance to keep.
    whiten: scale each component to unit variance.
    """

    facts = Facts(takes="series", gives="series", supervised=False)

    def __init__(self, n_components: float | None = 0.9, whiten: bool = False) -> None:
        super().__init__(n_components, whiten)

    def inverse_transform(self, X: Any) -> Series:
        """The series, as far as these components tell them."""
        return map_steps(checked("series", X), lambda steps: self._loadings().T @ steps + self.mean_[:, None])

    def _fit(self, X: Series, y: Any) -> None:
        super()._fit(pooled_steps(X), y)

    def _transform(self, X: Any) -> Any:
        return map_steps(X, lambda steps: self._projection() @ (steps - self.mean_[:, None]))
