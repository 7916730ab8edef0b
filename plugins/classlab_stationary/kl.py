"""The Kullback-Leibler divergence between Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Batch, Distance, Facts, Floats, Gaussians, Shape, UserError, check_sizes
from classlab_stationary.moments import KERNELS

_JITTER = 1e-8
# A squared Mahalanobis distance from the centre past which cancellation would cost more than about 1e-9.
_FAR = 1e7


@dataclass(frozen=True, eq=False)
class Inverted(Batch):
    """Gaussians with their precision matrices and the log determinants of their covariances."""

    means: Floats
    covariances: Floats
    precisions: Floats
    log_dets: Floats


def inverses(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverses and log determinants of (n, d, d). NaN marks what is not positive definite."""
    from classlab_stationary.kl_kernels import invert_into

    inverse = np.empty(matrices.shape)
    return inverse, invert_into(matrices, inverse)


def invert(gaussians: Gaussians) -> Inverted:
    """Invert the covariances. A singular one is first widened by 1e-8 of its own variances."""
    covariances = np.ascontiguousarray(gaussians.covariances)
    precisions, log_dets = inverses(covariances)
    if len(singular := np.isnan(log_dets).nonzero()[0]):
        covariances = covariances.copy()
        covariances[singular] += _jitter(gaussians[singular])
        precisions[singular], log_dets[singular] = inverses(covariances[singular])
        if len(wrong := np.flatnonzero(np.isnan(log_dets))):
            raise UserError(
                f"The covariance of Gaussian {wrong[0]} is not positive semi-definite, "
                "so it has no KL divergence. Make the Gaussians with the step gaussian."
            )
    return Inverted(np.ascontiguousarray(gaussians.means), covariances, precisions, log_dets)


def _jitter(gaussians: Gaussians) -> Floats:
    variances = gaussians.covariances.diagonal(axis1=1, axis2=2)
    for stand_in in (variances.max(axis=1), (gaussians.means**2).max(axis=1), np.ones(len(variances))):
        variances = np.where(variances > 0, variances, stand_in[:, None])
    return _JITTER * variances[:, None] * np.eye(variances.shape[1])


def divergences(A: Inverted, B: Inverted, transposed: bool = False) -> Floats:
    """KL(a ‖ b) = ½ [tr(Σb⁻¹Σa) + (μa − μb)ᵀΣb⁻¹(μa − μb) − d + log det Σb − log det Σa], as (n_a, n_b).

    This is linear in a's first and second moments, so the whole matrix is one product. `transposed` gives
    (n_b, n_a), in C order too.
    """
    from classlab_stationary.kl_kernels import coefficients, statistics

    check_sizes("ad,add,a,bd,bdd,b", A.means, A.covariances, A.log_dets, B.means, B.precisions, B.log_dets)
    n, d = B.means.shape
    centre, width = np.einsum("ni->i", B.means) / n, d * (d + 3) // 2 + 2
    a, b = np.empty((len(A.means), width)), np.empty((n, width))
    statistics(A.means, A.covariances, A.log_dets, centre, a)
    remoteness = coefficients(B.means, B.precisions, B.log_dets, centre, b)
    matrix: Floats = b @ a.T if transposed else a @ b.T
    for far in (remoteness > _FAR).nonzero()[0].tolist():
        (matrix if transposed else matrix.T)[far] = _divergences_to(A, B, far)
    return np.maximum(matrix, 0, out=matrix)


def _divergences_to(A: Inverted, B: Inverted, index: int) -> Floats:
    """One column of `divergences`, from differences of means: slower, but free of cancellation."""
    precision, gaps = B.precisions[index], A.means - B.means[index]
    traces = A.covariances.reshape(len(A), -1) @ precision.ravel()
    squares = np.einsum("ni,ni->n", gaps @ precision, gaps)
    column: Floats = 0.5 * (traces + squares - len(precision) + B.log_dets[index] - A.log_dets)
    return column


def kl_matrix(A: Inverted, B: Inverted | None, symmetric: bool) -> Floats:
    """KL(a ‖ b), plus KL(b ‖ a) if `symmetric`. Without `B`, between all pairs of `A`."""
    from classlab_stationary.kl_kernels import add_own_transpose

    matrix = divergences(A, A if B is None else B)
    if B is None:
        np.fill_diagonal(matrix, 0)
        if symmetric:
            add_own_transpose(matrix)
    elif symmetric:
        matrix += divergences(B, A, transposed=True)
    return matrix


class KL(Distance):
    """The Kullback-Leibler divergence between Gaussians, in nats.

    symmetric: false gives KL(a ‖ b), where in a classifier a is the new case and b the training case;
        true gives KL(a ‖ b) + KL(b ‖ a). Neither obeys the triangle inequality.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"symmetric": ["boolean"]}

    def __init__(self, symmetric: bool = False) -> None:
        self.symmetric = symmetric

    @property
    def facts(self) -> Facts:
        return Facts(
            takes="gaussians",
            learns=False,
            laws=("symmetry", "identity") if self.symmetric else ("identity",),
            kernels=KERNELS,
        )

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"symmetric": (True, False)}

    def _pairwise(self, A: Gaussians, B: Gaussians | None) -> Floats:
        d = A.means.shape[1]
        for batch in (A,) if B is None else (A, B):
            if not batch.means.size or (batch.means.shape[1], *batch.covariances.shape[1:]) != (d, d, d):
                raise UserError(
                    f"kl needs means (n, {d}) and covariances (n, {d}, {d}) on both sides, with n > 0, "
                    f"but got {batch.means.shape} and {batch.covariances.shape}."
                )
        return kl_matrix(invert(A), None if B is None else invert(B), self.symmetric)
