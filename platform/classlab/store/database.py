"""The record's SQLite file and its format. Light enough to open before any numerical import."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

from classlab.errors import UserError

FORMAT = 2
FILE_NAME = "record.db"

_FORMAT_1 = (
    "CREATE TABLE fits (key TEXT PRIMARY KEY, details TEXT NOT NULL, predictions BLOB NOT NULL, scores BLOB)",
    "CREATE TABLE failures (key TEXT PRIMARY KEY, message TEXT NOT NULL, traceback TEXT NOT NULL)",
    # The splits of a block, and the fit keys of a row, as compressed JSON.
    "CREATE TABLE lists (key TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "CREATE TABLE studies (name TEXT, version INTEGER, key TEXT NOT NULL, manifest TEXT NOT NULL,"
    " PRIMARY KEY (name, version))",
    "CREATE TABLE runs (study TEXT, key TEXT, version INTEGER NOT NULL, status TEXT NOT NULL,"
    " content TEXT NOT NULL, PRIMARY KEY (study, key))",
    "CREATE TABLE folders (name TEXT PRIMARY KEY, version INTEGER NOT NULL, files TEXT NOT NULL)",
)
# The statements that take a record from each format to the next, an empty file being format 0.
_UPGRADES = (
    _FORMAT_1,
    ("DROP TABLE IF EXISTS receipts", "CREATE TABLE held_out (key TEXT PRIMARY KEY, content BLOB NOT NULL)"),
)
_SECONDS_FOR_A_LOCK = 600


def locate(folder: Path) -> tuple[Path, str]:
    """`OUT/NAME` -> the result folder and the study's name."""
    folder = folder.resolve() if folder.name in ("", "..") else folder
    if (folder / FILE_NAME).is_file():
        names = sorted(path.parent.name for path in folder.glob("*/summary.csv"))
        raise UserError(
            f"{folder} holds studies. Name one, such as {folder / (names[0] if names else 'NAME')}."
        )
    return folder.parent, folder.name


def connect(out: Path, create: bool = False) -> sqlite3.Connection:
    """Open the record in `out`. The default journal is kept, since it also works on network file systems."""
    path = out / FILE_NAME
    if create:
        try:
            out.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise UserError(
                f"Cannot make the folder {out}: {error.strerror}. Choose another --out."
            ) from error
    elif not path.is_file():
        raise UserError(f"{out} holds no results: there is no {FILE_NAME} in it. Run a study first.")
    connection = sqlite3.connect(
        path, timeout=_SECONDS_FOR_A_LOCK, isolation_level=None, check_same_thread=False
    )
    try:
        _check_format(connection, path, create)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_format(connection: sqlite3.Connection, path: Path, create: bool) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    try:
        if version() < (FORMAT if create else 1):  # An older format can be read as it is.
            with transaction(connection):  # No other command can now be upgrading it.
                if version() == 0 and connection.execute("SELECT name FROM sqlite_master").fetchone():
                    raise UserError(f"{path} is a database of another program. Choose another --out.")
                for number in range(version(), FORMAT):
                    for statement in (*_UPGRADES[number], f"PRAGMA user_version = {number + 1}"):
                        connection.execute(statement)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} is damaged ({error}). Restore it from a copy, or use another --out."
        ) from error
    if version() > FORMAT:
        raise UserError(
            f"{path} has format {version()}, from a newer classlab; this one reads up to format {FORMAT}. "
            "Upgrade classlab, or use another --out."
        )


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All of the block's writes or none, with no other writer in between."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


@contextmanager
def opened(out: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """`connect`, closed afterwards."""
    with closing(connect(out, create)) as connection:
        yield connection


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block ends well, so that no reader sees half a file."""
    temporary = path.with_name(f".{path.name}.{uuid4().hex}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
