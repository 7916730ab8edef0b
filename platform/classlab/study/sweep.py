"""Sweeps: which swept keys widen one study, and which make sibling studies."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from classlab.errors import UserError
from classlab.study.compose import Request, compose
from classlab.study.library import Library
from classlab.study.merge import Config, assigned, keys_of
from classlab.study.overrides import MOST_COMBINATIONS, Override, parse_override

_AXES_OF_A_STUDY = ("dataset", "method", "protocol.train_fraction")
_TAKES_A_LIST = re.compile(r"protocol\.train_fraction|dataset\..+(?<!\.options)\.window")
_NOT_IN_A_FILE_NAME = re.compile(r'[/\\<>:"|?*]')

Axes = Mapping[str, Sequence[Any]]


def sibling_configs(request: Request, library: Library) -> list[Config]:
    """One config per study. What is left in its `sweep` are the axes of its methods."""
    overrides = [parse_override(line, library, request.multirun) for line in request.overrides]
    overrides += [Override(key, (value,)) for key, value in request.settings.items()]
    swept = {override.key: override.values for override in overrides if override.is_sweep}
    fixed = [
        replace(override, values=(_joined(override.values),), is_sweep=False)
        if override.is_sweep
        else override
        for override in overrides
        if not override.is_sweep or override.key in _AXES_OF_A_STUDY
    ]
    of_groups = {k: v for k, v in swept.items() if library.has_group(k) and k not in _AXES_OF_A_STUDY}
    of_values = {k: list(v) for k, v in swept.items() if k not in (*of_groups, *_AXES_OF_A_STUDY)}
    configs: list[Config] = []
    for choices in combinations(of_groups):
        config = compose(request, [*(Override(k, (v,)) for k, v in choices.items()), *fixed], library)
        named = {k: v for k, v in choices.items() if (k, v) != ("experiment", config["name"])}
        configs += _siblings(config, {**config.get("sweep", {}), **of_values}, named)
    return configs


def _joined(values: Sequence[Any]) -> list[Any]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _siblings(config: Config, axes: Axes, choices: Mapping[str, Any]) -> Iterator[Config]:
    _check(axes)
    of_study = {key: list(values) for key, values in axes.items() if _TAKES_A_LIST.fullmatch(key)}
    config = _with(config, of_study)
    of_methods = {key: values for key, values in axes.items() if key.startswith("method.")}
    others = {k: v for k, v in axes.items() if k not in of_methods and k not in of_study}
    for values in combinations(others):
        sibling = {**_with(config, values), "sweep": of_methods}
        suffix = "".join(f"_{label}" for label in labels({**choices, **values}))
        yield {**sibling, "name": f"{sibling['name']}{_NOT_IN_A_FILE_NAME.sub('_', suffix)}"}


def variants(config: Config, family: str) -> Iterator[tuple[str, Config, dict[str, Any]]]:
    """The methods that the sweep makes of one: each with its name, its config and its swept values."""
    axes = {key: v for key, v in config.get("sweep", {}).items() if keys_of(key, config)[1] == family}
    for values in combinations(axes):
        swept = {key.removeprefix(f"method.{family}."): value for key, value in values.items()}
        yield " ".join([family, *labels(swept)]), _with(config, values), swept


def _with(config: Config, values: Mapping[str, Any]) -> Config:
    for key, value in values.items():
        config = assigned(config, key, value)
    return config


def _check(axes: Axes) -> None:
    for key, values in axes.items():
        if not isinstance(values, list | tuple) or not values:
            raise UserError(f"sweep: {key} needs a list of values, not {values!r}.")
    if prod(map(len, axes.values())) > MOST_COMBINATIONS:
        raise UserError(
            f"The sweep has more than the limit of {MOST_COMBINATIONS:,} combinations. "
            "Take fewer values, or search with {between: [low, high]}."
        )


def combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    """Every choice of one value an axis."""
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def labels(values: Mapping[str, Any]) -> list[str]:
    """`lam=0.1` for each key: by its last part, where that tells it from the others."""
    lasts = [key.rpartition(".")[2] for key in values]
    return [
        f"{last if lasts.count(last) == 1 else key}={_short(value)}"
        for last, (key, value) in zip(lasts, values.items(), strict=True)
    ]


def _short(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=repr).replace('"', "")
