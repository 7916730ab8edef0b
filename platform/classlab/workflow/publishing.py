"""A stored study -> its folder of files and its MLflow runs."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from classlab.analysis import analyse
from classlab.publish import files
from classlab.publish.tracking.rows import runs_of
from classlab.publish.tracking.tracker import Tracker
from classlab.store import folders
from classlab.store.runs import add_runs, read_runs
from classlab.store.studies import find_version, read_study
from classlab.workflow.results import Results


def publish(
    record: sqlite3.Connection,
    out: Path,
    name: str,
    version: int,
    tracker: Tracker,
    show: Callable[[Results], object],
) -> Results:
    """The verdict is shown first. Then MLflow is written while the report is drawn."""
    is_latest = version == find_version(record, name)
    place = name if is_latest else f"{name}/versions/{version}"
    study = read_study(record, out, name, version)
    results = Results(study, analyse(study), out / place)
    show(results)

    known = {run.key for run in read_runs(record, name) if run.status == "FINISHED"}
    add_runs(record, name, runs_of(study, results.analysis, version, known))
    tracker.send("add_runs", current=name)
    from classlab.publish import report  # Matplotlib is not worth waiting for before the verdict.

    with folders.scratch(out, f"files of {name}") as staged:
        files.write(study, results.analysis, staged)
        report.write(study, results.analysis, staged)
        if not is_latest or version >= folders.published(record, name)[0]:  # A later version may have won.
            folders.publish(record, staged, out, place, version)
    tracker.send("add_reports")
    tracker.wait()
    return results
