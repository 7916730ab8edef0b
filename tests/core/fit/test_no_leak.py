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
    honest = Runner(workload).run(task)
    data = replace(data, X=X, y=y)
    splitter = replace(workload.splitter, codes=data.codes)
    spoilt = Runner(replace(workload, dataset=data, splitter=splitter)).run(task)
    assert spoilt.tuned == honest.tuned
    np.testing.assert_allclose(spoilt.scores[0], honest.scores[0], rtol=1e-4, atol=1e-6)


class Sampler(Witness):
    def fit_resample(self, X, y):
        self.fit(X, y)
        return np.repeat(X, 2, axis=0), np.repeat(y, 2)


def numbered(**options):
    return {"d": {"X": np.arange(60.0)[:, None], "y": np.arange(60) % 2, "keep": ["1"], **options}}


def test_a_sampler_sees_no_case_that_is_then_scored(planned):
    study = {"dataset": numbered(), "method": {"m": {"sampler": Sampler(), "judge": Judge()}}}
    [(workload, tasks)] = planned(study, "protocol=cv").work(())
    for task in tasks:
        Witness.seen.clear()
        fit = Runner(workload).run(task)
        assert len(fit.predictions) == len(task.split.test)
        assert len(Witness.seen) == 12  # The sampler, the judge and its answer, on 1 + 3 splits.
        for trained, asked in Witness.seen:
            assert not trained & {*asked, *task.split.test}


@pytest.mark.parametrize("kind", ["blocked", "forward"])
def test_inner_folds_keep_to_the_order_in_time(planned, kind):
    study = {"dataset": numbered(), "method": {"m": {"judge": {"use": Judge(), "setting": {"tune": [0, 1]}}}}}
    [(workload, tasks)] = planned(study, f"protocol={kind}", "protocol.gap=2").work(())
    Witness.seen.clear()
    Runner(workload).run(tasks[-1])
    asked = [(np.array([*trained]), np.array([*cases])) for trained, cases in Witness.seen if cases]
    assert len(asked) == 11
    for trained, cases in asked:
        assert np.abs(trained[:, None] - cases).min() > 2
        assert kind == "blocked" or trained.max() < cases.min()


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "mcc"])
def test_no_test_case_reaches_calibration_a_decision_or_a_blend(planned, fitted, metric):
    members = "method.ensemble.ensemble.members=[crc,knn,src]"
    plan = planned("method=[crc,majority,ensemble]", members, "protocol.repeats=1", f"metric={metric}")
    [wine] = plan.datasets
    data, test = wine.workload.dataset, wine.splits[0].splits[0].test
    X, y = data.X.copy(), data.y.copy()
    X[test[1:]], y[test] = 50 * X[test[1:]] + 7, data.classes[0]
    spoilt = replace(data, X=X, y=y)
    work = replace(
        wine.workload, dataset=spoilt, splitter=replace(wine.workload.splitter, codes=spoilt.codes)
    )
    honest, other = fitted(plan), fitted(replace(plan, datasets=[replace(wine, workload=work)]))
    assert len(honest) == 5
    for key, fit in honest.items():
        np.testing.assert_array_equal(other[key].held_out, fit.held_out)
        np.testing.assert_allclose(other[key].scores[0], fit.scores[0], rtol=1e-5)
        assert other[key].predictions[0] == fit.predictions[0]
