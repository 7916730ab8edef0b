"""A spec -> what its reader returns, for the training part and any test part."""

import lzma
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classlab import registry
from classlab.contract.reader import Cases, Reader, Source, Table, check_size
from classlab.data.public import locate
from classlab.data.spec import Spec
from classlab.errors import UserError, unknown

Parts = list[tuple[str, Table | Cases]]
"""The training part and any test part, each with what messages call it."""
_DAMAGE = (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def paths_of(spec: Spec) -> list[Path]:
    """The files or folders to read, the training part's first."""
    if spec.file:
        return locate([file for file in (spec.file, spec.test_file) if file], spec.url, spec.sha256)
    return [path for path in (spec.path, spec.test_path) if path]


def read_parts(spec: Spec, paths: list[Path]) -> Parts:
    """What the readers return."""
    if paths:
        return [(path.name, _read(spec, path)) for path in paths]
    if spec.data is None and spec.X is None:
        return [(spec.name, _build(registry.find(str(spec.reader), "reader"), spec).generate())]
    return [(spec.name, _in_memory(spec))]


def _read(spec: Spec, path: Path) -> Table | Cases:
    source = Source(path, spec.encoding, spec.header, spec.sheet, spec.target)
    try:
        if not path.exists():
            raise _no_such_file(path)
        check_size(path.name, bytes=path.stat().st_size)
        entry = registry.find(spec.reader, "reader") if spec.reader else _surest(source)
        return _build(entry, spec).read(source)
    except UserError:
        raise
    except _DAMAGE as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise UserError(f"Cannot read {path}: {reason}. Check the file, or save it again.") from error


def _no_such_file(path: Path) -> UserError:
    beside = sorted(other.name for other in path.parent.glob("[!.]*"))
    if beside:
        return unknown("data file", path.name, beside, str(path.parent))
    return UserError(f"There is no data file {path}. Check the path.")


def _surest(source: Source) -> registry.Entry:
    confidences = {}
    for entry in registry.entries("reader"):
        with suppress(UserError):  # A reader that cannot be imported harms no other.
            confidences[entry.name] = entry.load().confidence(source)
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
