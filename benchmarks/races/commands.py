"""Other commands, each as a whole process, beside the nearest thing that a user has today."""

import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import psutil
from process import Timed, timed
from race import Race, mostly_equal
from sklearn.datasets import make_classification

SCRIPT = Path(__file__).parents[1] / "scripts" / "own_data.py"
OURS, THEIRS = "-m classlab", str(SCRIPT)
IMPORT_HYDRA = ["-c", "import hydra"]


def table():
    X, y = make_classification(400, 12, n_informative=6, n_classes=4, class_sep=2, random_state=1)
    return (pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(index=False),)


def arguments(line):
    return [sys.executable, *(line.split() if isinstance(line, str) else line)]


def prepared(content, lines):
    """A temporary folder that holds the table, and in which these lines were run."""
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "table.csv").write_text(content)
    for line in lines:
        timed(arguments(line), folder.name)
    return folder


def command(line, before=(), read=lambda folder: None, status=0):
    """A contestant that runs `line` in a folder where the lines `before` were run."""

    def contestant(content):
        folder = prepared(content, before)

        def call():
            return replace(timed(arguments(line), folder.name, status=status), answer=read(Path(folder.name)))

        return call

    return contestant


def server(line, before):
    """A contestant that is timed until it serves its first page."""

    def contestant(content):
        folder = prepared(content, [before])

        def call():
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            start, quiet = time.perf_counter(), subprocess.DEVNULL
            process = psutil.Popen(
                arguments(f"{line} --port {port}"), cwd=folder.name, stdout=quiet, stderr=quiet
            )
            while process.poll() is None and not serves(port):
                time.sleep(0.05)
            seconds, family = time.perf_counter() - start, [process, *process.children(recursive=True)]
            megabytes = sum(member.memory_info().rss for member in family) / 2**20
            for member in family:
                member.kill()
            process.wait()
            return Timed(seconds, megabytes)

        return call

    return contestant


def serves(port):
    with (
        suppress(OSError),
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/"),
    ):
        return True
    return False


def labels(folder):
    return pd.read_csv(folder / "labels.csv").prediction.to_numpy()


def race(name, ours, peer, theirs, agree=lambda ours, theirs: ours is theirs is None, target=1):
    return Race(name, table, ours, {peer: theirs}, agree, target)


SVM = f"{OURS} --data table.csv --target label method=svm"
OUR_FIT = f"{OURS} fit results/table --to table.model"
THEIR_FIT = f"{THEIRS} fit table.csv label"
RACES = [
    race("`--help`", command(f"{OURS} --help"), "`import hydra`", command(IMPORT_HYDRA)),
    race("`list`", command(f"{OURS} list"), "`import hydra`", command(IMPORT_HYDRA)),
    race("A mistyped command", command(f"{OURS} lsit", status=2), "`import hydra`", command(IMPORT_HYDRA)),
    race("`fit`, MLflow included", command(OUR_FIT, [SVM]), "script", command(THEIR_FIT), target=2),
    race(
        "`predict`",
        command(f"{OURS} predict table.model table.csv --to labels.csv", [SVM, OUR_FIT], labels),
        "script",
        command(f"{THEIRS} predict table.csv", [THEIR_FIT], labels),
        mostly_equal,
    ),
    race(
        "`ui`, until its first page",
        server(f"{OURS} ui", SVM),
        "`mlflow ui`",
        server("-m mlflow ui --backend-store-uri sqlite:///mlflow.db", THEIR_FIT),
        target=2,
    ),
]
