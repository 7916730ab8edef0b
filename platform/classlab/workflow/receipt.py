"""Answers a finished study at once, importing nothing, when no file that bears on it has been touched.

It can only save time: on any doubt the study takes the usual route, on which fits are keyed by content.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from classlab import registry
from classlab.code_files import code_files
from classlab.digest import canonical, digest
from classlab.publish.tracking.address import STORE_NAME, team_uri
from classlab.store import database
from classlab.study.interpolation import interpolations
from classlab.study.study import Study

_State = tuple[str, int, int, int]


def recall(studies: Sequence[Study], out: Path, terminal: Any) -> str | None:
    """What was printed when these studies last finished, if it still holds."""
    if not (out / database.FILE_NAME).is_file():
        return None
    with database.opened(out) as record:
        query = "SELECT content FROM receipts WHERE request = ?"
        row = record.execute(query, (_request(studies, out, terminal),)).fetchone()
    if row is None:
        return None
    receipt = json.loads(row[0])
    inputs = _inputs(studies, receipt["data"], receipt["code"])
    return str(receipt["text"]) if receipt["stamp"] == _stamp(studies, out, inputs) else None


def keep(
    studies: Sequence[Study],
    out: Path,
    terminal: Any,
    data: Sequence[Sequence[str]],
    code: Iterable[str],
    text: str,
) -> None:
    """`data` lists the files of each data set, and `code` the modules that the fits ran."""
    has_secrets = any(True for study in studies for _ in interpolations(study.config))
    makes_data = not all(data) and any(entry.provider != "classlab" for entry in registry.entries("reader"))
    watched = {"data": [path for files in data for path in files], "code": sorted(code)}
    inputs = _inputs(studies, **watched)
    # A file that changed while the study ran may have been read before the change.
    is_settled = all(state[-1] / 1e9 < registry.IMPORTED_AT["classlab"] for state in inputs)
    if is_settled and not has_secrets and not makes_data and team_uri() is None:
        content = json.dumps({"text": text, "stamp": _stamp(studies, out, inputs), **watched})
        with database.opened(out) as record:
            values = _request(studies, out, terminal), content
            record.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", values)


def _request(studies: Sequence[Study], out: Path, terminal: Any) -> str:
    installed = [sorted(path.name for path in Path(folder).glob("*-info")) for folder in sys.path]
    entries = [vars(entry) for entry in registry.entries(*registry.KINDS)]
    settings = [os.environ.get("CLASSLAB_DATA"), team_uri(), sys.version, str(Path.cwd()), str(out), terminal]
    return digest(canonical([study.config for study in studies]), installed, entries, settings)


def _inputs(studies: Sequence[Study], data: Iterable[str], code: Iterable[str]) -> list[_State]:
    plugins = {entry.package for entry in registry.entries(*registry.KINDS)} - {"sklearn"}
    paths = [path for module in sorted({"classlab", *plugins, *code}) for path in code_files(module)]
    paths += [path for folder in studies[0].library.folders for path in sorted(folder.glob("*/*.yaml"))]
    return _states([*paths, *(inner for path in data for inner in _under(Path(path)))])


def _stamp(studies: Sequence[Study], out: Path, inputs: list[_State]) -> str:
    outputs = [out / STORE_NAME, *(path for study in studies for path in _under(out / study.name))]
    return digest(inputs, _states(outputs))


def _under(path: Path) -> list[Path]:
    return sorted(path.rglob("*")) if path.is_dir() else [path]


def _states(paths: Iterable[Path]) -> list[_State]:
    """The change time is included because no program can set it back."""
    found = ((path, path.stat()) for path in paths if path.exists())
    return [(str(path), state.st_size, state.st_mtime_ns, state.st_ctime_ns) for path, state in found]
