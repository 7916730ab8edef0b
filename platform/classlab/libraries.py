"""Other libraries' estimators, which answer to their class names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_CLASS = re.compile(rb"^class ([A-Z]\w*)\(", re.MULTILINE)
_PREDICT_NO_LABEL = {"ClusterMixin", "DensityMixin", "OutlierMixin", "RegressorMixin"}


@dataclass(frozen=True)
class Library:
    """`folders` are the subpackages that hold its estimators; with none, the whole package."""

    distribution: str
    folders: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """For parameters left unset, so that a fit keeps to one thread, prints nothing and writes no file."""
    needs_codes: bool = False
    """Whether labels must be the numbers 0, 1, 2 and so on."""


LIBRARIES = {
    "sklearn": Library("scikit-learn"),
    "aeon": Library("aeon", ("classification", "transformations/collection")),
    "sktime": Library("sktime", ("classification", "transformations")),
    "xgboost": Library("xgboost", needs_codes=True),
    "lightgbm": Library("lightgbm", defaults={"n_jobs": 1, "verbose": -1}),
    "catboost": Library(
        "catboost", defaults={"thread_count": 1, "verbose": False, "allow_writing_files": False}
    ),
    "imblearn": Library("imbalanced-learn"),
    "tabicl": Library("tabicl"),
    "tabpfn": Library("tabpfn"),
}


def library_of(cls: type) -> Library:
    """The library that defines a class; for any other package, one with no needs."""
    package = cls.__module__.partition(".")[0]
    return LIBRARIES.get(package, Library(package))


def packages_called(name: str) -> list[str]:
    """The packages that `name` can mean in `LIBRARY/ClassName`; all of them for no name."""
    return [key for key, library in LIBRARIES.items() if name.lower() in ("", key, library.distribution)]


@cache
def classes(package: str) -> dict[str, str]:
    """The module of each public class, read from the source: importing every library would take a minute."""
    found: dict[str, str] = {}
    for path, module in sorted(_modules(package), key=lambda pair: (pair[1].count("."), pair[1])):
        for name in _CLASS.findall(path.read_bytes()):
            found.setdefault(name.decode(), module)
    return found


def _modules(package: str) -> Iterator[tuple[Path, str]]:
    spec = find_spec(package)
    for root in map(Path, (spec and spec.submodule_search_locations) or ()):
        for folder in LIBRARIES[package].folders or ("",):
            for path in (root / folder).rglob("*.py"):
                parts = path.relative_to(root.parent).with_suffix("").parts
                if not {"tests", "testing", "externals", "dask", "spark"} & set(parts):
                    yield path, ".".join(parts).removesuffix(".__init__")


def kinds_of(estimator: Any) -> set[str]:
    """Whether an estimator, or its class, is a transformer (as samplers are) or a classifier."""
    if not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        return set()
    bases = {
        base.__name__ for base in (estimator if isinstance(estimator, type) else type(estimator)).__mro__
    }
    abilities = {
        "transformer": hasattr(estimator, "transform") or hasattr(estimator, "fit_resample"),
        "classifier": hasattr(estimator, "predict") and not bases & _PREDICT_NO_LABEL,
    }
    return {kind for kind, is_able in abilities.items() if is_able}
