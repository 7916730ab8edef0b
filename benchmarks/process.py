"""Times a whole process, as the person who started it waits for it."""

import os
import subprocess
import tempfile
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
    """Until it exits; or until it prints the text `until`, after which it is left to finish."""
    with tempfile.TemporaryFile() as errors:
        start, seen = time.perf_counter(), None
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True)
        for line in process.stdout:
            if until and until in line:
                seen = seen or time.perf_counter()
        _, code, usage = os.wait4(process.pid, 0)
        end, process.returncode = time.perf_counter(), os.waitstatus_to_exitcode(code)
        errors.seek(0)
        if process.returncode != status or (until and not seen):
            raise RuntimeError(f"{command} failed:\n{errors.read().decode()}")
    return Timed((seen or end) - start, usage.ru_maxrss / 1024)
