"""Fitted state to and from JSON and arrays.

Numbers, text, None and lists stand for themselves. Any other value is one of

    {"dict": {KEY: VALUE}}          a dictionary whose keys are text
    {"array": MEMBER}               a .npy file of the archive
    {"name": NAME}                  a trusted function or scalar type
    {"form": NAME, "state": VALUE}  a value that is made from simpler ones, as `forms.FORMS` says
    {"class": NAME, "state": VALUE} an instance of a trusted class, made without calling that class
"""

from inspect import Parameter, isroutine, unwrap
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from classlab import registry
from classlab.store.model_file import indices, trust
from classlab.store.model_file.forms import FORMS

_ONLY_FOR_FITTING = {"closs", "_loss_function_", "_kmeans_single", "root_", "dummy_leaf_"}
"""Attributes in scikit-learn that no prediction reads, and that hold compiled code or refer to themselves."""


class Encoder:
    """Collects the arrays that its JSON refers to, and the packages whose classes it names."""

    def __init__(self) -> None:
        self.arrays: dict[int, tuple[str, NDArray[Any]]] = {}
        self.packages: set[str] = set()
        self._open: set[int] = set()

    def encode(self, value: Any) -> Any:
        """Raises `trust.Untrusted` for what would not load."""
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self._open:
            raise trust.Untrusted(f"a {type(value).__name__} that refers to itself")
        self._open.add(id(value))
        node = self._node(value)
        self._open.remove(id(value))
        return node

    def _node(self, value: Any) -> Any:
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is dict and all(type(key) is str for key in value):
            return {"dict": {key: self.encode(item) for key, item in value.items()}}
        if type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            return {"array": self.arrays.setdefault(id(value), (f"{len(self.arrays)}.npy", value))[0]}
        for name, form in FORMS.items():
            if form.holds(value):
                self.packages.add(name.partition(".")[0])
                return {"form": name, "state": self.encode(form.simplify(value))}
        if isinstance(value, type | np.ufunc) or isroutine(unwrap(value)):
            return {"name": trust.name_of(value, trust.function)}
        name = trust.name_of(type(value), trust.class_named)
        self.packages.add(package := name.partition(".")[0])
        state = list(value) if isinstance(value, tuple) else value.__getstate__()
        if package == "sklearn" and isinstance(state, dict):
            state = {key: item for key, item in state.items() if key not in _ONLY_FOR_FITTING}
        return {"class": name, "state": self.encode(state)}


class Decoder:
    """Reads arrays from `file`, and collects the packages whose classes it was asked for."""

    def __init__(self, file: ZipFile) -> None:
        self.packages: set[str] = set()
        self._file = file
        self._arrays: dict[str, NDArray[Any]] = {}

    def decode(self, node: Any) -> Any:
        """The inverse of `Encoder.encode`."""
        match node:
            case list():
                return [self.decode(item) for item in node]
            case {"dict": items}:
                return {key: self.decode(item) for key, item in items.items()}
            case {"array": name}:
                return self._array(name)
            case {"name": name}:
                return trust.function(name)
            case {"form": name, "state": state}:
                self.packages.add(name.partition(".")[0])
                return FORMS[name].rebuild(self.decode(state))
            case {"class": name, "state": state}:
                self.packages.add(name.partition(".")[0])
                return _instance(trust.class_named(name), self.decode(state))
            case dict():
                raise ValueError(f"a value has the unknown keys {list(node)}")
        return node

    def _array(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            with self._file.open(name) as member:
                self._arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
        return self._arrays[name]


def _instance(cls: Any, state: Any) -> Any:
    if issubclass(cls, tuple):
        return cls._make(state)
    if issubclass(cls, BaseEstimator):  # A parameter that was added since the model was saved.
        defaults = {name: v for name, v in registry.parameters(cls).items() if v is not Parameter.empty}
        state = defaults | (state or {})
    instance = cls.__new__(cls)
    if hasattr(instance, "__setstate__") and state is not None:
        instance.__setstate__(state)
    elif state:
        vars(instance).update(state)
    indices.check_estimator(instance)
    return instance
