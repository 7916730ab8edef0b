"""Linear algebra on many small matrices at once.

One small matrix is too short for vector instructions, and LAPACK spends longer on the call than on the
work. So a tile of matrices lies side by side as (row, column, lane), and each step is a flat loop over the
lanes. Callers give (n, rows, columns) arrays. The kernels share one module because Numba's cache does not
notice an edit to a function in another.
"""

import numpy as np
from numba import types

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel

_LANES = 64

_RIGHT_ANGLE = 1e-12
"""The cosine that a right angle counts as, so that orthogonal systems are not infinitely far apart."""
_SAME = 1e-12
"""A smaller squared Martin distance is rounding error."""
_DEPENDENT = 1e-22
"""A column depends on the earlier ones if they leave less than this share of its squared length."""
_ROUNDING = 1e-30
"""A relative error of a few units in the last place, squared."""
_TINY = 1e-300

_MOST_SWEEPS = 30
_MOST_DOUBLINGS = 24
_RADIUS_SQUARINGS = 44

_IN = types.Array(types.float64, 3, "C", readonly=True)
_OUT = types.float64[:, :, ::1]
_RANKS = types.Array(types.intp, 1, "C", readonly=True)

_inner = kernel(fastmath={"contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For what only kernels call. Leaving out the wrappers for Python shortens the compilation."""


@_inner
def _load(matrices: Floats, start: int | np.intp, tile: Floats) -> None:
    """Fill the top of a tile with the matrices from `start` on. Spare lanes repeat the last."""
    n, n_rows, n_columns = matrices.shape
    for lane in range(tile.shape[2]):
        case = min(start + lane, n - 1)
        for i in range(n_rows):
            for j in range(n_columns):
                tile[i, j, lane] = matrices[case, i, j]


@_inner
def _copy(M: Floats, out: Floats) -> None:
    for i in range(M.shape[0]):
        for j in range(M.shape[1]):
            for lane in range(M.shape[2]):
                out[i, j, lane] = M[i, j, lane]


@_inner
def _multiply(X: Floats, Y: Floats, out: Floats) -> None:
    """out = XY."""
    n_rows, n_inner, n_lanes = X.shape
    for i in range(n_rows):
        for j in range(Y.shape[1]):
            for lane in range(n_lanes):
                out[i, j, lane] = X[i, 0, lane] * Y[0, j, lane]
            for k in range(1, n_inner):
                for lane in range(n_lanes):
                    out[i, j, lane] += X[i, k, lane] * Y[k, j, lane]


@_inner
def _dot(x: Floats, y: Floats, out: Floats) -> None:
    """The inner product of two tiles of vectors, (entry, lane)."""
    for lane in range(len(out)):
        out[lane] = x[0, lane] * y[0, lane]
    for i in range(1, len(x)):
        for lane in range(len(out)):
            out[lane] += x[i, lane] * y[i, lane]


@_inner
def _squared_norms(M: Floats, out: Floats) -> float:
    """Each lane's sum of squares, kept above zero. Returns their total."""
    for lane in range(len(out)):
        out[lane] = _TINY
    for i in range(M.shape[0]):
        for j in range(M.shape[1]):
            for lane in range(len(out)):
                out[lane] += M[i, j, lane] * M[i, j, lane]
    total = 0.0
    for lane in range(len(out)):
        total += out[lane]
    return total


@_inner
def _normalise(M: Floats, out: Floats, factors: Floats) -> None:
    """out = M / ‖M‖, and factors = 1 / ‖M‖."""
    _squared_norms(M, factors)
    for lane in range(len(factors)):
        factors[lane] = 1 / np.sqrt(factors[lane])
    for i in range(M.shape[0]):
        for j in range(M.shape[1]):
            for lane in range(len(factors)):
                out[i, j, lane] = M[i, j, lane] * factors[lane]


@_inner
def _gram_schmidt(M: Floats, R: Floats, dependent: float) -> None:
    """M = QR, with Q left in M. A dependent column gives a column of zeros in Q and a row of them in R."""
    n_rows, n_columns, n_lanes = M.shape
    # Working on a copy of the column shows the compiler that no two operands overlap, so it can vectorise.
    unit, work = np.empty((n_rows, n_lanes)), np.empty(n_lanes)
    for j in range(n_columns):
        for i in range(n_rows):
            for lane in range(n_lanes):
                unit[i, lane] = M[i, j, lane]
        _dot(unit, unit, work)
        for lane in range(n_lanes):
            R[j, j, lane] = work[lane]
        for k in range(j):
            for lane in range(n_lanes):
                work[lane] += R[k, j, lane] * R[k, j, lane]
        for lane in range(n_lanes):
            length = np.sqrt(R[j, j, lane]) if R[j, j, lane] > dependent * work[lane] else 0.0
            R[j, j, lane], work[lane] = length, 1 / length if length > 0 else 0.0
        for i in range(n_rows):
            for lane in range(n_lanes):
                unit[i, lane] = M[i, j, lane] = unit[i, lane] * work[lane]
        for k in range(j + 1, n_columns):
            for lane in range(n_lanes):
                R[j, k, lane] = 0.0
            for i in range(n_rows):
                for lane in range(n_lanes):
                    R[j, k, lane] += unit[i, lane] * M[i, k, lane]
            for i in range(n_rows):
                for lane in range(n_lanes):
                    M[i, k, lane] -= R[j, k, lane] * unit[i, lane]


@_inner
def _rotate(M: Floats, p: int, q: int, squares: Floats, cosines: Floats, sines: Floats) -> int:
    """Make rows p and q orthogonal, and update their squared lengths. Returns how many lanes moved."""
    _dot(M[p], M[q], sines)
    n_moved = 0
    for lane in range(len(sines)):
        a, b, product = squares[p, lane], squares[q, lane], sines[lane]
        # A lane that has converged stays as it is, so no result depends on the lanes beside it.
        moves = (product * product > _ROUNDING * a * b) & (min(a, b) > _ROUNDING)
        spread = np.copysign(np.sqrt((b - a) ** 2 + 4 * product * product), b - a)
        tangent = 2 * product / (b - a + spread) if moves else 0.0
        cosines[lane] = 1 / np.sqrt(1 + tangent * tangent)
        sines[lane] = cosines[lane] * tangent
        squares[p, lane], squares[q, lane] = a - tangent * product, b + tangent * product
        n_moved += moves
    for i in range(len(M)):
        for lane in range(len(sines)):
            a, b, cosine, sine = M[p, i, lane], M[q, i, lane], cosines[lane], sines[lane]
            M[p, i, lane], M[q, i, lane] = cosine * a - sine * b, sine * a + cosine * b
    return n_moved


@kernel(types.void(_IN, types.float64[:, ::1], _OUT))
def leading_eigenpairs(grams: Floats, values: Floats, vectors: Floats) -> None:
    """The k largest eigenvalues (n, k) of Gram matrices (n, m, m), and their vectors (n, m, k).

    One-sided Jacobi: once rotations have made the rows orthogonal, each is an eigenvector times its value.
    """
    n, m, k = vectors.shape
    n_lanes = min(_LANES, n)
    M, squares = np.empty((m, m, n_lanes)), np.empty((m, n_lanes))
    factors, cosines, sines = np.empty(n_lanes), np.empty(n_lanes), np.empty(n_lanes)
    for start in range(0, n, n_lanes):
        _load(grams, start, M)
        _normalise(M, M, factors)
        for _ in range(_MOST_SWEEPS):
            n_moved = 0
            for p in range(m):
                _dot(M[p], M[p], squares[p])
            for p in range(m):
                for q in range(p + 1, m):
                    n_moved += _rotate(M, p, q, squares, cosines, sines)
            if n_moved == 0:
                break
        for lane in range(min(n_lanes, n - start)):
            for j in range(k):
                longest = 0
                for p in range(m):
                    longest = p if squares[p, lane] > squares[longest, lane] else longest
                length = np.sqrt(squares[longest, lane])
                values[start + lane, j], squares[longest, lane] = length / factors[lane], -1.0
                for i in range(m):
                    vectors[start + lane, i, j] = M[longest, i, lane] / (length + _TINY)


@kernel(types.void(_IN, types.float64[::1]))
def spectral_radii(A: Floats, radii: Floats) -> None:
    """Gelfand's formula, lim ‖Aᵗ‖^(1/t), by repeated squaring."""
    n, order, _ = A.shape
    n_lanes = min(_LANES, n)
    power, unit = np.empty((order, order, n_lanes)), np.empty((order, order, n_lanes))
    factors = np.empty((_RADIUS_SQUARINGS, n_lanes))
    for start in range(0, n, n_lanes):
        _load(A, start, power)
        for step in range(_RADIUS_SQUARINGS):
            _normalise(power, unit, factors[step])
            _multiply(unit, unit, power)
        for step in range(_RADIUS_SQUARINGS - 1, 0, -1):
            for lane in range(n_lanes):
                factors[step - 1, lane] *= np.sqrt(factors[step, lane])
        for lane in range(min(n_lanes, n - start)):
            radii[start + lane] = 1 / factors[0, lane]


@_inner
def _square_until_zero(powers: Floats, bounds: Floats, norms: Floats) -> int:
    """From powers[0] = A, fill powers[k] = A^(2^k), and bounds[k] ≥ each ‖powers[k]‖², until they vanish.

    Returns how many did not. `norms` are those of the last one tried.
    """
    for k in range(_MOST_DOUBLINGS):
        bounds[k] = _squared_norms(powers[k], norms)
        if bounds[k] < _ROUNDING:
            return k
        _multiply(powers[k], powers[k], powers[k + 1])
    return _MOST_DOUBLINGS


@kernel(types.void(_IN, _IN, _OUT, _OUT, types.intp[::1]))
def normal_forms(A: Floats, C: Floats, A_out: Floats, Ct_out: Floats, ranks: Integers) -> None:
    """Change each system's basis so that its observability matrix O = [C; CA; ...] is orthonormal.

    With O = QR, the first 2t blocks of O have the same R as [Rₜ; RₜAᵗ], and the Q of [C; RA] is the new
    [C; A]. C comes out transposed. The outputs must hold zeros, which stay in the place of unobservable
    states, after the `ranks` observable ones. A system whose powers do not vanish gets the rank -1.
    """
    n, n_channels, order = C.shape
    n_lanes = min(_LANES, n)
    powers, bounds = np.empty((_MOST_DOUBLINGS + 1, order, order, n_lanes)), np.empty(_MOST_DOUBLINGS)
    R, doubled = np.zeros((order, order, n_lanes)), np.empty((2 * order, order, n_lanes))
    stacked, kept = np.empty((n_channels + order, order, n_lanes)), np.empty(order, np.intp)
    norms = np.empty(n_lanes)
    for start in range(0, n, n_lanes):
        _load(A, start, powers[0])
        _load(C, start, stacked)
        _gram_schmidt(stacked[:n_channels], R, _DEPENDENT)
        for k in range(_square_until_zero(powers, bounds, norms)):
            _copy(R, doubled)
            _multiply(R, powers[k], doubled[order:])
            _gram_schmidt(doubled, R, _DEPENDENT)
        _load(C, start, stacked)
        _multiply(R, powers[0], stacked[n_channels:])
        _gram_schmidt(stacked, R, _DEPENDENT)
        for lane in range(min(n_lanes, n - start)):
            case, rank = start + lane, 0
            for j in range(order):
                kept[rank] = j
                rank += R[j, j, lane] > 0
            for j in range(rank):
                for i in range(n_channels):
                    Ct_out[case, j, i] = stacked[i, kept[j], lane]
                for i in range(rank):
                    A_out[case, i, j] = stacked[n_channels + kept[i], kept[j], lane]
            ranks[case] = rank if norms[lane] < _ROUNDING else -1


@_inner
def _solve_stein(P: Floats, A: Floats, powers: Floats, bounds: Floats, work: Floats, square: Floats) -> None:
    """Replace P by Σₜ (Aᵀ)ᵗ P Bᵗ, for one A and a tile of B's powers. Each step doubles the terms summed.

    `A` and `square` are overwritten.
    """
    order = len(A)
    n_entries = P[0].size
    sums, terms = P.reshape(order, n_entries), work.reshape(order, n_entries)
    for k in range(len(bounds)):
        _multiply(P, powers[k], work)
        size = 0.0
        for i in range(order):
            for j in range(order):
                weight, total = A[j, i], 0.0
                for entry in range(n_entries):
                    sums[i, entry] += weight * terms[j, entry]
                for inner in range(order):
                    total += A[i, inner] * A[inner, j]
                square[i, j] = total
                size += total * total
        if k + 1 == len(bounds) or size * bounds[k + 1] < _ROUNDING:
            return
        A, square = square, A


@kernel(types.void(types.float64[:, :, :, ::1], _IN, _RANKS, _IN, _RANKS, types.float64[:, ::1]))
def martin_tile(
    products: Floats, A: Floats, A_ranks: Integers, B: Floats, B_ranks: Integers, out: Floats
) -> None:
    """The distances from each system (A, C) to each of a tile of systems (B, D), all in normal form.

    `products` holds each CᵀD as (n_a, order, order, n_b), and is overwritten.
    """
    n_lanes, order, _ = B.shape
    powers, bounds = np.empty((_MOST_DOUBLINGS + 1, order, order, n_lanes)), np.empty(_MOST_DOUBLINGS)
    stacked, R = np.empty((2 * order, order, n_lanes)), np.empty((order, order, n_lanes))
    power, square = np.empty((order, order)), np.empty((order, order))
    _load(B, np.intp(0), powers[0])
    n_doublings = _square_until_zero(powers, bounds, np.empty(n_lanes))
    for row in range(len(A)):
        for i in range(order):
            for j in range(order):
                power[i, j] = A[row, i, j]
        _solve_stein(products[row], power, powers, bounds[:n_doublings], R, square)
        _copy(products[row], stacked)
        # The cosines are the singular values of P₁₂. A diagonal below it lifts them off zero, and sets to
        # one those of the states that neither system has.
        for i in range(order):
            for j in range(order):
                for lane in range(n_lanes):
                    lift = _RIGHT_ANGLE if i < max(A_ranks[row], B_ranks[lane]) else 1.0
                    stacked[order + i, j, lane] = lift if i == j else 0.0
        _gram_schmidt(stacked, R, 0.0)
        for lane in range(n_lanes):
            cosines = 1.0
            for j in range(order):
                cosines *= R[j, j, lane]
            squared = -2 * np.log(cosines + _TINY)
            out[row, lane] = np.sqrt(squared) if squared > _SAME else 0.0
