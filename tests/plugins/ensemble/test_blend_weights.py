import numpy as np
import pytest

import classlab
from classlab_ensemble.ensemble import blend_weights


@pytest.mark.parametrize("evenness", [0, 1, 100])
@pytest.mark.parametrize("n_rows", [2, 300])
def test_no_shift_of_weight_lowers_the_loss(evenness, n_rows):
    random = np.random.default_rng(0)
    residuals = random.normal(size=(n_rows, 1)) * np.arange(1, 6) + random.normal(size=(n_rows, 5))
    weights = blend_weights(residuals, evenness)
    slopes = residuals.T @ residuals @ weights + evenness * weights
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    np.testing.assert_allclose(slopes[weights > 0], slopes.min(), atol=1e-8)


def test_a_useless_member_loses_its_weight_as_cases_grow():
    def weight_of_the_guess(n_cases):
        y = np.arange(n_cases) % 2
        X = np.stack([np.eye(2)[y], np.full((n_cases, 2), 0.5)], axis=1)
        return classlab.create("ensemble").fit(X, y).weights_[1]

    assert weight_of_the_guess(4) > 0.4
    assert weight_of_the_guess(4000) < 0.01
