"""Distances between the rows of tables."""

from collections.abc import Iterator

import numpy as np

from classlab.contract import Distance, Facts, Floats, Integers, UserError, checked, squared_lengths
from classlab_neighbors.search import RowIndex, nearest_rows, paired_squares

_BLOCK_ENTRIES = 2**16


def squared_distances(A: Floats, B: Floats, out: Floats) -> Iterator[Floats]:
    """Fill `out` (n_a, n_b) with ‖a − b‖², and yield each block of its rows while that is in the cache.

    One product gives ‖a‖² − 2aᵀb + ‖b‖². Pairs so close that this cancels are summed directly.
    """
    # Measured from a case, not the mean, so that whole numbers stay exact.
    left, right = np.empty((len(A), A.shape[1] + 2)), np.empty((len(B), B.shape[1] + 2))
    norms = squared_lengths(np.subtract(A, B[0], out=left[:, :-2]))
    left[:, -2], left[:, -1] = norms / 2, 0.5
    right[:, -2], right[:, -1] = 1.0, squared_lengths(np.subtract(B[0], B, out=right[:, :-2]))
    step = max(_BLOCK_ENTRIES // len(B), min(4 * A.shape[1], 512))
    is_wide = A.shape[1] > len(B)  # The factor 2 goes on whichever has fewer entries.
    if not is_wide:
        left *= 2
    for start in range(0, len(A), step):
        rows = slice(start, start + step)
        block = np.matmul(left[rows], right.T, out=out[rows])
        if is_wide:
            block *= 2
        in_a, in_b = np.divmod(np.flatnonzero(block <= 1e-4 * norms[rows, None]), len(B))
        block[in_a, in_b] = paired_squares(A[rows], B, in_a, in_b)
        yield block


class Euclidean(Distance):
    """The straight-line distance ‖a − b‖ between two rows. Scale the features first."""

    facts = Facts(laws=("symmetry", "identity", "triangle"))

    def index(self, B: Floats) -> RowIndex:
        """`B`, laid out for `nearest` to search many times."""
        return RowIndex.of(self._points(checked("table", B)))

    def _pairwise(self, A: Floats, B: Floats | None) -> Floats:
        A = self._points(A)
        B = A if B is None else self._points(B)
        _check_widths(A, B)
        distances = np.empty((len(A), len(B)))
        for block in squared_distances(A, B, distances):
            self._from_squares(block)
        return distances

    def _nearest(self, A: Floats, B: Floats | RowIndex, k: int) -> tuple[Integers, Floats]:
        A, index = self._points(A), B if isinstance(B, RowIndex) else self.index(B)
        _check_widths(A, index.rows)
        positions, squares = nearest_rows(A, index, k)
        return positions, self._from_squares(squares)

    def _points(self, X: Floats) -> Floats:
        return X

    def _from_squares(self, squares: Floats) -> Floats:
        return np.sqrt(squares, out=squares)


class Cosine(Euclidean):
    """One minus the cosine of the angle between two rows. A row of zeros is at 1 from all other rows."""

    facts = Facts(laws=("symmetry", "identity"))

    def _points(self, X: Floats) -> Floats:
        # On the unit sphere 1 − cos = ‖a − b‖² / 2. Rows of zeros get an axis of their own.
        lengths = np.sqrt(squared_lengths(X))[:, None]
        points = np.empty((len(X), X.shape[1] + 1))
        points[:, -1:] = lengths == 0
        np.divide(X, lengths + points[:, -1:], out=points[:, :-1])
        return points

    def _from_squares(self, squares: Floats) -> Floats:
        return np.multiply(squares, 0.5, out=squares)


def _check_widths(A: Floats, B: Floats) -> None:
    if A.shape[1] != B.shape[1]:
        raise UserError("The two tables have different numbers of features: give both the same columns.")
