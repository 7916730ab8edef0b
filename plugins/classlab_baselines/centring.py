"""Centring that leaves no rounding noise in a constant column."""

import numpy as np

from classlab.contract import Floats


def centred(X: Floats) -> tuple[Floats, Floats]:
    """X less its mean row, and that mean. A constant column becomes exactly 0."""
    moved = X - X[0]
    shift = np.einsum("ij->j", moved) / len(X)
    moved -= shift
    return moved, X[0] + shift
