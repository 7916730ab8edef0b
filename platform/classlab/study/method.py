"""A method's steps as classes and values: imported, with parameters checked and defaults filled in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from classlab import registry
from classlab.contract import Facts, facts_of
from classlab.digest import canonical, digest
from classlab.errors import UserError, unknown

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
class Part:
    """A component with its parameters. A value is plain, another `Part`, a `Grid` or a `Range`."""

    name: str
    cls: type
    values: Mapping[str, Any]

    @cached_property
    def key(self) -> str:
        """Equal for parts that do the same."""
        return digest(self.name, self.cls.__module__, self.cls.__qualname__, canonical(self.values, _content))

    @cached_property
    def facts(self) -> Facts:
        """What it declares, with the first value of whatever is tuned."""
        return facts_of(self.build())

    @cached_property
    def slots(self) -> Mapping[Keys, Grid | Range]:
        """The tuned parameters, its own and those of its parts."""
        found: dict[Keys, Grid | Range] = {}
        for name, value in self.values.items():
            if isinstance(value, Part):
                found |= {(name, *keys): slot for keys, slot in value.slots.items()}
            elif isinstance(value, Grid | Range):
                found[name,] = value
        return found

    def at(self, keys: Keys) -> "Part":
        """The part that `keys` lead to."""
        return self.values[keys[0]].at(keys[1:]) if keys else self

    def having(self, keys: Keys, value: Any) -> Self:
        """A copy with one value changed."""
        new = self.values[keys[0]].having(keys[1:], value) if keys[1:] else value
        return replace(self, values={**self.values, keys[0]: new})

    def build(self, seed: str | None = None) -> Any:
        """A new estimator. A `random_state` left unset follows from `seed` and the component's name."""
        values = {}
        for name, value in self.values.items():
            if isinstance(value, Grid) and not value.values:
                continue
            value = value.values[0] if isinstance(value, Grid) else value
            value = value.low if isinstance(value, Range) else value
            if isinstance(value, Part):
                value = value.build(seed)
            elif not isinstance(value, str | int | float | None):
                value = clone(value, safe=False)
            values[name] = value
        if seed is not None and values.get("random_state", 0) is None:
            values["random_state"] = int(digest(seed, self.name)[:7], 16)
        return self.cls(**values)

    def walk(self) -> Iterator["Part"]:
        """This part and every part that it may use."""
        yield self
        for value in self.values.values():
            for option in value.values if isinstance(value, Grid) else (value,):
                if isinstance(option, Part):
                    yield from option.walk()


def _content(value: Any) -> Any:
    if isinstance(value, Part):
        return value.key
    return {type(value).__name__: vars(value)} if isinstance(value, Grid | Range) else NotImplemented


def plain(value: Any) -> Any:
    """A parameter's value as YAML would spell it, without what is at its default."""
    if isinstance(value, Part):
        defaults = registry.parameters(value.cls)
        spelt = {name: plain(item) for name, item in value.values.items()}
        changed = {name: item for name, item in spelt.items() if item != plain(defaults.get(name))}
        return {value.name: changed} if changed else value.name
    if isinstance(value, Grid):
        return {"tune": [plain(option) for option in value.values]} if value.values else "tune"
    if isinstance(value, Range):
        return {"between": [value.low, value.high], "log": value.log}
    return canonical(value, lambda other: getattr(other, "__name__", None) or repr(other))


@dataclass(frozen=True, eq=False)
class Method:
    """Transformers, then a classifier, each under the key that the config gave it."""

    steps: Mapping[str, Part]

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The steps, in order."""
        return tuple(self.steps.values())

    @cached_property
    def is_tuned(self) -> bool:
        """Whether any parameter is left to tuning."""
        return any(part.slots for part in self.parts)

    def walk(self) -> Iterator[Part]:
        """Every part that the method may use."""
        return (inner for part in self.parts for inner in part.walk())

    def parameters(self) -> dict[str, Any]:
        """Flat and plain: `{"knn.distance": "dtw", "knn.distance.window": 0.1}`."""

        def flat(prefix: str, part: Part) -> Iterator[tuple[str, Any]]:
            for name, value in part.values.items():
                yield f"{prefix}.{name}", value.name if isinstance(value, Part) else plain(value)
                if isinstance(value, Part):
                    yield from flat(f"{prefix}.{name}", value)

        return {name: value for key, part in self.steps.items() for name, value in flat(key, part)}


def parse_method(name: str, steps: Any) -> Method:
    """From an ordered mapping of steps, or from an estimator or pipeline."""
    if isinstance(steps, Pipeline):
        steps = {key: step for key, step in steps.steps if step not in (None, "passthrough")}
    elif _is_estimator(steps):
        steps = {type(steps).__name__: steps}
    if not isinstance(steps, Mapping) or not steps:
        raise UserError(
            f"method.{name} must map step names to parameters, such as {{minmax: {{}}, crc: {{lam: 0.01}}}}. "
            f"To use a shipped method, put `- method: [{name}]` under `defaults:`."
        )
    parts: dict[str, Part] = {}
    classifier = None
    for key, spec in steps.items():
        where = f"method.{name}.{key}"
        parts[key], kind = _step(key, spec, where, is_last=len(parts) == len(steps) - 1)
        if classifier:
            raise UserError(
                f"{where} comes after the classifier {classifier}, which must be the last step. "
                "Write out the whole method, in order."
            )
        classifier = key if kind == "classifier" else None
    if not classifier:
        raise UserError(f"method.{name} has no classifier. End it with one, such as `knn: {{}}`.")
    return Method(parts)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _step(key: str, spec: Any, where: str, is_last: bool) -> tuple[Part, str]:
    if _is_estimator(spec):
        is_final = hasattr(spec, "predict") and (is_last or not hasattr(spec, "transform"))
        is_final = is_final and (is_classifier(spec) or not hasattr(spec, "transform"))
        return _of_estimator(spec, where), "classifier" if is_final else "transformer"
    if spec is not None and not isinstance(spec, Mapping):
        raise UserError(f"{where} must map parameter names to values, or be {{}}, not {spec!r}.")
    values = dict(spec or {})
    use = values.pop("use", key)
    if _is_estimator(use):
        part, kind = _step(key, use, where, is_last)
        return _part(part.name, part.cls, use.get_params(deep=False) | values, where), kind
    kinds = ("classifier", "transformer") if is_last else ("transformer", "classifier")
    entry = registry.find(str(use), *kinds, where=where.rpartition(".")[0])
    return _part(entry.name, entry.load(), values, where), entry.kind


def _of_estimator(estimator: Any, where: str) -> Part:
    cls: type = type(estimator)
    names = (entry.name for entry in registry.entries(*registry.ESTIMATOR_KINDS) if entry.points_to(cls))
    accepted = registry.parameters(cls)
    values = estimator.get_params(deep=False)  # May hold more than the signature, through **kwargs.
    known = _part(next(names, cls.__name__), cls, {k: v for k, v in values.items() if k in accepted}, where)
    return replace(known, values={**values, **known.values})


def _part(name: str, cls: type, given: Mapping[str, Any], where: str) -> Part:
    registry.check_names(cls, given, where)
    kinds = registry.parts(cls)
    values = {**registry.parameters(cls), **given}
    return Part(name, cls, {k: _value(v, kinds.get(k), f"{where}.{k}") for k, v in values.items()})


def parse_value(value: Any, kind: str | None, where: str) -> Any:
    """One value of a parameter. `kind` is set where the parameter is a component."""
    if _is_estimator(value):
        return _of_estimator(value, where)
    if kind is None or not isinstance(value, str | Mapping):
        return value
    name, values = registry.name_and_parameters(kind, value)
    return _part(name, registry.find(name, kind, where=where).load(), values, f"{where}.{name}")


def _value(value: Any, kind: str | None, where: str) -> Any:
    if not registry.is_tuning(value):
        return parse_value(value, kind, where)
    if value == "tune":
        return Grid()
    allowed = ("tune",) if "tune" in value else ("between", "log")
    for key in value:
        if key not in allowed:
            raise unknown("key", key, allowed, where)
    return _grid(value["tune"], kind, where) if "tune" in value else _range(value, where)


def _grid(options: Any, kind: str | None, where: str) -> Grid:
    if isinstance(options, str | Mapping) or not hasattr(options, "__len__") or not len(options):
        raise UserError(f"{where} needs a list to tune over, such as {{tune: [1, 3, 5]}}, not {options!r}.")
    options = options.tolist() if hasattr(options, "tolist") else options
    values = tuple(parse_value(option, kind, where) for option in options)
    if any(registry.is_tuning(value) or (isinstance(value, Part) and value.slots) for value in values):
        raise UserError(f"{where} has tuning inside a list to tune over. List each combination instead.")
    return Grid(values)


def _range(value: Mapping[str, Any], where: str) -> Range:
    ends, log = value["between"], value.get("log", False)
    is_pair = (
        isinstance(ends, list | tuple) and len(ends) == 2 and all(isinstance(e, int | float) for e in ends)
    )
    if not is_pair or not float("-inf") < ends[0] < ends[1] < float("inf") or not isinstance(log, bool):
        raise UserError(f"{where} must look like {{between: [low, high], log: true}}, with low below high.")
    if log and ends[0] <= 0:
        raise UserError(f"{where} cannot be searched on a log scale from {ends[0]}. Start above 0.")
    low, high = ends if all(isinstance(end, int) for end in ends) else map(float, ends)
    return Range(low, high, log)
