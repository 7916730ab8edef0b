"""A study's folder of result files. Publishing replaces only what classlab wrote and no one has edited."""

import hashlib
import json
import logging
import re
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from classlab.digest import digest
from classlab.errors import UserError
from classlab.study.yaml_file import read_yaml

Written = dict[str, list[str]]
"""The digests that each file may have if it is as classlab left it. While a folder changes there are two."""

_WORK_FOLDER = "record.work"
_CONFIG = "config.yaml"
_MOST_NAMED = 5
_BARRED_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)', re.IGNORECASE)


def check_place(out: Path, name: str) -> None:
    """Refuse, before any work, a study whose folder cannot be made."""
    if (out / name).exists() and not (out / name).is_dir():
        raise UserError(f"{out / name} is a file, so results cannot go there. Choose another name= or --out.")
    if sys.platform == "win32" and (barred := _BARRED_ON_WINDOWS.search(name)):
        raise UserError(f"Windows allows no folder {name!r}, because of {barred[0]!r}. Choose another name=.")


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


def published(connection: sqlite3.Connection, name: str) -> tuple[int, Written]:
    """The version of the study that a folder holds (0 while it is changing), and the files written there."""
    row = connection.execute("SELECT version, files FROM folders WHERE name = ?", (name,)).fetchone()
    version, files = (row[0], json.loads(row[1])) if row else (0, {})
    # Format 1 listed only names, so any of its files may have been edited.
    return version, files if isinstance(files, dict) else {file: [] for file in files}


def publish(connection: sqlite3.Connection, staged: Path, out: Path, name: str, version: int) -> None:
    """Move the staged files into `out / name`, in the place of those that were published before."""
    folder, (_, old) = out / name, published(connection, name)
    paths = sorted(path for path in staged.rglob("*") if path.is_file())
    new = {path.relative_to(staged).as_posix(): [_digest_of(path)] for path in paths}
    # The record may be someone else's, and name any file.
    inside = [file for file in old if (folder / file).resolve().is_relative_to(folder.resolve())]
    either = {file: sorted({*old.get(file, ()), *new.get(file, ())}) for file in (*new, *inside)}
    if _is_same_study(folder / _CONFIG, staged / _CONFIG):
        del either[_CONFIG]  # The user's comments and layout stay where they are.
    _set_aside(folder, [file for file, digests in either.items() if _is_users(folder / file, digests)])
    _note(connection, name, 0, either)
    for file in either:
        if file in new:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (staged / file).replace(folder / file)
        else:
            (folder / file).unlink(missing_ok=True)
    _note(connection, name, version, new)


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _is_users(path: Path, digests: list[str]) -> bool:
    return path.is_symlink() or path.is_dir() or (path.exists() and _digest_of(path) not in digests)


def _is_same_study(present: Path, staged: Path) -> bool:
    try:
        return json.dumps(read_yaml(present), default=str) == json.dumps(read_yaml(staged), default=str)
    except UserError:
        return False


def _note(connection: sqlite3.Connection, name: str, version: int, files: Written) -> None:
    connection.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", (name, version, json.dumps(files)))


def _set_aside(folder: Path, files: list[str]) -> None:
    aside = folder / f"set-aside-{datetime.now():%Y%m%d-%H%M%S-%f}"
    for file in files:
        (aside / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).replace(aside / file)
    if files:
        logging.getLogger("classlab").warning(
            "New results took the place of files that may hold your own work. They are now in %s: %s%s.",
            aside,
            ", ".join(files[:_MOST_NAMED]),
            f" and {len(files) - _MOST_NAMED} more" * (len(files) > _MOST_NAMED),
        )
