"""Stored studies, explained and saved as models. The fits are real; nothing is published."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import classlab
from classlab.analysis import analyse
from classlab.analysis.comparison import Comparison
from classlab.analysis.importance import frames
from classlab.plan.manifest import describe
from classlab.store import database
from classlab.store.explanations import with_explanations
from classlab.store.fits import add_fits
from classlab.store.learning import with_learning
from classlab.store.studies import add_study, read_study
from classlab.workflow import explain, learning
from classlab.workflow.final_fit import final_model
from classlab.workflow.stored_request import runner_again

ONE_ROUND = {"kind": "cv", "folds": 4, "repeats": 1}


@pytest.fixture
def record(tmp_path):
    with database.opened(tmp_path, create=True) as connection:
        yield connection


@pytest.fixture
def stored(planned, fitted, record, tmp_path):
    def store(frame, methods, protocol=ONE_ROUND, seconds=None, **reading):
        study = {"dataset": {"d": {"data": frame, "target": "kind", **reading}}, "method": methods}
        plan = planned(study | {"protocol": protocol})
        fits = fitted(plan)
        for name, keys in plan.datasets[0].fit_keys[0].items() if seconds else ():
            fits |= {key: replace(fits[key], fit_seconds=seconds[name], predict_seconds=0.0) for key in keys}
        add_fits(record, fits.items())
        return read_study(record, tmp_path, plan.study.name, add_study(record, tmp_path, describe(plan)))

    return store


@pytest.fixture
def patients(rng):
    frame = pd.DataFrame(rng.normal(size=(160, 6)), columns=["dose", "a", "b", "c", "d", "e"])
    frame["ward"] = rng.choice(["north", "south", "east"], len(frame))
    risk = 3 * frame["dose"] + 4 * (frame["ward"] == "south") - 2 + rng.logistic(size=len(frame))
    frame.loc[::9, "a"] = np.nan
    return frame.assign(patient_id=np.arange(len(frame)), kind=np.where(risk > 0, "sick", "well"))


def explained(study, name):
    comparison = analyse(study).leading[0]
    return explain.explanation_of(
        study, explain.inquiry_of(study, comparison, comparison.results[name]), name, 1
    )


def test_a_blend_is_explained_by_the_very_fits_that_were_scored(stored, patients):
    methods = {
        "lda": {"lda": {}},
        "knn": {"knn": {"k": 9}},
        "both": {"ensemble": {"members": ["lda", "knn"]}},
    }
    study = stored(patients, methods)
    block, data, found = study.blocks[0], study.datasets["d"], explained(study, "both")
    assert [row["names"] for row in found.importances[:2]] == [["dose"], ["ward"]]
    assert not found.odds_ratios

    runner, method = runner_again(study, "d", "both")
    again = runner.on_all(method, rows=block.splits[1].train).fitted.answer(data.X.iloc[block.tests[1]])
    assert again.scores == pytest.approx(block.rows[2].fits()[1].scores, abs=1e-4)


def test_leaving_out_one_subject_still_shows_what_is_constant_within_subjects(stored, rng):
    age = np.linspace(-2, 2, 24).repeat(4)
    frame = pd.DataFrame({"age": age, "noise": rng.normal(size=96), "who": np.arange(24).repeat(4)})
    frame["kind"] = np.where(age > 0, "old", "young")
    study = stored(frame, {"lda": {"lda": {}}}, {"kind": "leave_one_group_out"}, group="who")
    first, second = explained(study, "lda").importances
    assert first["names"] == ["age"]
    assert second["low"] <= 0 < first["low"]


@pytest.mark.parametrize(
    ("seconds", "is_explained"), [({"lda": 1, "none": 9}, True), ({"lda": 3, "none": 7}, False)]
)
def test_the_winner_is_explained_unasked_if_that_is_cheap_and_only_once(
    stored, record, patients, monkeypatch, seconds, is_explained
):
    study = stored(patients, {"lda": {"lda": {}}, "none": {"majority": {}}}, seconds=seconds)
    explain.explain_winners(record, 1, study, analysis := analyse(study))
    study = with_explanations(record, study)
    assert list(study.explanations) == [("d", "lda")] * is_explained
    monkeypatch.setattr(explain, "explanation_of", lambda *_: pytest.fail("It was fitted again."))
    explain.explain_winners(record, 1, study, analysis)


@pytest.mark.parametrize(("seconds", "n_points"), [({"lda": 1, "none": 19}, 3), ({"lda": 2, "none": 8}, 0)])
def test_a_learning_curve_is_fitted_if_that_is_cheap_and_only_once(
    stored, record, patients, monkeypatch, seconds, n_points
):
    study = stored(patients, {"lda": {"lda": {}}, "none": {"majority": {}}}, seconds=seconds)
    learning.add_learning_curves(record, 1, study, analysis := analyse(study))
    study = with_learning(record, study)
    blocks = study.learning.get("d", [])
    assert len(blocks) == n_points
    for block, share in zip(blocks, (0.25, 0.5, 1), strict=False):
        for fewer, own in zip(block.splits, study.blocks[0].splits, strict=True):
            assert set(fewer.train) <= set(own.train)
            assert len(fewer.train) == pytest.approx(share * len(own.train), abs=2)
        assert Comparison.of(study, block, "accuracy").verdict.above_chance
    monkeypatch.setattr(learning, "runner_again", lambda *_: pytest.fail("It was fitted again."))
    learning.add_learning_curves(record, 1, study, analysis)


def test_a_panel_is_counted_and_its_model_needs_only_its_columns(stored, patients, tmp_path):
    study = stored(patients, {"few": {"panel": {"size": 2}, "lda": {}}})
    counts = frames.selected(analyse(study)).set_index("feature")["n_selected"]
    assert counts.to_dict() == {"dose": 4, "ward": 4}

    final_model(study, "d", "few").save(tmp_path / "model")
    model = classlab.load_model(tmp_path / "model")
    whole = classlab.method({"panel": {"size": 2}, "lda": {}}).fit(
        study.datasets["d"].X, study.datasets["d"].y
    )
    assert model.predict_proba(patients[["ward", "dose"]]) == pytest.approx(
        whole.predict_proba(study.datasets["d"].X)
    )
    assert (model.label(patients.assign(b=1e9, c=np.nan))["warning"] == "").all()
    with pytest.raises(classlab.UserError, match="lacks the column 'ward'"):
        model.predict(patients.drop(columns="ward"))


def test_a_panel_of_an_array_takes_all_its_columns_or_only_its_own(stored, patients):
    study = stored(patients.drop(columns=["a", "ward"]), {"few": {"panel": {"size": 1}, "lda": {}}})
    model, X = final_model(study, "d", "few"), study.datasets["d"].X
    assert (model.predict_proba(X) == model.predict_proba(X[:, :1])).all()


def test_a_saved_model_names_a_changed_unit_and_is_silent_on_gaps_that_it_knows(stored, patients, tmp_path):
    final_model(stored(patients, {"lda": {"lda": {}}}), "d", "lda").save(tmp_path / "model")
    model = classlab.load_model(tmp_path / "model")
    assert (model.label(patients)["warning"] == "").all()
    with pytest.warns(UserWarning, match="'dose' is unlike the training data"):
        assert (
            model.label(patients.assign(dose=patients["dose"] / 10))["warning"].str.contains("'dose'").all()
        )
