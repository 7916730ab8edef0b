"""MATLAB's .mat files."""

import io
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from classlab.contract.reader import Source, check_size
from classlab_readers.mat_hdf5 import hdf5_variables
from classlab_readers.variables import Variables

_PACKED = 15


class Mat(Variables):
    """Arrays in a MATLAB file. Version 7.3 needs classlab[matlab].

    The cases are a matrix, an (n_cases, n_channels, n_times) array, or a cell array of (n_channels, n_times)
    matrices. `features` and `groups` name their variables where the names are unusual, and the data set's
    `target` names that of the labels. A struct's field is called `NAME.FIELD`.
    """

    suffixes = (".mat",)

    def _arrays(self, source: Source) -> Mapping[str, Any]:
        from scipy.io import matlab

        content = source.content()
        file: Any = io.BytesIO(content)
        try:
            is_hdf5 = matlab.matfile_version(file)[0] == 2
            variables = hdf5_variables(source.name, content) if is_hdf5 else _variables(source.name, content)
            return dict(pair for name, value in variables for pair in _flattened(name, value, source.name))
        except (matlab.MatReadError, TypeError, IndexError, KeyError, RecursionError) as error:
            raise ValueError("it is not a whole MATLAB file") from error


def _variables(name: str, content: bytes) -> Iterator[tuple[str, Any]]:
    """Up to version 7. They are loaded one by one, since SciPy may give every object the same name."""
    from scipy.io import matlab

    _check_unpacked_size(name, content)
    whole: Any = io.BytesIO(content)
    files: list[Any] = (
        [file for _, file in matlab.varmats_from_mat(whole)] if matlab.matfile_version(whole)[0] else [whole]
    )
    for file in files:
        for key, value in matlab.loadmat(file).items():
            if isinstance(value, matlab.MatlabOpaque) and key == "None":
                yield value[0][0].decode(), None
            elif not key.startswith("__"):
                yield key, value


def _check_unpacked_size(name: str, content: bytes) -> None:
    """A cell array's shape says nothing of its size, but the tag that starts each packed variable does."""
    order = {b"IM": "<", b"MI": ">"}.get(content[126:128])
    offset, total = 128, 0
    while order and offset + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, offset)
        if kind == _PACKED:
            tag = zlib.decompressobj().decompress(content[offset + 8 : offset + 1032], 8)
            total += struct.unpack(f"{order}II", tag.ljust(8, b"\0"))[1]
        offset += 8 + size
    check_size(name, bytes=total)


def _flattened(name: str, value: Any, file: str) -> Iterator[tuple[str, Any]]:
    """A struct gives each of its fields. In an array of structs, a field is like a cell array."""
    if isinstance(value, dict):
        fields = value
    elif type(value) is np.ndarray and value.dtype.names:
        fields = {key: value[key].item() if value.size == 1 else value[key] for key in value.dtype.names}
    else:
        yield name, _plain(value, file)
        return
    for key, field in fields.items():
        yield from _flattened(f"{name}.{key}", field, file)


def _plain(variable: Any, file: str) -> Any:
    """A sparse matrix as a dense one, and a cell array as labels or series. None for anything else."""
    if hasattr(variable, "toarray"):
        check_size(file, values=math.prod(variable.shape))
        return variable.toarray()
    if type(variable) is not np.ndarray:
        return None
    if variable.dtype != object:
        return variable
    cells = list(variable.ravel())
    if not all(type(cell) is np.ndarray and cell.dtype.kind not in "OV" for cell in cells):
        return None
    if all(cell.size <= 1 for cell in cells):
        return np.array([cell.item() if cell.size else None for cell in cells], dtype=object)
    if len({cell.shape[0] for cell in cells}) > 1:  # Time runs down the rows.
        return [cell.T for cell in cells]
    return cells
