"""Checks a method before any work: its values, the kinds that pass along it, and the data it will meet."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from classlab import registry
from classlab.contract import Shape, facts_of
from classlab.contract.facts import own_tags
from classlab.errors import UserError
from classlab.study.method import Method, parse_method
from classlab.study.spec import Range, Spec, is_declared


def check_values(name: str, method: Method) -> None:
    """Refuse a value, fixed or offered to tuning, that its component rules out."""
    for key, spec in method.steps.items():
        for variant in _variants(spec):
            for inner in variant.walk():
                _check_estimator(inner, f"method.{name}.{key}")


def hook(estimator: Any, name: str, *arguments: Any, default: Any = None) -> Any:
    """What an optional method of the contract returns. A parameter of that name is no such method."""
    return getattr(estimator, name)(*arguments) if callable(getattr(type(estimator), name, None)) else default


def declared_grids(estimator: Any, shape: Shape) -> dict[str, Any]:
    """What `tune` stands for in each parameter of an estimator."""
    return dict(hook(estimator, "tuning_grid", shape, default={}))


def _variants(spec: Spec) -> Iterator[Spec]:
    """The spec with each listed value, and each end of each range, in turn."""
    yield spec
    for keys, slot in spec.slots.items():
        for value in (slot.high,) if isinstance(slot, Range) else slot.values[1:]:
            yield spec.having(keys, value)


def _check_estimator(spec: Spec, where: str) -> None:
    try:
        estimator = spec.build()
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
        facts_of(estimator)
    except Exception as error:  # A plugin's constructor may raise anything.
        raise UserError(f"In {where}: {error}") from error


def fitted_to(name: str, method: Method, kind: str, source: str) -> Method:
    """The method for data of `kind`, with `encode` where a frame must become a table."""
    if method.is_blend:
        if len(method.steps) > 1 or method.is_tuned:
            raise UserError(f"method.{name} blends other methods, so it takes no other step and no tuning.")
        members = {key: fitted_to(key, member, kind, source) for key, member in method.members.items()}
        return replace(method, members=members)
    steps: dict[str, Spec] = {}
    for key, spec in method.steps.items():
        takes = spec.facts.takes
        for variant in _variants(spec):
            if variant.facts.takes != takes:
                raise UserError(
                    f"method.{name}.{key} is tuned over values that take different kinds of data."
                )
        if (kind, takes) == ("frame", "table"):
            steps["encode" if "encode" not in method.steps else f"encode_{key}"] = encode_step()
        elif takes not in (kind, "any") and (kind, takes) != ("table", "frame"):
            raise UserError(_misfit(name, key, spec, kind, source))
        steps[key], kind, source = spec, spec.facts.gives, key
    return replace(method, steps=steps) if len(steps) > len(method.steps) else method


def encode_step() -> Spec:
    """The step that imputes gaps and encodes categories."""
    return parse_method("encode", {"encode": {}, "majority": {}}).specs[0]


def _misfit(name: str, key: str, spec: Spec, kind: str, source: str) -> str:
    takes = spec.facts.takes
    inner = [other.name for other in spec.walk() if other.facts.takes == takes][-1]
    who = key if inner == spec.name else f"{key} with {inner}"
    menders = _transformers_between("table" if kind == "frame" else kind, takes)
    advice = f"add {' or '.join(menders)} before {key}" if menders else f"choose steps that take {kind}"
    return f"In method.{name}, {who} takes {takes}, but {source} gives {kind}: {advice}."


def _transformers_between(takes: str, gives: str) -> list[str]:
    found = []
    for entry in registry.entries("transformer"):
        try:
            facts = facts_of(entry.load()())
        except Exception:  # A broken plugin must not hide the advice.
            continue
        if (facts.takes, facts.gives) == (takes, gives):
            found.append(entry.name)
    return found


def check_for_data(name: str, method: Method, source: str, shape: Shape) -> None:
    """Refuse a method that cannot be tuned or run on data of this shape."""
    for key, spec in method.steps.items():
        for keys, slot in spec.slots.items():
            if is_declared(slot) and keys[-1] not in declared_grids(spec.at(keys[:-1]).build(), shape):
                raise UserError(
                    f"method.{name}.{key}.{'.'.join(keys)} has no default grid to tune over. "
                    "Give one: {tune: [values]} or {between: [low, high]}."
                )
    for spec in method.walk():
        if reason := hook(spec.build(), "refusal", shape):
            raise UserError(f"{name} cannot run on {source}: {reason}")
    tags = own_tags(method.specs[0].build())
    for ability, is_needed, what in (
        ("unequal_length", shape.min_length < shape.max_length, "series of one length"),
        ("multivariate", shape.n_channels > 1, "one channel"),
    ):
        if is_needed and not tags.get(f"capability:{ability}", True):
            raise UserError(f"{name} cannot run on {source}: {method.specs[0].name} takes only {what}.")


def _with_shapes(method: Method, shape: Shape) -> Iterator[tuple[Any, Shape]]:
    """Each estimator that the method may use, with about what it is given."""
    for step in method.specs:
        yield from ((spec.build(), shape) for variant in _variants(step) for spec in variant.walk())
        shape = hook(step.build(), "output_shape", shape, default=shape)


def memory_need(method: Method, shape: Shape) -> int:
    """The most bytes that any step says it needs."""
    return max(int(hook(step, "memory", given, default=0)) for step, given in _with_shapes(method, shape))


def thinning(method: Method, shape: Shape) -> list[str]:
    """How its steps cut their work on data of this size."""
    said = (hook(step, "thinning", given) for step, given in _with_shapes(method, shape))
    return list(dict.fromkeys(filter(None, said)))
