"""Runs tasks on worker processes of this machine."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from functools import cached_property
from multiprocessing.connection import wait

from classlab.execute.compiling import load_kernels
from classlab.execute.worker import Outcome, Worker, packed
from classlab.fit.task import Task, Workload

Work = Sequence[tuple[Workload, Sequence[Task]]]
Outcomes = Generator[list[Outcome], None, None]
"""What finished since the last yield. It yields every so often even if nothing did."""

TICK_SECONDS = 0.1
_SECONDS_A_BATCH = 0.2
_SECONDS_ALONE = 0.3


class Backlog:
    """The tasks of one workload that no worker has. Quick ones go out in batches."""

    def __init__(self, workload: Workload, tasks: Iterable[Task]) -> None:
        self.workload = workload
        self.tasks = deque(tasks)
        self._n_done = 0
        self._seconds = 1e-9

    @cached_property
    def packed(self) -> bytes:
        """The workload, for a worker."""
        return packed(self.workload)

    def note(self, n_done: int, seconds: float) -> None:
        """Learn how long tasks take."""
        self._n_done += n_done
        self._seconds += seconds

    def batch(self, n_workers: int) -> list[Task]:
        """The next tasks: a moment's work, and no more than leaves the other workers their share."""
        in_a_moment = int(_SECONDS_A_BATCH * self._n_done / self._seconds)
        size = max(1, min(in_a_moment, 2 * self._n_done, len(self.tasks) // n_workers))
        return [self.tasks.popleft() for _ in range(size)]


def run_locally(work: Work, jobs: int, timeout: float | None, at_once: bool = False) -> Outcomes:
    """Up to `jobs` workers. Unless `at_once`, a study that ends in a moment gets only one."""
    methods = (method for workload, _ in work for method in workload.methods.values())
    load_kernels(methods, at_once=jobs > 1)  # Compiled here, once, for all workers.
    backlogs = [Backlog(workload, tasks) for workload, tasks in work]
    idle: list[Worker] = []
    busy: dict[Worker, tuple[Backlog, int, float]] = {}
    start = time.monotonic()
    try:
        while busy or any(backlog.tasks for backlog in backlogs):
            allowed = jobs if at_once or time.monotonic() - start > _SECONDS_ALONE else 1
            for backlog in backlogs:
                while backlog.tasks and len(busy) < allowed:
                    content, batch = backlog.packed, backlog.batch(jobs)
                    worker = idle.pop() if idle else Worker(timeout)
                    busy[worker] = backlog, len(batch), time.monotonic()
                    worker.give(content, batch)
            wait([worker.connection for worker in busy], TICK_SECONDS)
            outcomes = [outcome for worker in busy for outcome in worker.collect()]
            for worker in [worker for worker in busy if not (worker.tasks and worker.is_alive)]:
                backlog, size, given = busy.pop(worker)
                backlog.note(size - len(worker.tasks), time.monotonic() - given)
                backlog.tasks.extendleft(reversed(worker.tasks))
                idle += [worker] if worker.is_alive else []
            yield outcomes
    finally:
        for worker in (*idle, *busy):
            worker.stop()
