import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_moons
from sklearn.preprocessing import scale

import classlab
from classlab.contract import Shape, Split, UserError


def kernel_ridge(**parameters):
    return classlab.create("kernel_ridge", random_state=0, **parameters)


@pytest.mark.parametrize(("kernel", "metric"), [("laplace", "cityblock"), ("gaussian", "sqeuclidean")])
def test_scores_and_held_out_scores_solve_the_bordered_system(kernel, metric):
    X, y = load_wine(return_X_y=True)
    X, targets, n = scale(X), 2 * np.eye(3)[y] - 1, 150
    apart = cdist(X, X[:n], metric)
    K = np.exp(-apart / (0.5 * apart[:n].mean()))

    def oracle(train, test):
        system = np.pad(K[np.ix_(train, train)] + 0.1 * (1 - K[:n].mean()) * np.eye(len(train)), (0, 1))
        system[-1, :-1] = system[:-1, -1] = 1
        solution = np.linalg.solve(system, np.vstack([targets[train], np.zeros(3)]))
        return K[np.ix_(test, train)] @ solution[:-1] + solution[-1]

    model = kernel_ridge(kernel=kernel, lam=0.1, weighting=0)
    held_out = model.fit_held_out(X[:n], y[:n])
    np.testing.assert_allclose(model.class_scores(X[n:]), oracle(np.arange(n), np.arange(n, 178)), atol=1e-8)
    np.testing.assert_allclose(held_out[:1], oracle(np.arange(1, n), [0]), atol=1e-8)


def test_weighting_sees_through_noisy_features():
    X, y = make_moons(600, noise=0.15, random_state=0)
    X = np.hstack([scale(X), np.random.default_rng(0).normal(size=(600, 30))])
    plain, weighted = (
        kernel_ridge(weighting=w).fit(X[:300], y[:300]).score(X[300:], y[300:]) for w in (0, 0.75)
    )
    assert weighted > max(0.94, plain + 0.05)


def test_weights_that_could_flatter_the_held_out_scores_ask_for_cross_validation():
    X, y = np.random.default_rng(0).normal(size=(300, 100)), np.arange(300) % 2
    assert kernel_ridge().fit_held_out(X, y) is None
    assert kernel_ridge(weighting=0).fit_held_out(X, y, []) is None
    assert kernel_ridge().fit_held_out(X[:, :5], y, [Split(np.arange(200), np.arange(200, 300))]) is None
    assert (kernel_ridge().fit_held_out(X[:, :30], y).argmax(axis=1) == y).mean() < 0.58


@pytest.mark.parametrize("kernel", ["laplace", "gaussian"])
def test_a_sample_of_centres_is_nearly_as_good_and_is_named(kernel):
    X, y = make_moons(1200, noise=0.25, random_state=0)
    exact, thinned = kernel_ridge(kernel=kernel), kernel_ridge(kernel=kernel, max_centres=50)
    scores = [model.fit(X[:600], y[:600]).score(X[600:], y[600:]) for model in (exact, thinned)]
    assert scores[1] > scores[0] - 0.015
    assert len(thinned.centres_) == 50
    assert "50 of" in thinned.thinning(Shape(600, 2, 2))
    assert exact.thinning(Shape(600, 2, 2)) is None


@pytest.mark.parametrize("kernel", ["laplace", "gaussian"])
@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1, 1.7e9), (1e200, 0)])
def test_common_units_do_not_matter(kernel, factor, offset):
    X, y = load_wine(return_X_y=True)
    X = scale(X) * factor + offset
    assert kernel_ridge(kernel=kernel).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.93


def test_a_ranker_needs_importances():
    with pytest.raises(UserError, match="ranker=forest"):
        kernel_ridge(ranker="lda").fit(*load_wine(return_X_y=True))
