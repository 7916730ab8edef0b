"""Readers: a file, a folder or a simulation -> cases.

A reader knows a format and nothing else. It returns a `Table` of named columns or ready-made `Cases`. The
core types the columns, picks the label, pools a test part, builds series and audits the result.
"""

import bz2
import gzip
import lzma
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from classlab.contract.dataset import Note
from classlab.errors import UserError

LIMITS: Mapping[str, int] = {
    "bytes": 1_000_000_000,
    "values": 100_000_000,
    "rows": 20_000_000,
    "columns": 200_000,
    "cases": 1_000_000,
    "classes": 1_000,
}
MISSING = frozenset(
    {
        "",
        "?",
        "-",
        "--",
        "–",
        "—",
        ".",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "-nan",
        "<na>",
        "nat",
        "null",
        "none",
        "\\n",
    }
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
"""In lower case: what stands for a missing number, in databases, R, pandas and spreadsheets."""
_OPENERS: Mapping[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def check_size(name: str, **counts: int) -> None:
    """Refuse data past `LIMITS`, before making room for it: `check_size("a.csv", rows=n, values=n * d)`."""
    for what, count in counts.items():
        if count > LIMITS[what]:
            raise UserError(
                f"{name} is too large: it holds {count:,} {what} or more, and the limit is "
                f"{LIMITS[what]:,}. Use a part of it."
            )


def folded(name: str) -> str:
    """A column's name as it is compared: `Leaf_Size` is `leaf size`."""
    return " ".join(name.casefold().replace("_", " ").split())


def from_extra(module: str, extra: str, name: str) -> Any:
    """Import a library that only the file `name` needs, or say which extra brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f"Reading {name} needs {module}. Run: pip install 'classlab[{extra}]'") from error


@dataclass(frozen=True)
class Source:
    """What to read, and what the user said about it."""

    path: Path
    encoding: str | None = None
    header: bool | None = None
    """Whether a row names the columns; None leaves it to the reader."""
    sheet: str | None = None
    target: str | None = None
    missing: Sequence[str] = ()
    """The user's own words for a missing value. The core empties such cells."""
    wanted: Mapping[str, bool] = field(default_factory=dict, hash=False)
    """The columns that will be looked for, each with whether it should hold categories."""
    labels: Path | None = None
    """The file of --labels, which is no data even if it lies in the data's folder."""
    verbatim: Sequence[str] | None = None
    """The only columns whose spelling matters, if that is known. Others may be returned as floats."""

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.path.name

    @property
    def suffix(self) -> str:
        """In lower case, and without that of a compression: `.csv` for `a.CSV.gz`."""
        packed = self.path.suffix.lower() in _OPENERS
        return (Path(self.path.stem) if packed else self.path).suffix.lower()

    def head(self, size: int = 4096) -> bytes:
        """The first bytes, unpacked."""
        with _OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as file:
            return bytes(file.read(size))

    def content(self) -> bytes:
        """All the bytes, unpacked."""
        opener = _OPENERS.get(self.path.suffix.lower())
        if opener is None:
            return self.path.read_bytes()
        with opener(self.path) as file:
            while file.read(2**22):  # Measured first, so that a refusal needs no memory.
                check_size(self.name, bytes=file.tell())
            file.seek(0)
            return bytes(file.read())

    def utf8(self) -> bytes:
        """The text in UTF-8, for a parser that works on bytes."""
        content = self.content()
        return content if content.isascii() and not self.encoding else self._decoded(content).encode()

    def text(self) -> str:
        """The content as text, with the line ends it has."""
        return self._decoded(self.content())

    def _decoded(self, content: bytes) -> str:
        encoding = self.encoding or "utf-8"
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{self.name}, line {line}: this is not text in the encoding {encoding}. Name the file's "
                "encoding with --encoding: cp1252 for a Western Windows spreadsheet, utf-16 for its "
                "'Unicode text'."
            ) from error
        except LookupError as error:
            raise UserError(f"Unknown encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from error


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, the label's among them.

    Leave text as text: the core decides which columns hold numbers, dates or categories, and which cells are
    missing. A categorical (dictionary) column stays a category.
    """

    cells: Any
    """A pandas DataFrame or a pyarrow Table."""
    target: str | None = None
    """With `group`, `case` and `time`: the column that has this role unless the user names another."""
    group: str | None = None
    case: str | None = None
    time: str | None = None
    named: bool = True
    """False where the columns are merely numbered."""
    added: tuple[str, ...] = ()
    """Columns that the reader made up, such as one of file names. They are never features."""
    place: Callable[[int], str] | None = None
    """Says, for a message, where the row with this index is, if `line 14` would not do."""
    notes: tuple[Note, ...] = ()
    lines: Callable[[], Any] | None = None
    """Gives every row's line in its file, counted from 1. Without it, the rows are numbered from 1."""
    id: str | None = None
    """The column that names the cases, unless the user names another."""
    unused: Mapping[str, str] = field(default_factory=dict)
    """The columns that the file marks as no features, each with the reason to give, if any."""
    decimal: str | None = None
    """The decimal mark of any numbers that the reader has parsed from text."""


@dataclass(frozen=True, eq=False)
class Cases:
    """Numbers that are already laid out as a table or as series. NaN marks a gap."""

    X: Any
    """(n_cases, n_features), (n_cases, n_channels, n_times), or a list of (n_channels, n_times_i)."""
    y: Any = None
    """A label for each case; None if the source has none, as new cases may not."""
    groups: Any = None
    columns: Sequence[str] = ()
    """The names of the features or channels; else they are numbered from 1."""
    names: Sequence[str] | None = None
    """What predictions and messages call each case."""
    sparse: bool = False
    """True where `columns` are consecutive numbers, and all other columns hold zeros."""
    notes: tuple[Note, ...] = ()
    lines: Callable[[], Any] | None = None
    """Gives every case's line in its file, as a `Table`'s does."""


class Reader:
    """A data format: write `read`. Or data that needs no file, such as a simulation: write `generate`.

    The parameters of `__init__` are the reader's own options, which a data set gives under `options`. The
    data set picks it with `reader: NAME`; without that, the reader that is surest of the file reads it.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()
    """In lower case, with the dot."""

    @classmethod
    def confidence(cls, source: Source) -> float:
        """How sure it is that `source` has this format: 0 if not, 1 for its suffix, 2 for a closer fit."""
        return float(source.suffix in cls.suffixes)

    def read(self, source: Source) -> Table | Cases:
        """Read one file or folder, running nothing in it. A fault in it is a `UserError` that says where."""
        raise UserError(f"{type(self).__name__} makes its own data and reads no file: remove `path`.")

    def generate(self) -> Table | Cases:
        """Make the data, the same each time."""
        raise UserError(f"{type(self).__name__} reads a file: name it with `path`.")
