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
