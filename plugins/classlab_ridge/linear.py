"""Ridge regression on features, in the smaller of its two forms.

Features are centred and multiplied a block at a time, in their own precision, so that none is copied whole.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh

from classlab.contract import Floats, Integers, Split
from classlab_ridge.gram import Solution, least_error, solve_gram

_BLOCK_ENTRIES = 2**21
_LEAST_BLOCK = 1024


def solve_linear(
    X: Floats, mean: Floats, targets: Floats, lams: Sequence[float], splits: Sequence[Split] | None
) -> Solution:
    """As `solve_gram` on XXᵀ, where `mean` is that of X. The inputs of the solution are x − mean."""
    solve = _solve_dual if len(X) <= X.shape[1] else _solve_primal
    return solve(X, mean, targets, lams, splits)


def blocks(n_items: int, item_size: int) -> Iterator[slice]:
    """Runs of items that are few enough to copy, and enough for BLAS to be fast."""
    step = max(_BLOCK_ENTRIES // item_size, _LEAST_BLOCK)
    return (slice(start, start + step) for start in range(0, n_items, step))


def _solve_dual(
    X: Floats, mean: Floats, targets: Floats, lams: Sequence[float], splits: Sequence[Split] | None
) -> Solution:
    def centred_columns() -> Iterator[Floats]:
        return (X[:, columns] - mean[columns] for columns in blocks(X.shape[1], len(X)))

    gram = np.zeros((len(X), len(X)))
    for block in centred_columns():
        gram += block @ block.T
    dual = solve_gram(gram, targets, lams, splits)
    alpha = dual.weights.astype(X.dtype)
    return replace(dual, weights=np.vstack([block.T @ alpha for block in centred_columns()]))


@dataclass(frozen=True, eq=False)
class _Axes:
    """The principal axes of some cases, with their scatter and the targets' moments along each."""

    mean: Floats
    mean_target: Floats
    vectors: Floats
    values: Floats
    moments: Floats

    def weights(self, penalty: float) -> Floats:
        weights: Floats = self.vectors @ (self.moments / (self.values + penalty)[:, None])
        return weights


def _axes(X: Floats, mean: Floats, targets: Floats, rows: Integers) -> _Axes:
    n_features, mean_target = X.shape[1], targets[rows].mean(axis=0)
    scatter, moments = np.zeros((n_features, n_features)), np.zeros((n_features, targets.shape[1]))
    shift = np.zeros(n_features)
    for part in blocks(len(rows), n_features):
        block = X[rows[part]] - mean
        scatter += block.T @ block
        moments += block.T @ (targets[rows[part]] - mean_target)
        shift += block.sum(axis=0, dtype=np.float64) / len(rows)
    scatter -= np.outer(len(rows) * shift, shift)
    values, vectors = eigh(scatter.T, overwrite_a=True, check_finite=False, driver="evd")
    return _Axes(mean + shift, mean_target, vectors, values.clip(min=0), vectors.T @ moments)


def _solve_primal(
    X: Floats, mean: Floats, targets: Floats, lams: Sequence[float], splits: Sequence[Split] | None
) -> Solution:
    every = np.arange(len(X))
    whole = _axes(X, mean, targets, every)
    penalties = np.multiply(lams, whole.values.sum() / len(X) or 1.0)
    if splits is None:
        misses = _misses(X, targets, every, whole, penalties)
        misses /= 1 - _leverages(X, whole, penalties)[:, :, None]
    else:
        misses = np.full((len(lams), *targets.shape), np.nan)
        for split in splits:
            axes = _axes(X, mean, targets, split.train)
            misses[:, split.test] = _misses(X, targets, split.test, axes, penalties)
    best, error = least_error(misses)
    weights = whole.weights(penalties[best])
    intercept = whole.mean_target + (mean - whole.mean) @ weights
    return Solution(weights, intercept, lams[best], targets - misses[best], error)


def _misses(X: Floats, targets: Floats, rows: Integers, axes: _Axes, penalties: Floats) -> Floats:
    """(n_lams, n_rows, n_classes): by how much the fit to `axes` misses the targets of these rows."""
    weights = np.array([axes.weights(penalty) for penalty in penalties])
    fitted = [(X[rows[part]] - axes.mean) @ weights for part in blocks(len(rows), X.shape[1])]
    misses: Floats = targets[rows] - axes.mean_target - np.concatenate(fitted, axis=1)
    return misses


def _leverages(X: Floats, axes: _Axes, penalties: Floats) -> Floats:
    """(n_lams, n_cases): the weight of each case's own target in its fitted value."""
    gains = 1 / np.add.outer(penalties, axes.values)
    squares = (np.square((X[part] - axes.mean) @ axes.vectors) for part in blocks(*X.shape))
    leverages: Floats = np.hstack([gains @ square.T for square in squares]) + 1 / len(X)
    return leverages
