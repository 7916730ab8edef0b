"""Means and covariances of series and of their slices, and the ridge that keeps them invertible."""

from numbers import Real

import numpy as np

from classlab.contract import Floats, Gaussians, Integers, Interval, Series

KERNELS = ("classlab_stationary.kernels",)
RIDGE = Interval(Real, 0, None, closed="left")
RIDGE_GRID = (1.0, 0.1, 0.01, 0.001)
_EPSILON = np.finfo(np.float64).eps


def lengths_of(X: Series) -> Integers:
    """The number of time steps in each series."""
    if isinstance(X, list):
        return np.array([case.shape[1] for case in X], dtype=np.intp)
    return np.full(len(X), X.shape[2], dtype=np.intp)


def slice_spans(lengths: Integers, n_slices: int) -> tuple[Integers, Integers]:
    """Starts and lengths, (n_cases, n_slices), of near-equal slices. Too short a series repeats its steps."""
    edges = lengths[:, None] * np.arange(n_slices + 1) // n_slices
    return edges[:, :-1], np.maximum(edges[:, 1:] - edges[:, :-1], 1)


def moments(X: Series, n_slices: int = 1) -> Gaussians:
    """The mean and maximum-likelihood covariance of each slice of each series, series by series."""
    from classlab_stationary.kernels import span_moments

    lengths = lengths_of(X if isinstance(X, list) else X[:1])
    starts, sizes = slice_spans(lengths, n_slices)
    if isinstance(X, list):
        X, starts = np.concatenate(X, axis=1)[None], starts + (lengths.cumsum() - lengths)[:, None]
    return Gaussians(*span_moments(np.ascontiguousarray(X), starts.ravel(), sizes.ravel()))


def pooled(gaussians: Gaussians, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """A mixture's mean, and its covariances within and between components. The weights sum to 1."""
    n, d = gaussians.means.shape
    offsets = gaussians.means - gaussians.means[0]
    shift = weights @ offsets
    offsets -= shift
    within = (weights @ gaussians.covariances.reshape(n, -1)).reshape(d, d)
    return gaussians.means[0] + shift, within, (offsets.T * weights) @ offsets


def typical_variances(gaussians: Gaussians) -> Floats:
    """A positive variance per channel, in that channel's units: the median over the cases where it varies.

    The median, since a few violent cases would make a mean drown all the quiet ones. A channel that varies
    within no case takes the variance of its means, and one that never changes takes the others' largest.
    """
    within = np.sort(gaussians.covariances.diagonal(axis1=1, axis2=2).T)
    between = (gaussians.means - gaussians.means[0]).var(axis=0)
    n_still = (within <= _EPSILON * (within[:, -1] + between)[:, None]).sum(axis=1)
    medians = within[np.arange(len(within)), (n_still + len(gaussians) - 1) // 2]
    typical = np.where(n_still < len(gaussians), medians, between)
    return np.where(typical > 0, typical, typical.max() or 1.0)


def widen(gaussians: Gaussians, ridge: Floats | float) -> Gaussians:
    """Add `ridge` to the diagonal of each covariance, in place."""
    np.einsum("nii->ni", gaussians.covariances)[...] += ridge
    return gaussians
