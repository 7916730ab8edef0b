import numpy as np
import pytest


@pytest.fixture(scope="session")
def kl_oracle():
    def kl(mean_a, covariance_a, mean_b, covariance_b):
        gap = mean_a - mean_b
        return 0.5 * (
            np.trace(np.linalg.solve(covariance_b, covariance_a))
            + gap @ np.linalg.solve(covariance_b, gap)
            - len(gap)
            + np.linalg.slogdet(covariance_b)[1]
            - np.linalg.slogdet(covariance_a)[1]
        )

    return kl


@pytest.fixture(scope="session")
def mixture():
    """Mixtures of steady sources and ones whose mean and scale drift, and the rows that unmix the steady."""

    def make(n_cases, length, n_steady=3, n_drifting=2, seed=0):
        rng = np.random.default_rng(seed)
        sources = rng.normal(size=(n_cases, n_steady + n_drifting, length))
        sources[:, n_steady:] *= np.exp(rng.normal(scale=0.7, size=(n_cases, n_drifting, 1)))
        sources[:, n_steady:] += rng.normal(size=(n_cases, n_drifting, 1))
        mixing = rng.normal(size=(n_steady + n_drifting,) * 2)
        return mixing @ sources, np.linalg.inv(mixing)[:n_steady]

    return make
