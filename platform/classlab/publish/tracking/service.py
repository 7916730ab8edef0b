"""The tracking process: reads orders from standard input, one JSON line each."""

import gc
import json
import os
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from classlab.errors import UserError
from classlab.lifetime import obey_parent
from classlab.publish.tracking.address import artifacts_root, team_uri
from classlab.store.database import connect
from classlab.store.folders import lock


class Service:
    """After an error it skips orders until the next reply, which carries the error."""

    def __init__(self, out: Path, replies: IO[str]) -> None:
        self.out, self.replies = out, replies
        self.state: dict[str, Any] = {"warnings": []}
        self.held = ExitStack()

    @cached_property
    def client(self) -> Any:
        """A client of the team's server, or else of the folder's own store."""
        from mlflow import MlflowClient

        from classlab.publish.tracking.local_store import open_store

        return MlflowClient(team_uri()) if team_uri() else open_store(self.out, self.state["warnings"].append)

    def prepare(self) -> None:
        """Create or check the store."""
        _ = self.client

    def add_runs(self, current: str | None = None) -> None:
        """Begin a sync, which `add_reports` ends."""
        from classlab.publish.tracking.sync import Sync

        client, record = self.client, connect(self.out)
        self.held.callback(record.close)
        self.held.enter_context(lock(self.out, "mlflow runs"))
        self.sync = Sync(client, record, self.out, None if team_uri() else artifacts_root(self.out))
        self.sync.add_runs(current)

    def add_reports(self) -> None:
        """Attach the files that have been drawn since `add_runs`."""
        self.sync.add_reports()
        self.state |= {"refused": self.sync.refused, "pages": self.sync.pages()}

    def add_model(
        self,
        study: str,
        run_key: str,
        path: str,
        reading: dict[str, Any],
        labels: list[str],
        modules: list[str],
    ) -> None:
        """Log a model file with the run that it came from, after a sync."""
        from classlab.publish.tracking.models import log_model, signature

        if study in self.sync.refused:
            raise RuntimeError("it did not take the study")
        experiments = [experiment for experiment in self.sync.experiments if experiment.study == study]
        home = next((e for e in experiments if any(run.key == run_key for run in e.runs)), experiments[-1])
        self.state["model_uri"] = log_model(home, run_key, path, signature(reading, labels), modules)

    def reply(self) -> None:
        """Say how the orders since the last reply went."""
        self.held.close()
        print(json.dumps(self.state), file=self.replies, flush=True)
        self.state = {"warnings": []}

    def obey(self, order: str, arguments: dict[str, Any]) -> None:
        """Carry out one order."""
        try:
            if order == "reply" or not self.state.keys() & {"error", "obstacle"}:
                getattr(self, order)(**arguments)
        except UserError as error:  # Trying again will not help.
            self.state["obstacle"] = str(error)
        except Exception as error:  # Whatever MLflow or the network does, the study stands.
            self.state["error"] = f"{type(error).__name__}: {error}"


def main(out: Path) -> None:
    """Serve until standard input closes or the command ends."""
    obey_parent()
    gc.set_threshold(100_000)  # Speeds up the imports.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import classlab.publish.tracking.sync  # noqa: F401  MLflow loads while the command reads its data.

    service = Service(out, replies)
    for line in sys.stdin:
        service.obey(*json.loads(line))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
