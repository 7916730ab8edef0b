"""Stationary subspace analysis (von Bünau et al., 2009), with the analytic solution of Hara et al. (2012)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.lapack import dsyevd

from classlab.contract import Floats, Gaussians, Integers, Series
from classlab_stationary.kl import inverses
from classlab_stationary.moments import pooled

_DEAD_BELOW = 1e-11


def _eigen(matrix: Floats) -> tuple[Floats, Floats]:
    """Ascending eigenvalues, and eigenvectors as rows. At these sizes `eigh` is mostly its own checks."""
    values, vectors, _ = dsyevd(matrix)
    return values, vectors.T


def live_directions(covariance: Floats) -> Floats:
    """(rank, n_channels): the directions in which the data vary at all, or the first channel if none do.

    A constant or copied channel is perfectly stationary and says nothing, so SSA must not be offered it.
    """
    variances = covariance.diagonal()
    scales = np.where(variances > 0, variances, np.inf) ** -0.5
    values, vectors = _eigen(covariance * scales * scales[:, None])
    directions: Floats = vectors[values > _DEAD_BELOW] * scales
    return directions if len(directions) else np.eye(1, len(covariance))


def whitener(covariance: Floats) -> Floats:
    """W such that W Σ Wᵀ = I."""
    values, vectors = _eigen(covariance)
    rows: Floats = vectors / np.sqrt(np.maximum(values, values[-1] * 1e-15))[:, None]
    return rows


def congruent(covariances: Floats, B: Floats) -> Floats:
    """BΣBᵀ for each Σ, as (d, n, d): the layout in which that is two large products, not many small ones."""
    d, n_channels = B.shape
    halfway = B @ covariances.reshape(-1, n_channels).T
    return (halfway.reshape(-1, n_channels) @ B.T).reshape(d, -1, d)


def project(gaussians: Gaussians, B: Floats, centre: Floats) -> Gaussians:
    """The Gaussians of B(x − centre)."""
    covariances = congruent(gaussians.covariances, B).swapaxes(0, 1).copy()
    return Gaussians((gaussians.means - centre) @ B.T, covariances)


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
    return math.ceil((n_drifting / 2 + 3) / n_series)


@dataclass(frozen=True)
class Epochs:
    """The epochs' moments under the centring and `whitening` that make their mean N(0, I)."""

    covariances: Floats
    """(d, n_epochs, d)."""
    drift: Floats
    """mean(μμᵀ)."""
    weights: Floats
    """In proportion to the epochs' lengths, with sum 1."""
    whitening: Floats

    @classmethod
    def of(cls, epochs: Gaussians, lengths: Integers, directions: Floats) -> Self:
        """Whiten epochs of these lengths, within the span of `directions`."""
        weights = lengths / lengths.sum()
        _, within, between = pooled(epochs, weights)
        W = whitener(directions @ within @ directions.T) @ directions
        return cls(congruent(epochs.covariances, W), W @ between @ W.T, weights, W)


def analytic(epochs: Epochs) -> Floats:
    """The eigenvectors of mean(μμᵀ + ½ΣΣ) as rows, the most stationary first."""
    d = len(epochs.drift)
    stacked = epochs.covariances.reshape(d, -1) * np.sqrt(epochs.weights / 2).repeat(d)
    return _eigen(epochs.drift + stacked @ stacked.T)[1]


def non_stationarity(B: Floats, epochs: Epochs) -> tuple[float, Floats]:
    """mean(−log det BΣBᵀ + ‖Bμ‖²) for an orthonormal basis of B's rows, and its gradient in B."""
    d, n_channels = B.shape
    halfway = (B @ epochs.covariances.reshape(n_channels, -1)).reshape(-1, n_channels)
    projected = (halfway @ B.T).reshape(d, -1, d)
    precisions, log_dets = inverses(projected.swapaxes(0, 1).copy())
    [gram_inverse], [gram_log_det] = inverses((B @ B.T)[None])
    dual = gram_inverse @ B
    pulled = dual @ epochs.drift
    value = gram_log_det - epochs.weights @ log_dets + np.vdot(pulled, B)
    spread = (precisions.T * epochs.weights).reshape(d, -1) @ halfway
    return value, 2 * (dual - spread + pulled - pulled @ B.T @ dual)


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
