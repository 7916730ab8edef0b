import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd


def test_a_killed_study_resumes_to_the_same_predictions(request):
    command = [sys.executable, request.config.rootpath / "benchmarks/faults.py", "--kills", "3"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "All 3 resumed" in done.stdout, done.stderr


def test_a_full_disk_stops_the_study_with_a_message_and_the_same_line_finishes_it(cli, tmp_path):
    line = ("+experiment=leaf_scrc", "method=crc")
    full = cli(*line, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2))
    assert "Cannot read or write" in full.stderr
    assert "warning" not in cli(*line).stderr
    assert pd.read_csv(tmp_path / "results/leaf_scrc/summary.csv").status.tolist() == ["ok"]


def test_a_failed_fit_is_shown_and_retried_while_the_rest_are_kept(cli, tmp_path, runs_of):
    line = (
        "method=[lda,extra_trees]",
        "method.extra_trees.extra_trees.n_estimators=600",
        "protocol.repeats=1",
    )
    assert (
        "extra_trees failed on 1 of 1 split of wine: Timed out" in cli(*line, "timeout=0.25", status=1).stdout
    )
    assert [run.info.status for run in runs_of(tmp_path / "results", "wine")] == ["FAILED", "FINISHED"]
    assert "2 fits, 1 already stored" in cli(*line).stderr
    assert [run.info.status for run in runs_of(tmp_path / "results", "wine")] == ["FINISHED", "FINISHED"]


def test_eight_commands_share_a_new_folder(start, tmp_path, runs_of):
    commands = [start("classlab", "method=lda", f"name=s{n % 4}", f"seed={n % 2}") for n in range(8)]
    for command in commands:
        assert command.wait() == 0, command.said()
        assert "warning" not in command.said()
    for name in ("s0", "s1", "s2", "s3"):
        assert len(pd.read_csv(tmp_path / "results" / name / "predictions.csv")) == 2 * 178
        assert [run.info.status for run in runs_of(tmp_path / "results", name)] == ["FINISHED"]


def test_a_record_from_a_newer_version_is_refused_and_left_alone(cli, tmp_path):
    (tmp_path / "results").mkdir()
    with closing(sqlite3.connect(record := tmp_path / "results/record.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = record.read_bytes()
    assert "Upgrade classlab" in cli(status=2).stderr
    assert record.read_bytes() == before
