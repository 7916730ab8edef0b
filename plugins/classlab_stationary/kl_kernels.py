"""Compiled loops over many small covariances, for which a LAPACK call each costs more than the work."""

import numpy as np

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel
from classlab_stationary.moment_kernels import INDICES, LANES, MATRIX, OUT_MATRIX, OUT_STACK, STACK, VECTOR

_SINGULAR_BELOW = 1e-11
_TILE = 32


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


@kernel((STACK, OUT_STACK))
def invert_into(matrices: Floats, inverses: Floats) -> Floats:
    """Invert by Gauss-Jordan, and return the log determinants: NaN for what is not positive definite."""
    log_dets, pivot_row = np.empty(len(matrices)), np.empty(matrices.shape[1])
    for case in range(len(matrices)):
        log_dets[case] = _invert(matrices[case], inverses[case], pivot_row)
    return log_dets


@kernel((MATRIX, STACK, VECTOR, VECTOR, OUT_MATRIX))
def statistics(means: Floats, covariances: Floats, log_dets: Floats, centre: Floats, out: Floats) -> None:
    """Fill each row with a Gaussian's second and first moments about `centre`, then log det Σ and 1."""
    n, d = means.shape
    for case in range(n):
        first = out[case, -d - 2 : -2]
        for i in range(d):
            first[i] = means[case, i] - centre[i]
            second = out[case, i * (i + 1) // 2 :]
            for j in range(i + 1):
                second[j] = covariances[case, i, j] + first[i] * first[j]
        out[case, -2], out[case, -1] = log_dets[case], 1.0


@kernel((MATRIX, STACK, VECTOR, VECTOR, OUT_MATRIX), fastmath={"reassoc", "contract"})
def coefficients(means: Floats, precisions: Floats, log_dets: Floats, centre: Floats, out: Floats) -> Floats:
    """Fill each row with the coefficients of KL(· ‖ that Gaussian) in the other's `statistics`.

    Returns each Gaussian's squared Mahalanobis distance from `centre`.
    """
    n, d = means.shape
    remoteness, offset = np.zeros(n), np.empty(d)
    for case in range(n):
        for i in range(d):
            offset[i] = means[case, i] - centre[i]
        for i in range(d):
            pull, second = 0.0, out[case, i * (i + 1) // 2 :]
            for j in range(d):
                pull += precisions[case, i, j] * offset[j]
            for j in range(i):
                second[j] = precisions[case, i, j]
            second[i] = precisions[case, i, i] / 2
            out[case, i - d - 2] = -pull
            remoteness[case] += pull * offset[i]
        out[case, -2], out[case, -1] = -0.5, (remoteness[case] + log_dets[case] - d) / 2
    return remoteness


@kernel((OUT_MATRIX,))
def add_own_transpose(matrix: Floats) -> None:
    """M += Mᵀ in place, a tile at a time."""
    n = len(matrix)
    for top in range(0, n, _TILE):
        for left in range(0, top + 1, _TILE):
            for i in range(top, min(top + _TILE, n)):
                for j in range(left, min(left + _TILE, i + 1)):
                    matrix[i, j] = matrix[j, i] = matrix[i, j] + matrix[j, i]


@kernel(fastmath={"contract"})
def _subtract_log_dets(matrices: Floats, totals: Floats) -> None:
    """By LDLᵀ in place, in the lower triangles of (d, d, n_lanes)."""
    d, _, n_lanes = matrices.shape
    factors = np.empty(n_lanes)
    for k in range(d):
        for lane in range(n_lanes):
            # The floor stands in for a pivot that rounding took below 0.
            matrices[k, k, lane] = max(abs(matrices[k, k, lane]), 1e-300)
            totals[lane] -= np.log(matrices[k, k, lane])
        for i in range(k + 1, d):
            for lane in range(n_lanes):
                factors[lane] = matrices[i, k, lane] / matrices[k, k, lane]
            for j in range(k + 1, i + 1):
                for lane in range(n_lanes):
                    matrices[i, j, lane] -= factors[lane] * matrices[j, k, lane]


@kernel((MATRIX, STACK, MATRIX, INDICES, MATRIX), fastmath={"contract"})
def divergences_from_standard(
    means: Floats, covariances: Floats, rows: Floats, edges: Integers, centres: Floats
) -> Floats:
    """(n_maps, n): KL(Gaussian ‖ N(0, I)) after each x -> B(x − centre). `edges` cuts `rows` into Bs."""
    n, n_channels = means.shape
    result = np.zeros((len(centres), n))
    for start in range(0, n, LANES):
        n_lanes = min(LANES, n - start)
        lanes, offsets = np.empty((n_channels, n_channels, n_lanes)), np.empty((n_channels, n_lanes))
        for lane in range(n_lanes):
            for i in range(n_channels):
                for j in range(n_channels):
                    lanes[i, j, lane] = covariances[start + lane, i, j]
        for index in range(len(centres)):
            B, totals = rows[edges[index] : edges[index + 1]], result[index, start : start + n_lanes]
            d = len(B)
            for i in range(n_channels):
                for lane in range(n_lanes):
                    offsets[i, lane] = means[start + lane, i] - centres[index, i]
            halfway = np.dot(B, lanes.reshape(n_channels, -1)).reshape(d, n_channels, n_lanes)
            projected, shifts = np.empty((d, d, n_lanes)), np.dot(B, offsets)
            for i in range(d):
                np.dot(B[: i + 1], halfway[i], projected[i, : i + 1])
                for lane in range(n_lanes):
                    totals[lane] += projected[i, i, lane] + shifts[i, lane] ** 2 - 1
            _subtract_log_dets(projected, totals)
    return result / 2
