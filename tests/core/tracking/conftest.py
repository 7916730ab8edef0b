import io
import json
import logging
import os
from contextlib import nullcontext
from unittest import mock

import pytest

import classlab
from classlab.publish.tracking import tracker
from classlab.publish.tracking.address import environment, sqlite_uri


@pytest.fixture(autouse=True)
def service_in_this_process(monkeypatch):
    """The real tracker and service with no process between them, which spares each study MLflow's import."""
    from classlab.publish.tracking.service import Service

    def start(self, out, local=False):
        self.uri, self._said, self._errors = None, set(), nullcontext()
        self._process = mock.MagicMock()
        service = Service(out.absolute(), replies := io.StringIO())
        self._process.stdin.write = lambda line: service.obey(*json.loads(line))
        self._process.stdout.readline = lambda: replies.getvalue().splitlines()[-1]

    monkeypatch.setattr(tracker.Tracker, "__init__", start)
    monkeypatch.setattr(logging.getLogger("classlab"), "propagate", True)
    with mock.patch.dict(os.environ, environment()):
        yield


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from classlab.publish.tracking.local_store import open_store

    open_store(folder := tmp_path_factory.mktemp("store"), pytest.fail)
    return (folder / "mlflow.db").read_bytes()


@pytest.fixture
def out(tmp_path, empty_store):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/mlflow.db").write_bytes(empty_store)
    return tmp_path / "results"


@pytest.fixture
def run(out, monkeypatch):
    """A quick study. Its report is one line that names its methods, since drawing takes most of the time."""

    def write(study, analysis, folder):
        (folder / "report.html").write_text(" ".join(study.methods))

    monkeypatch.setattr("classlab.publish.report.write", write)
    return lambda *line, **data: classlab.run(*line, "protocol.repeats=3", out=out, jobs=1, **data)


@pytest.fixture
def client(out):
    from mlflow import MlflowClient

    return MlflowClient(sqlite_uri(out / "mlflow.db"))


@pytest.fixture
def runs(client):
    """An experiment's runs, by name."""

    def of(experiment):
        found = client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
        assert len({run.info.run_name for run in found}) == len(found)
        return {run.info.run_name: run for run in found}

    return of
