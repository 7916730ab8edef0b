"""Compiled loops for the moments of many series.

The caller allocates large results: NumPy asks for huge pages and Numba does not, which doubles the time.
"""

import numpy as np
from numba import float64, intp, types

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel

VECTOR, MATRIX, STACK = (types.Array(float64, n, "C", readonly=True) for n in (1, 2, 3))
INDICES = types.Array(intp, 1, "C", readonly=True)
OUT_MATRIX, OUT_STACK = float64[:, ::1], float64[:, :, ::1]
LANES = 64
"""Cases that are worked on side by side, where one is too small to fill a vector register."""

_FAST = {"reassoc", "contract"}
_SHORT = 40
_NARROW = 10
_LONG, _WIDE = 64, 128


@kernel(fastmath=_FAST)
def _products_by_halves(rows: Floats, out: Floats) -> None:
    """rows @ rows.T, from one triangle: Numba's `dot` works out both. Two rows meet three at a time."""
    last = len(rows) - 1
    for i in range(0, last + 1, 3):
        left = i, min(i + 1, last), min(i + 2, last)
        a, b, c = rows[left[0]], rows[left[1]], rows[left[2]]
        for j in range(0, left[2] + 1, 2):
            right = j, min(j + 1, last)
            p, q = rows[right[0]], rows[right[1]]
            ap = aq = bp = bq = cp = cq = 0.0
            for step in range(len(a)):
                ap, aq = ap + a[step] * p[step], aq + a[step] * q[step]
                bp, bq = bp + b[step] * p[step], bq + b[step] * q[step]
                cp, cq = cp + c[step] * p[step], cq + c[step] * q[step]
            for place, total in enumerate((ap, aq, bp, bq, cp, cq)):
                row, column = left[place // 2], right[place % 2]
                out[row, column] = out[column, row] = total


@kernel(fastmath=_FAST)
def _one_span(values: Floats, start: int, centred: Floats, mean: Floats, covariance: Floats) -> None:
    n_channels, length = centred.shape
    root = np.sqrt(1 / length)
    for channel in range(n_channels):
        row = values[channel, start : start + length]
        # Offsets from the first value, so that a constant channel has a variance of exactly 0.
        first, total = row[0], 0.0
        for step in range(length):
            centred[channel, step] = row[step] - first
            total += centred[channel, step]
        shift = total / length
        for step in range(length):
            centred[channel, step] = (centred[channel, step] - shift) * root
        mean[channel] = first + shift
    if n_channels > _NARROW and (length < _LONG or n_channels > _WIDE):
        np.dot(centred, centred.T, covariance)
    else:
        _products_by_halves(centred, covariance)


@kernel(fastmath={"contract"})
def _side_by_side(X: Floats, start: int, centred: Floats, means: Floats, covariances: Floats) -> None:
    """`_one_span` for up to `LANES` cases. `centred` is (n_channels, length, LANES)."""
    n_lanes, (n_channels, length, _) = len(X), centred.shape
    weight, totals = 1 / length, np.empty(LANES)
    for i in range(n_channels):
        for lane in range(n_lanes):
            first, total = X[lane, i, start], 0.0
            for step in range(length):
                offset = X[lane, i, np.uintp(start + step)] - first
                centred[i, step, lane] = offset
                total += offset
            totals[lane] = total * weight
            means[lane, i] = first + totals[lane]
        for step in range(length):
            for lane in range(n_lanes):
                centred[i, step, lane] -= totals[lane]
        for j in range(i + 1):
            totals[:] = 0
            for step in range(length):
                for lane in range(n_lanes):
                    totals[lane] += centred[i, step, lane] * centred[j, step, lane]
            for lane in range(n_lanes):
                covariances[lane, i, j] = covariances[lane, j, i] = totals[lane] * weight


@kernel((STACK, INDICES, INDICES, OUT_STACK, float64[:, :, :, ::1]))
def span_moments(X: Floats, starts: Integers, lengths: Integers, means: Floats, covariances: Floats) -> None:
    """Fill (n_cases, n_spans, ...) with the moments of each span of time steps in each case."""
    n_cases, n_channels, _ = X.shape
    for span in range(len(starts)):
        if n_cases >= 8 and n_channels <= _NARROW and lengths[span] <= _SHORT:
            lanes = np.empty((n_channels, lengths[span], LANES))
            for case in range(0, n_cases, LANES):
                block = slice(case, case + LANES)
                _side_by_side(X[block], starts[span], lanes, means[block, span], covariances[block, span])
        else:
            centred = np.empty((n_channels, lengths[span]))
            for case in range(n_cases):
                _one_span(X[case], starts[span], centred, means[case, span], covariances[case, span])


@kernel((OUT_STACK, VECTOR))
def add_to_diagonals(matrices: Floats, values: Floats) -> None:
    """In place."""
    for case in range(len(matrices)):
        for i in range(len(values)):
            matrices[case, i, i] += values[i]


@kernel((MATRIX, VECTOR))
def mean_and_spread(rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The rows' weighted mean, and their deviations from it times √weight: exactly 0 if all are equal."""
    n, d = rows.shape
    mean, spread = np.zeros(d), np.empty((d, n))
    for i in range(d):
        shift = 0.0
        for case in range(n):
            shift += weights[case] * (rows[case, i] - rows[0, i])
        for case in range(n):
            spread[i, case] = (rows[case, i] - rows[0, i] - shift) * np.sqrt(weights[case])
        mean[i] = rows[0, i] + shift
    return mean, spread


@kernel((MATRIX, MATRIX))
def median_variances(ascending: Floats, means: Floats) -> Floats:
    """Each channel's lower median of the variances that are more than rounding; else that of its means."""
    n_channels, n = ascending.shape
    medians = np.empty(n_channels)
    for i in range(n_channels):
        total, squares = 0.0, 0.0
        for case in range(n):
            offset = means[case, i] - means[0, i]
            total, squares = total + offset, squares + offset * offset
        between = squares / n - (total / n) ** 2
        n_still = 0
        while n_still < n and ascending[i, n_still] <= 2.0**-52 * (ascending[i, -1] + between):
            n_still += 1
        medians[i] = ascending[i, (n_still + n - 1) // 2] if n_still < n else between
    return medians
