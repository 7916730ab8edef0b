"""NumPy's .npz and .npy files."""

import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from classlab.contract import UserError
from classlab.contract.reader import Source, check_size
from classlab_readers.variables import Variables


class Npz(Variables):
    """Arrays saved by numpy.savez: a table or (n_cases, n_channels, n_times) series, and their labels.

    `features` and `groups` name their arrays where the names are unusual, and the data set's `target` names
    that of the labels. Pad series of unequal length with NaN. An .npy file holds new cases alone.
    """

    suffixes = (".npz", ".npy")

    def _arrays(self, source: Source) -> Mapping[str, Any]:
        if source.suffix == ".npy":
            return {"X": np.load(source.path, mmap_mode="r", allow_pickle=False)}
        with zipfile.ZipFile(source.path) as archive:
            check_size(source.name, bytes=sum(member.file_size for member in archive.infolist()))
        try:
            with np.load(source.path, allow_pickle=False) as arrays:
                return dict(arrays)
        except MemoryError as error:
            raise ValueError("an array in it claims more room than there is") from error
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise UserError(
                f"{source.name} holds Python objects, which could run code when read. Save labels as "
                "y.astype(str), and pad series of unequal length with NaN."
            ) from error
