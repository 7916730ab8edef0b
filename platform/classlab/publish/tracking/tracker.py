"""The process that talks to MLflow.

Importing MLflow takes longer than a short study, so it happens beside the fits. A process of its own also
keeps MLflow's settings and global state out of a user's notebook.
"""

import json
import logging
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from classlab.publish.tracking.address import environment, team_uri, without_password


class Tracker:
    """Sends orders to `service`, which carries them out in turn while this process goes on."""

    def __init__(self, out: Path, local: bool = False) -> None:
        self.uri = None if local else team_uri()
        self.is_complete = True
        """Whether MLflow has all that it was sent."""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "classlab.publish.tracking.service", str(out.absolute())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=environment() | {"MLFLOW_TRACKING_URI": self.uri or ""},
            start_new_session=True,  # Ctrl-C is for this process to answer.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._errors:
            self._process.__exit__(kind, error, trace)

    def send(self, order: str, **arguments: Any) -> None:
        """Ask for one of the methods of `service.Service`."""
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `wait` reports it.
            self._process.stdin.write(json.dumps([order, arguments]).encode() + b"\n")
            self._process.stdin.flush()

    def wait(self) -> dict[str, Any]:
        """Wait until all orders are done; pass on their warnings, and return their replies."""
        assert self._process.stdout
        self.send("reply")
        if line := self._process.stdout.readline():
            reply: dict[str, Any] = json.loads(line)
        else:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            reply = {"warnings": [], "error": last_words or "its process died"}
        if reply["error"]:
            self.is_complete = False
            reply["warnings"].append(
                f"MLflow at {self.uri or 'the result folder'} is not up to date ({reply['error'][:300]}). "
                "Nothing is lost: the next run or report catches it up."
            )
        for warning in reply["warnings"]:
            logging.getLogger("classlab").warning("%s", without_password(warning))
        return reply
