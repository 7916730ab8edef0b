"""Runs studies from start to finish."""

import logging
import sqlite3
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from classlab.analysis import Analysis
from classlab.plan.fits import Plan
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.publish.tracking.tracker import Tracker
from classlab.store import database, folders
from classlab.store.stored import StoredStudy
from classlab.store.studies import add_study
from classlab.study.study import Study
from classlab.workflow.explain import explain_winners
from classlab.workflow.fitting import Resources, fit_missing
from classlab.workflow.learning import add_learning_curves
from classlab.workflow.publishing import publish
from classlab.workflow.results import Results

log = logging.getLogger("classlab")


def plan_all(studies: Sequence[Study], out: Path, resources: Resources) -> list[Plan]:
    """Check every study before the first is begun."""
    for study in studies:
        folders.check_place(out, study.name)
    return [plan(study, is_local=resources.scheduler is None) for study in studies]


def run(
    plan: Plan, out: Path, resources: Resources, tracker: Tracker, show: Callable[[Results], object]
) -> Results:
    """Do the fits that are missing, and publish the study."""
    name = plan.study.name
    for planned in plan.datasets:
        for note in planned.workload.dataset.notes:
            if note.level != "detail":
                log.info("%s: %s", planned.name, note.text)
    for text in plan.notes:
        if "not saved as a model" in text:  # Known before the fits, and so said before them.
            log.info("%s", text)
    with database.opened(out, create=True) as record:
        tracker.send("prepare")
        fit_missing(record, plan, resources)
        replaced, _ = folders.published(record, name)
        version = add_study(record, out, describe(plan))
        explain = partial(_look_closer, record, resources.local_jobs(plan))
        results = publish(record, out, name, version, tracker, show, None if resources.scheduler else explain)
    if 0 < replaced < version:
        log.info(
            "To get back the study that this replaced: classlab report %s --version %d", out / name, replaced
        )
    return results


def _look_closer(record: sqlite3.Connection, jobs: int, study: StoredStudy, analysis: Analysis) -> None:
    """The further fits that the report gains from, as far as they are cheap."""
    explain_winners(record, jobs, study, analysis)
    add_learning_curves(record, jobs, study, analysis)
