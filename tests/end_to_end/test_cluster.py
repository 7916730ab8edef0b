import shutil
import sqlite3
import time
from contextlib import closing, suppress

import pytest

import classlab_representation
from classlab.lifetime import kill_family

STUDY = ("+experiment=leaf_scrc", "protocol.repeats=60")


@pytest.fixture
def scheduler(start, port):
    start(
        "distributed.cli.dask_scheduler",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        port=port,
    )
    return f"tcp://127.0.0.1:{port}"


@pytest.fixture
def worker(start, scheduler, tmp_path_factory):
    """Starts one, in a folder of its own, and waits until it has joined."""

    def run(**env):
        options = ("--nthreads", 1, "--no-nanny", "--no-dashboard", "--host", "127.0.0.1")
        process = start(
            "distributed.cli.dask_worker", scheduler, *options, cwd=tmp_path_factory.mktemp("worker"), env=env
        )
        while "Registered to" not in process.said():
            assert process.poll() is None, process.said()
            time.sleep(0.1)
        return process

    return run


def n_stored(out):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{out}/record.db?mode=ro", uri=True)) as record,
    ):
        return record.execute("SELECT count(*) FROM fits").fetchone()[0]
    return 0


def test_a_cluster_that_loses_a_worker_gives_the_serial_predictions(cli, start, scheduler, worker, tmp_path):
    doomed, _ = worker(), worker()
    study = start("classlab", *STUDY, "--scheduler", scheduler, "--out", "cluster")
    while n_stored(tmp_path / "cluster") < 10 and study.poll() is None:
        time.sleep(0.02)
    kill_family(doomed.pid)
    assert n_stored(tmp_path / "cluster") < 180
    assert study.wait() == 0, study.said()
    cli(*STUDY, "--jobs", 1, "--out", "serial")
    cluster, serial = (
        (tmp_path / out / "leaf_scrc/predictions.csv").read_text() for out in ("cluster", "serial")
    )
    assert cluster == serial


def test_a_worker_with_other_plugin_code_is_refused(cli, scheduler, worker, tmp_path):
    edited = shutil.copytree(classlab_representation.__path__[0], tmp_path / "other/classlab_representation")
    (edited / "polar.py").write_text((edited / "polar.py").read_text() + "# Edited.\n")
    worker(PYTHONPATH=str(edited.parent))
    assert (
        "different code for classlab_representation" in cli(*STUDY, "--scheduler", scheduler, status=2).stderr
    )
