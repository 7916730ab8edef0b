"""Kernels, in two halves: a base matrix that no parameter changes, then a function of each entry.

linear   u·v
poly     (γ u·v + coef0)^degree
sigmoid  tanh(γ u·v + coef0)
rbf      exp(−γ ‖u − v‖²)
chi2     exp(−γ Σ (u − v)² / (u + v))
"""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import additive_chi2_kernel

from classlab.contract import Floats, UserError, squared_lengths

KERNELS = ("linear", "poly", "rbf", "sigmoid", "chi2")
_CACHED_ENTRIES = 2**15
_LEAST_EXPONENT = -600.0


@dataclass(frozen=True)
class Kernel:
    """A kernel with all its parameters settled."""

    name: str
    gamma: float
    degree: int
    coef0: float

    @property
    def is_built_in(self) -> bool:
        """Whether LIBSVM can compute it, and so do without its matrix."""
        return self.name != "chi2"

    def __call__(self, A: Floats, B: Floats) -> Floats:
        """The (n_a, n_b) kernel matrix."""
        base = base_matrix(self.name, A, B)
        return self.of(base, out=base)

    def of(self, base: Floats, out: Floats) -> Floats:
        """Write into `out` the kernel matrix that belongs to a base matrix."""
        size = 1 + _CACHED_ENTRIES // base.shape[1]
        for start in range(0, len(base), size):
            block = slice(start, start + size)
            self._map_entries(np.multiply(base[block], self.gamma, out=out[block]))
        return out

    def _map_entries(self, scaled: Floats) -> None:
        if self.name in ("rbf", "chi2"):
            # Rounding can leave an exponent above 0, and `exp` is several times slower where it underflows.
            np.exp(scaled.clip(_LEAST_EXPONENT, 0, out=scaled), out=scaled)
        elif self.name == "sigmoid":
            np.tanh(np.add(scaled, self.coef0, out=scaled), out=scaled)
        elif self.name == "poly":
            factor = scaled + self.coef0
            scaled[:] = factor
            for _ in range(1, self.degree):  # Far quicker than `power`.
                scaled *= factor


def base_matrix(name: str, A: Floats, B: Floats) -> Floats:
    """(n_a, n_b): inner products, or the exponent of `rbf` and `chi2` at γ = 1."""
    if name == "rbf":
        return _negated_squared_distances(A, B)
    return _negated_chi2_distances(A, B) if name == "chi2" else A @ B.T


def scaled_gamma(name: str, X: Floats) -> float:
    """The γ that suits the data's units: 1 / (n_features × variance); for `chi2`, 1 / the mean row sum."""
    size = X.shape[1] * float(X.mean() if name == "chi2" else X.var())
    return 1 / size if size > 0 else 1.0


def _negated_squared_distances(A: Floats, B: Floats) -> Floats:
    a, b = (-squared_lengths(M) for M in (A, B))
    if min(len(A), len(B)) > 4 * A.shape[1]:  # Two more columns cost less than passes over the result.
        base: Floats = (
            np.column_stack([2 * A, a, np.ones(len(A))]) @ np.column_stack([B, np.ones(len(B)), b]).T
        )
    else:
        base = A @ B.T
        base *= 2
        base += a[:, None]
        base += b
    if A is B:
        np.fill_diagonal(base, 0)
    return base


def _negated_chi2_distances(A: Floats, B: Floats) -> Floats:
    if (least := min(A.min(), B.min())) < 0:
        raise UserError(
            f"Negative values in data, such as {least:.3g}, do not suit the chi2 kernel, which compares "
            "histograms. Put `minmax: {clip: true}` before svm, or choose another kernel."
        )
    base: Floats = additive_chi2_kernel(*(np.require(M, requirements="W") for M in (A, B)))
    return base
