"""What MLflow should show, kept in the record so that any store can be brought up to date from it."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from classlab.store.database import transaction

STANDING_TAG, USER_TAG = "standing", "mlflow.user"
ERROR_TAG, METRIC_TAG = "classlab.error", "classlab.metric"


@dataclass(frozen=True)
class Run:
    """A row of `summary.csv`."""

    key: str
    version: int
    """Of the last study that had it."""
    status: str
    name: str
    milliseconds: int
    """When it was finished."""
    parameters: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]
    by_split: Mapping[str, Sequence[float]]
    with_report: bool
    experiment: str | None = None
    """None for the study's name."""


def add_runs(connection: sqlite3.Connection, study: str, runs: Iterable[Run]) -> None:
    """Store the runs of one version. Unless a later one is stored, theirs is the standing that counts."""
    new = {run.key: run for run in runs}
    with transaction(connection):
        old = {run.key: run for run in read_runs(connection, study)}
        if max((run.version for run in old.values()), default=0) > max(run.version for run in new.values()):
            wanted = {key: _superseded(run) for key, run in new.items()} | old
        else:
            wanted = {key: _superseded(run) for key, run in old.items()}
            wanted |= {key: _renewed(old[key], run) if key in old else run for key, run in new.items()}
        connection.executemany(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?) ON CONFLICT (study, key) DO UPDATE"
            " SET version = excluded.version, status = excluded.status, content = excluded.content",
            [
                (study, key, run.version, run.status, json.dumps(vars(run)))
                for key, run in wanted.items()
                if run != old.get(key)
            ],
        )


def _superseded(run: Run) -> Run:
    return replace(run, tags={**run.tags, STANDING_TAG: "earlier"}, with_report=False)


def _renewed(old: Run, new: Run) -> Run:
    """A run keeps its time, its user and its tags. One that had a report gets the new one."""
    tags = {key: value for key, value in old.tags.items() if key != ERROR_TAG} | dict(new.tags)
    return replace(
        new,
        milliseconds=old.milliseconds if old.status == new.status else new.milliseconds,
        tags=tags | {key: value for key, value in old.tags.items() if key == USER_TAG},
        with_report=old.with_report or new.with_report,
    )


def study_names(connection: sqlite3.Connection) -> list[str]:
    """The studies that have runs, the latest first."""
    query = "SELECT name FROM studies WHERE name IN (SELECT study FROM runs) GROUP BY name"
    return [name for (name,) in connection.execute(f"{query} ORDER BY max(rowid) DESC")]


def read_runs(connection: sqlite3.Connection, study: str) -> list[Run]:
    """The runs of every version of a study, oldest first."""
    rows = connection.execute("SELECT content FROM runs WHERE study = ? ORDER BY rowid", (study,))
    return [Run(**json.loads(content)) for (content,) in rows.fetchall()]


def read_config(connection: sqlite3.Connection, study: str, version: int) -> str:
    """The text of one version's `config.yaml`. SQLite's own JSON reader may be absent, and refuses NaN."""
    query = "SELECT manifest FROM studies WHERE name = ? AND version = ?"
    return str(json.loads(connection.execute(query, (study, version)).fetchone()[0])["config"])
