"""The process that talks to MLflow.

Importing MLflow takes longer than a short study, so it happens beside the fits. A process of its own also
keeps MLflow's settings and global state out of a user's notebook.
"""

import json
import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from classlab.publish.tracking.address import environment, team_uri, without_password


class Tracker:
    """Sends orders to `service`, which carries them out in turn while this process goes on."""

    def __init__(self, out: Path, local: bool = False) -> None:
        self.uri = None if local else team_uri()
        self._said: set[str] = set()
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

    def wait(self, advice: str = "Nothing is lost: the next run or report catches it up.") -> dict[str, Any]:
        """Wait until all orders are done; warn of what went wrong, once, and return their replies."""
        assert self._process.stdout
        self.send("reply")
        if line := self._process.stdout.readline():
            reply: dict[str, Any] = json.loads(line)
        else:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            reply = {"warnings": [], "error": last_words or "its process died"}
        for warning in self._warnings(reply, advice):
            if warning not in self._said:
                self._said.add(warning)
                logging.getLogger("classlab").warning("%s", warning)
        return reply

    def _warnings(self, reply: dict[str, Any], advice: str) -> Iterator[str]:
        def brief(error: str) -> str:
            return " ".join(without_password(error).split())[:300]

        store = f"MLflow at {without_password(self.uri or 'the result folder')}"
        yield from reply["warnings"]
        if refused := reply.get("refused"):
            names, reason = ", ".join(map(repr, refused)), brief(next(iter(refused.values())))
            yield (
                f"{store} did not take {names} ({reason}). If that experiment is someone else's, or its "
                "name is not allowed, run the study again with mlflow.experiment=NAME: nothing is refitted."
            )
        if "obstacle" in reply:
            yield f"Nothing was logged to MLflow. {reply['obstacle']}"
        if "error" in reply:
            yield f"{store} is not up to date ({brief(reply['error'])}). {advice}"
