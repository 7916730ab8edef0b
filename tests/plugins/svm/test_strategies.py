import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.svm import SVC

import classlab
from classlab_svm.strategies import STRATEGIES
from classlab_svm.svm import SVM


def on_a_line(**places):
    X = np.array([[place + shift] for place in places.values() for shift in (-0.1, 0, 0.1)])
    return X, np.repeat(list(places), 3)


def splits(model):
    return [{"".join(model.classes_[node == side]) for side in (-1, 1)} for node in model.sides_]


def walk(sides, margin_of):
    """The class at which one case leaves the tree."""
    left = np.ones(sides.shape[1], dtype=bool)
    while left.sum() > 1:
        [node] = np.flatnonzero(((sides != 0) == left).all(axis=1))
        left = sides[node] == np.sign(margin_of(node))
    return left.argmax()


def duel(sides, margin_of):
    """The class that one case has left after the DAG."""
    left = list(range(sides.shape[1]))
    while len(left) > 1:
        [machine] = np.flatnonzero((sides[:, left[0]] == -1) & (sides[:, left[-1]] == 1))
        left.pop(0 if margin_of(machine) > 0 else -1)
    return left[0]


def test_the_chain_splits_off_the_class_farthest_from_those_left():
    # Among all five, d is second farthest. Once e is gone, a is farthest.
    model = SVM(strategy="chain").fit(*on_a_line(a=-12, b=0, c=1, d=5, e=100))
    assert splits(model) == [{"e", "abcd"}, {"a", "bcd"}, {"d", "bc"}, {"b", "c"}]
    model = SVM(strategy="chain").fit(*on_a_line(a=-8, b=0, c=1, d=10, e=100))
    assert splits(model)[1] == {"d", "abc"}


def test_the_tree_keeps_similar_classes_together():
    model = SVM(strategy="tree").fit(*on_a_line(a=0, b=20, c=1, d=21, e=5))
    assert splits(model)[0] == {"ace", "bd"}
    assert {"ac", "e"} in splits(model)


@pytest.mark.parametrize(("name", "decide"), [("chain", walk), ("tree", walk), ("dag", duel)])
@given(n_classes=st.integers(3, 12), seed=st.integers(0, 1000))
def test_only_the_class_that_a_case_ends_at_scores_above_zero(name, decide, n_classes, seed):
    rng = np.random.default_rng(seed)
    sides = STRATEGIES[name].sides(rng.random((n_classes, 3)))
    margins = rng.normal(size=(len(sides), 10))
    ends = [decide(sides, case.__getitem__) for case in margins.T]
    assert_array_equal(STRATEGIES[name].scores(margins, sides).T > 0, np.eye(n_classes)[ends])


@pytest.mark.parametrize(("name", "decide"), [("chain", walk), ("tree", walk), ("dag", duel)])
def test_predictions_equal_a_walk_over_separately_trained_svcs(blobs, name, decide):
    X, y, new = blobs(6)
    model = SVM(strategy=name, C=10, gamma=2).fit(X, y)
    targets = model.sides_[:, np.searchsorted(model.classes_, y)]
    margins = np.array([SVC(C=10, gamma=2).fit(X[t != 0], t[t != 0]).decision_function(new) for t in targets])
    ends = [decide(model.sides_, case.__getitem__) for case in margins.T]
    assert_array_equal(model.predict(new), model.classes_[ends])


def test_the_number_of_machines(blobs):
    counts = {name: SVM(strategy=name).fit(*blobs(6)[:2]).diagnostics()["machines"] for name in STRATEGIES}
    assert counts == {"chain": 5, "tree": 5, "dag": 15, "ovo": 15, "ovr": 6}


@pytest.mark.parametrize(
    ("name", "references"),
    [("leaf", (77.5, 78.7)), ("wine", (99.2, 98.9)), ("glass", (68.4, 69.5)), ("forest", (86.5, 87.5))],
)
def test_accuracy_of_the_chain_and_the_vote(request, name, references):
    if name in ("glass", "forest"):
        request.getfixturevalue("data_folder")
    data, correct = classlab.load(name), []
    # The mean of 20 splits of Leaf still moves by over a point, so it takes more to judge by.
    for train, test in StratifiedShuffleSplit(50, test_size=0.2, random_state=0).split(data.X, data.y):
        X = (data.X - data.X[train].min(axis=0)) / np.ptp(data.X[train], axis=0)
        models = [SVM(C=100, gamma=1, strategy=s).fit(X[train], data.y[train]) for s in ("chain", "ovo")]
        correct.append([model.predict(X[test]) == data.y[test] for model in models])
    assert 100 * np.mean(correct, axis=(0, 2)) == pytest.approx(references, abs=2)
