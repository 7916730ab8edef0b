"""Stationary subspace analysis (von Bünau et al., 2009), with the analytic solution of Hara et al. (2012)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from classlab.contract import Floats, Gaussians, Integers, Series
from classlab_stationary.moments import pooled

_DEAD_BELOW = 1e-11


def live_directions(covariance: Floats) -> Floats:
    """(rank, n_channels): the directions in which the data vary at all, or the first channel if none do.

    A constant or copied channel is perfectly stationary and says nothing, so SSA must not be offered it.
    """
    spreads = np.sqrt(covariance.diagonal())
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    values, vectors = np.linalg.eigh(covariance * np.outer(scales, scales))
    directions: Floats = vectors.T[values > _DEAD_BELOW] * scales
    return directions if len(directions) else np.eye(1, len(covariance))


def whitener(covariance: Floats) -> Floats:
    """W such that W Σ Wᵀ = I."""
    values, vectors = np.linalg.eigh(covariance)
    rows: Floats = vectors.T / np.sqrt(np.maximum(values, values[-1] * 1e-15))[:, None]
    return rows


def project(gaussians: Gaussians, B: Floats, centre: Floats) -> Gaussians:
    """The Gaussians of B(x − centre)."""
    n, n_channels = gaussians.means.shape
    halfway = (gaussians.covariances.reshape(-1, n_channels) @ B.T).reshape(n, n_channels, -1)
    return Gaussians((gaussians.means - centre) @ B.T, B @ halfway)


def sources(X: Series, B: Floats, centre: Floats) -> Series:
    """B(x − centre) at each time step."""
    offset = (B @ centre)[:, None]
    if isinstance(X, list):
        return [B @ case - offset for case in X]
    projected = B @ X
    projected -= offset
    return projected


def slices_needed(n_series: int, n_drifting: int) -> int:
    """Slices per series that give n_drifting / 2 + 3 epochs. Fewer leave spurious stationary directions."""
    return int(np.ceil((n_drifting / 2 + 3) / n_series))


@dataclass(frozen=True)
class Epochs:
    """The epochs' moments under the centring and `whitening` that make their mean N(0, I)."""

    white: Gaussians
    weights: Floats
    """In proportion to the epochs' lengths, with sum 1."""
    whitening: Floats

    @classmethod
    def of(cls, epochs: Gaussians, lengths: Integers, directions: Floats) -> Self:
        """Whiten epochs of these lengths, within the span of `directions`."""
        weights = lengths / lengths.sum()
        centre, within, _ = pooled(epochs, weights)
        whitening = whitener(directions @ within @ directions.T) @ directions
        return cls(project(epochs, whitening, centre), weights, whitening)

    @property
    def drift(self) -> Floats:
        """mean(μμᵀ)."""
        return (self.white.means.T * self.weights) @ self.white.means


def analytic(epochs: Epochs) -> Floats:
    """The eigenvectors of mean(μμᵀ + ½ΣΣ) − ½I as rows, the most stationary first."""
    d = len(epochs.whitening)
    changes = (epochs.white.covariances - np.eye(d)) * np.sqrt(epochs.weights / 2)[:, None, None]
    stacked = changes.reshape(-1, d)
    return np.linalg.eigh(epochs.drift + stacked.T @ stacked).eigenvectors.T


def non_stationarity(B: Floats, epochs: Epochs) -> tuple[float, Floats]:
    """mean(−log det BΣBᵀ + ‖Bμ‖²) for an orthonormal basis of B's rows, and its gradient in B."""
    from classlab_stationary.kernels import inverses

    d, n_channels = B.shape
    halfway = (epochs.white.covariances.reshape(-1, n_channels) @ B.T).reshape(-1, n_channels, d)
    precisions, log_dets = inverses(B @ halfway)
    [gram_inverse], [gram_log_det] = inverses((B @ B.T)[None])
    dual = gram_inverse @ B
    pulled = dual @ epochs.drift
    value = gram_log_det - epochs.weights @ log_dets + np.vdot(pulled, B)
    spread = epochs.weights @ (halfway @ precisions).reshape(len(halfway), -1)
    return value, 2 * (dual - spread.reshape(n_channels, d).T + pulled - pulled @ B.T @ dual)


def optimised(epochs: Epochs, first: Floats, restarts: int, rng: np.random.RandomState) -> Floats:
    """Orthonormal rows that minimise `non_stationarity`, sought from `first` and from random starts."""
    from scipy.optimize import minimize

    def objective(flat: Floats) -> tuple[float, Floats]:
        value, gradient = non_stationarity(flat.reshape(first.shape), epochs)
        return value, gradient.ravel()

    starts = [first, *(_orthonormal(rng.normal(size=first.shape)) for _ in range(restarts))]
    ends = [minimize(objective, start.ravel(), jac=True, method="L-BFGS-B") for start in starts]
    return _orthonormal(min(ends, key=lambda end: end.fun).x.reshape(first.shape))


def _orthonormal(rows: Floats) -> Floats:
    return np.linalg.qr(rows.T).Q.T
