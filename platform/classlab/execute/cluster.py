"""Runs tasks on a Dask cluster, which needs no file system in common with this machine."""

import logging
import multiprocessing
import threading
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from classlab.errors import UserError
from classlab.execute.local import TICK_SECONDS, Backlog, Outcomes, Work
from classlab.execute.worker import Outcome, Worker
from classlab.fit.task import Task
from classlab.records import Failure
from classlab.sources import Sources

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 30


def run_on_cluster(work: Work, address: str, code: Mapping[str, str], timeout: float | None) -> Outcomes:
    """`code` is the fingerprint of each package that the fits use; a worker whose own differ is refused."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("--scheduler needs Dask: install classlab with its extra, [dask].") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.run(_check_code, code)
        except ImportError as error:
            raise UserError(
                f"A worker of {address} cannot import classlab ({error}). Install it there."
            ) from error
        yield from _run(client, [Backlog(workload, tasks) for workload, tasks in work], code, timeout)


def _run(
    client: Any, backlogs: Sequence[Backlog], code: Mapping[str, str], timeout: float | None
) -> Outcomes:
    import distributed

    # A task's result, not scattered data: the scheduler can hand it out again when workers are lost.
    sent = {backlog: client.submit(bytes, backlog.packed, pure=False) for backlog in backlogs}
    running: dict[Any, tuple[Backlog, list[Task]]] = {}
    n_threads, counted, some_done = 1, 0.0, threading.Event()
    if not client.nthreads():
        logging.getLogger("classlab").info("The cluster has no worker yet. Waiting for one.")
    while running or any(backlog.tasks for backlog in backlogs):
        if time.monotonic() - counted > 1:
            n_threads, counted = max(1, sum(client.nthreads().values())), time.monotonic()
        for backlog in backlogs:
            while backlog.tasks and len(running) < 2 * n_threads:
                batch = backlog.batch(n_threads)
                job = _Job(sent[backlog].key, batch, code, timeout)
                running[future := client.submit(job, sent[backlog], pure=False)] = backlog, batch
                future.add_done_callback(lambda _: some_done.set())
        some_done.wait(TICK_SECONDS)
        some_done.clear()
        outcomes: list[Outcome] = []
        for future in [future for future in running if future.done()]:
            backlog, batch = running.pop(future)
            try:
                results, seconds = future.result()
            except distributed.KilledWorker as error:
                results, seconds = [Failure(f"Dask lost every worker that ran it: {error}")] * len(batch), 1.0
            except distributed.CancelledError as error:
                raise ConnectionError("the Dask scheduler has gone") from error
            backlog.note(len(batch), seconds)
            outcomes += zip(batch, results, strict=True)
        yield outcomes


def _check_code(expected: Mapping[str, str]) -> None:
    from distributed import get_worker

    sources = Sources()
    if differing := [package for package, key in expected.items() if sources.key([package]) != key]:
        where = ""
        with suppress(ValueError):
            where = f" {get_worker().address}"
        raise UserError(
            f"The Dask worker{where} has different code for {', '.join(differing)}, or other versions of "
            "the libraries under it. Install the same on every worker and restart them."
        )


class _Lane:
    """A Dask thread's fitting process, which lives on while batches keep coming."""

    of_thread = threading.local()

    def __init__(self, workload_key: str, workload: bytes) -> None:
        self.workload_key, self.workload = workload_key, workload
        self.worker: Worker | None = None
        self.lock = threading.Lock()
        self.retirement: threading.Timer | None = None

    def retire(self) -> None:
        with self.lock:
            if self.worker is not None:
                self.worker.stop()

    def run(self, tasks: Sequence[Task], timeout: float | None) -> list[Any]:
        if self.retirement is not None:
            self.retirement.cancel()
        multiprocessing.current_process().daemon = False  # Dask's workers are daemons, barred from children.
        results: list[Any] = []
        with self.lock:
            while len(results) < len(tasks):
                if self.worker is None or not self.worker.is_alive:
                    self.worker = Worker(timeout, may_fork=False)
                if not self.worker.tasks:
                    self.worker.give(self.workload, tasks[len(results) :])
                wait([self.worker.connection], TICK_SECONDS)
                results += [result for _, result in self.worker.collect()]
        self.retirement = threading.Timer(_IDLE_SECONDS, self.retire)
        self.retirement.daemon = True
        self.retirement.start()
        return results


class _Job:
    """A batch as Dask runs it."""

    def __init__(
        self, workload_key: str, tasks: Sequence[Task], code: Mapping[str, str], timeout: float | None
    ) -> None:
        self.workload_key, self.tasks, self.code, self.timeout = workload_key, tasks, code, timeout

    def __call__(self, workload: bytes) -> tuple[list[Any], float]:
        lane = getattr(_Lane.of_thread, "lane", None)
        if lane is None or lane.workload_key != self.workload_key:
            _check_code(self.code)  # A worker may have joined since the study began.
            if lane is not None:
                lane.retire()
            lane = _Lane.of_thread.lane = _Lane(self.workload_key, workload)
        results = lane.run(self.tasks, self.timeout)
        return results, sum(getattr(result, "fit_seconds", TICK_SECONDS) for result in results)
