"""Linear dynamical systems, fitted to series in closed form."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.linalg.lapack import dsyevr

from classlab.contract import Facts, Floats, Integers, Interval, Series, Shape, Systems, Transformer
from classlab_dynamics.stability import KERNELS, MAX_RADIUS, capped

_NOISE = 1e-12
"""An eigenvalue of a Gram matrix below this share of the largest is taken for zero."""
_LARGEST_JACOBI = 20
"""LAPACK is the faster on larger Gram matrices."""
_BLOCK_ENTRIES = 2**18


def delay_embedded(Y: Floats, order: int) -> Floats:
    """Series (n, n_channels, n_times) above their own next steps, until there is a row for each state."""
    _, n_channels, n_times = Y.shape
    n_copies = min(-(-order // n_channels), (n_times + 1) // 2)
    if n_copies == 1:
        return Y
    return np.concatenate([Y[:, :, lag : lag + n_times - n_copies + 1] for lag in range(n_copies)], axis=1)


def eigenpairs(grams: Floats, k: int) -> tuple[Floats, Floats]:
    """The k largest eigenvalues (n, k) of Gram matrices (n, m, m), largest first, and vectors (n, m, k)."""
    from classlab_dynamics.kernels import leading_eigenpairs

    n, m, _ = grams.shape
    values, vectors = np.empty((n, k)), np.empty((n, m, k))
    if m <= _LARGEST_JACOBI:
        leading_eigenpairs(grams, values, vectors)
    else:
        for case, gram in enumerate(grams):
            ascending, columns, *_ = dsyevr(gram.T, range="I", il=m - k + 1, iu=m)
            values[case, ::-1], vectors[case, :, ::-1] = ascending[:k], columns
    return values, vectors


def truncated_svd(Y: Floats, rank: int) -> tuple[Floats, Floats, Floats]:
    """Y ≈ UΣVᵀ, from the smaller Gram matrix: U (n, rows, rank), Σ (n, rank) and V (n, columns, rank).

    Past a matrix's own rank, U and V are zero and Σ repeats its first value, so that it can divide.
    """
    if Y.shape[1] > Y.shape[2]:
        V, singular, U = truncated_svd(Y.mT, rank)
        return U, singular, V
    values, U = eigenpairs(Y @ Y.mT, rank)
    largest = np.where(values[:, :1] > 0, values[:, :1], 1.0)
    kept = values > _NOISE * largest
    singular, U = np.sqrt(np.where(kept, values, largest)), U * kept[:, None]
    return U, singular, Y.mT @ (U / singular[:, None])


def transitions(singular: Floats, V: Floats) -> Floats:
    """A = X[:, 1:] X[:, :−1]⁺ for the states X = ΣVᵀ.

    V's columns are orthonormal, so without its last row v its Gram matrix is I − vvᵀ, and the pseudo-inverse
    is a rank-one correction: Sherman and Morrison's, or a projection where ‖v‖ = 1 leaves no inverse.
    """
    last = V[:, -1]
    gap = 1 - np.vecdot(last, last)
    invertible = gap > _NOISE + 1e-14 * (singular[:, 0] / singular.min(axis=1)) ** 2
    direction = np.where(invertible[:, None], last, -last / singular**2)
    direction /= np.where(invertible, gap, -np.vecdot(direction, last))[:, None]
    shifted = V[:, 1:].mT @ V[:, :-1]
    shifted += np.matvec(shifted, direction)[:, :, None] * last[:, None]
    A: Floats = shifted * (singular[:, :, None] / singular[:, None])
    return A


def identify(Y: Floats, order: int, centre: bool) -> tuple[Floats, Floats]:
    """A (n, r, r) and C (n, n_channels, r) of series of one length, with r ≤ order as their size allows."""
    n_channels = Y.shape[1]
    if centre:
        Y = Y - Y[:, :, :1]  # Leaves a constant channel exactly zero, which its rounded mean would not.
        Y -= Y.mean(axis=2, keepdims=True)
    Y = delay_embedded(np.ascontiguousarray(Y), order)
    U, singular, V = truncated_svd(Y, min(order, *Y.shape[1:]))
    return transitions(singular, V), U[:, :n_channels]


def equal_length_blocks(X: Series) -> Iterator[tuple[Integers | slice, Floats]]:
    """The cases in blocks that fit the processor's cache: their positions, and their series as one array."""
    if isinstance(X, list):
        lengths = np.array([case.shape[1] for case in X])
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for block, Y in equal_length_blocks(np.stack([X[row] for row in rows])):
                yield rows[block], Y
    else:
        size = max(1, _BLOCK_ENTRIES // X[0].size)
        for start in range(0, len(X), size):
            yield slice(start, start + size), X[start : start + size]


class LDS(Transformer):
    """Describe each series by a linear dynamical system x' = Ax, y = Cx.

    With the rank-`order` SVD Y ≈ UΣVᵀ of a series (channels × time): C = U, X = ΣVᵀ and
    A = X[:, 1:] X[:, :−1]⁺. The data's unit does not matter.

    order: the number of hidden states. With fewer channels than that, delayed copies of the channels
        make up the difference. States that a constant or short series cannot fill are zero in A and C.
    max_radius: an A with a larger spectral radius is scaled down to it, since only stable systems compare.
    centre: subtract each channel's mean first. This discards the level, which often tells classes apart.
    """

    facts = Facts(takes="series", gives="systems", learns=False, kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "order": [Interval(Integral, 1, None, closed="left")],
        "max_radius": [Interval(Real, 0, 1, closed="neither")],
        "centre": ["boolean"],
    }

    def __init__(self, order: int = 2, max_radius: float = MAX_RADIUS, centre: bool = False) -> None:
        self.order = order
        self.max_radius = max_radius
        self.centre = centre

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        """Orders that the series are long enough to fit."""
        return {
            "order": [order for order in (1, 2, 3, 4, 6, 8) if order < max(2, shape.max_length)],
            "max_radius": [0.5, 0.7, 0.9, 0.99],
            "centre": [False, True],
        }

    def _transform(self, X: Series) -> Systems:
        A, C = np.zeros((len(X), self.order, self.order)), np.zeros((len(X), len(X[0]), self.order))
        for rows, Y in equal_length_blocks(X):
            dynamics, outputs = identify(Y, self.order, self.centre)
            rank = dynamics.shape[1]
            A[rows, :rank, :rank], C[rows, :, :rank] = dynamics, outputs
        return Systems(capped(A, self.max_radius), C)
