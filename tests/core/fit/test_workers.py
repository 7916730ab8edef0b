import os
import time

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info

from classlab.execute.local import run_locally
from classlab.records import Fit


def outcomes(plan, jobs, timeout=None):
    return [pair for batch in run_locally(plan.work(()), jobs, timeout, at_once=True) for pair in batch]


def test_predictions_do_not_depend_on_the_number_of_workers(planned, fitted):
    plan = planned("method=[scrc,ssrc,extra_trees]", "method.extra_trees.extra_trees.n_estimators=5")
    serial = fitted(plan)
    for jobs in (1, 3):
        done = outcomes(plan, jobs)
        assert len(done) == len(serial)
        for task, fit in done:
            np.testing.assert_array_equal(fit.predictions, serial[task.key].predictions)


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [
        (lambda n: 1 / 0, "ZeroDivisionError"),
        (lambda n: time.sleep(60), "Timed out after 1 s"),
        (lambda n: os.kill(os.getpid(), 9), "SIGKILL"),
        (lambda n: os._exit(3), "exit status 3"),
        (lambda n: ["banana"] * n, "'banana', which is not one of the labels"),
        (lambda n: [], "returned the shape"),
    ],
)
def test_a_bad_fit_fails_alone(planned, misdeed, message):
    class Bad(DummyClassifier):
        def predict(self, X):
            return misdeed(len(X))

    plan = planned({"dataset": "wine", "method": {"bad": Bad(), "good": {"lda": {}}}}, "protocol.repeats=2")
    done = outcomes(plan, jobs=2, timeout=1)
    assert [isinstance(fit, Fit) for task, fit in done if task.method == "good"] == [True, True]
    assert [message in fit.message for task, fit in done if task.method == "bad"] == [True, True]


def test_a_worker_has_one_thread_for_linear_algebra(planned):
    class Counts(DummyClassifier):
        def diagnostics(self):
            return {"threads": max(pool["num_threads"] for pool in threadpool_info())}

    [(_, fit)] = outcomes(planned({"dataset": "wine", "method": {"m": Counts()}}, "protocol.repeats=1"), 2)
    assert fit.diagnostics == {"Counts.threads": 1}
