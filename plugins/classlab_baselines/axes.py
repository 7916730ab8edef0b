"""Principal axes, which PCA, LDA and logistic regression all start from."""

import numpy as np

from classlab.contract import Floats


def centred(X: Floats) -> tuple[Floats, Floats]:
    """X less its mean row, and that mean. A constant column becomes exactly 0."""
    moved = X - X[0]
    shift = np.einsum("ij->j", moved) / len(X)
    moved -= shift
    return moved, X[0] + shift


def principal_axes(X: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues (r,) of XᵀX, largest first, and its eigenvectors (n_features, r).

    The work is done in the smaller dimension. With more features than rows, only axes that the rows
    extend along are returned; otherwise, all.
    """
    wide = X.shape[1] > len(X)
    values, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
    values, vectors = np.maximum(values[::-1], 0), np.ascontiguousarray(vectors[:, ::-1])
    if not wide:
        return values, vectors
    rank = np.count_nonzero(values > values[0] * len(X) * np.finfo(float).eps)
    return values[:rank], X.T @ (vectors[:, :rank] / np.sqrt(values[:rank]))
