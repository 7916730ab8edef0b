"""Euclidean distances and neighbours, by one matrix product.

Distances that the product cannot tell apart are summed directly, so ties fall the same way whatever else is
in the batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt

import numpy as np

from classlab.contract import Floats, Integers, Precomputed, squared_lengths

_CACHED_ENTRIES = 2**16
_CANCELS = 1e-4
_NEAR_TIE = 1e-6


@dataclass(frozen=True, eq=False)
class RowIndex(Precomputed):
    """Rows to search, already mapped to the space in which their distance is Euclidean."""

    rows: Floats

    def __len__(self) -> int:
        return len(self.rows)


def squared_distances(A: Floats, B: Floats) -> Iterator[tuple[slice, Floats]]:
    """‖a − b‖² = ‖a‖² − 2aᵀb + ‖b‖², for a block of the rows of `A` at a time: (n_rows, n_b)."""
    # Measured from a case, not the mean, so that whole numbers stay exact.
    left, right = np.ones((len(A), A.shape[1] + 2)), np.ones((len(B), B.shape[1] + 2))
    left[:, -2] = norms = squared_lengths(np.subtract(A, B[0], out=left[:, :-2]))
    right[:, -1] = squared_lengths(np.subtract(B[0], B, out=right[:, :-2]))
    left[:, :-2] *= 2
    step = max(_CACHED_ENTRIES // len(B), min(4 * A.shape[1], 256))
    for start in range(0, len(A), step):
        rows = slice(start, start + step)
        block = left[rows] @ right.T
        in_a, in_b = np.divmod(np.flatnonzero(block <= _CANCELS * norms[rows, None]), len(B))
        block[in_a, in_b] = _paired_squares(A[rows], B, in_a, in_b)
        yield rows, block


def nearest_rows(A: Floats, B: Floats, k: int) -> tuple[Integers, Floats]:
    """The positions (n_a, k) of the nearest rows of `B`, earliest first in a tie, and squared distances."""
    positions, squares = np.empty((len(A), k), np.intp), np.empty((len(A), k))
    n_groups = isqrt(len(B) * k)
    for rows, block in squared_distances(A, B):
        # k groups each hold a row within the k-th least of their minima, which is quicker to find.
        minima = block[:, : len(B) - len(B) % n_groups].reshape(len(block), -1, n_groups).min(axis=1)
        bounds = (1 + _NEAR_TIE) * np.partition(minima, k - 1, axis=1)[:, k - 1 : k]
        # Written so that a distance which overflowed to NaN is summed directly too.
        in_a, in_b = np.divmod(np.flatnonzero(~(block > bounds)), len(B))
        summed = _paired_squares(A[rows], B, in_a, in_b)
        firsts = np.searchsorted(in_a, np.arange(len(block)))
        best = np.lexsort((summed, in_a))[firsts[:, None] + np.arange(k)]
        positions[rows], squares[rows] = in_b[best], summed[best]
    return positions, squares


def _paired_squares(A: Floats, B: Floats, in_a: Integers, in_b: Integers) -> Floats:
    """‖A[i] − B[j]‖² for each pair (i, j) of `in_a` and `in_b`."""
    squares, step = np.empty(len(in_a)), 1 + _CACHED_ENTRIES // (2 * A.shape[1])
    for start in range(0, len(squares), step):
        pairs = slice(start, start + step)
        differences = B[in_b[pairs]]
        differences -= A[in_a[pairs]]
        squares[pairs] = squared_lengths(differences)
    return squares
