"""The classes and functions that a model file may name. That follows from what is installed, not the file."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import isfunction, unwrap
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator

from classlab import registry
from classlab.errors import UserError

_LIBRARIES = {
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    **{name: name for name in ("aeon", "catboost", "lightgbm", "xgboost")},
}
"""Packages whose estimators are trusted, with the names that pip knows them by."""
_CORE = (
    "classlab.contract.",
    "classlab.data.profile.Profile",
    "classlab.data.reading.Reading",
    "classlab.data.traces.Traces",
    "classlab.estimator.",
    "classlab.fit.",
    "classlab.records.",
)
_BARRED = {"__main__", "conftest", "tests", "testing", "externals", "_mocking"}
"""Parts of a module's name."""

_PARTS_OF_ESTIMATORS = (
    "catboost.core.CatBoostClassifier",  # Its state is its parameters and the bytes of a .cbm file.
    "sklearn._loss.link.",
    "sklearn._loss.loss.",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.cluster._bisect_k_means._BisectingTree",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process.kernels.",
    "sklearn.impute._iterative._ImputerTriplet",
    "sklearn.metrics._dist_metrics.",
    "sklearn.metrics._scorer.",
    "sklearn.model_selection._split.",
    "sklearn.neural_network._stochastic_optimizers.",
)
_FUNCTIONS = (
    "aeon.utils.numba.stats.",
    "sklearn.feature_selection._mutual_info.mutual_info_",
    "sklearn.feature_selection._univariate_selection.",
    "sklearn.metrics._classification.",
    "sklearn.metrics._ranking.",
    "sklearn.metrics._regression.",
    "sklearn.metrics.pairwise.",
    "sklearn.utils.validation.check_array",
)
_ARRAY_FUNCTIONS = (np.mean, np.median, np.min, np.max, np.sum, np.std, np.sort, np.diff, np.clip, np.cumsum)


class Untrusted(Exception):
    """Its text names what a model may not hold."""


def name_of(value: Any, find: Callable[[str], Any]) -> str:
    """The name by which `find` gives this class or function back."""
    module = getattr(value, "__module__", None)
    if isinstance(value, np.ufunc):
        module = "numpy" if getattr(np, value.__name__, None) is value else "scipy.special"
    name = f"{module}.{getattr(value, '__qualname__', value.__name__)}"
    if find(name) is not value:
        raise Untrusted(name)
    return name


def function(name: str) -> Any:
    """A scalar type, or a function that only computes, whatever arguments a file gives it."""
    if name in _plain_functions():
        return _plain_functions()[name]
    if name.startswith(_FUNCTIONS) and isfunction(unwrap(found := _defined(name, may_import=True))):
        return found
    raise Untrusted(name)


@cache
def _plain_functions() -> dict[str, Any]:
    plain: list[Any] = [bool, int, float, str, object, *np.sctypeDict.values(), *_ARRAY_FUNCTIONS]
    return {f"{value.__module__}.{value.__name__}": value for value in plain} | {
        f"{module.__name__}.{name}": value
        for module in (np, special)
        for name, value in vars(module).items()
        if isinstance(value, np.ufunc)
    }


def class_named(name: str) -> Any:
    """An estimator, a known part of one, or a dataclass of a plugin."""
    package, entries = name.partition(".")[0], registry.entries(*registry.ESTIMATOR_KINDS)
    own = [entry for entry in entries if entry.package == package and package not in _LIBRARIES]
    is_ours = name.startswith(_CORE) or any(entry.provider == "classlab" for entry in own)
    if own and not is_ours:
        _classes(own)
    cls = _defined(name, may_import=is_ours or package in _LIBRARIES)
    if package in _LIBRARIES or is_ours or own:
        is_part = name.startswith(_PARTS_OF_ESTIMATORS) if package in _LIBRARIES else is_dataclass(cls)
        if isinstance(cls, type) and (is_part or issubclass(cls, BaseEstimator)):
            return cls
    # A plugin that derives from another library's estimator also holds that library's other estimators.
    elif any(base.__module__.startswith(f"{package}.") for c in _classes(entries) for base in c.__mro__):
        cls = _defined(name, may_import=False)
        if isinstance(cls, type) and issubclass(cls, BaseEstimator):
            return cls
    raise Untrusted(name)


def _defined(name: str, may_import: bool) -> Any:
    """What a module itself defines under this name, or None."""
    module, _, attribute = name.rpartition(".")
    # Text vectorisers take no table, and can be told to read files.
    if _BARRED.intersection(module.split(".")) or (
        module.startswith("sklearn.") and "Vectorizer" in attribute
    ):
        return None
    if may_import:
        try:
            import_module(module)
        except ImportError as error:
            raise UserError(f"The model holds {name}, which cannot be imported: {error}") from error
    found = getattr(sys.modules.get(module), attribute, None)
    return found if getattr(found, "__module__", None) == module else None


def _classes(entries: Iterable[registry.Entry]) -> list[type]:
    """Import these. The types of one that fails stay untrusted, and the model's message names them."""
    classes = []
    for entry in entries:
        with suppress(UserError):
            classes.append(entry.load())
    return [cls for cls in classes if isinstance(cls, type)]


def library_versions(packages: Collection[str]) -> dict[str, str]:
    """Of the libraries among these packages that are installed."""
    return {
        library: import_module(package).__version__
        for package, library in _LIBRARIES.items()
        if package in packages and find_spec(package)
    }


def changed_libraries(packages: Collection[str], then: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each library whose minor version is no longer as `then`: its name, that version, and what is here."""
    now = library_versions(packages)
    for library in (_LIBRARIES[package] for package in _LIBRARIES if package in packages):
        if library in then and then[library].split(".")[:2] != now.get(library, "").split(".")[:2]:
            yield library, then[library], f"this is {now[library]}" if library in now else "none is installed"
