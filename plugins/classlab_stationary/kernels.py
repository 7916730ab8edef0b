"""Compiled loops over many small matrices, for which a BLAS or LAPACK call each costs more than the work."""

import numpy as np
from numba import float64, intp, types

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel

_STACK = types.Array(float64, 3, "C", readonly=True)
_BLAS_PAYS_FROM = 400
_SINGULAR_BELOW = 1e-11


@kernel(fastmath={"reassoc", "contract"})
def _centre(values: Floats, start: int, mean: Floats, centred: Floats) -> None:
    n_channels, length = centred.shape
    for channel in range(n_channels):
        row = values[channel, start : start + length]
        # Offsets from the first value, so that a constant channel has a variance of exactly 0.
        total = 0.0
        for step in range(length):
            centred[channel, step] = row[step] - row[0]
            total += centred[channel, step]
        shift = total / length
        for step in range(length):
            centred[channel, step] -= shift
        mean[channel] = row[0] + shift


@kernel(fastmath={"reassoc", "contract"})
def _covariance(centred: Floats, out: Floats) -> None:
    n_channels, length = centred.shape
    weight = 1 / length
    if n_channels * n_channels * length >= _BLAS_PAYS_FROM:
        np.dot(centred, centred.T, out)
        for i in range(n_channels):
            for j in range(n_channels):
                out[i, j] *= weight
        return
    for i in range(n_channels):
        for j in range(i + 1):
            total = 0.0
            for step in range(length):
                total += centred[i, step] * centred[j, step]
            out[i, j] = out[j, i] = total * weight


@kernel((_STACK, types.Array(intp, 1, "C", readonly=True), types.Array(intp, 1, "C", readonly=True)))
def span_moments(X: Floats, starts: Integers, lengths: Integers) -> tuple[Floats, Floats]:
    """The mean and covariance of each span of time steps, in each case of (n_cases, n_channels, n_times)."""
    n_cases, n_channels, _ = X.shape
    means = np.empty((n_cases * len(starts), n_channels))
    covariances = np.empty((len(means), n_channels, n_channels))
    for span in range(len(starts)):
        centred = np.empty((n_channels, lengths[span]))
        for case in range(n_cases):
            row = case * len(starts) + span
            _centre(X[case], starts[span], means[row], centred)
            _covariance(centred, covariances[row])
    return means, covariances


@kernel(fastmath={"contract"})
def _invert(matrix: Floats, inverse: Floats, pivot_row: Floats) -> float:
    d = len(matrix)
    for i in range(d):
        for j in range(d):
            inverse[i, j] = matrix[i, j]
    log_det = 0.0
    for k in range(d):
        pivot = inverse[k, k]
        if not pivot > _SINGULAR_BELOW * abs(matrix[k, k]):
            return np.nan
        log_det += np.log(pivot)
        inverse[k, k] = 1.0
        for j in range(d):
            pivot_row[j] = inverse[k, j] / pivot
        for i in range(d):
            factor = inverse[i, k]
            for j in range(d):
                inverse[i, j] -= factor * pivot_row[j]
            inverse[i, k] = -factor * pivot_row[k]
        for j in range(d):
            inverse[k, j] = pivot_row[j]
    return log_det


@kernel((_STACK,))
def inverses(matrices: Floats) -> tuple[Floats, Floats]:
    """Inverses and log determinants, by Gauss-Jordan. NaN marks what is not positive definite."""
    n, d, _ = matrices.shape
    inverse, log_dets, pivot_row = np.empty((n, d, d)), np.empty(n), np.empty(d)
    for case in range(n):
        log_dets[case] = _invert(matrices[case], inverse[case], pivot_row)
    return inverse, log_dets
