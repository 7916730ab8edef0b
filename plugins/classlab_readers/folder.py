"""A folder with a file for each series."""

import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import Note, UserError
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.delimited import Delimited

_FILE, _LABEL = "(file)", "(label)"
_DATA = re.compile(rf"({'|'.join(map(re.escape, Delimited.suffixes))})(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_HIDDEN = re.compile(r"[.~]|__")
_PAPERS = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)
_RECORD = ("record.data", "record.work", "mlflow.artifacts")


class Folder(Reader):
    """A folder of delimited files, each one series: a row for each time step, a column for each channel.

    A file's label is the name of its sub-folder (walk/01.csv), or else its own name without the number at
    its end (walk_01.csv). --target takes the label from a column instead. Links are followed, and
    classlab's own results are passed over.
    """

    @classmethod
    def confidence(cls, source: Source) -> float:
        return float(source.path.is_dir())

    def read(self, source: Source) -> Table:
        if not source.path.is_dir():
            return Delimited().read(source)
        names, notes = _data_files(source.path)
        if not names:
            raise UserError(f"{source.name} holds no files that end in {', '.join(Delimited.suffixes)}.")
        files = [replace(source, path=source.path / name) for name in names]
        check_size(source.name, cases=len(files), bytes=sum(file.path.stat().st_size for file in files))
        contents, total = [], 0
        for file in files:
            contents.append(file.utf8())
            check_size(source.name, bytes=(total := total + len(contents[-1])))
        first = Delimited().parse(files[0], contents[0])
        cells, lines = _as_one_file(files[0], first, contents) or _one_by_one(files, first, contents)
        owner = np.repeat(np.arange(len(names)), list(map(len, lines)))
        for column, values in {_FILE: names, _LABEL: _labels(names)}.items():
            cells = cells.append_column(column, pa.DictionaryArray.from_arrays(owner, values))
        return Table(
            cells,
            _LABEL,
            case=_FILE,
            named=first.named,
            added=(_FILE, _LABEL),
            place=lambda row: f"{names[owner[row]]}, line {np.concatenate(lines)[row]}",
            notes=(*notes, *first.notes),
            lines=lambda: np.concatenate(lines),
        )


def _data_files(root: Path) -> tuple[list[str], list[Note]]:
    """Their paths within the folder, with 2 before 10. Links come last, so a folder keeps its real name."""
    names, notes, waiting = [], [], deque([root])
    seen = set(root.resolve().parents)
    while waiting:
        folder = waiting.popleft()
        if (real := folder.resolve()) in seen:
            name = folder.relative_to(root).as_posix()
            notes.append(
                Note(f"Passed over {name!r}: a link to a folder that is already read, or that holds it.")
            )
            continue
        seen.add(real)
        for path in sorted(folder.iterdir()):
            name = path.relative_to(root).as_posix()
            if _HIDDEN.match(path.name) or _is_result(path):
                continue
            if path.is_dir():
                (waiting.append if path.is_symlink() else waiting.appendleft)(path)
            elif not path.exists():
                raise UserError(f"{name} in {root.name} is a link that leads nowhere. Mend it or remove it.")
            elif _DATA.search(name) and not _PAPERS.match(path.name):
                names.append(name)
    return sorted(
        names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name)
    ), notes


def _is_result(path: Path) -> bool:
    """Whether classlab wrote it: a part of a record, a study's folder, or predictions."""
    if path.is_dir():
        marks = [
            (path / "verdict.json", path / "summary.csv"),
            (path / "config.yaml", path.with_name("record.db")),
        ]
        return path.name in _RECORD or any(all(map(Path.exists, files)) for files in marks)
    if not (path.is_file() and _DATA.search(path.name)):
        return False
    with path.open("rb") as file:
        return re.match(rb'prediction,"?score_', file.read(20)) is not None


def _labels(names: list[str]) -> list[str]:
    """The folder that holds each file, if they differ; else the start of its name."""
    folders = [name.rpartition("/")[0].rpartition("/")[2] for name in names]
    if len(set(folders)) > 1:
        return folders
    return [re.sub(r"[-_ .]*(\(\d+\)|\d+)$", "", _DATA.sub("", name.rpartition("/")[2])) for name in names]


def _as_one_file(source: Source, first: Table, contents: list[bytes]) -> tuple[Any, list[Any]] | None:
    """Files that are all plain rows, under the same header, are read in one go. None for any others."""
    header = contents[0][: contents[0].find(b"\n") + 1] if first.named else b""
    if not all(content.startswith(header) for content in contents):
        return None
    bodies = [content[len(header) :].rstrip(b"\r\n") for content in contents]
    counts = [body.count(b"\n") + 1 for body in bodies]
    with suppress(UserError):
        cells = Delimited().parse(replace(source, header=first.named), header + b"\n".join(bodies)).cells
        if len(cells) == sum(counts) and counts[0] == len(first.cells):
            return cells, [1 + first.named + np.arange(count) for count in counts]
    return None


def _one_by_one(files: list[Source], first: Table, contents: list[bytes]) -> tuple[Any, list[Any]]:
    wanted = [name.strip().casefold() for name in first.cells.column_names]
    tables, lines = [], []
    for file, content in zip(files, contents, strict=True):
        table = Delimited().parse(file, content)
        cells = table.cells
        lines.append(table.lines and table.lines())
        found = [name.strip().casefold() for name in cells.column_names]
        if sorted(found) != sorted(wanted):
            raise UserError(
                f"{file.path} has the columns {', '.join(cells.column_names[:20])}, but {files[0].name} has "
                f"{', '.join(first.cells.column_names[:20])}. Every file in the folder needs the same."
            )
        cells = cells if found == wanted else cells.select([found.index(name) for name in wanted])
        tables.append(cells.rename_columns(first.cells.column_names))
    return pa.concat_tables(tables), lines
