"""A folder with a file for each series."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import Note, UserError
from classlab.contract.reader import Reader, Source, Table, check_size
from classlab_readers.delimited import Delimited
from classlab_readers.edf import Edf
from classlab_readers.layouts import Layout, by_pattern, check_plain, subject_folders, usual_labels

_FILE, _LABEL, _GROUP = "(file)", "(label)", "(group)"
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_MOST_NAMED = 3
_SUFFIXES = (*Delimited.suffixes, *Edf.suffixes)
_DATA = re.compile(rf"({'|'.join(map(re.escape, _SUFFIXES))})(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_HIDDEN = re.compile(r"[.~]|__")
_PAPERS = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)
_RECORD = ("record.data", "record.work", "mlflow.artifacts")


class Folder(Reader):
    """A folder of files, each one series: EDF, or text with a row a step and a column a channel.

    A file's label is the name of its sub-folder (walk/01.csv), or else its own name without the number at
    its end (walk_01.csv). --target takes the label from a column instead. Paths that could mean two
    things are refused. Links are followed; prose and classlab's own results are passed over.

    pattern: reads the label, the group and other columns from the paths: `{label}/{group}_*.csv`.
    is_strict: false for new cases, whose paths need give no label, nor match the pattern.
    """

    def __init__(self, pattern: str | None = None, is_strict: bool = True) -> None:
        self.pattern = pattern
        self.is_strict = is_strict

    @classmethod
    def confidence(cls, source: Source) -> float:
        return float(source.path.is_dir())

    def read(self, source: Source) -> Table:
        if not source.path.is_dir():
            return (Edf() if source.suffix in Edf.suffixes else Delimited()).read(source)
        names, notes = _data_files(source.path)
        names, papers = _without_papers(source, _of_one_format(source, names))
        if not names:
            raise UserError(f"{source.name} holds no files that end in {', '.join(_SUFFIXES)}.")
        layout = self._layout(source, names)
        names = list(layout.files)
        files = [replace(source, path=source.path / name) for name in names]
        check_size(source.name, cases=len(files), bytes=sum(file.path.stat().st_size for file in files))
        first, cells, lines = (_recorded if files[0].suffix in Edf.suffixes else _written)(source, files)
        owner = np.repeat(np.arange(len(names), dtype=np.int32), list(map(len, lines)))
        target = source.target or first.target
        if first.target and not source.target and self.is_strict and "label" not in layout.columns:
            notes.append(Note("The annotations are the labels. --pattern takes them from the paths instead."))
        if target and self.is_strict and not self.pattern:
            layout = _with_subjects(layout, cells, owner.searchsorted(range(len(names))), target)
        if shared := set(layout.columns) & set(cells.column_names):
            raise UserError(f"The files have a column {min(shared)!r} already. Rename it in the pattern.")
        roles = {_FILE: names, _LABEL: layout.labels, _GROUP: layout.groups}
        added = {name: words for name, words in roles.items() if words}
        return Table(
            _with_columns(cells, owner, {**layout.columns, **added}),
            "label" if "label" in layout.columns else first.target or (_LABEL if layout.labels else None),
            "group" if "group" in layout.columns else _GROUP if layout.groups else None,
            case=_FILE,
            time=first.time,
            named=first.named,
            added=(*added, *first.added),
            place=lambda row: f"{names[owner[row]]}, line {np.concatenate(lines)[row]}",
            notes=(*notes, *papers, *layout.notes, *first.notes),
            lines=lambda: np.concatenate(lines),
        )

    def _layout(self, source: Source, names: list[str]) -> Layout:
        if self.pattern and (layout := by_pattern(names, self.pattern)):
            return layout
        if self.pattern and self.is_strict:
            raise UserError(
                f"No file in {source.name} matches the pattern {self.pattern!r}. It must match the whole "
                f"of a path within the folder, such as {names[0]}."
            )
        if self.is_strict and not source.target:
            check_plain(names, source.name)
        return Layout(names, None if self.pattern else usual_labels(names))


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
            elif _DATA.search(name):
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


def _of_one_format(source: Source, names: list[str]) -> list[str]:
    """The EDF files or the others, whichever are more; and never the file of labels."""
    labels = source.labels and source.labels.resolve()
    names = [name for name in names if not labels or (source.path / name).resolve() != labels]
    is_edf = [Source(Path(name)).suffix in Edf.suffixes for name in names]
    usual = 2 * sum(is_edf) >= len(names)
    return [name for name, each in zip(names, is_edf, strict=True) if each == usual]


def _without_papers(source: Source, names: list[str]) -> tuple[list[str], list[Note]]:
    """A paper has a name such as README, or is prose that lies apart from the data by folder or ending."""
    kinds = {name: (name.count("/"), Source(Path(name)).suffix) for name in names}
    counts = Counter(kinds.values())
    usual = max(counts, key=lambda kind: (counts[kind], kind), default=None)
    papers = [
        name
        for name in names
        if _PAPERS.match(name.rpartition("/")[2])
        or (kinds[name] != usual and _is_prose(replace(source, path=source.path / name)))
    ]
    notes = [Note(f"Passed over {name!r}, which holds prose and no data.") for name in papers[:_MOST_NAMED]]
    if len(papers) > _MOST_NAMED:
        notes.append(Note(f"Passed over {len(papers) - _MOST_NAMED:,} more such files."))
    return [name for name in names if name not in papers], notes


def _is_prose(file: Source) -> bool:
    """Whether few of its lines have as many digits as letters, or the commas, semicolons or tabs of a row."""
    lines = [line for line in file.head(2**14).replace(b"\0", b"").splitlines() if line.strip()]
    rows = [
        line
        for line in lines
        if len(re.findall(rb"\d", line)) >= max(1, len(re.findall(rb"[A-Za-z]", line)))
        or re.search(rb"[,;\t|]-?\d|\d[,;\t|]\S", line)
    ]
    return 3 * len(rows) <= len(lines)


def _with_columns(cells: Any, owner: Any, columns: dict[str, Sequence[str]]) -> Any:
    """With a column for each of these lists, which have a word for each file."""
    for name, words in columns.items():
        are_numbers = name not in (_FILE, _LABEL, _GROUP, "label", "group") and all(
            map(_NUMBER.fullmatch, words)
        )
        if are_numbers:
            cells = cells.append_column(name, pa.array(np.array(words, dtype=float)[owner]))
        else:
            cells = cells.append_column(name, pa.DictionaryArray.from_arrays(owner, pa.array(words)))
    return cells


def _with_subjects(layout: Layout, cells: Any, starts: Any, target: str) -> Layout:
    """Where a column holds the labels, folders that are not the classes are taken for subjects."""
    names = [name for name in cells.column_names if name.strip().casefold() == target.strip().casefold()]
    if not names or not (folders := subject_folders(layout.files, cells[names[0]].take(starts).to_pylist())):
        return layout
    text = (
        f"The files of a folder such as {folders[0]!r} stay on one side of each split, unless --group names "
        "a column. If the folders mean nothing, add --pattern '**'."
    )
    return replace(layout, groups=folders, notes=(Note(text),))


def _recorded(source: Source, files: list[Source]) -> tuple[Table, Any, list[Any]]:
    """The first EDF file, every file's rows, and their numbers."""
    tables, n_values = [], 0
    for file in files:
        tables.append(Edf().read(file))
        n_values += tables[-1].cells.num_rows * tables[-1].cells.num_columns
        check_size(source.name, values=n_values)
    first = next((table for table in tables if table.target), tables[0])
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    return replace(first, notes=notes), *_one_by_one(files, first, tables)


def _written(source: Source, files: list[Source]) -> tuple[Table, Any, list[Any]]:
    """The first text file, every file's rows, and their lines."""
    contents, total = [], 0
    for file in files:
        contents.append(file.utf8())
        check_size(source.name, bytes=(total := total + len(contents[-1])))
    first = _parsed(files[0], contents[0])
    together = _as_one_file(files[0], first, contents)
    return first, *(together or _one_by_one(files, first, map(_parsed, files, contents)))


def _parsed(file: Source, content: bytes) -> Table:
    """A fault names the file's folder too, since each may hold a 1.csv."""
    try:
        return Delimited().parse(file, content)
    except UserError as error:
        raise UserError(f"In {file.path.parent}: {error}") from error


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


def _one_by_one(files: list[Source], first: Table, parsed: Iterable[Table]) -> tuple[Any, list[Any]]:
    wanted = [name.strip().casefold() for name in first.cells.column_names]
    tables, lines = [], []
    for file, table in zip(files, parsed, strict=True):
        cells = table.cells
        lines.append(table.lines() if table.lines else np.arange(1, len(cells) + 1))
        found = [name.strip().casefold() for name in cells.column_names]
        if sorted(found) != sorted(wanted):
            raise UserError(
                f"{file.path} has the columns {', '.join(cells.column_names[:20])}, but {files[0].path} has "
                f"{', '.join(first.cells.column_names[:20])}. Every file in the folder needs the same, "
                "or --pattern must leave it out."
            )
        cells = cells if found == wanted else cells.select([found.index(name) for name in wanted])
        tables.append(cells.rename_columns(first.cells.column_names))
    return pa.concat_tables(tables), lines
