import numpy as np
import pytest


@pytest.fixture(scope="session")
def blobs():
    """Makes overlapping classes of unequal size with positive features: X, text labels, and new cases."""

    def make(n_classes, n_cases=120):
        rng = np.random.default_rng(n_classes)
        codes = rng.permutation(np.arange(n_cases) % (n_classes + 1) % n_classes)
        centres = rng.uniform(0.3, 1.2, (n_classes, 4))
        X, new = (np.abs(rng.normal(centres[rows], 0.2)) for rows in (codes, codes[:60]))
        return X, np.array([f"c{code:03}" for code in codes]), new

    return make
