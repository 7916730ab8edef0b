"""Distances between the rows of tables."""

import numpy as np

from classlab.contract import Distance, Facts, Floats, Integers, UserError, checked, squared_lengths
from classlab_neighbors.search import RowIndex, nearest_rows, squared_distances


class Euclidean(Distance):
    """The straight-line distance ‖a − b‖ between two rows. Scale the features first."""

    facts = Facts(laws=("symmetry", "identity", "triangle"))

    def index(self, B: Floats) -> RowIndex:
        """`B`, laid out for `nearest` to search many times."""
        return RowIndex(self._points(checked("table", B)))

    def _pairwise(self, A: Floats, B: Floats | None) -> Floats:
        A = self._points(A)
        B = A if B is None else self._points(B)
        _check_widths(A, B)
        distances = np.empty((len(A), len(B)))
        for rows, block in squared_distances(A, B):
            distances[rows] = self._from_squares(block)
        return distances

    def _nearest(self, A: Floats, B: Floats | RowIndex, k: int) -> tuple[Integers, Floats]:
        A, index = self._points(A), B if isinstance(B, RowIndex) else self.index(B)
        _check_widths(A, index.rows)
        positions, squares = nearest_rows(A, index.rows, k)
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
