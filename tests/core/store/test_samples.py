"""What users stored with a released version must still open, whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import classlab
from classlab.analysis import analyse
from classlab.publish import files, report
from classlab.store import database
from classlab.store.studies import find_version, read_study
from classlab.workflow.final_fit import final_model

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize(
    "summary", sorted(SAMPLES.glob("record-*/*/summary.csv")), ids=lambda path: path.parent.name
)
def test_a_stored_record_gives_its_results_its_report_and_a_model(summary, tmp_path, caplog):
    out, name = shutil.copytree(summary.parents[1], tmp_path / "results"), summary.parent.name
    with database.opened(out) as record:
        study = read_study(record, out, name, find_version(record, name))
        analysis = analyse(study)
        files.write(study, analysis, tmp_path)
        report.write(study, analysis, tmp_path)
    then = pd.read_csv(summary).filter(regex="(?<!_low)(?<!_high)(?<!standing)$")  # Inference is redone.
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "summary.csv")[list(then)], then)
    [verdict] = json.loads(summary.with_name("verdict.json").read_text())
    assert (analysis.verdicts[0].best, caplog.messages) == (verdict["best"], [])
    data = study.datasets[name]
    assert (final_model(study, name, verdict["best"]).predict(data.X) == data.y).mean() > 0.6


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("model-*/*.model")), ids=lambda path: path.stem)
def test_a_stored_model_predicts_as_it_did(path):
    X = classlab.load(path.name.partition(".")[0]).X
    expected = json.loads(path.with_name("predictions.json").read_text())[path.stem]
    assert classlab.load_model(path).predict(X[:: len(X) // 12]).tolist() == expected


def test_a_model_of_format_1_still_gives_its_classifiers_probabilities():
    model, X = classlab.load_model(SAMPLES / "model-1/wine.lda.model"), classlab.load("wine").X[:1]
    assert model.label(X).filter(like="score_").to_numpy()[0] == pytest.approx([1, 0, 0], abs=1e-4)
    assert classlab.load_model(SAMPLES / "model-1/wine.svm.model").predict_proba(X).sum() == pytest.approx(1)
