"""Centring, and the principal axes that PCA and logistic regression start from."""

from collections.abc import Callable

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
    if X.shape[1] <= len(X):
        return _spectrum(X.T @ X)
    values, mixtures = _row_mixtures(X)
    return values, X.T @ mixtures


def principal_coordinates(X: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """X @ axes, and the map W ↦ axes @ W, without the cost of forming the axes of a wide table."""
    if X.shape[1] <= len(X):
        _, axes = principal_axes(X)
        return (axes.T @ X.T).T, lambda W: axes @ W
    values, mixtures = _row_mixtures(X)
    return mixtures * values, lambda W: ((mixtures @ W).T @ X).T


def _spectrum(gram: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(gram)
    return np.maximum(values[::-1], 0), np.ascontiguousarray(vectors[:, ::-1])


def _row_mixtures(X: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of XᵀX above rounding, and each eigenvector as a mixture of the rows of X."""
    values, vectors = _spectrum(X @ X.T)
    rank = np.count_nonzero(values > values[0] * len(X) * np.finfo(float).eps)
    return values[:rank], vectors[:, :rank] / np.sqrt(values[:rank])
