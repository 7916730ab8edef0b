"""Ridge regression from a Gram matrix: one eigendecomposition gives every λ and its held-out scores.

The fit minimises ‖Y − Kα − b‖² + λ αᵀKα, with no penalty on the intercept b. Let QSQᵀ be the centred K
without its constant direction, and G = Q (S + λ)⁻¹ Qᵀ. Then α = GY, and a fit without the cases B misses
their targets by exactly (G_BB)⁻¹ α_B (An, Liu and Venkatesh, 2007).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from classlab.contract import Floats, Integers, Split


@dataclass(frozen=True, eq=False)
class Solution:
    """The fit at the best λ. New cases score `inputs @ weights + intercept`.

    From a Gram matrix, the inputs are the (n_new, n_cases) kernel values against the training cases.
    `held_out` is (n_cases, n_classes), with NaN for a case that no split tests; `error` is its mean
    squared error.
    """

    weights: Floats
    intercept: Floats
    lam: float
    held_out: Floats
    error: float


def indicators(y: Integers, n_classes: int) -> Floats:
    """(n_cases, n_classes) targets: 1 for a case's own class, and −1 for the others."""
    return np.where(y[:, None] == np.arange(n_classes), 1.0, -1.0)


def solve_gram(
    gram: Floats, targets: Floats, lams: Sequence[float], splits: Sequence[Split] | None = None
) -> Solution:
    """Fit at the λ with the least held-out error: of each case alone, or of the test sides of `splits`.

    Each λ is in units of the centred Gram matrix's mean diagonal, so the kernel's scale does not matter.
    """
    means = gram.mean(axis=0, dtype=np.float64)
    values, vectors = _centred_spectrum(gram, means)
    gains = 1 / np.add.outer(np.multiply(lams, values.sum() / len(gram) or 1.0), values)
    weights = vectors @ (gains[:, :, None] * (vectors.T @ targets))
    if splits is None:
        with np.errstate(invalid="ignore"):  # A single case has no others to be scored from.
            misses = weights / (gains @ np.square(vectors).T)[:, :, None]
    else:
        misses = _misses_of_splits(vectors, gains, weights, splits)
    best, error = least_error(misses)
    intercept = targets.mean(axis=0) - means @ weights[best]
    return Solution(weights[best].copy(), intercept, lams[best], targets - misses[best], error)


def least_error(misses: Iterable[Floats]) -> tuple[int, float]:
    """Which of these held-out residuals has the least mean square, NaN aside; and that mean."""
    errors = [float(np.nansum(miss**2) / max(np.isfinite(miss).sum(), 1)) for miss in misses]
    return int(np.argmin(errors)), min(errors)


def _centred_spectrum(gram: Floats, means: Floats) -> tuple[Floats, Floats]:
    """The n − 1 eigenvalues and eigenvectors of the centred matrix that are orthogonal to a constant."""
    centred = gram - means
    centred -= (means - means.mean())[:, None]
    # The constant direction gets the largest eigenvalue, so that it cannot mix with other null directions.
    centred += (2 * np.linalg.norm(centred) or 1.0) / len(gram)
    values, vectors = eigh(centred.T, overwrite_a=True, check_finite=False, driver="evd")
    return values[:-1].clip(min=0), vectors[:, :-1]


def _misses_of_splits(vectors: Floats, gains: Floats, weights: Floats, splits: Sequence[Split]) -> Floats:
    """(n_lams, n_cases, n_classes). A fit leaves out its test side, and any gap between the sides."""
    misses = np.full_like(weights, np.nan)
    for split in splits:
        left_out = np.setdiff1d(np.arange(len(vectors)), split.train)
        rows, tested = vectors[left_out], np.searchsorted(left_out, split.test)
        for gain, alpha, miss in zip(gains, weights, misses, strict=True):
            root = rows * np.sqrt(gain)
            miss[split.test] = np.linalg.solve(root @ root.T, alpha[left_out])[tested]
    return misses
