import numpy as np
import pytest
from sklearn import decomposition
from sklearn.utils.estimator_checks import parametrize_with_checks

from classlab_baselines.pca import PCA


@parametrize_with_checks([PCA()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(50, 8), (12, 40)], ids=["tall", "wide"])
@pytest.mark.parametrize("n_components", [1, 3, 0.5, 0.95])
@pytest.mark.parametrize("whiten", [False, True])
def test_it_equals_scikit_learn(shape, n_components, whiten):
    X, new = np.random.default_rng(0).normal(1e4, size=(2, *shape))
    expected = decomposition.PCA(n_components, whiten=whiten, svd_solver="full").fit(X).transform(new)
    np.testing.assert_allclose(PCA(n_components, whiten).fit(X).transform(new), expected, atol=1e-8)


@pytest.mark.parametrize("n_components", [100, 1.0, None])
@pytest.mark.parametrize(("shape", "width"), [((50, 8), 8), ((5, 40), 4)])
def test_it_gives_no_more_components_than_exist(n_components, shape, width):
    X = np.random.default_rng(0).normal(size=shape)
    assert PCA(n_components).fit_transform(X).shape == (len(X), width)


@pytest.mark.parametrize("shape", [(6, 2), (2, 6)])
def test_equal_cases_give_one_column_of_zeros(shape):
    X = np.full(shape, 0.1)
    np.testing.assert_array_equal(PCA(whiten=True).fit_transform(X), np.zeros((len(X), 1)))


def test_whitening_does_not_blow_up_an_empty_direction():
    X = np.random.default_rng(0).normal(size=(30, 2)) @ [[1, 0, 0.3], [0, 1, 0.7]]
    assert not PCA(3, whiten=True).fit(X).transform([[1, 2, 3]])[:, 2].any()


@pytest.mark.parametrize("whiten", [False, True])
def test_it_explains_and_restores_as_scikit_learn_does(whiten):
    X = np.random.default_rng(0).normal(5, size=(50, 8))
    ours, theirs = PCA(3, whiten).fit(X), decomposition.PCA(3, whiten=whiten).fit(X)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.inverse_transform(X[:, :3]), theirs.inverse_transform(X[:, :3]))
