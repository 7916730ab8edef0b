"""Every other command, as a whole process, beside the nearest thing that a user has today."""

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
STUDY = f"{OURS} --data table.csv --target label"
IMPORT_HYDRA = ["-c", "import hydra"]
CHECK_SVC = (
    "import sklearn.svm as s, sklearn.utils.estimator_checks as c; c.check_estimator(s.SVC(), on_fail=None)"
)


def table():
    X, y = make_classification(400, 12, n_informative=6, n_classes=4, class_sep=2, random_state=1)
    return (pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(index=False),)


def command(line, before=(), read=lambda folder: None, status=0, fresh=False):
    """A contestant that runs `line` in a folder where the lines `before` were run."""

    def contestant(content):
        def arguments(line):
            return [sys.executable, *(line.split() if isinstance(line, str) else line)]

        def prepared():
            folder = tempfile.TemporaryDirectory()
            Path(folder.name, "table.csv").write_text(content)
            for earlier in before:
                timed(arguments(earlier), folder.name)
            return folder

        kept = prepared()

        def call():
            folder = prepared() if fresh else kept
            return replace(timed(arguments(line), folder.name, status=status), answer=read(Path(folder.name)))

        return call

    return contestant


def server(line, before):
    """A contestant that is timed until it serves its first page."""

    def contestant(content):
        folder = tempfile.TemporaryDirectory()
        Path(folder.name, "table.csv").write_text(content)
        timed([sys.executable, *before.split()], folder.name)

        def call():
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            start, quiet = time.perf_counter(), subprocess.DEVNULL
            arguments = [sys.executable, *line.split(), "--port", str(port)]
            process = psutil.Popen(arguments, cwd=folder.name, stdout=quiet, stderr=quiet)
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


def best_of(file):
    return lambda folder: pd.read_csv(folder / file).accuracy.max()


def labels(folder):
    return pd.read_csv(folder / "labels.csv").prediction.to_numpy()


def race(name, ours, peer, theirs, agree=lambda ours, theirs: ours is theirs is None, target=1):
    return Race(name, table, ours, {peer: theirs}, agree, target)


SVM, OUR_FIT = f"{STUDY} method=svm", f"{OURS} fit results/table --to table.model"
COMPARE, THEIR_FIT = f"{THEIRS} compare table.csv label", f"{THEIRS} fit table.csv label"
RACES = [
    race("`--help`", command(f"{OURS} --help"), "`import hydra`", command(IMPORT_HYDRA)),
    race("`list`", command(f"{OURS} list"), "`import hydra`", command(IMPORT_HYDRA)),
    race("A mistyped command", command(f"{OURS} lsit", status=2), "`import hydra`", command(IMPORT_HYDRA)),
    race("`completion`", command(f"{OURS} completion bash"), "`import hydra`", command(IMPORT_HYDRA)),
    race("`new`", command(f"{OURS} new idea", fresh=True), "`import hydra`", command(IMPORT_HYDRA)),
    race("`describe svm`", command(f"{OURS} describe svm"), "pydoc", command("-m pydoc sklearn.svm.SVC")),
    race("`check svm`", command(f"{OURS} check svm"), "`check_estimator`", command(["-c", CHECK_SVC])),
    race(
        "`--data`, 400 cases, the default suite",
        command(STUDY, read=best_of("results/table/summary.csv"), fresh=True),
        "script",
        command(COMPARE, read=best_of("summary.csv"), fresh=True),
        lambda ours, theirs: abs(ours - theirs) < 0.02,
        target=2,
    ),
    race("`plan` of it", command(STUDY.replace(OURS, f"{OURS} plan")), "script, run", command(COMPARE)),
    race(
        "`report` of it", command(f"{OURS} report results/table", [STUDY]), "script, again", command(COMPARE)
    ),
    race(
        "`reproduce` it",
        command(f"{OURS} reproduce results/table", [STUDY]),
        "script, again",
        command(COMPARE),
    ),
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
