"""A method's steps as the record keeps them, so that `fit` makes the very method that was scored."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from classlab.digest import canonical, digest
from classlab.errors import UserError
from classlab.registry import steps_of
from classlab.store import model_file
from classlab.study.interpolation import interpolations, resolved
from classlab.study.study import Recipe


def stored_recipe(recipe: Recipe) -> dict[str, Any]:
    """Plain steps as they are, and estimator objects as a model file holds them.

    What an interpolation came to may be a secret, so only its digest is kept.
    """
    written, has_secrets = steps_of(recipe.written), any(True for _ in interpolations(recipe.written))
    entry: dict[str, Any] = {"resolved": _digest(recipe.steps)} if has_secrets else {}
    if json.loads(json.dumps(canonical(written, lambda _: None))) == written:
        return entry | {"steps": written}
    if why := model_file.obstacle(written):
        return {"obstacle": why}
    return entry | {"objects": b64encode(model_file.dumps(written)).decode()}


def steps_again(name: str, entry: Mapping[str, Any], config: Mapping[str, Any]) -> Any:
    """The inverse of `stored_recipe`. `config` is what its interpolations may point into."""
    if "obstacle" in entry:
        raise UserError(
            f"{name} cannot be made again or saved: {entry['obstacle']}. Register it as a plugin."
        )
    steps = entry["steps"] if "steps" in entry else model_file.loads(b64decode(entry["objects"]))
    if "resolved" not in entry:
        return steps
    plain = {key: value for key, value in config.items() if not any(interpolations(value))}
    others = {key: value for key, value in config.get("method", {}).items() if not any(interpolations(value))}
    now = resolved(plain | {"method": others | {name: steps}})["method"][name]
    if _digest(now) != entry["resolved"]:
        texts = ", ".join(dict.fromkeys(text for _, text in interpolations(steps)))
        raise UserError(
            f"{name} was scored with another value of {texts} than it has now, so this would be another "
            "method. Set it as it was; or run the study again with the new value."
        )
    return now


def _digest(steps: Any) -> str:
    return digest(canonical(steps, repr))
