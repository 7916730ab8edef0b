"""Kill a study at random moments, run the same line again, and compare with a run that was left alone.

python benchmarks/faults.py [--kills N] [--seed N]
"""

import argparse
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

STUDY = [sys.executable, "-m", "classlab", "+experiment=leaf_scrc", "--jobs", "2"]
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def query(database: Path, sql: str) -> list:
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{database}?mode=rw", uri=True)) as db,
    ):
        return [row[0] for row in db.execute(sql)]
    return []


def survivors(folder: Path) -> list[psutil.Process]:
    """The processes that still work in the folder after a few seconds."""
    for _ in range(100):
        if not (found := [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]):
            break
        time.sleep(0.05)
    return found


def finish(folder: Path) -> tuple[bytes, str]:
    done = subprocess.run(STUDY, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr  # noqa: PT018
    assert query(folder / "results/mlflow.db", "SELECT status FROM runs") == ["FINISHED"] * 3
    assert len(list(folder.glob("results/mlflow.artifacts/*/*/artifacts/report.html"))) == 3
    return (folder / "results/leaf_scrc/predictions.csv").read_bytes(), done.stderr


def kill_and_resume(folder: Path, delay: float, number: signal.Signals, expected: bytes) -> str:
    """Returns the stage at which the study was struck."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(STUDY, cwd=folder, stdout=quiet, stderr=quiet, start_new_session=True)
    time.sleep(delay)
    (os.killpg if number == signal.SIGINT else os.kill)(
        process.pid, number
    )  # Ctrl-C reaches the workers too.
    assert process.wait(30) in (0, -number, 128 + number), f"exit status {process.returncode}"
    assert not survivors(folder), "a process outlived its command"
    n_stored = len(query(folder / "results/record.db", "SELECT key FROM fits"))
    has_store = (folder / "results/mlflow.db").exists()
    predictions, said = finish(folder)
    assert predictions == expected, "the predictions differ"
    assert f"{n_stored} already stored" in said or "Nothing has changed" in said, said
    stage = (
        "before the first fit" if not n_stored else "among the fits" if n_stored < 60 else "after the fits"
    )
    return f"{stage}, {'with' if has_store else 'without'} an MLflow store"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    draw, stages = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        expected, _ = finish(Path(folder))
        seconds = time.perf_counter() - start
    for index in range(options.kills):
        # One moment in each equal part of the run, so that even a few kills meet every stage.
        delay, number = seconds * (index + draw.random()) / options.kills, draw.choice(SIGNALS)
        print(f"{number.name} after {delay:.2f} of {seconds:.2f} s", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            stages[kill_and_resume(Path(folder).resolve(), delay, number, expected)] += 1
    print(f"All {options.kills} resumed with the same predictions.")
    print(*(f"{count:4} {stage}" for stage, count in stages.items()), sep="\n")


if __name__ == "__main__":
    main()
