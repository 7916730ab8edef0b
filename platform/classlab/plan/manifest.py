"""What the record says of a study besides its fits. Interpolations stay unresolved: they may be secrets."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from classlab.plan.planner import Plan
from classlab.store.database import FORMAT
from classlab.store.stored import StoredMethod
from classlab.study.interpolation import interpolations
from classlab.study.method import Method
from classlab.study.study import Recipe
from classlab.study.yaml_file import dump_yaml


def describe_methods(plan: Plan) -> dict[str, StoredMethod]:
    """The methods that were run."""
    used = {name for share in plan.shares for name in share.method_keys}
    return {name: _described(plan.methods[name], plan.recipes[name]) for name in plan.methods if name in used}


def _described(method: Method, recipe: Recipe) -> StoredMethod:
    parameters = method.parameters()
    for keys, _ in interpolations(recipe.written):
        written = recipe.written
        for key in keys[:2]:
            written = written[key]
        name = ".".join(map(str, keys[:2]))
        parameters = {k: v for k, v in parameters.items() if not f"{k}.".startswith(f"{name}.") and name}
        parameters[name or "steps"] = written
    return StoredMethod(parameters, tuple(method.steps), recipe.family, recipe.swept)


def stored_config(plan: Plan) -> str:
    """The text of `config.yaml`, with the default suite spelt out where every data set got the same one."""
    config = dict(plan.study.config)
    suites = {tuple(share.method_keys) for share in plan.shares}
    if "method" not in config and len(suites) == 1:
        config["method"] = {name: plan.recipes[name].written for name in suites.pop()}
    return dump_yaml(config)


def provenance(plan: Plan) -> dict[str, Any]:
    """Versions, seeds and data fingerprints."""
    return {
        "record_format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "seed": plan.study.seed,
        "versions": versions(plan),
        "system": f"{platform.system()} {platform.machine()}",
        "data": {share.name: share.fingerprint for share in plan.shares},
    }


def versions(plan: Plan) -> dict[str, str]:
    """The version of each library under the fits, and the source digest of each plugin."""
    code = plan.sources.fingerprints(plan.modules)
    core = [name for name in code if name.startswith("classlab.")]
    return {
        "python": platform.python_version(),
        "classlab": version("classlab"),
        "classlab (fitting code)": plan.sources.key(core),
        **{
            name.replace("sklearn", "scikit-learn"): v
            for name, v in code.items()
            if name not in core and v != "absent"
        },
    }
