import io
import json
import subprocess
import sys
import urllib.request

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import classlab

pytestmark = pytest.mark.xdist_group("own data")
LABELS = ["=1+1", "01", "葉 <b>"]


def plants(n, seed):
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % 3
    frame = pd.DataFrame(rng.normal(4 * np.eye(3)[codes]).round(2), columns=["length", "width", "weight"])
    frame.loc[::11, "width"] = np.nan
    return frame.assign(soil=rng.choice(["clay", "sand"], n), species=np.array(LABELS)[codes])


@pytest.fixture(scope="module")
def home(tmp_path_factory, cli_in):
    """A folder in which a mixed table was studied with the default suite, and the winner fitted."""
    home = tmp_path_factory.mktemp("own")
    plants(60, 0).to_csv(home / "plants (1).csv", sep=";", decimal=",")
    cli_in(home, "--data", "plants (1).csv", "protocol.repeats=2", "--target", "species")
    said = cli_in(home, "fit", "results/plants (1)", "--to", "plants.model").stdout
    (home / "uri").write_text(said.split()[-1])
    return home


@pytest.fixture
def new():
    return plants(12, 1).assign(soil="chalk", note="extra").iloc[:, ::-1]


def test_every_method_of_the_suite_learns_a_mixed_table(home):
    accuracy = pd.read_csv(home / "results/plants (1)/summary.csv").set_index("method").accuracy
    assert accuracy.pop("majority") < 0.4
    assert len(accuracy) >= 6
    assert accuracy.min() > 0.8


def test_predict_matches_columns_by_name_and_meets_unseen_categories(home, cli, tmp_path, new):
    new.to_csv(tmp_path / "new.csv", index=False)
    labelled = pd.read_csv(io.StringIO(cli("predict", home / "plants.model", "new.csv").stdout), dtype=str)
    assert list(labelled)[:4] == ["prediction", *(f"score_{label}" for label in sorted(LABELS))]
    assert list(labelled.prediction) == list(new.species.replace("=1+1", "'=1+1"))
    new.drop(columns="weight").to_csv(tmp_path / "short.csv")
    assert "'weight'" in cli("predict", home / "plants.model", "short.csv", status=2).stderr


def test_fit_and_predict_overwrite_no_input(home, cli_in):
    assert (
        "not a model" in cli_in(home, "fit", "results/plants (1)", "--to", "plants (1).csv", status=2).stderr
    )
    assert (
        "overwrite"
        in cli_in(
            home, "predict", "plants.model", "plants (1).csv", "--to", "plants (1).csv", status=2
        ).stderr
    )


def test_mlflow_loads_and_serves_the_model(home, start, port, new):
    uri, env = (home / "uri").read_text(), {"MLFLOW_TRACKING_URI": f"sqlite:///{home}/results/mlflow.db"}
    env["PATH"] = f"{sys.prefix}/bin:/usr/bin:/bin"
    start(
        "mlflow", "models", "serve", "-m", uri, "--env-manager", "local", "--port", port, port=port, env=env
    )
    body = json.dumps({"dataframe_split": json.loads(new.to_json(orient="split", index=False))}).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/invocations", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as reply:
        assert [case["prediction"] for case in json.load(reply)["predictions"]] == list(new.species)


def test_an_edited_file_is_noticed_by_the_same_line_and_by_reproduce(cli, tmp_path):
    line = ("--data", "a.csv", "--target", "species", "method=lda")
    plants(30, 0).to_csv(tmp_path / "a.csv", index=False)
    cli(*line)
    plants(30, 1).to_csv(tmp_path / "a.csv", index=False)
    assert "a has changed" in cli("reproduce", "results/a", status=1).stdout
    assert ", 0 already stored" in cli(*line).stderr


def test_a_notebook_gives_a_frame_and_estimators_and_gets_tables(tmp_path):
    methods = {"mine": make_pipeline(StandardScaler(), KNeighborsClassifier(3)), "steps": {"lda": {}}}
    results = classlab.run({"method": methods}, data=plants(45, 0), target="species", out=tmp_path)
    assert list(results.summary.method) == ["mine", "steps"]
    assert results.scores.accuracy.mean() > 0.9
    assert "<table" in results._repr_html_()


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text("import classlab\nprint(classlab.run('method=lda', jobs=2))")
    assert (
        subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True).count("lda scores")
        == 1
    )
