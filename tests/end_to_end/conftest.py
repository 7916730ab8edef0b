import gc
import logging
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import classlab.cli
from classlab.lifetime import kill_family
from classlab.publish.tracking.address import environment, sqlite_uri


@pytest.fixture(scope="session")
def mlflow_of():
    """A client of a result folder's store, or of a server."""
    from mlflow import MlflowClient

    return lambda where: MlflowClient(where if isinstance(where, str) else sqlite_uri(where / "mlflow.db"))


@pytest.fixture(scope="session")
def runs_of(mlflow_of):
    """A study's MLflow runs, by name."""

    def runs(where, study):
        client = mlflow_of(where)
        found = client.search_runs([client.get_experiment_by_name(study).experiment_id])
        return sorted(found, key=lambda run: (run.info.run_name, run.info.start_time))

    return runs


@pytest.fixture
def main(tmp_path, monkeypatch):
    """The command, run in `tmp_path` but in this process, which spares it the imports."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    logger = logging.getLogger("classlab")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logger, name, getattr(logger, name))
    return classlab.cli.main


@pytest.fixture
def port():
    """A free port on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def start(tmp_path):
    """Starts `python -m ...` for the length of the test, and waits for `port` to answer."""
    with ExitStack() as stack:

        def run(*arguments, port=None, cwd=tmp_path, env=None):
            log = stack.enter_context((tmp_path / f"{time.time_ns()}.log").open("w+"))
            command = [sys.executable, "-m", *map(str, arguments)]
            process = subprocess.Popen(
                command, cwd=cwd, env=environment() | (env or {}), stdout=log, stderr=log
            )
            process.said = Path(log.name).read_text
            stack.callback(process.wait)
            stack.callback(kill_family, process.pid)
            while port:
                assert process.poll() is None, process.said()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            return process

        yield run
