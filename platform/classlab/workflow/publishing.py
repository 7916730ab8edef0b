"""A stored study -> its folder of files and its MLflow runs."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from classlab.analysis import Analysis, analyse
from classlab.analysis.importance import frames
from classlab.publish import files
from classlab.publish.tracking.rows import runs_of
from classlab.publish.tracking.tracker import Tracker
from classlab.store import folders
from classlab.store.explanations import with_explanations
from classlab.store.learning import with_learning
from classlab.store.runs import add_runs, read_runs
from classlab.store.stored import StoredStudy
from classlab.store.studies import find_version, read_study
from classlab.workflow.results import Results


def publish(
    record: sqlite3.Connection,
    out: Path,
    name: str,
    version: int,
    tracker: Tracker,
    show: Callable[[Results], object],
    explain: Callable[[StoredStudy, Analysis], object] | None = None,
) -> Results:
    """The verdict is shown first. Then MLflow is written while `explain` works and the report is drawn."""
    is_latest = version == find_version(record, name)
    place = name if is_latest else f"{name}/versions/{version}"
    study = _in_full(record, read_study(record, out, name, version))
    results = Results(study, analyse(study), out / place, (out.absolute(), version))
    show(results)

    known = {run.key for run in read_runs(record, name) if run.status == "FINISHED"}
    add_runs(record, name, runs_of(study, results.analysis, version, known))
    tracker.send("add_runs", current=name)
    if explain:
        explain(study, results.analysis)
        results = replace(results, study=(study := _in_full(record, study)))
    from classlab.publish import report  # Matplotlib is not worth waiting for before the verdict.

    with folders.scratch(out, f"files of {name}") as staged:
        files.write(study, results.analysis, staged)
        for file, frame in frames.files(study, results.analysis).items():
            files.write_csv(frame, staged / file)
        report.write(study, results.analysis, staged)
        if not is_latest or version >= folders.published(record, name)[0]:  # A later version may have won.
            folders.publish(record, staged, out, place, version)
    tracker.send("add_reports")
    tracker.wait()
    return results


def _in_full(record: sqlite3.Connection, study: StoredStudy) -> StoredStudy:
    return with_learning(record, with_explanations(record, study))
