import numpy as np
import pandas as pd
import pytest

from classlab.fit.repeats import Repeats
from classlab.fit.task import Runner
from classlab.store import model_file


def copied(n_kinds=200, n_copies=3):
    return np.repeat(np.random.default_rng(0).normal(size=(n_kinds, 3)), n_copies, axis=0)


def test_a_saved_blend_knows_the_copies_that_its_score_keeps_apart(planned, fitted):
    X, y = copied(), np.repeat(np.random.default_rng(1).integers(2, size=200), 3)
    line = ("method=ensemble", "method.ensemble.ensemble.members=[lda,majority]", "protocol.repeats=1")
    plan = planned(*line, X=X, y=y)
    [keys], workload = plan.datasets[0].fit_keys, plan.datasets[0].workload
    assert fitted(plan)[keys["ensemble"][0]].scores.max() < 0.8
    blend = Runner(workload).on_all(workload.methods["ensemble"]).fitted
    blend = model_file.loads(model_file.dumps(blend))
    assert (blend.answer(X).predictions == y).all()
    assert blend.answer(X + 1e-6).scores.max() < 0.8


@pytest.mark.parametrize("strength", [0.3, 3, 1000])
def test_copies_are_trusted_as_far_as_they_agree(strength):
    random = np.random.default_rng(0)
    truth = random.beta(strength / 2, strength / 2, size=2000)
    X, y = copied(2000), (random.random((2000, 3)) < truth[:, None]).astype(int)
    repeats = Repeats.of(X, y.ravel(), np.full((6000, 2), 0.5))
    posterior = (y.sum(axis=1) + strength / 2) / (3 + strength)
    np.testing.assert_allclose(repeats.applied(X[::3], np.zeros((2000, 2)))[:, 1], posterior, atol=0.04)


def test_equal_cases_match_whatever_types_hold_them():
    frame = pd.DataFrame({"n": [1, 1, 0], "kind": pd.Categorical(["a", "a", None])})
    repeats = Repeats.of(frame, np.array([1, 1, 1]), np.full((3, 2), 0.5))
    new = pd.DataFrame({"n": [1.0, -0.0, 1.0], "kind": ["a", None, "b"]})
    assert list(repeats.applied(new, np.zeros((3, 2)))[:, 1] > 0.5) == [True, True, False]


def test_a_fixed_test_part_is_scored_as_the_saved_blend_answers(planned, fitted, tmp_path):
    table = pd.DataFrame(copied(60)).assign(label=np.repeat(np.random.default_rng(1).choice([*"ab"], 60), 3))
    table.to_csv(tmp_path / "train.csv", index=False)
    table[::9].to_csv(tmp_path / "test.csv", index=False)
    line = ("method=ensemble", "method.ensemble.ensemble.members=[lda,majority]")
    plan = planned(*line, path=str(tmp_path / "train.csv"), test_path=str(tmp_path / "test.csv"))
    [keys], workload = plan.datasets[0].fit_keys, plan.datasets[0].workload
    saved = Runner(workload).on_all(workload.methods["ensemble"], rows=np.arange(180)).fitted
    scored = fitted(plan)[keys["ensemble"][0]]
    np.testing.assert_allclose(scored.scores, saved.answer(workload.dataset.X[180:]).scores, atol=1e-5)
    assert (scored.predictions == workload.dataset.codes[180:]).all()
