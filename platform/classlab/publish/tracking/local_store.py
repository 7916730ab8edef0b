"""The SQLite store in a result folder: made atomically, and mended when it was moved, damaged or outgrown."""

import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import Pool, event

from classlab.errors import UserError
from classlab.publish.tracking.address import ARTIFACTS_NAME, STORE_NAME, artifacts_root, sqlite_uri
from classlab.store.folders import scratch

_LOCATIONS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


def open_store(out: Path, warn: Callable[[str], None]) -> MlflowClient:
    """A client of a sound store, whatever state it was found in."""
    if sqlite3.sqlite_version_info < (3, 31):
        raise UserError(
            f"Its local store needs SQLite 3.31, and this Python has {sqlite3.sqlite_version}. Set "
            "MLFLOW_TRACKING_URI to a server, or run classlab ui on this folder with a newer Python, such as "
            "conda's or uv's: either gets every run from the record."
        )
    path = out / STORE_NAME
    with scratch(out, "mlflow store") as folder:
        if path.exists() and not _is_sound(path):
            aside = _aside(path, "damaged")
            for suffix in ("-journal", "-wal", "-shm", ""):
                if (file := Path(f"{path}{suffix}")).exists():
                    file.replace(f"{aside}{suffix}")
            warn(f"The MLflow store was damaged. It is now {aside.name}, and is rebuilt from the record.")
        if not path.exists():
            _create(folder / STORE_NAME, artifacts_root(out)).replace(path)
        _relocate(path, artifacts_root(out))
        try:
            return MlflowClient(sqlite_uri(path))
        except MlflowException as error:
            if "out-of-date database schema" not in str(error):
                raise
        _upgrade(path, folder / STORE_NAME)
        return MlflowClient(sqlite_uri(path))


def _upgrade(path: Path, trial: Path) -> None:
    """On a copy, since MLflow also calls a store out of date that is too new for any upgrade."""
    shutil.copy2(path, trial)
    command = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", sqlite_uri(trial)]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        problem = (
            f"is from a newer MLflow than this one, {version('mlflow')}. Upgrade MLflow, or move"
            if "locate revision" in reason
            else f"cannot be upgraded to MLflow {version('mlflow')} ({reason[:200]}). Move"
        )
        raise UserError(f"{path} {problem} that file away to have it rebuilt from the record.")
    shutil.copy2(path, _aside(path, "before-upgrade"))
    with closing(sqlite3.connect(trial)) as source, closing(sqlite3.connect(path, timeout=60)) as target:
        source.backup(target)  # In place, since MLflow already has the file open.


def _aside(path: Path, reason: str) -> Path:
    return path.with_name(f"{path.name}.{reason}-{datetime.now():%Y%m%d-%H%M%S-%f}")


def _create(path: Path, root: str) -> Path:
    """Its hundreds of migrations need not each wait for the disk, since no one uses it until it is whole."""
    opened: list[sqlite3.Connection] = []

    def hurry(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = OFF")
        opened.append(connection)

    event.listen(Pool, "connect", hurry)
    try:
        MlflowClient(sqlite_uri(path)).search_experiments()
    finally:
        event.remove(Pool, "connect", hurry)
        for connection in opened:  # MLflow keeps them open, and Windows renames no open file.
            connection.close()
    with closing(sqlite3.connect(path)) as connection, connection:  # This commit does wait.
        # MLflow points its Default experiment at the working folder.
        connection.execute("UPDATE experiments SET artifact_location = ?", (f"{root}/0",))
    return path


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            is_whole = {"alembic_version", "metrics", "params", "tags", *_LOCATIONS} <= tables
            return is_whole and connection.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.OperationalError:
        raise  # Locked or unreadable just now, which is not damage.
    except sqlite3.DatabaseError:
        return False


def _relocate(path: Path, root: str) -> None:
    """MLflow stores absolute addresses and has no call to change them, so a move would lose files."""
    with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
        for (location,) in connection.execute("SELECT artifact_location FROM experiments").fetchall():
            parent, name, _ = (location or "").rpartition(f"/{ARTIFACTS_NAME}/")
            if name and (old := f"{parent}/{ARTIFACTS_NAME}") != root:
                for table, column in _LOCATIONS.items():
                    connection.execute(
                        f"UPDATE {table} SET {column} = ?1 || substr({column}, length(?2) + 1)"
                        f" WHERE substr({column}, 1, length(?2)) = ?2",
                        (f"{root}/", f"{old}/"),
                    )
