"""A component with its parameters, from which any number of seeded estimators are built."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from sklearn.base import clone

from classlab import registry
from classlab.contract import Facts, facts_of
from classlab.digest import canonical, digest
from classlab.libraries import LIBRARIES, library_of

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    """`{tune: [...]}`; with no values, the grid that the component declares."""

    values: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Range:
    """`{between: [low, high], log: ...}`."""

    low: float
    high: float
    log: bool


@dataclass(frozen=True, eq=False)
class Spec:
    """A value is a `Grid`, a `Range`, or plain data, which may be or hold another `Spec`."""

    name: str
    cls: type
    values: Mapping[str, Any]

    @cached_property
    def key(self) -> str:
        """Equal for specs that do the same."""
        return digest(self.name, self.cls.__module__, self.cls.__qualname__, canonical(self.values, _content))

    @cached_property
    def facts(self) -> Facts:
        """What it declares, with the first value of whatever is tuned."""
        return facts_of(self.build())

    @cached_property
    def slots(self) -> Mapping[Keys, Grid | Range]:
        """The tuned parameters, its own and those of its nested components."""
        found: dict[Keys, Grid | Range] = {}
        for name, value in self.values.items():
            if isinstance(value, Spec):
                found |= {(name, *keys): slot for keys, slot in value.slots.items()}
            elif isinstance(value, Grid | Range):
                found[name,] = value
        return found

    @cached_property
    def needs_codes(self) -> bool:
        """Whether it must be given numbers for labels."""
        return any(library_of(spec.cls).needs_codes for spec in self.walk())

    def at(self, keys: Keys) -> "Spec":
        """The nested component that `keys` lead to."""
        return self.values[keys[0]].at(keys[1:]) if keys else self

    def having(self, keys: Keys, value: Any) -> Self:
        """A copy with one value changed."""
        new = self.values[keys[0]].having(keys[1:], value) if keys[1:] else value
        return replace(self, values={**self.values, keys[0]: new})

    def build(self, seed: str | None = None) -> Any:
        """A new estimator. A `random_state` left unset follows from `seed` and the component's name."""
        values = {name: _built(value, seed) for name, value in self.values.items() if not is_declared(value)}
        values |= {name: v for name, v in library_of(self.cls).defaults.items() if values.get(name) is None}
        is_unseeded = values.get("random_state", 0) is None and values.get("random_seed") is None
        if seed is not None and is_unseeded:
            values["random_state"] = int(digest(seed, self.name)[:7], 16)
        return self.cls(**values)

    def walk(self) -> Iterator["Spec"]:
        """This component and every one that it may use."""
        yield self
        for spec in specs_in(self.values):
            yield from spec.walk()


def is_declared(value: Any) -> bool:
    """Whether a value is the bare word `tune`."""
    return isinstance(value, Grid) and not value.values


def mapped(value: Any, change: Callable[[Any, Any], Any]) -> Any:
    """A list, tuple or dictionary with `change(item, position)` for each item; else NotImplemented."""
    if type(value) is dict:
        return {key: change(item, key) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(change(item, index) for index, item in enumerate(value))
    return NotImplemented


def specs_in(value: Any) -> Iterator[Spec]:
    """The outermost specs that a value is or holds."""
    if isinstance(value, Spec):
        yield value
    elif isinstance(value, Grid | dict | list | tuple):
        items = value.values if isinstance(value, Grid) else value
        for item in items.values() if isinstance(items, dict) else items:
            yield from specs_in(item)


def _built(value: Any, seed: str | None) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Grid | Range):
        return _built(value.values[0] if isinstance(value, Grid) else value.low, seed)
    if isinstance(value, Spec):
        return value.build(seed)
    # The position counts, so that two forests in one vote are not the same forest.
    items = mapped(value, lambda item, position: _built(item, seed and f"{seed} {position}"))
    return clone(value, safe=False) if items is NotImplemented else items


def _content(value: Any) -> Any:
    if isinstance(value, Spec):
        return value.key
    if isinstance(value, Grid | Range):
        return {type(value).__name__: vars(value)}
    if str(getattr(value, "__module__", None)).partition(".")[0] not in LIBRARIES:
        return NotImplemented
    if name := getattr(value, "__qualname__", None):  # A library's function, unless it closes over data.
        return NotImplemented if "<" in name or hasattr(value, "__self__") else [value.__module__, name]
    return [type(value).__qualname__, getattr(value, "__dict__", object())]  # Such as a splitter.


def plain(value: Any) -> Any:
    """A parameter's value as YAML would spell it, without what is at its default."""
    if isinstance(value, Spec):
        defaults = registry.parameters(value.cls)
        spelt = {name: plain(item) for name, item in value.values.items()}
        changed = {
            name: item for name, item in spelt.items() if repr(item) != repr(plain(defaults.get(name)))
        }
        return {value.name: changed} if changed else value.name
    if isinstance(value, Grid):
        return {"tune": [plain(option) for option in value.values]} if value.values else "tune"
    if isinstance(value, Range):
        return {"between": [value.low, value.high], "log": value.log}
    return canonical(value, lambda v: plain(v) if isinstance(v, Spec) else getattr(v, "__name__", repr(v)))
