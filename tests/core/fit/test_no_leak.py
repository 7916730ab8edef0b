from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

import classlab
from classlab.contract import take
from classlab.fit.task import Runner


class Witness(BaseEstimator):
    """Notes the cases, numbered in the first column, that it is fitted to and then asked about."""

    seen: ClassVar[list] = []

    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y):
        self.cases_, self.classes_ = set(X[:, 0].astype(int)), np.unique(y)
        self.seen.append((self.cases_, set()))
        return self


class Step(TransformerMixin, Witness):
    def transform(self, X):
        return X


class Judge(ClassifierMixin, Witness):
    def predict(self, X):
        self.seen.append((self.cases_, set(X[:, 0].astype(int))))
        return self.classes_[np.zeros(len(X), int)]


def test_no_step_is_fitted_to_a_test_case_or_its_group_even_while_tuning(planned):
    groups = np.arange(60) // 3
    data = {"X": np.arange(60.0)[:, None], "y": groups % 2, "groups": groups, "keep": ["1"]}
    steps = {"step": {"use": Step(), "setting": {"tune": [0, 1]}}, "judge": Judge()}
    [(workload, tasks)] = planned({"dataset": {"d": data}, "method": {"m": steps}}).work(())
    runner = Runner(workload)
    for task in tasks:
        Witness.seen.clear()
        runner.run(task)
        assert len(Witness.seen) > 20
        for trained, asked in Witness.seen:
            assert not set(groups[list(trained)]) & set(groups[[*asked, *task.split.test]])


@pytest.mark.parametrize(
    ("dataset", "method"),
    [("wine", m) for m in ("scrc", "ssrc", "knn", "lda", "logistic", "chain_svm")]
    + [("lp2", m) for m in ("ssa_kl", "ssa_kl_knn", "ssa_kernel", "pca_ed", "dtw_knn", "bag_of_systems")],
)
def test_a_prediction_ignores_the_other_test_cases_and_all_test_labels(planned, dataset, method):
    [(workload, [task])] = planned(f"dataset={dataset}", f"method={method}", "protocol.repeats=1").work(())
    data = classlab.load(dataset)
    X, y = data.X.copy(), data.y.copy()
    X[task.split.test[1:]] = 50 * take(X, task.split.test[1:])[::-1] + 7
    y[task.split.test] = data.classes[0]
    honest, spoilt = (Runner(replace(workload, dataset=d)).run(task) for d in (data, replace(data, X=X, y=y)))
    assert spoilt.tuned == honest.tuned
    np.testing.assert_allclose(spoilt.scores[0], honest.scores[0], rtol=1e-4, atol=1e-6)
