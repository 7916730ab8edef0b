import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from classlab import metrics
from classlab.study.study import METRICS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(st.integers(2, 5), st.integers(10, 200), st.integers(0, 100))
def test_every_metric_equals_scikit_learns(n_classes, n_cases, seed):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(n_cases) % n_classes)
    scores = rng.integers(1, 6, (n_cases, n_classes)) + np.eye(n_classes)[truth]  # With ties.
    scores /= scores.sum(axis=1, keepdims=True)
    predicted = scores.argmax(axis=1)
    counts = metrics.tally(truth, predicted, n_classes)
    ours = {name: of(counts) for name, of in metrics.OF_PREDICTIONS.items()}
    ours |= {name: of(truth, scores) for name, of in metrics.OF_SCORES.items()}
    assert tuple(ours) == METRICS
    ranked = scores[:, 1] - scores[:, 0] if n_classes == 2 else scores
    assert ours == pytest.approx(
        {
            "accuracy": theirs.accuracy_score(truth, predicted),
            "balanced_accuracy": theirs.balanced_accuracy_score(truth, predicted),
            "f1_macro": theirs.f1_score(truth, predicted, average="macro"),
            "kappa": theirs.cohen_kappa_score(truth, predicted),
            "roc_auc": theirs.roc_auc_score(truth, ranked, multi_class="ovr"),
            "log_loss": theirs.log_loss(truth, scores),
        }
    )
