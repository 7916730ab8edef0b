import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from classlab.contract import Gaussians, UserError
from classlab_stationary.gaussian import Gaussian
from classlab_stationary.kl import KL


def draw(n, d, seed=0):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(n, d, d + 3))
    return Gaussians(rng.normal(size=(n, d)), roots @ roots.mT / (d + 3))


def pairs(oracle, A, B):
    return np.array(
        [
            [oracle(*a, *b) for b in zip(B.means, B.covariances, strict=True)]
            for a in zip(A.means, A.covariances, strict=True)
        ]
    )


def test_it_equals_the_integral():
    both = draw(2, 2)
    steps = np.linspace(-12, 12, 301)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1)
    a, b = (multivariate_normal(both.means[i], both.covariances[i]).logpdf(grid) for i in (0, 1))
    integral = (np.exp(a) * (a - b)).sum() * (steps[1] - steps[0]) ** 2
    assert KL().pairwise(both)[0, 1] == pytest.approx(integral)


@given(st.integers(1, 30), st.integers(0, 99))
def test_both_forms_equal_the_formula(kl_oracle, d, seed):
    A, B = draw(3, d, seed), draw(4, d, seed + 1)
    directed = pairs(kl_oracle, A, B)
    assert_allclose(KL().pairwise(A, B), directed, atol=1e-10)
    assert_allclose(KL(symmetric=True).pairwise(A, B), directed + pairs(kl_oracle, B, A).T, atol=1e-10)


@given(st.integers(1, 6), st.integers(0, 99), st.sampled_from([1e-6, 1, 1e6]), st.booleans())
def test_no_invertible_affine_map_changes_it(d, seed, unit, symmetric):
    A, rng = draw(5, d, seed), np.random.default_rng(seed + 1)
    M = unit * np.linalg.qr(rng.normal(size=(d, d)))[0] * rng.uniform(0.1, 3, size=d)
    mapped = Gaussians(A.means @ M.T + 1e6 * unit, M @ A.covariances @ M.T)
    assert_allclose(KL(symmetric).pairwise(mapped), KL(symmetric).pairwise(A), rtol=1e-6)


def test_the_laws_it_declares_hold_exactly():
    matrix = KL(symmetric=True).pairwise(draw(150, 5))
    assert_array_equal(matrix, matrix.T)
    assert not matrix.diagonal().any()


def test_neighbours_in_far_apart_clusters_lose_no_digits(kl_oracle):
    A = draw(6, 3)
    A.means[:3] += 1e9
    assert_allclose(KL().pairwise(A, A), pairs(kl_oracle, A, A), atol=1e-8)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("length", [1, 2, 4])
def test_singular_covariances_are_finitely_far_and_nearest_to_themselves(unit, length):
    X = unit * np.random.default_rng(0).normal(size=(8, 5, length))
    X[:4, 0] = 0
    A = Gaussian(ridge=0).transform(X)
    before = A.covariances.copy()
    matrix = KL(symmetric=True).pairwise(A, A)
    assert np.isfinite(matrix).all()
    assert matrix.diagonal().max() < 1e-4 < matrix[~np.eye(8, dtype=bool)].min()
    assert_array_equal(A.covariances, before)


def test_what_is_no_covariance_or_does_not_fit_is_refused():
    with pytest.raises(UserError, match="Gaussian 1 is not positive semi-definite"):
        KL().pairwise((np.zeros((2, 2)), [np.eye(2), [[1, 2], [2, 1]]]))
    with pytest.raises(UserError, match=r"means \(n, 2\).*got \(3, 4\)"):
        KL().pairwise(draw(3, 2), draw(3, 4))
