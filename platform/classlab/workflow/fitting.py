"""Does the fits that the record lacks, storing each as it finishes."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from classlab.execute.local import Outcomes, Work, run_locally
from classlab.execute.machine import default_jobs
from classlab.plan.fits import Plan
from classlab.records import Failure, Fit
from classlab.store.fits import add_fits, read_members, stored_keys
from classlab.study.interpolation import concealed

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
        return self.jobs or default_jobs(max(planned.memory for planned in plan.datasets))


def finished_keys(record: sqlite3.Connection, plan: Plan) -> set[str]:
    """The fits that need not be done again. A blend's member must have kept its held-out probabilities."""
    stored = stored_keys(record, plan.keys())
    members = [key for key in plan.member_keys(stored) if key in stored]
    return stored - set(members) | stored_keys(record, members, "held_out")


def fit_missing(record: sqlite3.Connection, plan: Plan, resources: Resources) -> None:
    """First the methods, then their blends. An interruption loses only the fits in flight."""
    n_fits, stored = len(plan.keys()), finished_keys(record, plan)
    log.info("%s: %s fits, %s already stored.", plan.study.name, f"{n_fits:,}", f"{len(stored):,}")
    if len(stored) < n_fits:
        with _bar(n_fits, len(stored)) as bar:
            if work := plan.work(stored):
                _store(record, plan, _outcomes(plan, work, resources), bar)
            for work in plan.blends(stored, partial(read_members, record)):
                _store(record, plan, _outcomes(plan, work, resources), bar)


def _store(record: sqlite3.Connection, plan: Plan, outcomes: Outcomes, bar: "_Bar") -> None:
    waiting: list[tuple[str, Fit | Failure]] = []
    written = time.monotonic()
    try:
        with closing(outcomes):
            for batch in outcomes:
                waiting += [(task.key, _without_secrets(result, plan)) for task, result in batch]
                bar.advance(len(batch))
                if waiting and time.monotonic() - written > _SECONDS_BETWEEN_WRITES:
                    add_fits(record, waiting)
                    waiting, written = [], time.monotonic()
    finally:
        add_fits(record, waiting)


def _without_secrets(result: Fit | Failure, plan: Plan) -> Fit | Failure:
    """An error may quote a parameter whose value came from the environment."""
    hide = partial(concealed, config=plan.study.config)
    if isinstance(result, Failure):
        return Failure(hide(result.message), hide(result.traceback))
    return replace(result, warnings=tuple(map(hide, result.warnings))) if result.warnings else result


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
        self.said = self.drawn = time.monotonic()

    def advance(self, n_fits: int) -> None:
        self.done += n_fits
        self.progress.advance(self.task, n_fits)
        if time.monotonic() - self.drawn > _SECONDS_BETWEEN_WRITES:
            self.progress.refresh()
            self.drawn = time.monotonic()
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
