import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from classlab.contract import Shape, UserError
from classlab_stationary.ssa import SSA
from classlab_stationary.ssa_kl import SSAKL


@pytest.fixture
def problem(mixture):
    """Three classes, each with a mixing of its own; the last has too few series to go unsliced."""
    X = np.concatenate([mixture(n, 25, seed=seed)[0] for seed, n in enumerate([16, 12, 4])])
    y = np.repeat(["b", "a", "c"], [16, 12, 4])
    return X[::2], y[::2], X[1::2], y[1::2]


def gaussian(steps):
    return steps.mean(axis=1), np.cov(steps, bias=True)


@pytest.mark.parametrize("solver", ["analytic", "optimised"])
def test_a_score_is_the_divergence_in_the_classes_own_sources(problem, kl_oracle, solver):
    X, y, X_new, _ = problem
    scores = SSAKL([2, 3, 4], solver, ridge=1e-9).fit(X, y).class_scores(X_new)
    for column, label, d in zip(scores.T, "abc", [2, 3, 4], strict=True):
        ssa = SSA(d, solver, ridge=1e-9).fit(X[y == label])
        pooled = gaussian(np.hstack(ssa.transform(X[y == label])))
        expected = [kl_oracle(*gaussian(case), *pooled) for case in ssa.transform(X_new)]
        assert_allclose(-column * d * (d + 3) / 2, expected, rtol=1e-2 if solver == "optimised" else 1e-4)


def test_it_tells_mixtures_apart(problem):
    X, y, X_new, y_new = problem
    assert SSAKL(3).fit(X, y).score(X_new, y_new) > 0.9


def test_a_classes_own_series_score_alike_whatever_its_number_of_sources():
    X = np.random.default_rng(0).normal(size=(400, 8, 100))
    scores = SSAKL([2, 7]).fit(X[:200], np.arange(200) % 2).class_scores(X[200:]).mean(axis=0)
    assert scores[0] == pytest.approx(scores[1], rel=0.15)


def test_a_mapping_by_label_equals_the_list_in_sorted_order(problem):
    X, y, X_new, _ = problem
    by_label = SSAKL({"c": 4, "a": 2, "b": 3}).fit(X, y)
    assert_array_equal(by_label.class_scores(X_new), SSAKL([2, 3, 4]).fit(X, y).class_scores(X_new))


@pytest.mark.parametrize("solver", ["analytic", "optimised"])
def test_the_path_equals_a_fit_for_each_setting(problem, solver):
    X, y, X_new, _ = problem
    counts = [1, 5, [1, 4, 2], {"a": 2, "b": 2, "c": 4}, None]
    path = SSAKL(solver=solver, restarts=1).path_scores(X, y, X_new, [{"n_stationary": d} for d in counts])
    assert_allclose(path, [SSAKL(d, solver, restarts=1).fit(X, y).class_scores(X_new) for d in counts])


@pytest.mark.parametrize(
    ("counts", "message", "seen_up_front"),
    [
        ([2, 3], "lists 2 numbers, but the training data have 3 classes", True),
        ([2, 3, 9], "is 9, but must be a whole number from 1 to 5", True),
        ({"a": 2, "b": 2.5, "c": 2}, "is 2.5", True),
        ({"a": 2, "B": 2, "c": 2}, "no number for the class 'b'", False),
    ],
)
def test_counts_that_do_not_fit_are_refused(problem, counts, message, seen_up_front):
    X, y, _, _ = problem
    assert (message in (SSAKL(counts).refusal(Shape.of(X, 3)) or "")) == seen_up_front
    with pytest.raises(UserError, match=message):
        SSAKL(counts).fit(X, y)
