"""Sizes the default suite to a time. The estimate is a formula, so that a line always gives one result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classlab.contract import Dataset, Shape
from classlab.errors import UserError
from classlab.splits import splits_of
from classlab.study.method import parse_method
from classlab.study.protocol import Protocol
from classlab.study.study import Study
from classlab.study.suite import Suite, suite_name
from classlab.study.yaml_file import read_yaml

_CORES = 2
_MARGIN = 2
"""Real data keeps a learner going for longer than the data that was timed, and the report adds fits."""
_OVERHEAD_SECONDS = 5
"""Of the imports, the report and MLflow."""
_MOST_REPEATS = 5


@dataclass(frozen=True)
class Sized:
    """What a budget buys."""

    suite: Suite
    protocol: Protocol
    note: str


def fit_seconds(cost: Mapping[str, Any], base: Mapping[str, Any], shape: Shape) -> float:
    """One fit's time: as measured at a few sizes, and scaled by powers of the features and classes."""
    cases, seconds = np.log(base["n_cases"]), np.log(cost["seconds"])
    beyond = max(0, np.log(shape.n_cases) - cases[-1]) * np.clip(
        (np.diff(seconds) / np.diff(cases))[-1], 0.5, 1.2
    )
    least, at_base = (
        min(cost["seconds"]) / 2,
        np.exp(np.interp(np.log(shape.n_cases), cases, seconds) + beyond),
    )
    n_features = shape.n_features + sum(min(n_levels, 100) - 1 for n_levels in shape.n_levels)
    scale = (n_features / base["n_features"]) ** cost["features"] * (shape.n_classes / 2) ** cost["classes"]
    return float(least + (at_base - least) * scale)


def within(study: Study, dataset: Dataset, name: str, protocol: Protocol) -> Sized:
    """One data set's suite and protocol, for its share of the budget. A study's own protocol is kept."""
    if not all(parse_method(key, recipe.steps).is_blend for key, recipe in study.recipes.items()):
        raise UserError(
            "budget sizes the default suite, but this study names its methods. Remove one of the two."
        )
    may_repeat = study.protocol is None and protocol.kind == "cv"
    blocks = splits_of(name, dataset, replace(protocol, repeats=1) if may_repeat else protocol, study.seed)
    n_splits = sum(len(block.splits) for block in blocks) * (1 + (dataset.safeguard is not None))
    shape = replace(dataset.shape, n_cases=len(blocks[-1].splits[-1].train))
    suite = Suite.of(dataset.kind, dataset.shape, study.library)
    costs = read_yaml(study.library.find("cost", suite_name(dataset.kind)))
    prices = {
        key: fit_seconds(cost, costs["base"], shape) * n_splits * _MARGIN / _CORES
        for key, cost in costs["methods"].items()
    }
    usual = [*dict.fromkeys([*suite.names, *suite.members])]
    seconds = (study.budget or 0) / len(study.datasets)
    stages = (
        (usual, protocol.repeats if may_repeat else 1),
        (suite.extras, _MOST_REPEATS if may_repeat else 1),
    )
    bought, repeats = _bought(seconds - _OVERHEAD_SECONDS, prices, stages)
    extras, cut = [key for key in suite.extras if key in bought], [key for key in usual if key not in bought]
    # A pretrained model cannot be saved as data. As a member, it would keep the blend from that too.
    members = [key for key in (*suite.members, *extras) if key in bought and key not in suite.steps]
    suite = replace(suite, names=[key for key in (*suite.names, *extras) if key in bought], members=members)
    changes = [f"without {', '.join(cut)}"] * bool(cut) + [f"with {', '.join(extras)}"] * bool(extras)
    changes += [f"in {repeats} repeat{'s' * (repeats > 1)}"] * may_repeat
    total = _OVERHEAD_SECONDS + repeats * sum(prices.get(key, 0) for key in bought)
    what = " ".join(["the suite", ", and ".join(changes)]).strip()
    note = f"For {seconds:,.0f} s, {name} gets {what}: about {total:,.0f} s on two cores."
    return Sized(suite, replace(protocol, repeats=repeats) if may_repeat else protocol, note)


def _bought(
    seconds: float, prices: Mapping[str, float], stages: Sequence[tuple[Sequence[str], int]]
) -> tuple[list[str], int]:
    """Each stage buys its methods in order, then repeats up to its limit. Blends and guesses are free."""
    bought, spent, repeats = list[str](), 0.0, 1
    for names, most_repeats in stages:
        for name in names:
            if (spent + prices.get(name, 0)) * repeats <= seconds or name not in prices:
                bought, spent = [*bought, name], spent + prices.get(name, 0)
        if not spent:
            return [*bought, min(prices.keys() & names, key=prices.__getitem__)], 1
        if set(stages[0][0]) - set(bought):
            break
        repeats = max(repeats, min(most_repeats, int(seconds / spent)))
    return bought, repeats
