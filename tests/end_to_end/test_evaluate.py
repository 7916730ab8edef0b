"""A saved model on a second cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import classlab
from classlab.data.traces import Traces
from classlab.workflow.final_fit import final_model


def patients(start, n=160):
    rng = np.random.default_rng(start)
    numbers, is_ill = np.arange(start, start + n), rng.random(n) < 0.2
    return pd.DataFrame(
        {
            "patient": [f"P{number}" for number in numbers],
            "ward": [f"W{number // 8}" for number in numbers],
            "marker": np.where(rng.random(n) < 0.05, np.nan, rng.normal(2.0 * is_ill)),
            "age": rng.normal(60, 9, n),
            "sex": rng.choice(["f", "m"], n),
            "state": np.where(is_ill, "ill", "well"),
        }
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    reading = {"target": "state", "group": "ward"}
    out, decision = tmp_path_factory.mktemp("results"), {"sensitivity": 0.9}
    return classlab.run(
        data=patients(0).set_index("patient"), method="lda", decision=decision, out=out, jobs=1, **reading
    )


@pytest.fixture(scope="module")
def saved(results):
    final_model(results.study, "data", "lda").save(path := results.folder / "ill.model")
    return path


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("classlab.store.outputs.user_cache_path", tmp_path.joinpath)


@pytest.fixture
def model(saved):
    return classlab.load_model(saved)


def test_the_scores_are_scikit_learns_under_a_studys_columns(model, results):
    new = patients(1000)
    found, is_ill = classlab.evaluate(model, new.set_index("patient")), new["state"] == "ill"
    labelled = model.label(new.set_index("patient"))
    [row] = found.summary.to_dict("records")
    assert list(row) == list(results.summary)
    assert row["sensitivity"] == pytest.approx(metrics.recall_score(is_ill, labelled["prediction"] == "ill"))
    assert row["roc_auc"] == pytest.approx(metrics.roc_auc_score(is_ill, labelled["score_ill"]))
    assert list(labelled.index) == list(new["patient"]) == list(found.probabilities()["id"])
    assert list(found.groups["n_cases"]) == [8] * 20
    assert "trained on" not in repr(found)
    assert set(results.probabilities()["id"]) == set(patients(0)["patient"])
    assert len(results.groups) == 20


def test_cases_that_it_was_trained_on_are_left_out_even_under_new_names(model, tmp_path):
    new = patients(1000)
    old = patients(0)[:30].assign(patient=lambda old: "X" + old["patient"])
    pd.concat([old, new]).iloc[:, ::-1].to_csv(tmp_path / "mixed.csv", index=False)
    found = classlab.evaluate(model, tmp_path / "mixed.csv")
    assert "Left out 30 cases that the model was trained on." in found.cautions
    assert found.summary["accuracy"].equals(classlab.evaluate(model, new).summary["accuracy"])
    with pytest.raises(classlab.UserError, match="trained on every case"):
        classlab.evaluate(model, patients(0))
    assert "the group of 160 cases ('W1')" in repr(classlab.evaluate(model, new.assign(ward="W1")))
    model.traces = None
    assert "keeps no trace" in repr(classlab.evaluate(model, patients(0)))


def test_strangers_with_equal_features_are_not_taken_for_training_cases():
    old, new = np.random.default_rng(0).integers(0, 2, (2, 300, 8)).astype(float)
    ids = np.arange(600).astype(str)
    traces = Traces.of(old, ids[:300], None)
    is_equal, is_same = traces.copies(new, ids[300:])
    assert (is_equal.mean() > 0.5, is_same.any()) == (True, False)
    assert traces.copies(np.vstack([old[:5], new[5:]]), np.append(ids[:5], ids[305:]))[1].sum() == 5
    assert replace(traces, ids=None).copies(old[:200], None)[1].all()


def test_labels_that_are_spelt_otherwise_unknown_or_absent_get_a_clear_answer(model):
    new = patients(1000)
    labels, expected = new.pop("state"), classlab.evaluate(model, patients(1000)).sentences
    assert classlab.evaluate(model, new, labels.str.upper()).sentences == expected
    assert classlab.evaluate(model, new.assign(outcome=labels), target="outcome").sentences == expected
    assert "Left out 3 cases labelled 'pending'" in repr(
        classlab.evaluate(model, new, labels.mask(labels.index < 3, "pending"))
    )
    assert "No case is 'ill'" in repr(classlab.evaluate(model, new, ["well"] * 160))
    with pytest.raises(
        classlab.UserError, match="'sick', which the model does not know, and none of its 'ill'"
    ):
        classlab.evaluate(model, new, labels.replace("ill", "sick"))
    with pytest.raises(classlab.UserError, match="no column 'state'"):
        classlab.evaluate(model, new)


def test_the_command_writes_its_report_again_but_over_no_file_of_the_users(saved, main, tmp_path, capsys):
    patients(1000).to_csv(tmp_path / "second.csv", index=False)
    line = ["evaluate", str(saved), "second.csv", "--to", "second"]
    assert (main(line), main(line)) == (0, 0)
    assert "sensitivity (%)" in capsys.readouterr().out
    assert "curves-second.pdf" in (tmp_path / "second/report.html").read_text("utf-8")
    (tmp_path / "second/summary.csv").write_text("mine")
    assert main(line) != 0
    assert (tmp_path / "second/summary.csv").read_text() == "mine"


def test_a_recording_is_known_again_at_another_stride_and_a_new_one_gets_its_timeline(tmp_path):
    def recording(seed):
        state = np.repeat(["rest", "move"] * 4, 120)
        signal = np.random.default_rng(seed).normal(0, 1 + 3 * (state == "move"))
        return pd.DataFrame({"signal": signal, "state": state})

    study = classlab.run(
        data=recording(0), target="state", window=20, method="channel_stats", out=tmp_path, jobs=1
    ).study
    model = final_model(study, "data", "channel_stats")
    with pytest.raises(classlab.UserError, match="trained on every case"):
        classlab.evaluate(model, recording(0), stride=15)
    found = classlab.evaluate(model, recording(1), to=tmp_path / "new")
    assert found.summary["accuracy"].item() > 0.9
    assert (tmp_path / "new/figures/timeline.png").exists()
