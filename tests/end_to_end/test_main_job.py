import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("main job")
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The result folder of the main job, run from the checkout with no data folder."""
    out = tmp_path_factory.mktemp("main") / "results ?%20"
    command = [sys.executable, "-m", "platform", "+experiment=leaf_scrc", "--out", out]
    done = subprocess.run(command, cwd=ROOT, env={"HOME": str(Path.home())}, capture_output=True, text=True)
    assert "significantly better than crc" in " ".join(done.stdout.split()), done.stderr
    return out


@pytest.fixture
def copy(out, tmp_path):
    return shutil.copytree(out, tmp_path / "results")


def test_the_polar_maps_gain_on_leaf(out):
    summary = pd.read_csv(out / "leaf_scrc/summary.csv").set_index("method")
    assert list(summary.n_splits) == [20] * 3
    assert summary.accuracy.to_dict() == pytest.approx({"crc": 0.630, "ecrc": 0.759, "scrc": 0.768}, abs=0.03)
    [verdict] = json.loads((out / "leaf_scrc/verdict.json").read_text())
    assert {verdict["best"], *verdict["tied_with_best"]} == {"ecrc", "scrc"}


def test_the_files_agree_with_each_other(out):
    summary, scores, predictions = (
        pd.read_csv(out / f"leaf_scrc/{n}.csv") for n in ("summary", "scores", "predictions")
    )
    assert list(summary)[:8] == [
        "dataset",
        "method",
        "train_fraction",
        "n_splits",
        "accuracy",
        "accuracy_sd",
        "balanced_accuracy",
        "f1_macro",
    ]
    assert list(predictions) == [
        "dataset",
        "method",
        "train_fraction",
        "split",
        "case",
        "label",
        "prediction",
    ]
    correct = (
        (predictions.label == predictions.prediction).groupby([predictions.method, predictions.split]).mean()
    )
    assert list(correct) == pytest.approx(list(scores.accuracy))
    assert list(correct.groupby("method").mean()) == pytest.approx(list(summary.accuracy))
    assert scores["crc.lam"].notna().all()
    assert predictions.groupby("method").case.apply(tuple).nunique() == 1


def test_each_row_is_an_mlflow_run(out, runs_of, mlflow_of):
    runs, client = runs_of(out, "leaf_scrc"), mlflow_of(out)
    summary = pd.read_csv(out / "leaf_scrc/summary.csv")
    assert [(run.info.run_name, run.info.status) for run in runs] == [(m, "FINISHED") for m in summary.method]
    assert [run.data.metrics["accuracy"] for run in runs] == pytest.approx(list(summary.accuracy))
    assert runs[2].data.params["spherical.alpha"] == "1.0"
    assert len(client.get_metric_history(runs[2].info.run_id, "split_accuracy")) == 20
    assert {file.path for file in client.list_artifacts(runs[2].info.run_id)} == {
        "config.yaml",
        "figures",
        "report.html",
    }


def test_plan_counts_what_is_stored_and_stores_nothing(cli, copy, tmp_path):
    before = (copy / "record.db").read_bytes()
    said = cli("plan", "+experiment=leaf_scrc", "protocol.repeats=25", "+method=lda").stdout
    assert "100 fits: 60 already stored, 40 to run" in said
    assert "Estimated time" in said
    assert (copy / "record.db").read_bytes() == before


def test_a_replaced_study_stays_recoverable_and_its_runs_keep_the_users_notes(
    cli, out, copy, runs_of, mlflow_of
):
    first = runs_of(copy, "leaf_scrc")[0].info.run_id
    mlflow_of(copy).set_tag(first, "mlflow.note.content", "mine")
    (copy / "leaf_scrc/notes.txt").write_text("mine")
    assert "--version 1" in cli("+experiment=leaf_scrc", "method=lda").stderr
    runs = runs_of(copy, "leaf_scrc")
    assert [run.info.run_name for run in runs] == ["crc", "ecrc", "lda", "scrc"]
    assert runs[0].data.tags["mlflow.note.content"] == (copy / "leaf_scrc/notes.txt").read_text() == "mine"
    assert all(run.info.artifact_uri.startswith(copy.as_uri()) for run in runs)
    cli("report", "results/leaf_scrc", "--version", 1)
    assert (copy / "leaf_scrc/versions/1/summary.csv").read_text() == (
        out / "leaf_scrc/summary.csv"
    ).read_text()


def test_report_rebuilds_the_files_and_a_damaged_store_from_the_record(cli, out, copy, runs_of):
    shutil.rmtree(copy / "leaf_scrc")
    (copy / "mlflow.db").write_bytes(b"scribble" * 1000)
    assert "damaged" in cli("report", "results/leaf_scrc").stderr
    for file in ("summary.csv", "verdict.json", "report.html", "figures/scores.pdf", "tables/results.tex"):
        assert (copy / "leaf_scrc" / file).read_bytes() == (out / "leaf_scrc" / file).read_bytes()
    assert [path.read_bytes() for path in copy.glob("mlflow.db.damaged-*")] == [b"scribble" * 1000]
    assert [run.info.run_name for run in runs_of(copy, "leaf_scrc")] == ["crc", "ecrc", "scrc"]


def test_reproduce_finds_the_same_predictions(cli, out):
    assert "identical in all 60 fits" in cli("reproduce", out / "leaf_scrc").stdout
