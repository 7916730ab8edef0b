"""Does the fits that the record lacks, storing each as it finishes."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from classlab.execute.local import Outcomes, Work, run_locally
from classlab.execute.machine import default_jobs
from classlab.plan.planner import Plan
from classlab.records import Failure, Fit
from classlab.store.fits import add_fits, stored_keys

_SECONDS_BETWEEN_WRITES = 0.15
_SECONDS_BETWEEN_LINES = 30

log = logging.getLogger("classlab")


@dataclass(frozen=True)
class Resources:
    """Where fits run: on `jobs` local workers (None to choose), or on the Dask cluster at `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def local_jobs(self, plan: Plan) -> int:
        """The most workers to start here."""
        return self.jobs or default_jobs(max(share.memory for share in plan.shares))


def fit_missing(record: sqlite3.Connection, plan: Plan, resources: Resources) -> None:
    """An interruption loses only the fits in flight."""
    keys = plan.keys()
    stored = stored_keys(record, keys)
    log.info("%s: %s fits, %s already stored.", plan.study.name, f"{len(keys):,}", f"{len(stored):,}")
    if len(stored) == len(keys):
        return
    waiting: list[tuple[str, Fit | Failure]] = []
    written = time.monotonic()
    try:
        with (
            closing(_outcomes(plan, plan.work(stored), resources)) as outcomes,
            _bar(len(keys), len(stored)) as bar,
        ):
            for batch in outcomes:
                waiting += [(task.key, result) for task, result in batch]
                if time.monotonic() - written > _SECONDS_BETWEEN_WRITES:
                    if waiting:
                        add_fits(record, waiting)
                    bar.advance(len(waiting))
                    waiting, written = [], time.monotonic()
    finally:
        add_fits(record, waiting)


def _outcomes(plan: Plan, work: Work, resources: Resources) -> Outcomes:
    if resources.scheduler is None:
        return run_locally(work, resources.local_jobs(plan), plan.study.timeout, at_once=bool(resources.jobs))
    from classlab.execute.cluster import run_on_cluster

    code = {module: plan.sources.key([module]) for module in sorted(plan.modules)}
    return run_on_cluster(work, resources.scheduler, code, plan.study.timeout)


class _Bar:
    """A bar on a terminal, and a line now and then in a log. It starts no thread: workers are forked."""

    def __init__(self, progress: Progress, total: int, done: int) -> None:
        self.progress, self.total, self.done = progress, total, done
        self.task = progress.add_task("Fitting", total=total, completed=done)
        self.said = time.monotonic()

    def advance(self, n_fits: int) -> None:
        self.done += n_fits
        self.progress.advance(self.task, n_fits)
        self.progress.refresh()
        if self.progress.disable and time.monotonic() - self.said > _SECONDS_BETWEEN_LINES:
            log.info("%s of %s fits done.", f"{self.done:,}", f"{self.total:,}")
            self.said = time.monotonic()


@contextmanager
def _bar(total: int, done: int) -> Iterator[_Bar]:
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    ) as progress:
        yield _Bar(progress, total, done)
