"""A spec -> what its reader returns, for the training part and any test part."""

import lzma
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa

from classlab import registry
from classlab.archives import sets_in
from classlab.contract.reader import Cases, Reader, Source, Table, check_size
from classlab.data.public import locate
from classlab.data.reading import Reading
from classlab.data.spec import Spec
from classlab.data.zipped import archive_of, unpacked
from classlab.errors import UserError, unknown

Parts = list[tuple[str, Table | Cases]]
"""The training part and any test part, each with what messages call it."""
_DAMAGE = (OSError, ValueError, EOFError, ParseError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def paths_of(spec: Spec) -> list[Path]:
    """The files or folders to read, the training part's first."""
    if spec.file:
        return locate([file for file in (spec.file, spec.test_file) if file], spec.url, spec.sha256)
    if spec.path and not (spec.pattern or spec.reader) and (sets := sets_in(spec.path)):
        train, test = (Path(part).name for part in next(iter(sets.values())).values())
        raise UserError(
            f"{spec.path} is an archive, which only --data or a study's `path` can name, written out in "
            f"full. For one of its data sets, give {train}, with {test} as `test_path`."
        )
    return [path for path in (spec.path, spec.test_path) if path]


def read_parts(spec: Spec, paths: list[Path], reading: Reading) -> Parts:
    """What the readers return. A test part is asked for the training part's columns."""
    if paths:
        first = read_file(spec, paths[0], reading)
        cells = first.cells if isinstance(first, Table) else None
        like = (
            {f.name: pa.types.is_dictionary(f.type) for f in cells.schema}
            if isinstance(cells, pa.Table)
            else {}
        )
        return [
            (paths[0].name, first),
            *((path.name, read_file(spec, path, reading, like)) for path in paths[1:]),
        ]
    if spec.data is None and spec.X is None:
        return [(spec.name, _build(registry.find(str(spec.reader), "reader"), spec).generate())]
    part = _in_memory(spec)
    return [(spec.name, _with_ids(part, spec) if reading.is_training and isinstance(part, Table) else part)]


def read_file(
    spec: Spec, path: Path, reading: Reading, like: Mapping[str, bool] | None = None
) -> Table | Cases:
    """One file or folder, which may be in a zip. `like` is as `Source.wanted`."""
    target = None if spec.labels else spec.target
    wanted = {name: name in reading.categories for name in reading.columns} | dict(like or {})
    wanted |= dict.fromkeys(filter(None, (target, *spec.categorical)), True)
    try:
        with _on_disk(path) as local:
            if not local.exists():
                raise _no_such_file(path)
            check_size(path.name, bytes=local.stat().st_size)
            source = Source(
                local, spec.encoding, spec.header, spec.sheet, target, spec.missing, wanted, spec.labels
            )
            entry = registry.find(spec.reader, "reader") if spec.reader else _surest(source)
            if entry.name == "delimited" and reading.is_training:
                source = replace(source, verbatim=_verbatim(spec))
            if entry.name == "folder" and (spec.labels or not reading.is_training):
                spec = replace(spec, options={**spec.options, "is_strict": bool(spec.pattern)})
            elif "pattern" in spec.options and not (local.is_dir() or reading.is_training):
                spec = replace(spec, options={})  # The model's pattern is for folders.
            return _build(entry, spec).read(source)
    except UserError:
        raise
    except _DAMAGE as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise UserError(f"Cannot read {path}: {reason}. Check the file, or save it again.") from error


def _verbatim(spec: Spec) -> list[str] | None:
    """Known for one file of series whose labels are named: its other columns can only be measurements."""
    if spec.test_path or spec.labels or spec.columns or spec.decimal == ",":
        return None
    names = (spec.target, spec.group, spec.case, spec.id, spec.order, spec.channel, *spec.categorical)
    return [*filter(None, names), *spec.drop] if spec.target and (spec.window or spec.case) else None


def _no_such_file(path: Path) -> UserError:
    beside = sorted(other.name for other in path.parent.glob("[!.]*"))
    if beside:
        return unknown("data file", path.name, beside, str(path.parent))
    return UserError(f"There is no data file {path}. Check the path.")


def _readers() -> dict[str, Any]:
    readers = {}
    for entry in registry.entries("reader"):
        with suppress(UserError):  # A reader that cannot be imported harms no other.
            readers[entry.name] = entry.load()
    return readers


def _on_disk(path: Path) -> AbstractContextManager[Path]:
    """A zip is unpacked, unless a plugin reads zips itself."""
    if archive_of(path):
        suffixes = {suffix for reader in _readers().values() for suffix in reader.suffixes}
        if Source(path).suffix != ".zip" or ".zip" not in suffixes:
            return unpacked(path, suffixes)
    return nullcontext(path)


def _surest(source: Source) -> registry.Entry:
    confidences = {name: reader.confidence(source) for name, reader in _readers().items()}
    if not any(confidences.values()):
        raise UserError(
            f"No reader knows the format of {source.name}. Save it as CSV, xlsx, Parquet or .npz, "
            "or name a reader with the data set's key `reader` (see `classlab list readers`)."
        )
    return registry.find(max(confidences, key=confidences.__getitem__), "reader")


def _build(entry: registry.Entry, spec: Spec) -> Reader:
    cls = entry.load()
    registry.check_names(cls, spec.options, f"dataset.{spec.name}.options (reader {entry.name})")
    reader: Reader = cls(**spec.options)
    return reader


def _in_memory(spec: Spec) -> Table | Cases:
    if spec.data is not None:
        if not isinstance(spec.data, pd.DataFrame):
            raise UserError(
                f"data must be a DataFrame, not {type(spec.data).__name__}. Give arrays as X and y."
            )
        return Table(spec.data)
    X = spec.X.toarray() if hasattr(spec.X, "toarray") else spec.X
    if isinstance(X, pd.DataFrame):
        return _with_roles(X, spec, named=not isinstance(X.columns, pd.RangeIndex))
    if _holds_text(X) or (spec.window and getattr(X, "ndim", 0) == 2):
        return _with_roles(pd.DataFrame(X).rename(columns=lambda j: j + 1), spec, named=False)
    return Cases(X.copy() if isinstance(X, np.ndarray) else X, spec.y, spec.groups)


def _with_ids(table: Table, spec: Spec) -> Table:
    """A DataFrame's index names the cases, if it has a name or holds text, and has no other role."""
    index, name = table.cells.index, str(table.cells.index.name or "(id)")
    is_telling = index.nlevels == 1 and index.is_unique and (index.name or index.inferred_type == "string")
    is_taken = name in {*table.cells.columns, spec.target, spec.group, spec.order}
    if not is_telling or is_taken or any((spec.id, spec.case, spec.window, spec.labels, spec.columns)):
        return table
    return replace(table, cells=table.cells.assign(**{name: index}), id=name, added=(*table.added, name))


def _holds_text(X: Any) -> bool:
    """Whether `X` is a table of mixed cells, as a list of rows or an array of objects is."""
    if not isinstance(X, list | np.ndarray) or (isinstance(X, np.ndarray) and X.dtype.kind not in "OU"):
        return False
    return all(np.ndim(row) == 1 for row in X) and any(isinstance(cell, str) for row in X for cell in row)


def _with_roles(X: pd.DataFrame, spec: Spec, named: bool) -> Table:
    """Labels and groups become columns. They are matched by position, as in scikit-learn."""
    roles = {"(y)": spec.y, "(groups)": spec.groups}
    added = {
        name: one_each(values, len(X), name[1:-1]) for name, values in roles.items() if values is not None
    }
    target, group = (name if name in added else None for name in roles)
    return Table(X.assign(**added), target, group, named=named, added=tuple(added))


def one_each(values: Any, n_cases: int, what: str) -> Any:
    """`values` as a vector, which must have an entry for each case."""
    vector = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if vector.shape not in ((n_cases,), (n_cases, 1), (1, n_cases)):
        raise UserError(f"There are {n_cases} cases, but {what} has shape {vector.shape}: give one for each.")
    return vector.ravel()
