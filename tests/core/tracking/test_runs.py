import getpass
import math
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import classlab
from classlab.publish.tracking import rows
from classlab.publish.tracking.tracker import Tracker
from classlab.study.compose import Request
from classlab.study.interpolation import concealed
from classlab.study.study import studies

ROOT = Path(__file__).parents[3]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def sync(out):
    with Tracker(out) as tracker:
        tracker.send("add_runs")
        tracker.send("add_reports")
        return tracker.wait()


def report_of(client, found, tmp_path):
    return Path(client.download_artifacts(found.info.run_id, "report.html", str(tmp_path))).read_text()


def test_a_refused_study_holds_up_no_other_and_the_advice_works(run, runs, out, caplog):
    execute(
        out / "mlflow.db",
        "CREATE TRIGGER refuse BEFORE INSERT ON experiments WHEN NEW.name = 'theirs'"
        " BEGIN SELECT RAISE(ABORT, 'Permission denied'); END",
    )
    run("method=[lda,majority]", "name=theirs")
    run("method=lda", "name=mine")
    assert runs("mine")["lda"].data.tags["classlab.report"]
    assert "did not take 'theirs'" in caplog.text
    assert "catches it up" not in caplog.text
    caplog.clear()
    run("method=lda", "name=theirs", "mlflow.experiment=/Users/ann/theirs")
    assert list(runs("/Users/ann/theirs")) == ["lda"]
    assert "did not take" not in caplog.text


def test_a_parameter_that_is_not_a_number_is_logged(run, runs, caplog):
    run({"method": {"gaps": {"SimpleImputer": {"missing_values": math.nan}, "lda": {}}}, "dataset": "wine"})
    assert runs("wine")["gaps"].data.params["SimpleImputer.missing_values"] == "nan"
    assert "MLflow" not in caplog.text


def test_a_store_from_a_newer_mlflow_is_named_as_such_and_left_alone(tmp_path, empty_store, caplog):
    shutil.copytree(ROOT / "tests/samples/record-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "mlflow.db").write_bytes(empty_store)
    execute(tmp_path / "mlflow.db", "UPDATE alembic_version SET version_num = 'ffffffffffff'")
    sync(tmp_path)
    assert "from a newer MLflow" in caplog.text
    assert "catches it up" not in caplog.text
    assert [path.name for path in tmp_path.glob("mlflow.db*")] == ["mlflow.db"]


def test_an_sqlite_too_old_for_mlflow_costs_a_warning_and_no_run(run, runs, out, caplog, monkeypatch):
    with monkeypatch.context() as old:
        old.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
        assert not run("method=lda").failed
    assert "needs SQLite 3.31" in caplog.text
    assert "catches it up" not in caplog.text
    sync(out)
    assert list(runs("wine")) == ["lda"]


def test_a_run_shows_its_user_data_duration_and_score(run, runs):
    data = {"data": ROOT / "examples/gestures.csv", "target": "gesture", "case": "trial", "time": "step"}
    results = run("method=[dtw_knn,majority]", window=8, **data)
    found, [verdict] = runs("gestures"), results.verdicts
    best, seconds = found.pop("dtw_knn"), results.scores.query("method == 'dtw_knn'").filter(like="_seconds")
    assert best.info.user_id == best.data.tags["mlflow.user"] == getpass.getuser()
    assert [given.dataset.name for given in best.inputs.dataset_inputs] == ["gestures"]
    assert best.info.end_time - best.info.start_time == pytest.approx(1000 * seconds.sum().sum(), abs=1)
    assert (best.data.params["dataset.window"], best.data.params["dataset.target"]) == ("8", "gesture")
    assert best.data.tags["score"].startswith(f"accuracy {verdict.best_score:.1%}")
    assert best.data.metrics["accuracy_corrected"] == verdict.best_score_corrected
    assert "accuracy_corrected" not in found["majority"].data.metrics


def test_cases_given_from_python_are_not_logged_as_keys(run, runs):
    wine = classlab.load("wine")
    run("method=lda", data=(wine.X.tolist(), wine.y.tolist()))
    assert not {"dataset.X", "dataset.y"} & runs("data")["lda"].data.params.keys()


def test_tags_and_the_experiment_change_with_no_refit(run, runs, out):
    run("method=lda", "mlflow.tags.stage=draft", "mlflow.tags.team=a, b")
    first, fits = runs("wine")["lda"], execute(out / "record.db", "SELECT * FROM fits")
    run("method=lda", "mlflow.tags.stage=final", "mlflow.tags.git.tag=1.10")
    again = runs("wine")["lda"]
    assert again.info.run_id == first.info.run_id
    assert again.data.tags.items() >= {"stage": "final", "team": "a, b", "git.tag": "1.10"}.items()
    run("method=lda", "mlflow.experiment=/Users/ann/wine")
    assert runs("/Users/ann/wine")["lda"].data.metrics == first.data.metrics
    assert execute(out / "record.db", "SELECT * FROM fits") == fits


def test_studies_that_share_an_experiment_keep_their_own_runs(run, client):
    run("method=[lda,majority]", "name=one", "mlflow.experiment=lab")
    run("method=majority", "name=two", "mlflow.experiment=lab")
    found = client.search_runs([client.get_experiment_by_name("lab").experiment_id])
    assert sorted((r.data.tags["study"], r.info.run_name, r.data.tags["standing"]) for r in found) == [
        ("one", "lda", "best"),
        ("one", "majority", "worse"),
        ("two", "majority", "best"),
    ]


def test_a_secret_reaches_no_part_of_the_store(run, runs, out, tmp_path, monkeypatch):
    (tmp_path / "hunter2").mkdir()
    monkeypatch.setenv("SECRET", str(shutil.copy(ROOT / "examples/plants.csv", tmp_path / "hunter2")))
    secret = "${oc.env:SECRET}"
    quoting = {"encode": {}, "SimpleImputer": {"strategy": "constant", "fill_value": secret}, "lda": {}}
    methods = {"lda": {"lda": {}}, "quoting": quoting}
    run({"dataset": {"d": {"path": secret}}, "method": methods, "mlflow": {"tags": {"token": secret}}})
    assert secret in runs("d")["quoting"].data.tags["classlab.error"]
    found = runs("d")["lda"]
    assert found.data.tags["token"] == found.data.params["dataset.path"] == secret
    assert found.data.params["dataset.target"] == "species"
    files = [out / "mlflow.db", *(out / "mlflow.artifacts").rglob("*.*")]
    assert not [path for path in files if b"hunter2" in path.read_bytes()]


def test_a_message_that_quotes_a_secret_gets_its_name_instead(monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    config = {"method": {"m": {"step": {"key": "id-${oc.env:SECRET,none}", "unset": "${oc.env:NO_SUCH,1}"}}}}
    assert concealed("Got 'id-hunter2'.", config) == "Got 'id-${oc.env:SECRET}'."


def test_runs_are_stored_with_the_sql_of_sqlite_3_26(run, monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(path, *arguments, **options):
        connection = connect(path, *arguments, **options)
        if Path(path).name == "record.db":
            connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    run("method=lda")
    assert any(statement.startswith("INSERT INTO runs") for statement in statements)
    assert not [s for s in statements if re.search(r"ON CONFLICT DO UPDATE|\bjson_\w+\(|\bRETURNING\b", s)]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("mlflow.tag.a=b", "tags"),
        ("mlflow.tags=[a]", "mlflow.tags.NAME=VALUE"),
        ("mlflow.experiment=/Users/${oc.env:HOME}", "never sent"),
        ("mlflow=on", "must be a mapping"),
    ],
)
def test_a_wrong_key_is_refused_before_any_work(override, message):
    with pytest.raises(classlab.UserError, match=message):
        studies(Request(overrides=[override]))


def test_each_winner_has_the_current_report_and_a_beaten_one_loses_its_title(
    run, runs, client, tmp_path, monkeypatch
):
    monkeypatch.setattr(rows, "MOST_RUNS_WITH_REPORT", 0)
    for methods in ("majority", "majority,lda", "majority,lda,guess"):
        study = {"dataset": ["wine", "leaf"]}
        known = {
            "majority": {"majority": {}},
            "lda": {"standard": {}, "lda": {}},
            "guess": {"DummyClassifier": {}},
        }
        run(study | {"method": {name: known[name] for name in methods.split(",")}})
    found = runs("wine_leaf")
    for dataset in ("wine", "leaf"):
        winner, beaten = found[f"lda | {dataset}"], found[f"majority | {dataset}"]
        assert (
            report_of(client, winner, tmp_path) == report_of(client, beaten, tmp_path) == "majority lda guess"
        )
        assert (winner.data.tags["standing"], beaten.data.tags["standing"]) == ("best", "worse")
        assert math.isnan(beaten.data.metrics["accuracy_corrected"])


def test_a_run_that_left_the_study_keeps_its_own_report_and_a_deleted_one_stays_deleted(
    run, runs, client, tmp_path
):
    run("method=[lda,majority]")
    client.delete_run(runs("wine")["majority"].info.run_id)
    run("method=[knn,majority]")
    found = runs("wine")
    assert {name: run.data.tags["standing"] for name, run in found.items()} == {
        "lda": "earlier",
        "knn": "best",
    }
    assert report_of(client, found["lda"], tmp_path) == "lda majority"


def test_runs_stored_by_the_released_version_are_synced(out, runs, caplog):
    shutil.copytree(ROOT / "tests/samples/record-1", out, dirs_exist_ok=True)
    assert set(sync(out)["pages"]) == {"lp2", "tracks", "wine"}
    for study, n_runs in execute(out / "record.db", "SELECT study, count(*) FROM runs GROUP BY study"):
        assert [run.info.status for run in runs(study).values()] == ["FINISHED"] * n_runs
    before = (out / "mlflow.db").read_bytes()
    sync(out)
    assert ((out / "mlflow.db").read_bytes(), caplog.messages) == (before, [])


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("range(0.2,2,0.2)", "0.2 0.4 0.6 0.8 1.0 1.2 1.4 1.6 1.8"),
        ("range(0.3,0.9,0.3)", "0.3 0.6"),
        ("range(-0.3,0.15,0.1)", "-0.3 -0.2 -0.1 0.0 0.1"),
        ("sort(range(0.1,0.4,0.1),reverse=true)", "0.3 0.2 0.1"),
        ("range(1,3)", "1 2"),
    ],
)
def test_a_range_gives_the_decimals_that_were_meant(written, values):
    [study] = studies(
        Request(overrides=["method=scrc", f"method.scrc.spherical.alpha={written}"], multirun=True)
    )
    assert list(study.recipes) == [f"scrc alpha={value}" for value in values.split()]
