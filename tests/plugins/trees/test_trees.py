import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

import classlab
from classlab.contract import Shape, Split
from classlab.store import model_file

QUICK = {
    "extra_trees": {"n_estimators": 20},
    "gradient_boosting": {"max_iter": 10, "min_samples_leaf": 5},
    "forest": {"n_estimators": 20},
    "boosting": {"max_rounds": 30},
}


def quick(name, **parameters):
    return classlab.create(name, **QUICK[name] | {"random_state": 0} | parameters)


def halves(X, y):
    return X[::2], y[::2], X[1::2], y[1::2]


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
@pytest.mark.parametrize(
    ("name", "original", "parameters"),
    [
        ("extra_trees", ExtraTreesClassifier, {}),
        (
            "extra_trees",
            ExtraTreesClassifier,
            {"max_leaf_nodes": 6, "bootstrap": True, "criterion": "entropy"},
        ),
        (
            "extra_trees",
            ExtraTreesClassifier,
            {"min_samples_leaf": 4, "class_weight": {"c0": 5, "c1": 1, "c2": 1}},
        ),
        ("gradient_boosting", HistGradientBoostingClassifier, {"max_features": 0.3}),
        ("gradient_boosting", HistGradientBoostingClassifier, {"early_stopping": True, "max_depth": 2}),
    ],
)
def test_the_arrays_predict_as_scikit_learn_does(name, original, parameters, load, monkeypatch):
    monkeypatch.setattr("classlab_trees.extra_trees._BYTES_A_BATCH", 100_000)
    X, y, X_new, _ = halves(*load(return_X_y=True))
    y = np.char.add("c", y.astype(str))
    ours = quick(name, **parameters).fit(X, y)
    theirs = original(**QUICK[name], **parameters, random_state=0).fit(X, y)
    np.testing.assert_array_equal(ours.predict(X_new), theirs.predict(X_new))
    np.testing.assert_allclose(ours.predict_proba(X_new), theirs.predict_proba(X_new), atol=1e-12)


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1.7e9), (1e40, 0), (1e-60, 0), (1e200, 0)])
def test_units_do_not_matter(name, scale, offset):
    X, y = load_wine(return_X_y=True)
    X, y, X_new, y_new = halves((X - X.mean(axis=0)) / X.std(axis=0) * scale + offset, y)
    assert quick(name).fit(X, y).score(X_new, y_new) > 0.88


@pytest.mark.parametrize("name", QUICK)
def test_one_wild_value_hides_nothing(name):
    X = np.random.default_rng(0).normal(size=(200, 1)) * 1e-9
    y = X[:, 0] > 0
    X[:2] = 1e300
    X, y, X_new, y_new = halves(X, y)
    assert quick(name).fit(X, y).score(X_new, y_new) > 0.93


@pytest.mark.parametrize("name", QUICK)
def test_a_model_holds_nothing_of_scikit_learn(name):
    assert b"sklearn." not in pickle.dumps(quick(name).fit(*load_wine(return_X_y=True)))


@pytest.mark.parametrize("name", ["extra_trees", "forest"])
def test_many_classes_cost_no_more_room_and_the_estimate_covers_it(name):
    X, y = np.random.default_rng(0).normal(size=(2000, 4)), np.arange(2000) % 200
    model = quick(name).fit(X[:400], y[:400])
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < model.memory(Shape.of(X, 200))
    assert len(model_file.dumps(model)) < 20 * 2000 * 50  # Dense leaves take 3,300 bytes a case and tree.


@pytest.mark.parametrize(
    ("array", "place", "value"),
    [
        ("roots", 0, -1),
        ("roots", 0, 10**6),
        ("features", 0, 13),
        ("features", -1, -(2**31)),
        ("links", 0, 0),
        ("links", 0, 2**31 - 1),
        ("links", -1, -1),
        ("links", -1, 10**6),
        ("columns", 0, 3),
        ("columns", 0, -1),
    ],
)
def test_a_bad_index_does_not_load(array, place, value):
    model = quick("forest").fit(*load_wine(return_X_y=True))
    getattr(model.trees_, array)[place] = value
    with pytest.raises(Exception, match="out of range"):
        model_file.loads(model_file.dumps(model))


def test_arrays_of_unequal_length_do_not_load():
    trees = quick("forest").fit(*load_wine(return_X_y=True)).trees_
    trees.thresholds = trees.thresholds[:-1]
    with pytest.raises(ValueError, match="out of range"):
        copy.copy(trees)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_forest_agrees_with_scikit_learns_up_to_chance(criterion):
    X, y = make_classification(400, 37, n_informative=5, n_classes=3, class_sep=1.5, random_state=0)
    X, y, X_new, _ = halves(X, y)
    ours = quick("forest", n_estimators=2000, criterion=criterion).fit(X, y)
    theirs = ExtraTreesClassifier(300, criterion=criterion, random_state=0).fit(X, y)
    assert ours.score(X, y) == 1
    assert np.abs(ours.predict_proba(X_new) - theirs.predict_proba(X_new)).mean() < 0.03
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.015)


def test_leaves_hold_the_class_shares_of_enough_cases():
    X, y = load_wine(return_X_y=True)
    scores = quick("forest", n_estimators=1, min_samples_leaf=15).fit(X, y).predict_proba(X)
    leaves, which, sizes = np.unique(scores, axis=0, return_inverse=True, return_counts=True)
    assert len(leaves) > 2
    assert sizes.min() >= 15
    for number, shares in enumerate(leaves):
        np.testing.assert_allclose(shares, np.bincount(y[which == number], minlength=3) / sizes[number])


def test_out_of_bag_scores_find_signal_and_not_noise():
    X, y = load_wine(return_X_y=True)
    forest = quick("forest", n_estimators=100, subsample=0.8)
    assert (forest.fit_held_out(X, y, None).argmax(axis=1) == y).mean() > 0.93
    y = np.random.default_rng(0).permutation(y)
    assert (forest.fit_held_out(X, y, None).argmax(axis=1) == y).mean() < 0.45


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_held_out_scores_keep_groups_apart(name):
    random = np.random.default_rng(0)
    groups = np.arange(400) // 5
    X, y = random.normal(size=(80, 4))[groups], random.integers(2, size=80)[groups]
    splits = [Split(np.flatnonzero(groups % 4 != k), np.flatnonzero(groups % 4 == k)) for k in range(4)]
    model = quick(name, subsample=0.8)
    assert (model.fit_held_out(X, y).argmax(axis=1) == y).mean() > 0.8
    assert model.fit_held_out(X, y, []) is None
    assert (model.fit_held_out(X, y, splits).argmax(axis=1) == y).mean() < 0.65


def test_the_forest_wastes_no_cases_on_splits_that_train_on_few():
    X, y = load_wine(return_X_y=True)
    forest = quick("forest", subsample=0.8)
    assert forest.fit_held_out(X, y, [Split(np.arange(130), np.arange(130, 178))]) is None
    assert forest.score(X, y) == 1
