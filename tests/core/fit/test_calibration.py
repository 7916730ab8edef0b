import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, recall_score

import classlab
from classlab.fit.calibration import calibrate


def drawn(rng, logits):
    return (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def shifted_gaussians(rng, n, share=0.5):
    y = (np.arange(n) < share * n).astype(int)
    return rng.normal(size=(n, 6)) + 0.75 * y[:, None], y


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_true_temperature_is_found_on_any_scale(rng, scale):
    logits = 2 * rng.normal(size=(4000, 5))
    found = calibrate(scale * logits, drawn(rng, logits), None, logits)
    assert found.slope * scale == pytest.approx(1, abs=0.06)


def test_with_two_classes_it_is_logistic_regression_on_the_score(rng):
    scores = rng.normal(size=(3000, 2))
    truth = drawn(rng, 1.5 * scores + [2, 0])
    ours = calibrate(scores, truth, np.bincount(truth) / 3000, scores).probabilities(scores)
    theirs = LogisticRegression(C=1e9).fit(np.diff(scores), truth).predict_proba(np.diff(scores))
    np.testing.assert_allclose(ours, theirs, atol=0.003)


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(2, 5), st.booleans())
def test_any_scores_give_probabilities_in_the_same_order(seed, n, n_classes, as_votes):
    rng = np.random.default_rng(seed)
    scores = rng.standard_cauchy(size=(n, n_classes))
    scores = softmax(50 * scores, axis=1) if as_votes else scores
    probabilities = calibrate(scores, rng.integers(n_classes, size=n), None, scores).probabilities(scores)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities[np.arange(n), scores.argmax(axis=1)] == probabilities.max(axis=1)).all()


def test_few_right_answers_do_not_give_certainty():
    truth = np.arange(10) % 2
    votes = np.eye(2)[truth]
    assert calibrate(votes, truth, None, votes).probabilities(votes).max() == pytest.approx(11 / 12, abs=0.01)


@pytest.mark.parametrize(
    "steps", [{"knn": {"k": 1}}, {"crc": {}}, {"svm": {"C": 100}}, {"Perceptron": {}}, {"ridge": {}}], ids=str
)
def test_a_methods_confidence_is_its_accuracy_on_new_cases(rng, steps):
    X, y = shifted_gaussians(rng, 600)
    new, truth = shifted_gaussians(rng, 4000)
    method = classlab.method(steps).fit(X, y)
    probabilities = method.predict_proba(new)
    assert probabilities.max(axis=1).mean() == pytest.approx(method.score(new, truth), abs=0.06)
    assert log_loss(truth, probabilities) < np.log(2) + 0.01


@pytest.mark.parametrize("name", ["lda", "knn", "svm"])
def test_the_decision_follows_the_metric(rng, name):
    X, y = shifted_gaussians(rng, 400, share=0.08)
    new, truth = shifted_gaussians(rng, 4000, share=0.08)
    found = {
        metric: recall_score(truth, classlab.method(name, metric=metric).fit(X, y).predict(new))
        for metric in ("accuracy", "auto")
    }
    assert found["accuracy"] < 0.5 < 0.65 < found["auto"]


def test_after_a_step_that_saw_the_labels_no_formula_stands_in_for_cross_validation(rng):
    """Leave-one-out on features chosen with all the labels would find noise nearly certain."""
    method, y = classlab.method({"SelectKBest": {"k": 20}, "ridge": {}}), np.arange(60) % 2
    draws = rng.normal(size=(10, 2, 60, 1000))
    assert np.mean([method.fit(X, y).predict_proba(new).max(axis=1) for X, new in draws]) < 0.65


@pytest.mark.parametrize(("target", "label"), [("sensitivity", 1), ("specificity", 0)])
@pytest.mark.parametrize("name", ["lda", "ridge"])
def test_a_target_of_90_percent_is_met_on_average_on_new_cases(rng, target, label, name):
    new, truth = shifted_gaussians(rng, 2000)
    method = classlab.method({name: {}}, decision={target: 0.9})
    found = [method.fit(*shifted_gaussians(rng, 150, 0.25)).predict(new[truth == label]) for _ in range(25)]
    assert 0.87 < np.mean(np.equal(found, label)) < 0.93


def test_costs_move_the_threshold_to_their_ratio(rng):
    X, y = shifted_gaussians(rng, 300)
    method = classlab.method("lda", decision={"costs": {1: 4}}).fit(X, y)
    np.testing.assert_array_equal(method.predict(X), method.predict_proba(X)[:, 1] > 0.2)


def test_a_guess_follows_the_target_too(rng):
    X, y = shifted_gaussians(rng, 50, 0.2)
    assert classlab.method("majority", decision={"sensitivity": 0.9}).fit(X, y).predict(X).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("decision.sensitivity=90", "between 0 and 1"),
        ("decision.sensitivity=0.9", "needs two classes"),
        ("decision.sensitivity=0.9 decision.specificity=0.9", "only one"),
        ("decision.costs={class_9:5}", "Unknown class 'class_9'"),
        ("decision.costs=5", "cost of missing a case"),
        ("decision.recall=0.9", "Unknown key"),
    ],
)
def test_a_decision_that_cannot_be_made_is_refused(planned, line, message):
    with pytest.raises(classlab.UserError, match=message):
        planned("method=lda", *line.split())
