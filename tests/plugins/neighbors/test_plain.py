import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_distances

from classlab import UserError
from classlab_neighbors.plain import Cosine, Euclidean

seeds = st.integers(0, 2**32 - 1)
LAYOUTS = {
    "normal": lambda X: X,
    "tiny": lambda X: X * 1e-60,
    "huge": lambda X: X * 1e60,
    "far from the origin": lambda X: X + 1e8,
    "tight clusters": lambda X: X * 1e-5 + 1e3 * (X > 0),
    "whole numbers": lambda X: X.round(),
    "all equal": lambda X: X * 0 + 0.1,
    "an outlier on each side": lambda X: X * np.r_[1e50, np.ones(len(X) - 2), 1e9][:, None],
}


def assert_nearest_is_exact(A, B, k):
    exact = cdist(A, B)
    expected = np.argsort(exact, axis=1, kind="stable")[:, :k]
    positions, distances = Euclidean().nearest(A, B, k)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, expected, axis=1), rtol=1e-13)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, positions, axis=1), rtol=1e-13)
    if (A.round() == A).all() and abs(A).max() < 1e6:  # No rounding, so ties are real.
        np.testing.assert_array_equal(positions, expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(seeds, st.integers(1, 300), st.sampled_from([1, 3, 40]), st.sampled_from([1, 2, 7, 400]))
def test_euclidean_equals_summed_differences(layout, seed, n_rows, n_features, k):
    X = LAYOUTS[layout](np.random.default_rng(seed).normal(size=(10 + n_rows, n_features)))
    A, B = X[:12], X[10:]
    np.testing.assert_allclose(Euclidean().pairwise(A, B), cdist(A, B), rtol=1e-9)
    assert_nearest_is_exact(A, B, k)


@pytest.mark.parametrize("spread", [0.1, 8, 1000], ids=["all tied", "some tied", "few tied"])
def test_large_batches_with_few_features_break_ties_alike(spread):
    X = np.random.default_rng(0).normal(scale=spread, size=(1400, 2)).round()
    assert_nearest_is_exact(X[:600], X[600:], 3)


@given(seeds)
def test_cosine_equals_scikit_learn(seed):
    X = np.random.default_rng(seed).normal(size=(60, 4))
    X[20] = 0
    A, B = X[:15], X[15:]
    exact = cosine_distances(A, B)
    np.testing.assert_allclose(Cosine().pairwise(A, B), exact, atol=1e-12)
    positions, distances = Cosine().nearest(A, B, 3)
    np.testing.assert_array_equal(positions, exact.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(distances, np.sort(exact)[:, :3], atol=1e-12)


@pytest.mark.parametrize("distance", [Euclidean(), Cosine()], ids=str)
def test_symmetry_and_identity(distance):
    X = np.random.default_rng(0).normal(size=(400, 5))
    X[7] = 0
    matrix = distance.pairwise(X)
    np.testing.assert_allclose(matrix, matrix.T, rtol=1e-10)
    assert not matrix.diagonal().any()


@pytest.mark.parametrize("method", ["pairwise", "nearest"])
def test_tables_of_different_widths_are_refused(method):
    with pytest.raises(UserError, match="numbers of features"):
        getattr(Euclidean(), method)(np.ones((2, 3)), np.ones((2, 1)))
