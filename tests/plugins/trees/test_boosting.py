import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax
from sklearn.datasets import load_wine

import classlab
from classlab.contract import Split
from classlab_trees.boosting import binned


def boosting(**parameters):
    return classlab.create("boosting", random_state=0, **parameters)


def newton_tree(X, g, h, rows, depth, out):
    """Every cut of every feature, tried one by one."""

    def worth(side):
        return g[side].sum() ** 2 / (h[side].sum() + 1)

    cuts = [(rows[X[rows, j] <= cut], rows[X[rows, j] > cut]) for j in range(X.shape[1]) for cut in range(5)]
    cuts = [sides for sides in cuts if min(h[side].sum() for side in sides) >= 0.1]
    best = max(cuts, key=lambda sides: sum(map(worth, sides)), default=())
    if depth and sum(map(worth, best)) > worth(rows) + 1e-6:
        for side in best:
            newton_tree(X, g, h, side, depth - 1, out)
    else:
        out[rows] = g[rows].sum() / (h[rows].sum() + 1)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_rounds_are_newton_steps_of_the_best_trees(n_classes):
    random = np.random.default_rng(0)
    X = random.integers(6, size=(400, 4)).astype(float)
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=400) * 3, [6, 12][: n_classes - 1])
    rows, logits = np.arange(400), np.tile(np.log(np.bincount(y)), (400, 1))
    for _ in range(5):
        p, steps = softmax(logits, axis=1), np.zeros((n_classes, 400))
        for k in range(n_classes == 2, n_classes):
            newton_tree(X, (y == k) - p[:, k], p[:, k] * (1 - p[:, k]), rows, 3, steps[k])
        logits += 0.3 * steps.T
    model = boosting(max_depth=3, learning_rate=0.3, max_rounds=5, l2=1.0, max_features=1.0, subsample=1.0)
    tracked = model.fit_held_out(X, y, [Split(rows, rows)])
    np.testing.assert_allclose(model.predict_proba(X), softmax(logits, axis=1), atol=1e-9)
    np.testing.assert_allclose(tracked, softmax(logits, axis=1), atol=1e-9)


def test_the_stored_trees_are_those_that_were_grown_on_merged_bins():
    X, y = load_wine(return_X_y=True)
    model, rows = boosting(max_rounds=25), np.arange(len(y))
    tracked = model.fit_held_out(X, y, [Split(rows, rows)])
    np.testing.assert_allclose(model.predict_proba(X), tracked, atol=1e-9)


def test_it_finds_known_probabilities_and_stops_early_on_noise():
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 3))
    truth = expit(2 * np.abs(X[:, 0]) - 1.5)
    y = random.random(3000) < truth
    signal, noise = boosting(max_depth=2), boosting(max_depth=2)
    assert np.abs(signal.fit_held_out(X, y)[:, 1] - truth).mean() < 0.04
    assert noise.fit(X[:, 1:], y).n_rounds_ < signal.n_rounds_


def test_the_latest_cases_are_learnt_from_though_no_split_trains_on_them():
    X, y = np.arange(90.0)[:, None], np.r_[np.arange(60) >= 20, [2] * 30]
    X[:60] = y[:60, None]
    held_out = (model := boosting()).fit_held_out(X, y, [Split(np.arange(40), np.arange(40, 90))])
    assert np.isnan(held_out[:40]).all()
    assert model.predict([[80.0]]) == 2


@settings(max_examples=30, deadline=None, derandomize=True)
@given(arrays(float, st.tuples(st.integers(1, 600), st.just(2)), elements=st.floats(-1e308, 1e308)))
def test_bins_keep_the_order_and_part_up_to_256_values(X):
    bins, _ = binned(X)
    for values, codes in zip(X.T, bins.T, strict=True):
        assert (np.diff(codes[np.argsort(values)].astype(int)) >= 0).all()
        assert len(set(codes)) == len(set(values)) or len(set(values)) > 256
