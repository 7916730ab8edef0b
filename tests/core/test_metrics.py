import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn import metrics as theirs

from classlab import metrics
from classlab.metrics import METRICS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(st.integers(2, 5), st.integers(10, 200), st.integers(0, 100))
def test_every_metric_equals_scikit_learns(n_classes, n_cases, seed):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(n_cases) % n_classes)
    scores = rng.integers(1, 6, (n_cases, n_classes)) + np.eye(n_classes)[truth]  # With ties.
    scores /= scores.sum(axis=1, keepdims=True)
    predicted = scores.argmax(axis=1)
    ours = {name: metric.of_scores(truth, scores) for name, metric in METRICS.items()}
    ranked = np.log(scores[:, 1]) - np.log(scores[:, 0]) if n_classes == 2 else scores
    assert ours == pytest.approx(
        {
            "accuracy": theirs.accuracy_score(truth, predicted),
            "balanced_accuracy": theirs.balanced_accuracy_score(truth, predicted),
            "f1_macro": theirs.f1_score(truth, predicted, average="macro"),
            "kappa": theirs.cohen_kappa_score(truth, predicted),
            "roc_auc": theirs.roc_auc_score(truth, ranked, multi_class="ovr"),
            "log_loss": theirs.log_loss(truth, scores),
            "average_precision": theirs.average_precision_score(truth, ranked),
            "brier": theirs.brier_score_loss(truth, scores),
            "mcc": theirs.matthews_corrcoef(truth, predicted),
        }
    )


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_probabilities_that_round_to_one_keep_their_order(name):
    odds = np.array([20.0, 25, 30, 45, 50, 55])
    scores = special.softmax(np.column_stack([0 * odds, odds]), axis=1).astype(np.float32)
    assert METRICS[name].of_scores(np.array([0, 0, 0, 1, 1, 1]), scores) == 1


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.5, 0.3, 0.2]])
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_chance_is_the_score_of_the_best_blind_guess(metric, shares, rng):
    truth, guesses = rng.choice(len(shares), (2, 50_000), p=shares)
    blind = [np.tile(shares, (len(truth), 1)), np.eye(len(shares))[guesses]]
    best = max(metric.sign * metric.of_scores(truth, scores) for scores in blind)
    assert metric.sign * best == pytest.approx(metric.chance(shares), abs=0.01)


def test_macro_f1_counts_only_the_classes_that_occur():
    assert METRICS["f1_macro"].of_predictions(np.zeros(4, int), np.array([0, 0, 0, 1]), 3) == 6 / 7


def test_auto_is_balanced_accuracy_once_any_class_has_three_quarters():
    assert metrics.automatic([[74, 26], [5, 5, 5]]) == "accuracy"
    assert metrics.automatic([[5, 5], np.array([20, 75, 5])]) == "balanced_accuracy"
