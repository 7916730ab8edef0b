"""Entry points -> components. Nothing is imported until it is asked for by name."""

import inspect
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import Any

from classlab import libraries
from classlab.errors import UserError, unknown

ESTIMATOR_KINDS = ("transformer", "distance", "classifier")
KINDS = (*ESTIMATOR_KINDS, "reader", "view")

IMPORTED_AT = {"classlab": time.time()}
"""When modules were imported. A file edited since then is not the code that is running."""


@dataclass(frozen=True)
class Entry:
    """One registered name. `target` is `module:attribute`, and `provider` the distribution that lists it."""

    kind: str
    name: str
    target: str
    provider: str

    @property
    def package(self) -> str:
        """The top-level package that holds it."""
        return self.target.partition(":")[0].partition(".")[0]

    def points_to(self, cls: type) -> bool:
        """Whether this entry names `cls`; nothing is imported to find out."""
        module, _, attribute = self.target.partition(":")
        return getattr(sys.modules.get(module), attribute, None) is cls

    def load(self) -> Any:
        """Import the registered class."""
        module, _, attribute = self.target.partition(":")
        try:
            if module not in sys.modules:
                before, now = set(sys.modules), time.time()
                import_module(module)
                IMPORTED_AT.update(dict.fromkeys(sys.modules.keys() - before, now))
            return attrgetter(attribute)(sys.modules[module])
        except (Exception, SystemExit) as error:
            raise UserError(
                f"The {self.kind} {self.name!r} from the package {self.provider} cannot be imported: "
                f"{type(error).__name__}: {error}"
            ) from error


@cache
def _installed() -> tuple[Entry, ...]:
    points = entry_points()
    return tuple(
        Entry(kind, point.name, point.value, point.dist.name if point.dist else "unknown")
        for kind in (*KINDS, "config")
        for point in points.select(group=f"classlab.{kind}s")
    )


@cache
def _of_libraries(name: str) -> tuple[Entry, ...]:
    """The estimators called `ClassName` or `LIBRARY/ClassName`. scikit-learn's own names clash with none."""
    library, _, attribute = name.rpartition("/")
    found: list[Entry] = []
    for package in libraries.packages_called(library) if attribute[:1].isupper() else ():
        if module := libraries.classes(package).get(attribute):
            entry = Entry(
                "estimator", name, f"{module}:{attribute}", libraries.LIBRARIES[package].distribution
            )
            found += [replace(entry, kind=kind) for kind in sorted(libraries.kinds_of(entry.load()))]
            if found and package == "sklearn":
                break
    return tuple(found)


def entries(*kinds: str) -> list[Entry]:
    """Everything registered under these kinds, by name."""
    return sorted((entry for entry in _installed() if entry.kind in kinds), key=lambda entry: entry.name)


def candidates(name: str, *kinds: str) -> list[Entry]:
    """The entries that answer to `name`: registered ones, or else other libraries' classes."""
    return [entry for entry in entries(*kinds) if entry.name == name] or [
        entry for entry in _of_libraries(name) if entry.kind in kinds
    ]


def find(name: str, *kinds: str, where: str = "") -> Entry:
    """The one entry called `name`, under the first of `kinds` that has it."""
    found = candidates(name, *kinds)
    if not found:
        if other := candidates(name, *ESTIMATOR_KINDS):
            place = f" in {where}" if where else ""
            raise UserError(f"{name!r}{place} is a {other[0].kind}, but a {' or '.join(kinds)} is needed.")
        raise _unknown(name, kinds, where)
    kind = min((entry.kind for entry in found), key=kinds.index)
    first, *rivals = (entry for entry in found if entry.kind == kind)
    if rivals:
        if first not in entries(kind):
            spellings = " or ".join(f"{entry.provider}/{name}" for entry in (first, *rivals))
            raise UserError(f"Several libraries have a {kind} called {name}. Write {spellings}.")
        claimants = " and ".join(f"{entry.provider} ({entry.target})" for entry in (first, *rivals))
        raise UserError(f"The {kind} name {name!r} is taken by both {claimants}. Rename or uninstall one.")
    return first


def _unknown(name: str, kinds: Sequence[str], where: str) -> UserError:
    library, _, attribute = name.rpartition("/")
    known, packages = [entry.name for entry in entries(*kinds)], libraries.packages_called(library)
    if attribute[:1].isupper():
        known += [f"{library}/{cls}".lstrip("/") for key in packages for cls in libraries.classes(key)]
    error = unknown(kinds[0] if len(kinds) == 1 else "component", name, known, where)
    absent = [libraries.LIBRARIES[key].distribution for key in packages if not location(key)]
    hint = f" If it is a class of {' or '.join(absent)}, install that." * bool(
        absent and attribute[:1].isupper()
    )
    return UserError(f"{error}{hint}")


def location(module: str) -> Path | None:
    """The file of a module, or the folder of a package, found without importing anything."""
    package, *inner = module.split(".")
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):
        return None
    roots = spec and (spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else []))
    paths = [Path(root, *inner) for root in roots or ()]
    return next((p for path in paths for p in (path, path.with_suffix(".py")) if p.exists()), None)


@cache
def parameters(cls: type) -> Mapping[str, Any]:
    """A component's parameters and their defaults; `inspect.Parameter.empty` where there is none."""
    listed = inspect.signature(cls).parameters.values()
    named = {p.name: p.default for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    if _takes_any_name(cls) and not any(default is inspect.Parameter.empty for default in named.values()):
        return {**named, **cls().get_params(deep=False)}
    return named


@cache
def _takes_any_name(cls: type) -> bool:
    """As XGBoost's and LightGBM's estimators do, through `**kwargs`."""
    kinds = [parameter.kind for parameter in inspect.signature(cls).parameters.values()]
    return inspect.Parameter.VAR_KEYWORD in kinds and hasattr(cls, "get_params")


def parts(cls: type) -> Mapping[str, str]:
    """The parameters of a component that are themselves components, with their kinds."""
    declared = getattr(cls, "parts", None)
    usual = {"estimator": "classifier", "final_estimator": "classifier", "estimators": "classifiers"}
    return declared if isinstance(declared, Mapping) else usual


def is_estimator(value: Any) -> bool:
    """Whether this is an estimator object, as a notebook may pass."""
    return hasattr(value, "get_params") and not isinstance(value, type)


def steps_of(method: Any) -> Any:
    """An estimator, a pipeline or what `classlab.method` gave, as a mapping of steps."""
    if not is_estimator(method):
        return method
    if type(method).__module__ == "classlab.estimator":
        return steps_of(method.steps)
    if any(
        base.__module__ == "sklearn.pipeline" and base.__name__ == "Pipeline" for base in type(method).__mro__
    ):
        return {key: step for key, step in method.steps if step not in (None, "passthrough")}
    return {type(method).__name__: method}


def check_names(cls: type, given: Iterable[str], where: str) -> None:
    """Refuse a parameter that the component does not have, and a missing one that it needs."""
    known, names = parameters(cls), list(given)
    for name in names:
        if name not in known:
            raise unknown("parameter", name, known, where)
    for name, default in known.items():
        if default is inspect.Parameter.empty and name not in names:
            raise UserError(f"{where} needs a value for its parameter {name!r}.")


def name_and_parameters(kind: str, spec: str | Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """Take apart the two spellings of a component: `name` and `{name: {parameters}}`."""
    if isinstance(spec, str):
        return spec, {}
    if len(spec) == 1:
        [(name, values)] = spec.items()
        if values is None or isinstance(values, Mapping):
            return name, values or {}
    raise UserError(f"A {kind} is written as a name or as {{name: {{parameters}}}}, not as {dict(spec)}.")


def resolve(kind: str, spec: Any) -> Any:
    """A component from `name` or `{name: {parameters}}`; an instance comes back as it is."""
    if not isinstance(spec, str | Mapping):
        return spec
    name, values = name_and_parameters(kind, spec)
    return _build(find(name, kind), values)


def create(name: str, /, **values: Any) -> Any:
    """Make any transformer, distance or classifier by name: `create("knn", k=3, distance="cosine")`."""
    return _build(find(name, *ESTIMATOR_KINDS), values)


def _build(entry: Entry, values: Mapping[str, Any]) -> Any:
    cls = entry.load()
    check_names(cls, values, entry.name)
    for name, value in values.items():
        if is_tuning(value):
            raise UserError(
                f"{entry.name}.{name} must be a value here. To tune it, put the step in a method: "
                f"classlab.method({{{entry.name!r}: {{{name!r}: {value!r}}}}})."
            )
    kinds = parts(cls)
    return cls(**{name: resolve(kinds[name], v) if name in kinds else v for name, v in values.items()})


def is_tuning(value: object) -> bool:
    """Whether a parameter's value asks for tuning: `tune`, `{tune: ...}` or `{between: ...}`."""
    if isinstance(value, Mapping):
        return "tune" in value or "between" in value
    return isinstance(value, str) and value == "tune"
