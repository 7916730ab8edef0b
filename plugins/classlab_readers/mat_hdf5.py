"""MATLAB's version 7.3 files, which are HDF5 with the axes reversed."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from classlab.contract.reader import check_size, from_extra


def hdf5_variables(name: str, content: bytes) -> list[tuple[str, Any]]:
    """The variables as SciPy gives those of older files, but a struct is a dict, and an object is None."""
    h5py = from_extra("h5py", "matlab", name)
    with h5py.File(io.BytesIO(content)) as file:
        return list(_Loader(name, h5py).fields(file).items())


@dataclass
class _Loader:
    name: str
    h5py: Any
    n_values: int = 0
    n_bytes: int = 0

    def fields(self, group: Any) -> dict[str, Any]:
        return {key: self._value(self._member(group, key)) for key in group if not key.startswith("#")}

    def _member(self, group: Any, key: str) -> Any:
        if not isinstance(group.get(key, getlink=True), self.h5py.HardLink):
            raise ValueError(f"its variable {key!r} is only a link")
        return group[key]

    def _value(self, node: Any) -> Any:
        kind = node.attrs.get("MATLAB_class")
        if "MATLAB_object_decode" in node.attrs:
            return None
        if "MATLAB_sparse" in node.attrs:
            return self._sparse(node)
        if isinstance(node, self.h5py.Group):
            return self.fields(node)
        if node.attrs.get("MATLAB_empty"):
            return np.empty((0, 0))
        array = self._array(node).T
        if kind == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
        if array.dtype == object:
            for index, reference in np.ndenumerate(array):
                array[index] = self._value(node.file[reference])
        return array["real"] + 1j * array["imag"] if array.dtype.names else array

    def _array(self, node: Any) -> Any:
        if node.external or node.is_virtual:
            raise ValueError("it keeps its values in other files")
        self.n_values, self.n_bytes = self.n_values + node.size, self.n_bytes + node.nbytes
        check_size(self.name, values=self.n_values, bytes=self.n_bytes)
        return np.atleast_2d(node[()])

    def _sparse(self, node: Any) -> Any:
        from scipy.sparse import csc_array

        values, rows, starts = (
            self._array(self._member(node, key)).ravel() if key in node else np.empty(0, np.intp)
            for key in ("data", "ir", "jc")
        )
        matrix = csc_array((values, rows, starts), shape=(int(node.attrs["MATLAB_sparse"]), len(starts) - 1))
        matrix.check_format()
        return matrix
