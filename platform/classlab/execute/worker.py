"""A process that fits. Fits always run in one, so that a crash or a hang costs only its own fit."""

import gc
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from classlab.errors import UserError
from classlab.execute.compiling import load_kernels
from classlab.fit.task import Runner, Task, Workload
from classlab.forks import can_fork
from classlab.lifetime import kill_family, obey_parent
from classlab.records import Failure, Fit

Outcome = tuple[Task, Fit | Failure]

_ONE_THREAD = {
    f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
}
_READY = "ready"


def packed(workload: Workload) -> bytes:
    """A workload for another process. Classes from a notebook travel by value."""
    try:
        return bytes(cloudpickle.dumps(workload))
    except Exception as error:
        raise UserError(f"A method cannot be sent to a worker process: {error}") from error


class Worker:
    """The coordinator's end: hands over tasks, and turns silence or death into one task's failure."""

    def __init__(self, timeout: float | None, may_fork: bool = True) -> None:
        self.timeout = timeout
        self.tasks: deque[Task] = deque()
        self.deadline: float | None = None
        self.is_alive = True
        self._workload: bytes | None = None
        # A fork starts with every library imported. Elsewhere, loky's processes need no `__main__` guard.
        forks = may_fork and can_fork()
        context: Any = multiprocessing.get_context("fork") if forks else _loky_context()
        self.connection, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, os.getpid()), **({} if forks else {"env": _ONE_THREAD})
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*multi-threaded.*", DeprecationWarning)
            self._process.start()
        theirs.close()

    def give(self, workload: bytes, tasks: Sequence[Task]) -> None:
        """Start on these tasks, in order."""
        self.tasks.extend(tasks)
        try:
            self.connection.send((None if workload is self._workload else workload, tasks))
        except OSError:
            return  # It has died, which `collect` reports.
        self._workload = workload

    def collect(self) -> Iterator[Outcome]:
        """What has finished. After a crash or a timeout, `is_alive` is False and `tasks` holds the rest."""
        try:
            while self.tasks and self.connection.poll():
                message = self.connection.recv()
                self.deadline = None if self.timeout is None else time.monotonic() + self.timeout
                if not isinstance(message, str):
                    yield self.tasks.popleft(), message
        except (EOFError, OSError):
            self._process.join(1)
            yield self._give_up(f"The worker process died ({_cause(self._process.exitcode)})")
        else:
            if self.tasks and self.deadline is not None and time.monotonic() > self.deadline:
                yield self._give_up(f"Timed out after {self.timeout:g} s (timeout)")
        if not self.tasks:
            self.deadline = None

    def _give_up(self, reason: str) -> Outcome:
        self.stop()
        return self.tasks.popleft(), Failure(reason)

    def stop(self) -> None:
        """End the process, and any that its fits started."""
        if self.is_alive:
            self.is_alive = False
            kill_family(self._process.pid)
            self._process.join()
            self.connection.close()


def _loky_context() -> Any:
    from joblib.externals.loky.backend import get_context

    return get_context("loky")


def _cause(exit_code: int | None) -> str:
    if exit_code is None or exit_code >= 0:
        return f"exit status {exit_code}"
    name = signal.Signals(-exit_code).name
    return f"{name}, perhaps out of memory" if name == "SIGKILL" else name


def _serve(connection: Connection, parent: int) -> None:
    obey_parent(parent)
    gc.freeze()
    gc.set_threshold(700)  # The usual, so that arrays which a step leaves in cycles are soon freed.
    os.dup2(2, 1)  # Standard output is for results, not for a step's prints.
    sys.stdout = sys.stderr
    # One thread each: workers never oversubscribe the cores, and sums do not depend on how many there are.
    os.environ.update(_ONE_THREAD)
    try:
        while True:
            workload, tasks = connection.recv()
            if workload is not None:
                runner = Runner(cloudpickle.loads(workload))
                load_kernels(runner.workload.methods.values())
                threadpool_limits(1)
            connection.send(_READY)
            for task in tasks:
                connection.send(runner.run(task))
    except (EOFError, ConnectionError):
        os._exit(0)
