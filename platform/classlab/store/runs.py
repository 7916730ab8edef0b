"""What MLflow should show, kept in the record so that any store can be brought up to date from it."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from classlab.digest import digest
from classlab.store.database import transaction


@dataclass(frozen=True)
class Run:
    """A row of `summary.csv`."""

    key: str
    version: int
    """Of the study that first had it."""
    status: str
    name: str
    milliseconds: int
    """When it was made."""
    parameters: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]
    by_split: Mapping[str, Sequence[float]]
    with_report: bool


def add_runs(connection: sqlite3.Connection, study: str, runs: Iterable[Run]) -> None:
    """Add new runs. Of those already there, only a failed one that now succeeded changes."""
    with transaction(connection):
        connection.executemany(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version,"
            " status = excluded.status, content = excluded.content"
            " WHERE status = 'FAILED' AND excluded.status = 'FINISHED'",
            [(study, run.key, run.version, run.status, json.dumps(vars(run))) for run in runs],
        )


def run_states(connection: sqlite3.Connection) -> dict[str, str]:
    """For each study, a digest that changes whenever its runs do."""
    states: dict[str, list[str]] = {}
    for study, key, status in connection.execute("SELECT study, key, status FROM runs ORDER BY rowid"):
        states.setdefault(study, []).append(key + status)
    return {study: digest(state) for study, state in states.items()}


def read_runs(connection: sqlite3.Connection, study: str) -> list[Run]:
    """The runs of every version of a study, oldest first."""
    rows = connection.execute("SELECT content FROM runs WHERE study = ? ORDER BY rowid", (study,))
    return [Run(**json.loads(content)) for (content,) in rows.fetchall()]


def read_config(connection: sqlite3.Connection, study: str, version: int) -> str:
    """The text of one version's `config.yaml`."""
    query = "SELECT json_extract(manifest, '$.config') FROM studies WHERE name = ? AND version = ?"
    return str(connection.execute(query, (study, version)).fetchone()[0])
