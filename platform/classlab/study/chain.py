"""Checks a method before any work: its values, the kinds that pass along it, and the data it will meet."""

from collections.abc import Iterator
from typing import Any

from classlab import registry
from classlab.contract import Shape, facts_of
from classlab.errors import UserError
from classlab.study.method import Grid, Method, Part, Range, parse_method

_SCORES_NEEDED = {"roc_auc": ("decision_function", "predict_proba"), "log_loss": ("predict_proba",)}


def check_values(name: str, method: Method) -> None:
    """Refuse a value, fixed or offered to tuning, that its component rules out."""
    for key, part in method.steps.items():
        for variant in _variants(part):
            for inner in variant.walk():
                _check_estimator(inner, f"method.{name}.{key}")


def declared_grids(estimator: Any, shape: Shape) -> dict[str, Any]:
    """What `tune` stands for in each parameter of an estimator."""
    return dict(estimator.tuning_grid(shape)) if hasattr(estimator, "tuning_grid") else {}


def _variants(part: Part) -> Iterator[Part]:
    """The part with each listed value, and each end of each range, in turn."""
    yield part
    for keys, slot in part.slots.items():
        for value in (slot.high,) if isinstance(slot, Range) else slot.values[1:]:
            yield part.having(keys, value)


def _check_estimator(part: Part, where: str) -> None:
    try:
        estimator = part.build()
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
        facts_of(estimator)
    except Exception as error:  # A plugin's constructor may raise anything.
        raise UserError(f"In {where}: {error}") from error


def fitted_to(name: str, method: Method, kind: str, source: str) -> Method:
    """The method for data of `kind`, with `encode` where a frame must become a table."""
    steps: dict[str, Part] = {}
    for key, part in method.steps.items():
        takes = part.facts.takes
        for variant in _variants(part):
            if variant.facts.takes != takes:
                raise UserError(
                    f"method.{name}.{key} is tuned over values that take different kinds of data."
                )
        if (kind, takes) == ("frame", "table"):
            steps["encode" if "encode" not in method.steps else f"encode_{key}"] = encode_step()
        elif takes not in (kind, "any") and (kind, takes) != ("table", "frame"):
            raise UserError(_misfit(name, key, part, kind, source))
        steps[key], kind, source = part, part.facts.gives, key
    return Method(steps) if len(steps) > len(method.steps) else method


def encode_step() -> Part:
    """The step that imputes gaps and encodes categories."""
    return parse_method("encode", {"encode": {}, "majority": {}}).parts[0]


def _misfit(name: str, key: str, part: Part, kind: str, source: str) -> str:
    takes = part.facts.takes
    inner = [other.name for other in part.walk() if other.facts.takes == takes][-1]
    who = key if inner == part.name else f"{key} with {inner}"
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


def check_for_data(name: str, method: Method, source: str, shape: Shape, metric: str) -> None:
    """Refuse a method that cannot be tuned, run or scored on data of this shape."""
    for key, part in method.steps.items():
        for keys, slot in part.slots.items():
            if slot == Grid() and keys[-1] not in declared_grids(part.at(keys[:-1]).build(), shape):
                raise UserError(
                    f"method.{name}.{key}.{'.'.join(keys)} has no default grid to tune over. "
                    "Give one: {tune: [values]} or {between: [low, high]}."
                )
    for part in method.walk():
        estimator = part.build()
        if hasattr(estimator, "refusal") and (reason := estimator.refusal(shape)):
            raise UserError(f"{name} cannot run on {source}: {reason}")
    needed = _SCORES_NEEDED.get(metric, ("predict",))
    if not any(hasattr(method.parts[-1].build(), attribute) for attribute in needed):
        raise UserError(f"{name} has no {needed[0]}, which metric={metric} needs. Choose another metric.")


def memory_need(method: Method, shape: Shape) -> int:
    """The most bytes that any step says it needs."""
    estimators = (part.build() for step in method.parts for v in _variants(step) for part in v.walk())
    return max(
        (estimator.memory(shape) for estimator in estimators if hasattr(estimator, "memory")), default=0
    )
