"""A folder with a file for each series."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import UserError
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.delimited import Delimited

_FILE, _LABEL = "(file)", "(label)"
_DATA = re.compile(rf"({'|'.join(map(re.escape, Delimited.suffixes))})(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_NOT_DATA = re.compile(r"[.~]|__|(readme|licen[cs]e)\b", re.IGNORECASE)


class Folder(Reader):
    """A folder of delimited files, each one series: a row for each time step, a column for each channel.

    A file's label is the name of its sub-folder (walk/01.csv), or else its own name without the number at
    its end (walk_01.csv). --target takes the label from a column instead.
    """

    @classmethod
    def confidence(cls, source: Source) -> float:
        return float(source.path.is_dir())

    def read(self, source: Source) -> Table:
        if not source.path.is_dir():
            return Delimited().read(source)
        names = _data_files(source.path)
        if not names:
            raise UserError(f"{source.name} holds no files that end in {', '.join(Delimited.suffixes)}.")
        files = [replace(source, path=source.path / name) for name in names]
        check_size(source.name, cases=len(files), bytes=sum(file.path.stat().st_size for file in files))
        contents, total = [], 0
        for file in files:
            contents.append(file.utf8())
            check_size(source.name, bytes=(total := total + len(contents[-1])))
        first = Delimited().parse(files[0], contents[0])
        cells, counts = _as_one_file(files[0], first, contents) or _one_by_one(files, first, contents)
        owner, starts = np.repeat(np.arange(len(names)), counts), np.cumsum([0, *counts])
        for column, values in {_FILE: names, _LABEL: _labels(names)}.items():
            cells = cells.append_column(column, pa.DictionaryArray.from_arrays(owner, values))

        def place(row: int) -> str:
            index = owner[row]
            within = Delimited().read(files[index]).place
            return f"{names[index]}, {within(row - starts[index]) if within else ''}"

        return replace(first, cells=cells, target=_LABEL, case=_FILE, added=(_FILE, _LABEL), place=place)


def _data_files(folder: Path) -> list[str]:
    """Their paths within the folder, with 2 before 10."""
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _NOT_DATA.match(name)]
        within = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        names += [within + name for name in files if _DATA.search(name) and not _NOT_DATA.match(name)]
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))


def _labels(names: list[str]) -> list[str]:
    """The folder that holds each file, if they differ; else the start of its name."""
    folders = [name.rpartition("/")[0].rpartition("/")[2] for name in names]
    if len(set(folders)) > 1:
        return folders
    return [re.sub(r"[-_ .]*(\(\d+\)|\d+)$", "", _DATA.sub("", name.rpartition("/")[2])) for name in names]


def _as_one_file(source: Source, first: Table, contents: list[bytes]) -> tuple[Any, list[int]] | None:
    """Files that are all plain rows, under the same header, are read in one go. None for any others."""
    header = contents[0][: contents[0].find(b"\n") + 1] if first.named else b""
    if not all(content.startswith(header) for content in contents):
        return None
    bodies = [content[len(header) :].rstrip(b"\r\n") for content in contents]
    counts = [body.count(b"\n") + 1 for body in bodies]
    with suppress(UserError):
        cells = Delimited().parse(replace(source, header=first.named), header + b"\n".join(bodies)).cells
        if len(cells) == sum(counts) and counts[0] == len(first.cells):
            return cells, counts
    return None


def _one_by_one(files: list[Source], first: Table, contents: list[bytes]) -> tuple[Any, list[int]]:
    wanted = [name.strip().casefold() for name in first.cells.column_names]
    tables = []
    for file, content in zip(files, contents, strict=True):
        cells = Delimited().parse(file, content).cells
        found = [name.strip().casefold() for name in cells.column_names]
        if sorted(found) != sorted(wanted):
            raise UserError(
                f"{file.path} has the columns {', '.join(cells.column_names[:20])}, but {files[0].name} has "
                f"{', '.join(first.cells.column_names[:20])}. Every file in the folder needs the same."
            )
        cells = cells if found == wanted else cells.select([found.index(name) for name in wanted])
        tables.append(cells.rename_columns(first.cells.column_names))
    return pa.concat_tables(tables), list(map(len, tables))
