"""`${...}` in a config. Resolved values may be secrets, so they are used but never stored."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from classlab.errors import UserError
from classlab.study.merge import Config

MOST_INTERPOLATIONS = 100

Keys = tuple[str | int, ...]


def interpolations(node: Any, keys: Keys = ()) -> Iterator[tuple[Keys, str]]:
    """Each text that holds one, and where it is."""
    if isinstance(node, str) and "${" in node:
        yield keys, node
    elif isinstance(node, Mapping | list):
        for key, value in node.items() if isinstance(node, Mapping) else enumerate(node):
            yield from interpolations(value, (*keys, key))


def resolved(config: Config) -> Config:
    """`config` with each interpolation replaced. One may not lead to another, which bounds the result."""
    found = dict(interpolations(config))
    if not found:
        return config
    if len(found) > MOST_INTERPOLATIONS or max(text.count("${") for text in found.values()) > 10:
        raise UserError(f"A config may hold {MOST_INTERPOLATIONS} values with ${{...}}, and 10 in a value.")
    from omegaconf import MISSING, OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    root = OmegaConf.create(_replaced(config, dict.fromkeys(found, MISSING)), flags={"allow_objects": True})
    values = {}
    for keys, text in found.items():
        parent: Any = root
        for key in keys[:-1]:
            parent = parent[key]
        try:
            parent[keys[-1]] = text
            value = parent[keys[-1]]
            is_node = OmegaConf.is_config(value)
            values[keys] = OmegaConf.to_container(value, throw_on_missing=True) if is_node else value
        except OmegaConfBaseException as error:
            reason = str(error).splitlines()[0]
            if "missing" in reason.lower():
                reason = "it leads to another ${...}; point it at a plain value"
            raise UserError(f"Cannot resolve {'.'.join(map(str, keys))} = {text}: {reason}") from error
        parent[keys[-1]] = MISSING
    result: Config = _replaced(config, values)
    return result


def concealed(text: str, config: Config) -> str:
    """A library's message, less the variables that it may quote. A value under 4 characters is no secret."""
    for _, written in interpolations(config):
        for name in re.findall(r"oc\.env:\s*['\"]?(\w+)", written):
            if len(value := os.environ.get(name, "")) >= 4:
                text = text.replace(value, f"${{oc.env:{name}}}")
    return text


def _replaced(node: Any, values: Mapping[Keys, Any], keys: Keys = ()) -> Any:
    if keys in values:
        return values[keys]
    if isinstance(node, Mapping):
        return {key: _replaced(value, values, (*keys, key)) for key, value in node.items()}
    if isinstance(node, list):
        return [_replaced(value, values, (*keys, index)) for index, value in enumerate(node)]
    return node
