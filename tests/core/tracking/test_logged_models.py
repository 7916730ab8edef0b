import json
import zipfile
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.pyfunc.scoring_server import invocations

import classlab
from classlab.cli import fit
from classlab.cli.parser import parse

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROOT = Path(__file__).parents[3]


@pytest.fixture
def logged(run, out, tmp_path, capsys):
    """Study, fit and log: the saved model, and MLflow's."""

    def of(method, **data):
        name = run(f"method={method}", **data).study.name
        assert fit.main(parse(["fit", str(out / name), "--to", str(tmp_path / "m.model")])[1]) == 0
        uri = capsys.readouterr().out.split()[-1]
        return classlab.load_model(tmp_path / "m.model"), mlflow.pyfunc.load_model(uri)

    yield of
    mlflow.set_tracking_uri(None)


def answer(served, **payload):
    """What MLflow's server replies."""
    reply = invocations(json.dumps(payload), "application/json", served, served.metadata.get_input_schema())
    return pd.DataFrame(json.loads(reply.response, parse_constant=pytest.fail)["predictions"])


def payloads(frame):
    records = json.loads(frame.to_json(orient="records"))
    return [
        {"instances": records},
        {"inputs": records},
        {"inputs": {name: [record[name] for record in records] for name in frame}},
        {"dataframe_records": records},
        {"dataframe_split": json.loads(frame.to_json(orient="split"))},
    ]


def assert_same(given, expected):
    scores = list(expected.filter(like="score_"))
    assert list(given.prediction) == list(expected.prediction)
    assert list(given.warning) == list(expected.warning)
    np.testing.assert_allclose(given[scores], expected[scores], rtol=1e-6)
    np.testing.assert_allclose(given[scores].sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("columns", [["age", "share", "soil", "plot"], ["soil"]], ids=["mixed", "words"])
def test_every_payload_serves_a_table_with_categories_and_gaps(logged, columns):
    rng, codes = np.random.default_rng(0), np.arange(60) % 3
    frame = pd.DataFrame(
        {
            "age": 10 * codes + rng.integers(20, size=60),
            "share": [f"{value:.1f}%" for value in rng.normal(20 + codes)],
            "soil": np.array(["clay", "sand", "peat"])[(codes + (rng.random(60) < 0.2)) % 3],
            "plot": rng.choice(["01", "02", "x"], 60),
        }
    )[columns]
    model, served = logged("lda", data=frame.assign(kind=np.array(["a", "b", "葉"])[codes]), target="kind")
    assert served.metadata.get_input_schema().required_input_names() == columns
    assert served.metadata.get_output_schema().input_names()[:4] == [
        "prediction",
        "score_a",
        "score_b",
        "score_葉",
    ]
    whole = frame.iloc[:5, ::-1]
    with_gaps = whole.replace({"soil": {"clay": "chalk"}}).mask(np.eye(5, len(columns), dtype=bool))
    for new in (whole, with_gaps, whole[:1], *[with_gaps[:1]] * (len(columns) > 1)):
        assert_same(served.predict(new), expected := model.label(new))
        for payload in payloads(new):
            assert_same(answer(served, **payload), expected)


def test_series_are_served_from_a_long_table_or_from_lists(logged):
    table = pd.read_csv(ROOT / "examples/gestures.csv")
    model, served = logged("channel_stats", data=table, target="gesture", case="trial", time="step")
    new = table[table.trial.isin([1, 2, 9])].drop(columns="gesture")
    cases = new.groupby("trial")[["x", "y"]].agg(list)
    assert cases.x.map(len).nunique() > 1
    for payload in [*payloads(new.sample(frac=1, random_state=0).sort_values("trial")), *payloads(cases)[1:]]:
        assert_same(answer(served, **payload), model.label(new))
    assert_same(answer(served, **payloads(cases[:1])[0]), model.label(new)[:1])


@pytest.mark.parametrize(("method", "shape"), [("lda", (30, 4)), ("channel_stats", (30, 2, 12))])
def test_arrays_are_served_as_tensors(logged, method, shape):
    X, y = np.random.default_rng(0).normal(size=shape), np.arange(30) % 2
    X[y == 1] += 1
    model, served = logged(method, data=(X, y))
    assert_same(served.predict(X), expected := model.label(X))
    for key in ("instances", "inputs"):
        assert_same(answer(served, **{key: X.tolist()}), expected)


def test_no_index_is_asked_for_classlab(logged, out):
    logged("lda")
    [listed] = out.rglob("requirements.txt")
    [wheel] = [line for line in listed.read_text().split() if "==" not in line or "classlab" in line]
    with zipfile.ZipFile(listed.parent / wheel) as file:
        assert {"classlab/serving.py", "classlab/conf/config.yaml", "classlab_svm/svm.py"} <= {
            *file.namelist()
        }
        assert not [name for name in file.namelist() if name.startswith("sklearn") or name.endswith(".pth")]


def test_a_model_logged_by_the_released_version_still_loads(tmp_path):
    samples, X = ROOT / "tests/samples/model-1", classlab.load("wine").X
    options = {"loader_module": "classlab.model", "pip_requirements": ["classlab==0.2.0"]}
    mlflow.pyfunc.save_model(tmp_path / "m", data_path=samples / "wine.lda.model", **options)
    expected = json.loads((samples / "predictions.json").read_text())["wine.lda"]
    assert list(mlflow.pyfunc.load_model(str(tmp_path / "m")).predict(X[:: len(X) // 12])) == expected
