"""A study's folder of result files. Publishing replaces the files that classlab wrote, and no other."""

import json
import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from classlab.digest import digest
from classlab.errors import UserError

_WORK_FOLDER = "record.work"


def check_place(out: Path, name: str) -> None:
    """Refuse, before any work, a study whose folder cannot be made."""
    if (out / name).exists() and not (out / name).is_dir():
        raise UserError(f"{out / name} is a file, so results cannot go there. Choose another name= or --out.")


def lock(out: Path, subject: str) -> FileLock:
    """A lock among the commands that share `out`. The system frees it if its holder is killed."""
    (out / _WORK_FOLDER).mkdir(exist_ok=True)
    return FileLock(out / _WORK_FOLDER / f"{digest(subject)}.lock")


@contextmanager
def scratch(out: Path, subject: str) -> Iterator[Path]:
    """An empty folder on the same file system, held under a lock, so that a kill leaves no litter."""
    with lock(out, subject):
        folder = out / _WORK_FOLDER / digest(subject)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def published(connection: sqlite3.Connection, name: str) -> tuple[int, list[str]]:
    """The version of the study that a folder holds (0 while it is changing), and the files written there."""
    row = connection.execute("SELECT version, files FROM folders WHERE name = ?", (name,)).fetchone()
    return (row[0], json.loads(row[1])) if row else (0, [])


def publish(connection: sqlite3.Connection, staged: Path, out: Path, name: str, version: int) -> None:
    """Move the staged files into `out / name`."""
    folder, (_, old) = out / name, published(connection, name)
    new = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    _set_aside(folder, [file for file in new if file not in old and (folder / file).exists()])
    _note(connection, name, 0, sorted({*old, *new}))
    for file in new:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (staged / file).replace(folder / file)
    for file in set(old) - set(new):
        if (folder / file).resolve().is_relative_to(folder.resolve()):  # The record may be someone else's.
            (folder / file).unlink(missing_ok=True)
    _note(connection, name, version, new)


def _note(connection: sqlite3.Connection, name: str, version: int, files: list[str]) -> None:
    connection.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", (name, version, json.dumps(files)))


def _set_aside(folder: Path, files: list[str]) -> None:
    """Keep files that are in the way and that this record could not make again."""
    aside = folder / f"set-aside-{datetime.now():%Y%m%d-%H%M%S-%f}"
    for file in files:
        (aside / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).replace(aside / file)
    if files:
        logging.getLogger("classlab").warning(
            "Files that were already in %s are now in %s.", folder, aside.name
        )
