"""What the classifiers with a squared penalty share: ridge solves, and short stand-ins for large classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from classlab.contract import Floats, Integers, Shape
from classlab_representation.dictionary import Dictionary, Group
from classlab_representation.family import Representation, decades
from classlab_representation.inner_products import Kernel

_EPSILON = float(np.finfo(np.float64).eps)
# Up to this many coefficients a case, a product for each size of class costs more than padding with zeros.
_MOST_PADDED = 600


def _add_ridge(grams: Floats, lam: float) -> None:
    diagonals = np.einsum("...ii->...i", grams)
    diagonals *= 1 + 4 * grams.shape[-1] * _EPSILON  # Keeps G + λI definite where λ is lost in G's rounding.
    diagonals += lam


@dataclass(frozen=True, eq=False)
class Cholesky:
    """G + λI = LLᵀ, for one Gram matrix and one λ. The other triangle of `factor` is not used."""

    factor: Floats

    @classmethod
    def of(cls, gram: Floats, lam: float) -> Self:
        """Spends `gram`."""
        _add_ridge(gram, lam)
        return cls(lapack.dpotrf(gram.T, lower=True, overwrite_a=True, clean=False)[0])

    def solve(self, targets: Floats) -> Floats:
        """(1, p, m), from (p, m). Solving from the right keeps both in row order."""
        if targets.shape[1] == 1:  # The routine for matrices would first repack the whole factor.
            half = blas.dtrsv(self.factor, targets[:, 0], lower=True)
            return np.reshape(blas.dtrsv(self.factor, half, lower=True, trans=1), (1, -1, 1))
        half = blas.dtrsm(1.0, self.factor, targets.T, side=1, lower=True, trans_a=1)
        codes: Floats = blas.dtrsm(1.0, self.factor, half, side=1, lower=True, overwrite_b=True).T[None]
        return codes


@dataclass(frozen=True, eq=False)
class Ridge:
    """(G + λI)⁻¹ = V diag(gains) Vᵀ, for Gram matrices G (..., p, p) and each λ."""

    basis: Floats
    gains: Floats
    """(n_lams, ..., p, 1)."""

    @classmethod
    def of(cls, grams: Floats, lams: Floats) -> Self:
        """One eigendecomposition serves every λ; a single λ needs only a Cholesky factor. Spends `grams`."""
        if len(lams) > 1:
            _add_ridge(grams, 0.0)
            values, vectors = np.linalg.eigh(grams)
            return cls(vectors, 1 / np.add.outer(lams, np.abs(values))[..., None])
        _add_ridge(grams, lams[0])
        for gram in grams.reshape(-1, *grams.shape[-2:]):
            factor, _ = lapack.dpotrf(gram.T, lower=True, overwrite_a=True)
            gram.T[:], _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        return cls(grams, np.ones((1, *grams.shape[:-1], 1)))

    def solve(self, targets: Floats) -> Floats:
        """(n_lams, ..., p, m), from (..., p, m)."""
        return self.basis @ (self.gains * (self.basis.mT @ targets))


@dataclass(frozen=True, eq=False)
class ClassRidge:
    """(weight · D + λI)⁻¹, where D holds the Gram matrix of each class on its diagonal."""

    ridges: tuple[tuple[Group, Ridge], ...]

    @classmethod
    def of(cls, dictionary: Dictionary, weight: float, lams: Floats) -> Self:
        """Factor every class."""
        return cls(tuple((g, Ridge.of(weight * dictionary.class_grams(g), lams)) for g in dictionary.groups))

    def solve(self, targets: Floats) -> Floats:
        """(n_lams, n_atoms, m), from (n_atoms, m)."""
        parts = [ridge.solve(group.of(targets)) for group, ridge in self.ridges]
        return np.concatenate([part.reshape(len(part), -1, targets.shape[1]) for part in parts], axis=1)


def stand_ins(atoms: Floats) -> Floats:
    """R (d, d) with RᵀR = AᵀA, for atoms A (n, d)."""
    factor, pivots, rank, _ = lapack.dpstrf(atoms.T @ atoms, tol=0.0)
    factor[rank:] = 0.0
    rows: Floats = np.triu(factor).take(pivots.argsort(), axis=1)
    return rows


class RidgeRepresentation(Representation):
    """A squared penalty does not change when a class's atoms are mixed by a rotation.

    So a class with more atoms than features is replaced by `stand_ins`, and a prediction costs the same
    however many cases were trained on.
    """

    _lams = decades(1, -6)

    def memory(self, shape: Shape) -> int:
        return 0 if self.kernel == "linear" else 4 * 8 * shape.n_cases**2

    def _dictionary(self, X: Floats, y: Integers, kernel: Kernel) -> Dictionary:
        n_features, counts = X.shape[1], np.bincount(y)
        largest = int(counts.max())
        room = min(largest, n_features) * len(counts)
        padded = kernel.is_linear and n_features < len(X) and room * len(self.lams_) <= _MOST_PADDED
        if largest <= n_features or not kernel.is_linear:
            self.replaced_ = None
            return Dictionary.of(X, y, kernel, padded)
        is_large = counts > n_features
        large, kept = np.flatnonzero(is_large), np.flatnonzero(~is_large[y])
        members = [np.flatnonzero(y == label) for label in large]
        originals = [X.take(rows, axis=0) for rows in members]
        self.replaced_ = np.concatenate([kept, *members]), originals
        atoms = np.concatenate([X[kept], *map(stand_ins, originals)])
        return Dictionary.of(atoms, np.concatenate([y[kept], large.repeat(n_features)]), kernel, padded)

    def _in_training_order(self, codes: Floats) -> Floats:
        codes = super()._in_training_order(codes)
        if self.replaced_ is None:
            return codes
        rows, originals = self.replaced_
        starts = codes.shape[1] - self.n_features_in_ * np.arange(len(originals), 0, -1)
        kept, *short = np.split(codes, starts, axis=1)
        # A = QR with orthonormal Q, and a code x over R is the code Qx over A.
        full = [x @ np.linalg.pinv(stand_ins(A)).T @ A.T for x, A in zip(short, originals, strict=True)]
        return np.concatenate([kept, *full], axis=1).take(rows.argsort(), axis=1)
