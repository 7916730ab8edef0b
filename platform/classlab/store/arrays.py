"""A data set as plain arrays: the form in which it is fingerprinted and stored."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlab.contract import Dataset
from classlab.digest import digest


def to_arrays(dataset: Dataset) -> dict[str, NDArray[Any]]:
    """Its values, column types and groups. No array holds objects, so none needs pickle."""
    arrays = {"y": _text(dataset.y), "columns": _text(dataset.columns)}
    if dataset.groups is not None:
        arrays["groups"] = _text(dataset.groups)
    if dataset.units is not None:
        arrays["units"] = dataset.units.astype("<i8")
    if dataset.order is not None:
        arrays |= {"order": dataset.order.astype("<i8"), "gap": np.array([dataset.gap], "<i8")}
    X = dataset.X
    if isinstance(X, pd.DataFrame):
        arrays["columns"] = _text(X.columns)
        for index, (_, column) in enumerate(X.items()):
            if isinstance(column.dtype, pd.CategoricalDtype):
                arrays[f"levels {index}"] = _text(column.cat.categories)
                column = column.cat.codes
            arrays[f"column {index}"] = column.to_numpy()
    elif isinstance(X, list):
        arrays |= {"steps": np.concatenate(X, axis=1), "lengths": np.array([x.shape[1] for x in X], "<i8")}
    else:
        arrays["X"] = X
    return arrays


def from_arrays(arrays: Mapping[str, NDArray[Any]], **rest: Any) -> Dataset:
    """The inverse of `to_arrays`; `rest` are the fields that are not arrays."""
    columns = tuple(arrays["columns"].tolist())
    X: Any
    if "X" in arrays:
        X = arrays["X"]
    elif "lengths" in arrays:
        X = [case.copy() for case in np.split(arrays["steps"], np.cumsum(arrays["lengths"])[:-1], axis=1)]
    else:
        X = pd.DataFrame({name: _column(arrays, index) for index, name in enumerate(columns)})
    if "order" in arrays:
        rest |= {"order": arrays["order"], "gap": int(arrays["gap"][0])}
    return Dataset(X, arrays["y"], columns, arrays.get("groups"), arrays.get("units"), **rest)


def _column(arrays: Mapping[str, NDArray[Any]], index: int) -> Any:
    values, levels = arrays[f"column {index}"], arrays.get(f"levels {index}")
    return values if levels is None else pd.Categorical.from_codes(values.tolist(), pd.Index(levels))


def _text(values: Any) -> NDArray[np.str_]:
    return np.array(list(values) if not isinstance(values, np.ndarray) else values.tolist(), dtype=str)


def data_fingerprint(dataset: Dataset) -> str:
    """Changes with anything in the data that a fit could see."""
    parts: list[Any] = []
    for name, array in to_arrays(dataset).items():
        parts += [name, array.dtype.str, array.shape, np.ascontiguousarray(array).tobytes()]
    return digest(*parts)
