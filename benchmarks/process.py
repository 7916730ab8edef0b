"""Times a whole process, as the person who started it waits for it."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any


@dataclass
class Timed:
    """What a contestant returns where it takes its own measurements."""

    seconds: float
    megabytes: float
    """The peak of the largest process."""
    answer: Any = None


def timed(command: list[Any], folder: Any, until: str = "", status: int = 0) -> Timed:
    """Until it exits; or until it prints the text `until`, after which it is left to finish.

    A small process does the measuring, since a child inherits its parent's peak memory.
    """
    watcher = [sys.executable, "-S", __file__, until, *command]
    done = subprocess.run(watcher, cwd=folder, capture_output=True, text=True)
    if done.returncode != status or not done.stdout:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Timed(*json.loads(done.stdout))


def watch(until: str, *command: str) -> int:
    start, seen = time.perf_counter(), None
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    for line in process.stdout:
        if until and until in line:
            seen = seen or time.perf_counter()
    _, code, usage = os.wait4(process.pid, 0)
    if seen or not until:
        print([(seen or time.perf_counter()) - start, usage.ru_maxrss / 1024])
    return os.waitstatus_to_exitcode(code)


if __name__ == "__main__":
    raise SystemExit(watch(*sys.argv[1:]))
