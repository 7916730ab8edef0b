"""What the record says of a study besides its fits. Interpolations stay unresolved: they may be secrets."""

import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from classlab.digest import digest
from classlab.metrics import AUTO
from classlab.plan.fits import DatasetPlan, Plan
from classlab.plan.recipes import stored_recipe
from classlab.registry import steps_of
from classlab.sources import Sources
from classlab.store.database import FORMAT
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy
from classlab.study.interpolation import interpolations
from classlab.study.method import parse_method
from classlab.study.study import Recipe
from classlab.study.yaml_file import dump_yaml


def describe(plan: Plan) -> StoredStudy:
    """The study as it will be stored. Its rows have their fits' keys, and no fits to read yet."""
    recipes = {name: recipe for planned in plan.datasets for name, recipe in planned.shown.items()}
    return StoredStudy(
        name=plan.study.name,
        metric=plan.tuning.metric,
        seed=plan.study.seed,
        datasets={planned.name: planned.workload.dataset for planned in plan.datasets},
        methods={name: _described(name, recipe, plan) for name, recipe in recipes.items()},
        blocks=[block for planned in plan.datasets for block in _blocks(planned)],
        claims=plan.study.claims,
        notes=plan.notes,
        config=_config(plan),
        provenance={
            "record_format": FORMAT,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "seed": plan.study.seed,
            "versions": versions(plan.sources, plan.modules),
            "system": f"{platform.system()} {platform.machine()}",
            "data": {planned.name: planned.fingerprint for planned in plan.datasets},
        },
        careless={p.name: _blocks(p.careless)[0] for p in plan.datasets if p.careless},
        metric_is_automatic=plan.study.tuning.metric == AUTO and not plan.quoted,
        quoted=plan.quoted,
        recipes={planned.name: _recipes(planned, plan) for planned in plan.datasets},
    )


def _blocks(planned: DatasetPlan) -> list[Block]:
    return [
        Block(
            planned.name,
            block.train_fraction,
            block.splits,
            [Row(name, digest(keys[name]), list, keys[name]) for name in planned.shown],
            block.kind,
        )
        for block, keys in zip(planned.splits, planned.fit_keys, strict=True)
    ]


def _recipes(planned: DatasetPlan, plan: Plan) -> dict[str, Any]:
    """All that `fit` needs to make each method again."""
    protocol = plan.study.protocol
    return {
        "tuning": vars(planned.workload.tuning),
        "is_default_suite": "method" not in plan.study.config,
        "in_time": protocol and protocol.in_time,
        "methods": {name: stored_recipe(recipe) for name, recipe in planned.shown.items()},
        "windows": {name: recipe.window for name, recipe in planned.shown.items() if recipe.window},
        "members": {
            blend: {name: stored_recipe(recipe) for name, recipe in members.items()}
            for blend, members in planned.members.items()
        },
    }


def _described(name: str, recipe: Recipe, plan: Plan) -> StoredMethod:
    method = parse_method(name, recipe.steps)
    parameters = method.parameters()
    for keys, _ in interpolations(recipe.written):
        written = recipe.written
        for key in keys[:2]:
            written = written[key]
        prefix = ".".join(map(str, keys[:2]))
        parameters = {k: v for k, v in parameters.items() if not f"{k}.".startswith(f"{prefix}.") and prefix}
        parameters[prefix or "steps"] = written
    members = dict.fromkeys(member for planned in plan.datasets for member in planned.members.get(name, ()))
    return StoredMethod(parameters, tuple(method.steps), recipe.family, recipe.swept, tuple(members))


def _config(plan: Plan) -> str:
    """The text of `config.yaml`, with the default suite spelt out where every data set got the same one."""
    config, first = dict(plan.study.config), plan.datasets[0]
    suites = {tuple(planned.method_keys) for planned in plan.datasets}
    if "method" not in config and len(suites) == 1 and not config.get("budget"):
        config["method"] = {recipe.family: recipe.written for recipe in first.shown.values()}
        for blend, members in first.members.items():
            [(key, values)] = steps_of(first.shown[blend].written).items()
            config["method"][first.shown[blend].family] = {key: {**(values or {}), "members": list(members)}}
    return dump_yaml(config)


def versions(sources: Sources, modules: Iterable[str]) -> dict[str, str]:
    """The version of each library under the fits, and the source digest of each plugin."""
    code = sources.fingerprints(modules)
    core = [name for name in code if name.startswith("classlab.")]
    return {
        "python": platform.python_version(),
        "classlab": version("classlab"),
        "classlab (fitting code)": sources.key(core),
        **{
            name.replace("sklearn", "scikit-learn"): v
            for name, v in code.items()
            if name not in core and v != "absent"
        },
    }
