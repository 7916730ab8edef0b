"""Keeps a helper process from outliving its command, even one that was killed."""

import os
import signal
import threading
import time
from contextlib import suppress

import psutil


def kill_family(pid: int) -> None:
    """End a process and all that it started."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


def obey_parent(parent: int | None = None) -> None:
    """Leave Ctrl-C for the parent to answer, and start a thread that ends this process once it is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    starter = os.getppid()  # On Windows, a virtual environment's launcher stands between the two.

    def watch() -> None:
        while os.getppid() == starter and psutil.pid_exists(parent or starter):
            time.sleep(0.2)
        kill_family(os.getpid())

    threading.Thread(target=watch, daemon=True).start()
