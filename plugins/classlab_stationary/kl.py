"""The Kullback-Leibler divergence between Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Batch, Distance, Facts, Floats, Gaussians, Integers, Shape, UserError
from classlab_stationary.moments import KERNELS, widen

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


def invert(gaussians: Gaussians) -> Inverted:
    """Invert the covariances. A singular one is first widened by 1e-8 of its own variances."""
    from classlab_stationary.kernels import inverses

    covariances = np.ascontiguousarray(gaussians.covariances)
    precisions, log_dets = inverses(covariances)
    if len(singular := np.flatnonzero(np.isnan(log_dets))):
        covariances = covariances.copy()
        covariances[singular] = _jittered(gaussians[singular]).covariances
        precisions[singular], log_dets[singular] = inverses(covariances[singular])
        if len(wrong := np.flatnonzero(np.isnan(log_dets))):
            raise UserError(
                f"The covariance of Gaussian {wrong[0]} is not positive semi-definite, "
                "so it has no KL divergence. Make the Gaussians with the step gaussian."
            )
    return Inverted(gaussians.means, covariances, precisions, log_dets)


def _jittered(gaussians: Gaussians) -> Gaussians:
    variances = gaussians.covariances.diagonal(axis1=1, axis2=2)
    for stand_in in (variances.max(axis=1), (gaussians.means**2).max(axis=1), np.ones(len(variances))):
        variances = np.where(variances > 0, variances, stand_in[:, None])
    return widen(gaussians, _JITTER * variances)


@cache
def _triangle(d: int) -> tuple[Integers, Integers, Floats]:
    rows, columns = np.triu_indices(d)
    return rows, columns, np.where(rows == columns, 0.5, 1.0)


def divergences(A: Inverted, B: Inverted) -> Floats:
    """KL(a ‖ b) = ½ [tr(Σb⁻¹Σa) + (μa − μb)ᵀΣb⁻¹(μa − μb) − d + log det Σb − log det Σa], as (n_a, n_b).

    This is linear in a's first and second moments, so the whole matrix is one product.
    """
    d = B.means.shape[1]
    rows, columns, halves = _triangle(d)
    centre = B.means.mean(axis=0)
    a, b = A.means - centre, B.means - centre
    pulls = np.einsum("nij,nj->ni", B.precisions, b)
    remoteness = np.einsum("ni,ni->n", pulls, b)
    second = A.covariances[:, rows, columns] + a[:, rows] * a[:, columns]
    statistics = np.column_stack([second, a, A.log_dets, np.ones(len(a))])
    constants = 0.5 * (remoteness + B.log_dets - d)
    weights = np.column_stack(
        [B.precisions[:, rows, columns] * halves, -pulls, np.full(len(b), -0.5), constants]
    )
    matrix: Floats = statistics @ weights.T
    for far in np.flatnonzero(remoteness > _FAR).tolist():
        matrix[:, far] = _divergences_to(A, B, far)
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
    matrix = divergences(A, A if B is None else B)
    if B is None:
        np.fill_diagonal(matrix, 0)
    if symmetric:
        matrix += (matrix if B is None else divergences(B, A)).T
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
