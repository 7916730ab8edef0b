"""Keeping dynamics stable."""

import numpy as np

from classlab.contract import Floats

KERNELS = ("classlab_dynamics.kernels",)
MAX_RADIUS = 0.9


def capped(A: Floats, max_radius: float) -> Floats:
    """Each of (n, order, order), scaled down to `max_radius` if its spectral radius is larger."""
    from classlab_dynamics.kernels import spectral_radii

    radii = np.empty(len(A))
    spectral_radii(np.ascontiguousarray(A), radii)
    return A * (max_radius / np.maximum(radii, max_radius))[:, None, None]
