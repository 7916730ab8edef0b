"""Runs calls on several cores. A fork needs neither imports nor pickled inputs, so even short calls gain."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import joblib

from classlab.lifetime import obey_parent

Result = TypeVar("Result")

_MOST_PROCESSES = 6
_inherited: list[Callable[[], Any]] = []


def can_fork() -> bool:
    """Only Linux forks safely. CLASSLAB_FORK=0 makes it start processes as Windows and macOS do."""
    return sys.platform == "linux" and os.environ.get("CLASSLAB_FORK") != "0"


def side_by_side(calls: Sequence[Callable[[], Result]]) -> list[Result]:
    """The results of the calls, in order. Where there is no forking, they take turns."""
    n_processes = min(len(calls), joblib.cpu_count(), _MOST_PROCESSES)
    if not can_fork() or n_processes < 2 or multiprocessing.current_process().daemon:
        return [call() for call in calls]
    context, others = multiprocessing.get_context("fork"), multiprocessing.active_children()
    with (
        warnings.catch_warnings(),
        ProcessPoolExecutor(n_processes, context, _begin, (calls, os.getpid())) as pool,
    ):
        warnings.filterwarnings("ignore", ".*multi-threaded.*", DeprecationWarning)
        try:
            return list(pool.map(_call, range(len(calls))))
        except KeyboardInterrupt:  # The pool would wait for the calls under way.
            for process in set(multiprocessing.active_children()).difference(others):
                process.kill()
            raise


def _begin(calls: Sequence[Callable[[], Any]], parent: int) -> None:
    obey_parent(parent)
    _inherited[:] = calls


def _call(index: int) -> Any:
    return _inherited[index]()
