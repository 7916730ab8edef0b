import numpy as np
import pytest
from sklearn.base import clone
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from classlab.contract import Shape, UserError
from classlab_baselines.lda import LDA
from classlab_baselines.logistic import Logistic

WINE, CULTIVARS = load_wine(return_X_y=True)
each_model = pytest.mark.parametrize("model", [LDA(), Logistic()], ids=str)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)], ids=["tall", "wide"])


def blobs(n_cases, n_features, n_classes=3):
    rng = np.random.default_rng(0)
    y = np.arange(n_cases) % n_classes
    noise = rng.normal(size=(n_cases, n_features)) + rng.normal(size=(n_cases, 1))
    return rng.normal(size=(n_classes, n_features))[y] + noise, y


def class_residuals(X, y):
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
    return means, X - means[y]


@parametrize_with_checks([LDA(), Logistic()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_lda_with_ample_cases_is_the_classical_one():
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(WINE, CULTIVARS).predict_proba(WINE)
    np.testing.assert_allclose(LDA().fit(WINE, CULTIVARS).predict_proba(WINE), expected, atol=1e-6)


@each_shape
@pytest.mark.parametrize("shrinkage", [0.01, 0.5, 1.0, "auto"])
def test_lda_equals_gaussians_with_the_shrunk_covariance(shape, shrinkage):
    X, y = blobs(*shape)
    means, residuals = class_residuals(X, y)
    s = ledoit_wolf_shrinkage(scale(residuals)) if shrinkage == "auto" else shrinkage
    within = residuals.T @ residuals / len(X)
    precision = np.linalg.inv((1 - s) * within + s * np.diag(within.diagonal()))
    new = np.random.default_rng(1).normal(size=(10, shape[1]))
    offsets = new[:, None] - means
    expected = np.log(np.bincount(y)) - np.einsum("ncd,de,nce->nc", offsets, precision, offsets) / 2
    scores = LDA(shrinkage).fit(X, y).class_scores(new)
    np.testing.assert_allclose(np.diff(scores), np.diff(expected), rtol=1e-7)


def test_lda_ignores_units():
    X = WINE * np.logspace(-6, 6, 13)
    expected = LDA(0.1).fit(WINE, CULTIVARS).class_scores(WINE)
    np.testing.assert_allclose(LDA(0.1).fit(X, CULTIVARS).class_scores(X), expected, atol=1e-8)


def test_lda_uses_a_feature_that_is_constant_within_each_class():
    y = np.arange(60) % 3
    X = np.column_stack([y * 0.1, np.random.default_rng(0).normal(size=(60, 3))])
    assert LDA().fit(X, y).score(X, y) == 1


@each_shape
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("C", [0.01, 1, 100, 10_000])
def test_logistic_reaches_the_optimum_of_scikit_learn(shape, n_classes, C):
    X, y = blobs(*shape, n_classes)
    expected = LogisticRegression(C=C, solver="newton-cg", tol=1e-12).fit(X, y).predict_proba(X + 0.5)
    np.testing.assert_allclose(Logistic(C).fit(X, y).predict_proba(X + 0.5), expected, atol=2e-3)


@pytest.mark.filterwarnings("error")
def test_logistic_converges_on_unscaled_features():
    expected = (
        LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(WINE, CULTIVARS).predict_proba(WINE)
    )
    np.testing.assert_allclose(Logistic().fit(WINE, CULTIVARS).predict_proba(WINE), expected, atol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("C", [1e-8, 1, 1e12])
def test_logistic_converges_on_huge_features(C):
    assert Logistic(C).fit(WINE * 1e6, CULTIVARS).score(WINE * 1e6, CULTIVARS) == 1


def test_logistic_ranks_the_classes_rightly_under_a_heavy_penalty():
    X, y = blobs(90, 9)
    # As C falls, the weights tend to C times the first gradient.
    centred = X - X.mean(axis=0)
    expected = 1e-7 * centred @ centred.T @ np.eye(3)[y]
    np.testing.assert_allclose(Logistic(1e-7).fit(X, y).class_scores(X), expected, atol=1e-7)


@each_model
@each_shape
def test_the_path_equals_a_fit_each(model, shape):
    X, y = blobs(*shape)
    [name] = model.facts.path
    values = model.tuning_grid(Shape.of(X, 3))[name]
    settings = [{name: value} for value in values]
    plain = [clone(model).set_params(**setting).fit(X, y).class_scores(X + 1) for setting in settings]
    np.testing.assert_array_equal(model.path_scores(X, y, X + 1, settings), plain)


@each_model
@each_shape
def test_a_constant_column_changes_nothing(model, shape):
    X, y = blobs(*shape)
    training, new = (np.insert(X, 2, value, axis=1) for value in (0.1, 7.0))
    expected = clone(model).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.fit(training, y).predict_proba(new), expected, atol=2e-3)


@pytest.mark.parametrize("model", [LDA(), LDA(0.0), Logistic()], ids=str)
@pytest.mark.parametrize("n_features", [2, 20])
@pytest.mark.filterwarnings("error")
def test_degenerate_data(model, n_features):
    single_cases = 5 * np.eye(3, n_features)
    assert model.fit(single_cases, list("abc")).predict(single_cases).tolist() == list("abc")
    no_information = np.full((4, n_features), 0.1)
    np.testing.assert_allclose(
        model.fit(no_information, list("abbb")).predict_proba(single_cases)[:, 1], 0.75, 1e-3
    )


@pytest.mark.parametrize("mixing", [0, 1], ids=["solved as it is", "solved on the principal axes"])
def test_logistic_reaches_the_optimum_on_many_features(mixing):
    X, y = blobs(400, 300, 2)
    X = X + mixing * X.cumsum(axis=1)
    expected = LogisticRegression(C=0.001, solver="newton-cholesky", tol=1e-10).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(Logistic(0.001).fit(X, y).predict_proba(X), expected, atol=5e-3)


@each_model
@pytest.mark.parametrize("n_classes", [2, 3])
def test_coef_and_intercept_give_the_decision_function(model, n_classes):
    X, y = blobs(24, 60, n_classes)
    model.fit(X + 5, y)
    np.testing.assert_allclose((X @ model.coef_.T + model.intercept_).squeeze(), model.decision_function(X))


@each_shape
@pytest.mark.parametrize("class_weight", ["balanced", {1: 20}])
def test_class_weights_are_those_of_scikit_learn(shape, class_weight):
    X, y = blobs(*shape)
    y = np.minimum(y, 1)
    expected = LogisticRegression(class_weight=class_weight, solver="newton-cg", tol=1e-12).fit(X, y).coef_
    np.testing.assert_allclose(
        Logistic(class_weight=class_weight).fit(X, y.astype(str)).coef_, expected, atol=1e-3
    )


def test_the_lasso_penalty_finds_the_one_feature_that_matters():
    X = np.random.default_rng(0).normal(size=(60, 200))
    assert Logistic(0.1, l1_ratio=1).fit(X, X[:, 7] > 0).coef_.nonzero()[1].tolist() == [7]


def test_a_weight_for_a_misspelt_class_is_refused():
    with pytest.raises(UserError, match="Did you mean 'sick'"):
        Logistic(class_weight={"sik": 5}).fit([[0], [1]], ["sick", "well"])
