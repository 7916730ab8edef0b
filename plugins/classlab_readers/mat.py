"""MATLAB's .mat files."""

import io
import math
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from classlab.contract import UserError
from classlab.contract.reader import Source, check_size
from classlab_readers.variables import Variables

_PACKED = 15


class Mat(Variables):
    """Arrays in a MATLAB file, up to version 7.

    The cases are a matrix, an (n_cases, n_channels, n_times) array, or a cell array of (n_channels, n_times)
    matrices. `features` and `groups` name their variables where the names are unusual, and the data set's
    `target` names that of the labels.
    """

    suffixes = (".mat",)

    def _arrays(self, source: Source) -> Mapping[str, Any]:
        from scipy.io import matlab

        content = source.content()
        file: Any = io.BytesIO(content)
        try:
            listed = matlab.whosmat(file)
            check_size(source.name, values=sum(math.prod(shape) for _, shape, _ in listed))
            _check_unpacked_size(source.name, content)
            variables = matlab.loadmat(file)
        except NotImplementedError as error:
            raise UserError(f"{source.name} is a version 7.3 file. In MATLAB, save it with '-v7'.") from error
        except (matlab.MatReadError, TypeError, IndexError) as error:
            raise ValueError("it is not a whole MATLAB file") from error
        return {name: _plain(variables[name]) for name, _, kind in listed if kind != "struct"}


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


def _plain(variable: Any) -> Any:
    """A sparse matrix as a dense one, and a cell array as a vector of labels or a list of series."""
    if hasattr(variable, "toarray"):
        return variable.toarray()
    if variable.dtype != object:
        return variable
    cells = list(variable.ravel())
    if all(cell.size <= 1 for cell in cells):
        return np.array([cell.item() if cell.size else None for cell in cells], dtype=object)
    if len({cell.shape[0] for cell in cells}) > 1:  # Time runs down the rows.
        return [cell.T for cell in cells]
    return cells
