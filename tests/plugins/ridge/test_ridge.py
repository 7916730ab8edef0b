import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import Ridge as Oracle

from classlab.contract import Split, UserError
from classlab_ridge.gram import indicators, solve_gram
from classlab_ridge.ridge import Ridge

SHAPES = pytest.mark.parametrize("n_features", [4, 29, 30, 80], ids="{} features".format)
ROWS = np.arange(30)
EACH_ALONE = [Split(np.delete(ROWS, row), ROWS[[row]]) for row in ROWS]
FORWARD_WITH_GAPS = [Split(ROWS[:8], ROWS[10:18]), Split(ROWS[:18], ROWS[21:])]


def cases(n_features, n_cases=30):
    random = np.random.default_rng(n_features)
    y = np.arange(n_cases) % 3
    return 5 + random.normal(size=(n_cases, n_features)) + random.normal(size=(3, n_features))[y], y


def refitted(X, y, lam, splits):
    scores, targets = np.full((len(X), 3), np.nan), indicators(y, 3)
    for split in splits:
        oracle = Oracle(lam * X.var(axis=0).sum()).fit(X[split.train], targets[split.train])
        scores[split.test] = oracle.predict(X[split.test])
    return scores


@SHAPES
@pytest.mark.parametrize("splits", [None, FORWARD_WITH_GAPS], ids=["alone", "forward"])
def test_held_out_scores_equal_refits_at_the_lam_that_refits_choose(n_features, splits):
    X, y = cases(n_features)
    model = Ridge()
    scores = model.fit_held_out(X, y, splits)
    lams = [model.lam_, model.lam_ * 10**0.5, model.lam_ / 10**0.5]
    chosen, *others = (refitted(X, y, lam, splits or EACH_ALONE) for lam in lams)
    np.testing.assert_allclose(scores, chosen, atol=1e-7)
    errors = [np.nanmean((held_out - indicators(y, 3)) ** 2) for held_out in (chosen, *others)]
    assert errors[0] <= min(errors) + 1e-5


@SHAPES
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_new_cases_score_as_in_scikit_learn(n_features, dtype):
    X, y = cases(n_features, 40)
    expected = Oracle(0.1 * X[:30].var(axis=0).sum()).fit(X[:30], indicators(y[:30], 3)).predict(X[30:])
    X = X.astype(dtype)
    scores = Ridge(0.1).fit(X[:30], y[:30]).class_scores(X[30:])
    np.testing.assert_allclose(scores, expected, atol=1e-9 if dtype is np.float64 else 1e-4)


def test_an_uncentred_gram_matrix_of_low_rank_gives_the_linear_fit():
    X, y = cases(4, 40)
    solution = solve_gram(X[:30] @ X[:30].T, indicators(y[:30], 3), [0.1])
    expected = Ridge(0.1).fit(X[:30], y[:30]).class_scores(X[30:])
    np.testing.assert_allclose(X[30:] @ X[:30].T @ solution.weights + solution.intercept, expected, atol=1e-8)


@pytest.mark.parametrize("lam", [[], [0.1, 0], ["big"]], ids=str)
def test_a_list_of_lams_must_hold_positive_numbers(lam):
    with pytest.raises(UserError, match="positive number"):
        Ridge(lam).fit(*cases(4))


@pytest.mark.parametrize("n_features", [2, 50])
def test_constant_features_give_the_commonest_class(n_features):
    assert Ridge().fit(np.ones((9, n_features)), [0, 1, 1] * 3).predict(np.ones((1, n_features))) == [1]


@pytest.mark.parametrize("shape", [(100, 200_000), (200_000, 100)])
def test_single_precision_features_are_never_copied_whole(shape):
    X = np.random.default_rng(0).random(shape, dtype=np.float32)
    tracemalloc.start()
    Ridge(1.0).fit(X, np.arange(len(X)) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes
