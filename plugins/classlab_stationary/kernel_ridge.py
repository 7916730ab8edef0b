"""Kernel ridge regression on class indicators, for kernels that may be slightly indefinite."""

from collections.abc import Sequence

import numpy as np

from classlab.contract import Floats

_NEGLIGIBLE = 1e-9


def alignment(kernel: Floats, targets: Floats) -> float:
    """How well a kernel matrix fits the targets: their centred alignment, up to a factor.

    The diagonal is left out, since it would reward a kernel under which each case resembles only itself.
    """
    centred = kernel.copy()
    np.fill_diagonal(centred, kernel.mean())
    means = centred.mean(axis=0)
    centred -= means + (means - means.mean())[:, None]
    return float(np.vdot(targets, centred @ targets) / max(float(np.linalg.norm(centred)), _NEGLIGIBLE))


def ridge_weights(
    among: Floats, to_rest: Floats, targets: Floats, lams: Sequence[float]
) -> tuple[Floats, float]:
    """The (n_references, n_targets) weights, at the λ with the least leave-one-out squared error; and that λ.

    `among` is the kernel between the references, and `to_rest` from any further cases to them (Nyström's
    approximation). `targets` lists the references first. The kernel's negative part is dropped.
    """
    values, vectors = np.linalg.eigh(among)
    kept = values > _NEGLIGIBLE * values[-1]
    values, basis = values[kept], vectors[:, kept] / np.sqrt(values[kept])
    features = basis * values
    if len(to_rest):
        features = np.vstack([features, to_rest @ basis])
        values, rotation = np.linalg.eigh(features.T @ features)
        features, basis = features @ rotation, basis @ rotation
    moments, squares = features.T @ targets, features**2

    def leave_one_out_error(lam: float) -> float:
        residuals = targets - features @ (moments / (values + lam)[:, None])
        return float(np.square(residuals / (1 - squares @ (1 / (values + lam)))[:, None]).sum())

    lam = min(lams, key=leave_one_out_error)
    return basis @ (moments / (values + lam)[:, None]), lam
