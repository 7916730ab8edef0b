"""Martin and KL matrices, beside the batched NumPy that a user would write, and pyRiemann."""

from functools import partial

import numpy as np
from race import Race, create

N_CASES = 2000


def random_systems(n_channels, order):
    """At the radius that `lds` caps at, where our iteration is at its longest."""
    random = np.random.default_rng(0)
    A = random.normal(size=(N_CASES, order, order))
    A *= 0.9 / np.abs(np.linalg.eigvals(A)).max(axis=1)[:, None, None]
    return A, np.linalg.qr(random.normal(size=(N_CASES, n_channels, order))).Q


def log_det_gramians(A1, C1, A2, C2):
    """log |det P| for A₁ᵀPA₂ − P = −C₁ᵀC₂, by Kronecker solves. The arguments broadcast."""
    order = A1.shape[-1]
    kronecker = (A1.mT[..., :, None, :, None] * A2.mT[..., None, :, None, :]).reshape(-1, order**2, order**2)
    P = np.linalg.solve(np.eye(order**2) - kronecker, (C1.mT @ C2).reshape(-1, order**2, 1))
    return np.linalg.slogdet(P.reshape(-1, order, order))[1]


def numpy_martin(A, C):
    """One triangle, a row at a time."""
    own, squared = log_det_gramians(A, C, A, C), np.zeros((len(A), len(A)))
    for row, (a, c) in enumerate(zip(A, C, strict=True)):
        rest = slice(row + 1, None)
        squared[row, rest] = own[row] + own[rest] - 2 * log_det_gramians(a, c, A[rest], C[rest])
    return np.maximum(squared + squared.T, 0) ** 0.5


def random_gaussians(d):
    """With means of zero, since pyRiemann's KL knows none."""
    samples = np.random.default_rng(0).normal(size=(N_CASES, d, 3 * d))
    return np.zeros((N_CASES, d)), samples @ samples.mT / (3 * d)


def numpy_kl(means, covariances):
    precisions, log_dets = np.linalg.inv(covariances), np.linalg.slogdet(covariances)[1]
    matrix = covariances.reshape(len(means), -1) @ precisions.reshape(len(means), -1).T
    gaps = means - means[:, None]
    matrix += np.einsum("bai,bai->ab", gaps @ precisions, gaps)
    matrix += log_dets - log_dets[:, None]
    return (matrix - means.shape[1]) / 2


def pyriemann_kl(means, covariances):
    from pyriemann.geometry.distance import distance_kullback

    return lambda: np.array([distance_kullback(row, covariances) for row in covariances])


def ours(name, *cases):
    return partial(create(name).pairwise, cases)


RACES = [
    *(
        Race(
            f"martin, {N_CASES:,} x {N_CASES:,} systems, {n_channels} channels, order {order}",
            partial(random_systems, n_channels, order),
            partial(ours, "martin"),
            {"NumPy Kronecker solves": lambda *systems: partial(numpy_martin, *systems)},
            partial(np.allclose, rtol=1e-5, atol=1e-6),
            target=8,
        )
        for n_channels, order in ((6, 2), (60, 2), (6, 3), (60, 3), (6, 4), (60, 5))
    ),
    *(
        Race(
            f"KL matrix, {N_CASES:,} x {N_CASES:,}, d = {d}",
            partial(random_gaussians, d),
            partial(ours, "kl"),
            {"NumPy": lambda *gaussians: partial(numpy_kl, *gaussians), "pyRiemann": pyriemann_kl},
            targets={"pyRiemann": 100},
        )
        for d in (4, 24)
    ),
]
