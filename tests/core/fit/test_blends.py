import numpy as np
import pytest

import classlab
from classlab import UserError
from classlab.store import database
from classlab.workflow.fitting import Resources, finished_keys, fit_missing

MEMBERS = "method.ensemble.ensemble.members="


def test_a_blend_added_to_a_finished_study_fits_no_member_again(planned, tmp_path):
    alone = planned("method=[lda,crc]", "protocol.repeats=2")
    blended = planned("method=[lda,crc,ensemble]", "protocol.repeats=2", MEMBERS + "[lda,crc]")
    with database.opened(tmp_path, create=True) as record:
        fit_missing(record, alone, Resources(1))
        assert len(set(blended.keys()) - finished_keys(record, blended)) == 2
        record.execute("DELETE FROM held_out")
        assert not finished_keys(record, blended)
        fit_missing(record, blended, Resources(1))
        assert finished_keys(record, blended) == set(blended.keys())


def test_members_are_the_studys_own_methods_or_shipped_ones_and_a_poor_one_gets_little(planned, fitted):
    methods = {
        "mine": {"standard": {}, "knn": {"k": 5}},
        "both": {"ensemble": {"members": ["mine", "lda", "majority"], "evenness": 0}},
    }
    plan = planned({"dataset": "wine", "method": methods}, "protocol.repeats=1")
    assert list(plan.datasets[0].shown) == ["mine", "both"]
    [weights] = [
        fit.diagnostics for fit in fitted(plan).values() if "ensemble.weight.mine" in fit.diagnostics
    ]
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["ensemble.weight.majority"] < 0.1


def test_a_change_to_a_member_is_a_change_to_its_blend(planned):
    line = ("method=[crc,ensemble]", MEMBERS + "[crc,lda]", "protocol.repeats=1")
    assert len(set(planned(*line).keys()) & set(planned(*line, "method.crc.crc.lam=1").keys())) == 1


def test_a_blend_learns_in_time_though_its_first_cases_are_never_held_out(planned, fitted):
    X = np.random.default_rng(0).normal(size=(90, 2))
    plan = planned("method=ensemble", MEMBERS + "[lda,knn]", "protocol=forward", X=X, y=X[:, 0] > 0)
    fits, [keys] = fitted(plan), plan.datasets[0].fit_keys
    assert (fits[keys["ensemble"][-1]].predictions == (X[75:, 0] > 0)).mean() > 0.8


@pytest.mark.parametrize(
    ("members", "message"),
    [("[lda,nope]", "Unknown method 'nope'"), ("[ensemble]", "is a blend"), ("lda", "must be a list")],
)
def test_a_mistake_in_the_members_is_named(planned, members, message):
    with pytest.raises(UserError, match=message):
        planned("method=ensemble", MEMBERS + members)


def test_a_blend_is_an_estimator_and_a_model(tmp_path):
    wine = classlab.load("wine")
    method = classlab.method({"ensemble": {"members": ["lda", "crc"]}}).fit(wine.X[::2], wine.y[::2])
    method.save(tmp_path / "wine.model")
    model = classlab.load_model(tmp_path / "wine.model")
    np.testing.assert_allclose(model.predict_proba(wine.X), method.predict_proba(wine.X))
    assert model.score(wine.X[1::2], wine.y[1::2]) > 0.9
