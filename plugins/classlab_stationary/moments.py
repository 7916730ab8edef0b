"""Means and covariances of series and of their slices, and the ridge that keeps them invertible."""

from functools import lru_cache
from numbers import Real

import numpy as np

from classlab.contract import Floats, Gaussians, Integers, Interval, Series, check_sizes

KERNELS = ("classlab_stationary.kl_kernels",)  # It imports `moment_kernels`.
RIDGE = Interval(Real, 0, None, closed="left")
RIDGE_GRID = (1.0, 0.1, 0.01, 0.001)


def lengths_of(X: Series) -> Integers:
    """The number of time steps in each series."""
    if isinstance(X, list):
        return np.array([case.shape[1] for case in X], dtype=np.intp)
    return np.full(len(X), X.shape[2], dtype=np.intp)


def slice_spans(lengths: Integers, n_slices: int) -> tuple[Integers, Integers]:
    """Starts and lengths, (n_cases, n_slices), of near-equal slices. Too short a series repeats its steps."""
    edges = lengths[:, None] * np.arange(n_slices + 1) // n_slices
    return edges[:, :-1], np.maximum(edges[:, 1:] - edges[:, :-1], 1)


@lru_cache(maxsize=64)
def _spans_of_one(length: int, n_slices: int) -> tuple[Integers, Integers]:
    return slice_spans(np.array([length]), n_slices)


def moments(X: Series, n_slices: int = 1) -> Gaussians:
    """The mean and maximum-likelihood covariance of each slice of each series, series by series."""
    from classlab_stationary.moment_kernels import span_moments

    if isinstance(X, list):
        lengths = lengths_of(X)
        starts, sizes = slice_spans(lengths, n_slices)
        X, starts = np.concatenate(X, axis=1)[None], starts + (lengths.cumsum() - lengths)[:, None]
    else:
        starts, sizes = _spans_of_one(X.shape[2], n_slices)
    n, d, _ = X.shape
    means, covariances = np.empty((n, starts.size, d)), np.empty((n, starts.size, d, d))
    span_moments(np.ascontiguousarray(X), starts.ravel(), sizes.ravel(), means, covariances)
    return Gaussians(means.reshape(-1, d), covariances.reshape(-1, d, d))


def pooled(gaussians: Gaussians, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """A mixture's mean, and its covariances within and between components. The weights sum to 1."""
    from classlab_stationary.moment_kernels import mean_and_spread

    n, d = gaussians.means.shape
    mean, spread = mean_and_spread(gaussians.means, weights)
    return mean, (weights @ gaussians.covariances.reshape(n, -1)).reshape(d, d), spread @ spread.T


def typical_variances(gaussians: Gaussians) -> Floats:
    """A positive variance per channel, in that channel's units: the median over the cases where it varies.

    The median, since a few violent cases would make a mean drown all the quiet ones. A channel that varies
    within no case takes the variance of its means, and one that never changes takes the others' largest.
    """
    from classlab_stationary.moment_kernels import median_variances

    variances = gaussians.covariances.diagonal(0, 1, 2).T.copy()
    variances.sort()
    typical = median_variances(variances, gaussians.means)
    return typical if typical.all() else np.where(typical > 0, typical, typical.max() or 1.0)


def widen(gaussians: Gaussians, ridge: Floats) -> Gaussians:
    """Add `ridge` to the diagonal of each covariance, in place."""
    from classlab_stationary.moment_kernels import add_to_diagonals

    check_sizes("ndd,d", gaussians.covariances, ridge)
    add_to_diagonals(gaussians.covariances, ridge)
    return gaussians
