"""What every reader must do."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classlab import data
from classlab.checks.subject import require
from classlab.contract.reader import Reader, Source
from classlab.errors import UserError
from classlab.store.arrays import data_fingerprint
from classlab.study.compose import entries
from classlab.study.library import Library

_STRANGERS = {"empty": b"", "prose": b"Nothing to\nsee here.\n", "binary": bytes(range(256))}


@dataclass(frozen=True)
class Format:
    """A reader under test."""

    name: str
    cls: type[Reader]

    def strangers(self) -> Iterator[Path]:
        """Files that hold no data, under each of its suffixes."""
        with tempfile.TemporaryDirectory() as folder:
            for suffix in self.cls.suffixes or (".txt",):
                for stem, content in _STRANGERS.items():
                    (path := Path(folder, stem + suffix)).write_bytes(content)
                    yield path

    def datasets(self) -> dict[str, Any]:
        """The installed data sets that name it, and need no download."""
        library = Library.installed()
        found = {
            k: v for name in library.options("dataset") for k, v in entries("dataset", name, library).items()
        }
        return {
            k: entry for k, entry in found.items() if entry.get("reader") == self.name and "url" not in entry
        }


def is_a_reader(reader: Format) -> None:
    """It must derive from `classlab.contract.Reader`."""
    require(issubclass(reader.cls, Reader), "Derive it from classlab.contract.Reader.")
    require(
        all(suffix.startswith(".") and suffix == suffix.lower() for suffix in reader.cls.suffixes),
        'Write suffixes as a tuple, in lower case and with the dot: (".abc",).',
    )


def judges_any_file(reader: Format) -> None:
    """`confidence` is asked about every file that users bring, so it must never raise."""
    for path in reader.strangers():
        require(reader.cls.confidence(Source(path)) >= 0, "Make confidence return 0, 1 or 2.")


def explains_bad_files(reader: Format) -> None:
    """A file that it cannot read must get a `UserError` that says where and why."""
    for path in reader.strangers():
        with suppress(UserError):
            data.load("sample", {"path": path, "reader": reader.name})
            require(False, f"It reads cases out of {path.name}, which holds none. Raise a UserError.")


def is_deterministic(reader: Format) -> None:
    """Each data set that names it must load, and the same each time."""
    for name, entry in reader.datasets().items():
        require(
            data_fingerprint(data.load(name, entry)) == data_fingerprint(data.load(name, entry)),
            f"It reads {name} differently each time. Seed what is random, and sort what is listed.",
        )


CHECKS = (is_a_reader, judges_any_file, explains_bad_files, is_deterministic)
