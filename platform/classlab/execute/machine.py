"""What this machine can carry."""

import os
from pathlib import Path

import joblib
import psutil

from classlab.errors import UserError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_BYTES_A_WORKER = 500_000_000


def free_memory() -> int:
    """The bytes that a new worker could use, within any limit on the process or its container."""
    bounds = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        bounds.append(limit - psutil.Process().memory_info().vms)
    if os.access(_CONTAINER_LIMIT, os.R_OK) and (text := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        bounds.append(int(text))
    return min(bounds)


def check_memory(method: str, source: str, need: int) -> None:
    """Refuse a method that needs more memory than there is."""
    if need > _BYTES_A_WORKER and need > (free := free_memory()):
        raise UserError(
            f"{method} needs about {need / 1e9:.1f} GB of memory on {source}, and {free / 1e9:.1f} GB is "
            "free. Use fewer cases, another method or a larger machine."
        )


def default_jobs(need: int) -> int:
    """A worker for each core, as far as memory allows."""
    return max(1, min(int(joblib.cpu_count()), free_memory() // (need + _BYTES_A_WORKER)))
