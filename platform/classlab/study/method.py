"""A method's steps as classes and values: imported, with parameters checked and defaults filled in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sklearn.base import clone, is_classifier

from classlab import registry
from classlab.errors import UserError, unknown
from classlab.libraries import kinds_of
from classlab.metrics import METRICS
from classlab.study.spec import Grid, Range, Spec, mapped, plain, specs_in


@dataclass(frozen=True, eq=False)
class Method:
    """Transformers, then a classifier, each under the key that the config gave it."""

    steps: Mapping[str, Spec]
    tune_by: str | None = None
    """The metric that tuning goes by, if not the study's."""
    members: Mapping[str, "Method"] = field(default_factory=dict)
    """Of a blend, whose one step is given their probabilities."""

    @cached_property
    def specs(self) -> tuple[Spec, ...]:
        """The steps, in order."""
        return tuple(self.steps.values())

    @cached_property
    def is_tuned(self) -> bool:
        """Whether any parameter is left to tuning."""
        return any(spec.slots for spec in self.specs)

    @cached_property
    def is_blend(self) -> bool:
        """Whether it takes other methods' probabilities, in place of the data."""
        return self.specs[0].facts.takes == "probabilities"

    def blending(self, members: Mapping[str, "Method"]) -> "Method":
        """This blend, of these members."""
        steps = {key: spec.having(("members",), list(members)) for key, spec in self.steps.items()}
        return replace(self, steps=steps, members=members)

    def walk(self) -> Iterator[Spec]:
        """Every component that the method may use."""
        yield from (inner for spec in self.specs for inner in spec.walk())
        yield from (spec for member in self.members.values() for spec in member.walk())

    def parameters(self) -> dict[str, Any]:
        """Flat and plain: `{"knn.distance": "dtw", "knn.distance.window": 0.1}`."""

        def flat(prefix: str, spec: Spec) -> Iterator[tuple[str, Any]]:
            for name, value in spec.values.items():
                yield f"{prefix}.{name}", value.name if isinstance(value, Spec) else plain(value)
                if isinstance(value, Spec):
                    yield from flat(f"{prefix}.{name}", value)

        found = {name: value for key, spec in self.steps.items() for name, value in flat(key, spec)}
        return found | ({"tune_by": self.tune_by} if self.tune_by else {})


def parse_method(name: str, steps: Any) -> Method:
    """From an ordered mapping of steps, or from an estimator or pipeline."""
    steps = registry.steps_of(steps)
    tune_by = steps.get("tune_by") if isinstance(steps, Mapping) else None
    if tune_by is not None and str(tune_by) not in METRICS:
        raise unknown("metric", tune_by, METRICS, f"method.{name}.tune_by")
    if not isinstance(steps, Mapping) or not (keys := [key for key in steps if key != "tune_by"]):
        raise UserError(
            f"method.{name} must map step names to parameters, such as {{minmax: {{}}, crc: {{lam: 0.01}}}}. "
            f"To use a shipped method, put `- method: [{name}]` under `defaults:`."
        )
    specs: dict[str, Spec] = {}
    classifier = None
    for key in keys:
        where = f"method.{name}.{key}"
        specs[key], kind = _step(key, steps[key], where, is_last=key == keys[-1])
        if classifier:
            raise UserError(
                f"{where} comes after the classifier {classifier}, which must be the last step. "
                "Write out the whole method, in order."
            )
        classifier = key if kind == "classifier" else None
    if not classifier:
        raise UserError(f"method.{name} has no classifier. End it with one, such as `knn: {{}}`.")
    return Method(specs, tune_by)


def _step(key: str, given: Any, where: str, is_last: bool) -> tuple[Spec, str]:
    if registry.is_estimator(given):
        given = {"use": given}
    if given is not None and not isinstance(given, Mapping):
        raise UserError(f"{where} must map parameter names to values, or be {{}}, not {given!r}.")
    values = dict(given or {})
    use = values.pop("use", key)
    if registry.is_estimator(use):
        kinds = kinds_of(use)
        is_final = kinds == {"classifier"} or (is_last and "classifier" in kinds and is_classifier(use))
        return _of_estimator(use, where, values), "classifier" if is_final else "transformer"
    order = ("classifier", "transformer") if is_last else ("transformer", "classifier")
    entry = registry.find(str(use), *order, where=where.rpartition(".")[0])
    return _spec(entry.name, entry.load(), values, where), entry.kind


def _of_estimator(estimator: Any, where: str, changes: Mapping[str, Any] | None = None) -> Spec:
    """`changes` may reach into nested estimators, as `estimator__C` does."""
    cls: type = type(estimator)
    changes = dict(changes or {})
    if nested := {name: changes.pop(name) for name in list(changes) if "__" in name}:
        for name, value in nested.items():
            if name not in (known := estimator.get_params()):
                raise unknown("parameter", name, known, where)
            if registry.is_tuning(value):
                raise UserError(f"{where}.{name} can be set or swept. To tune it, use a GridSearchCV.")
        estimator = clone(estimator).set_params(**nested)
    names = (entry.name for entry in registry.entries(*registry.ESTIMATOR_KINDS) if entry.points_to(cls))
    values = estimator.get_params(deep=False)  # May hold more than the signature, through **kwargs.
    accepted = {name: value for name, value in values.items() if name in registry.parameters(cls)}
    extra = {name: changes.pop(name, value) for name, value in values.items() if name not in accepted}
    spec = _spec(next(names, cls.__name__), cls, accepted | changes, where)
    return replace(spec, values={**extra, **spec.values})


def _spec(name: str, cls: type, given: Mapping[str, Any], where: str) -> Spec:
    registry.check_names(cls, given, where)
    kinds = registry.parts(cls)
    values = {**registry.parameters(cls), **given}
    return Spec(name, cls, {k: _value(v, kinds.get(k), f"{where}.{k}") for k, v in values.items()})


def parse_value(value: Any, kind: str | None, where: str) -> Any:
    """One value of a parameter. `kind` is set where the parameter is a component, or a list of them."""
    if registry.is_estimator(value):
        return _of_estimator(value, where)
    if kind == "classifiers" and isinstance(value, list):
        return [_voter(item, f"{where}.{index}", index) for index, item in enumerate(value)]
    if kind is None or not isinstance(value, str | Mapping):
        items = mapped(value, lambda item, position: parse_value(item, None, f"{where}.{position}"))
        return value if items is NotImplemented else items
    name, values = registry.name_and_parameters(kind, value)
    entry = registry.find(name, kind.removesuffix("s"), where=where)
    return _spec(name, entry.load(), values, f"{where}.{name}")


def _voter(item: Any, where: str, index: int) -> Any:
    """The (name, estimator) pair that a vote or a stack wants, from such a pair or from a component."""
    if not isinstance(item, str | Mapping):
        return parse_value(item, None, where)
    if (spec := parse_value(item, "classifier", where)).slots:
        raise UserError(f"{where} cannot be tuned inside a list. To blend tuned methods, use `ensemble`.")
    return f"{spec.name}_{index}", spec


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
    if any(registry.is_tuning(value) or any(spec.slots for spec in specs_in(value)) for value in values):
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
