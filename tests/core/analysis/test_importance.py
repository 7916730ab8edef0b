import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression

from classlab.analysis.design import Design
from classlab.analysis.importance.bundles import bundles_of
from classlab.analysis.importance.explaining import Inquiry
from classlab.contract import Dataset, Split
from classlab.splits import Splitter
from classlab.store.stored import Block


def dataset(X, y, **fields):
    names = X.columns if isinstance(X, pd.DataFrame) else [f"x{j}" for j in range(len(X[0]))]
    return Dataset(X, np.asarray(y).astype(int).astype(str), tuple(names), **fields)


def explained(data, fit, splits=None, is_linear=False):
    """`fit` takes the training cases and their classes, and gives the function that predicts."""
    splits = splits or Splitter(data.codes, data.units).folds(5, np.random.default_rng(0))
    inquiry = Inquiry(Design(Block("d", 0.8, splits, [], "cv"), data), bundles_of(data), "1")
    rows = np.arange(len(data.y))
    cases = data.X if isinstance(data.X, np.ndarray) else rows
    found = [inquiry.examine(fit(cases[s.train], data.codes[s.train]), s, is_linear) for s in splits]
    return inquiry.explanation(found)


def both_classes(p):
    return np.column_stack([1 - p, p])


def least_squares(X, y):
    weights = np.linalg.lstsq(X - (mean := X.mean(axis=0)), y - y.mean())[0]
    return lambda new: both_classes(expit(6 * (new - mean) @ weights))


def logistic(X, y):
    return LogisticRegression(C=1e6).fit(X, y).predict_proba


@pytest.mark.parametrize("n_visits", [1, 5])
def test_planted_features_rank_first_and_the_intervals_of_noise_hold_zero(rng, n_visits):
    holds_zero, is_first = [], []
    for _ in range(25):
        subjects = rng.normal(size=(150, 10))
        y = (1.5 * subjects[:, :2].sum(axis=1) + rng.logistic(size=150) > 0).repeat(n_visits)
        X = subjects.repeat(n_visits, axis=0) + 0.1 * rng.normal(size=(len(y), 10))
        rows = explained(dataset(X, y, units=np.arange(150).repeat(n_visits)), least_squares).importances
        is_first.append({row["names"][0] for row in rows[:2] if row["low"] > 0} == {"x0", "x1"})
        holds_zero += [row["low"] <= 0 <= row["high"] for row in rows if row["names"][0] > "x1"]
    assert np.mean(is_first) >= 0.9
    assert np.mean(holds_zero) >= 0.94


def test_it_agrees_with_scikit_learn(rng):
    X = rng.normal(size=(1200, 4))
    y = (X @ [2, 1, 0.5, 0] + rng.logistic(size=1200) > 0).astype(int)
    model, split = LogisticRegression().fit(X[:200], y[:200]), Split(np.arange(200), np.arange(200, 1200))
    ours = explained(dataset(X, y), lambda *_: model.predict_proba, [split]).importances
    theirs = permutation_importance(model, X[200:], y[200:], scoring="neg_brier_score", random_state=0)
    assert [row["names"] for row in ours] == [["x0"], ["x1"], ["x2"], ["x3"]]
    assert [row["importance"] for row in ours] == pytest.approx(theirs.importances_mean, abs=0.015)


def test_correlated_columns_and_encoded_levels_are_shuffled_together(rng):
    height, site = rng.normal(size=200), rng.integers(3, size=200)
    frame = pd.DataFrame({"cm": height, "noise": rng.normal(size=200), "depth": -np.exp(height)})
    frame = frame.assign(**{f"site_{k}": 1.0 * (site == k) for k in range(3)})
    frame = frame.assign(has_cough=rng.integers(2, size=200) * 1.0, has_fever=rng.integers(2, size=200) * 1.0)
    together = [sorted(b.names) for b in bundles_of(dataset(frame, height > 0)) if len(b.names) > 1]
    assert together == [["cm", "depth"], ["site_0", "site_1", "site_2"]]


def test_among_thousands_of_columns_the_planted_one_is_named_and_none_is_lost(rng):
    X = rng.normal(size=(80, 3000))
    bundles = bundles_of(dataset(X, X[:, 2345] > 0), favoured=["x7"])
    assert [bundle.names for bundle in (*bundles[:2], bundles[-1])] == [
        ["x7"],
        ["x2345"],
        ["the other 2,900 together"],
    ]
    assert sorted(np.concatenate([bundle.columns for bundle in bundles])) == list(range(3000))


@pytest.mark.parametrize(
    ("is_ragged", "stretch"), [(False, "steps 10 to 14"), (True, "25% to 38% of the time")]
)
def test_series_are_explained_by_channel_and_stretch_of_time(rng, is_ragged, stretch):
    y = np.arange(60) % 2
    X = [rng.normal(size=(3, 40 + 40 * is_ragged * (index % 3))) for index in range(60)]
    for case, label in zip(X, y, strict=True):
        case[1, case.shape[1] // 4 : 3 * case.shape[1] // 8] += 6 * label - 3

    def predict(cases):
        return both_classes(expit([x[1, x.shape[1] // 4 : 3 * x.shape[1] // 8].mean() for x in cases]))

    rows = explained(dataset(X if is_ragged else np.array(X), y), lambda *_: predict).importances
    assert {row["names"][0] for row in rows if row["importance"]} == {"x1", stretch}


def test_effects_and_odds_ratios_are_the_true_ones_in_the_columns_own_units(rng):
    X = np.column_stack([rng.normal(50, 10, 4000), rng.integers(2, size=4000)])
    y = rng.random(4000) < expit(0.15 * (X[:, 0] - 50) - X[:, 1])
    found = explained(dataset(X, y), logistic, is_linear=True)
    age, smoker = found.odds_ratios
    assert (
        age["low"]
        < np.exp(0.15 * np.ptp(np.quantile(X[:, 0], [0.25, 0.75])))
        < age["high"]
        < 1.6 * age["low"]
    )
    assert (smoker["change"], smoker["label"], smoker["against"]) == ("from 0 to 1", "1", "0")
    assert smoker["odds_ratio"] == pytest.approx(np.exp(-1), rel=0.2)
    effect = found.effects[0]
    truth = [expit(0.15 * (value - 50) - X[:, 1]).mean() for value in effect["values"]]
    assert np.array(effect["probabilities"])[:, 1] == pytest.approx(truth, abs=0.04)


def test_a_model_whose_odds_depend_on_the_other_columns_has_no_odds_ratios(rng):
    X = rng.normal(size=(100, 2))

    def predict(new):
        return both_classes(expit(new.prod(axis=1)))

    assert not explained(dataset(X, X.prod(axis=1) > 0), lambda *_: predict, is_linear=True).odds_ratios
