"""Linear discriminant analysis, with a shrunk covariance."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy.linalg.lapack import dposv

from classlab.contract import Facts, Floats, Integers, Interval, Shape, StrOptions, squared_lengths
from classlab_baselines.linear import LinearClassifier

_LEAST_SHRINKAGE = 1e-8
_AMPLE_CASES_A_FEATURE = 10


def automatic_shrinkage(residuals: Floats, gram: Floats, n_classes: int) -> float:
    """0 with ample cases for each feature; otherwise the estimate of Ledoit and Wolf (2004).

    `gram` is the covariance of `residuals` (n_cases, n_features), or a matrix with the same eigenvalues.
    """
    n_cases, n_features = len(residuals), np.count_nonzero(residuals.any(axis=0))
    if n_cases - n_classes >= _AMPLE_CASES_A_FEATURE * n_features:
        return 0.0
    size = np.vdot(gram, gram)
    noise = (np.mean(squared_lengths(residuals) ** 2) - size) / n_cases
    spread = size - gram.trace() ** 2 / n_features
    return float(noise / spread) if noise < spread else 1.0


class LDA(LinearClassifier):
    """Linear discriminant analysis: Gaussian classes that share one covariance.

    The features' units do not matter. The work is done in the smaller of the numbers of cases and features.

    shrinkage: s in [0, 1]; the covariance within classes Σ becomes (1 − s)Σ + s diag Σ. `auto` is 0 with
        at least 10 cases a feature, and the Ledoit-Wolf estimate with fewer.
    """

    facts = Facts(path=("shrinkage",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "shrinkage": [Interval(Real, 0, 1, closed="both"), StrOptions({"auto"})]
    }

    def __init__(self, shrinkage: float | str = "auto") -> None:
        self.shrinkage = shrinkage

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"shrinkage": [1.0, 0.8, 0.5, 0.2, 0.1, 0.03, 0.01, 0.001, 0.0]}

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        counts = np.bincount(y)
        means = (y == np.arange(len(counts))[:, None]) @ X / counts[:, None]
        X -= means[y]
        # A feature that varies only between classes is the best there is, and must not divide by zero.
        variances = np.maximum(np.einsum("ij,ij->j", X, X), 1e-12 * counts @ means**2) / len(X)
        scales = 1 / np.sqrt(np.where(variances > 0, variances, np.inf))
        X *= scales
        means = (means * scales).T
        is_wide = X.shape[1] > len(X)
        gram = (X @ X.T if is_wide else X.T @ X) / len(X)
        targets = X @ means / len(X) if is_wide else means
        for value in values:
            shrinkage = automatic_shrinkage(X, gram, len(counts)) if value == "auto" else value
            shrinkage = max(shrinkage, _LEAST_SHRINKAGE)
            shrunk = (1 - shrinkage) * gram
            shrunk.flat[:: len(gram) + 1] += shrinkage
            _, weights, _ = dposv(shrunk.T, targets, overwrite_a=True)
            if is_wide:  # By Woodbury's identity.
                weights = (means - (1 - shrinkage) * (X.T @ weights)) / shrinkage
            offsets = np.log(counts / len(X)) - np.einsum("ij,ij->j", weights, means) / 2
            yield weights * scales[:, None], offsets
