"""How a later file or override changes the config so far. The config is nested plain dictionaries."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from classlab.errors import UserError, unknown
from classlab.paths import user_path
from classlab.registry import is_estimator, is_tuning, steps_of
from classlab.study.overrides import refuse_hydra_key

Config = dict[str, Any]

SETTINGS = (
    "name",
    "seed",
    "metric",
    "positive",
    "inner_folds",
    "trials",
    "timeout",
    "budget",
    "claims",
    "published",
)
# How many levels below each key merge. Deeper values, such as a step's parameters, are replaced whole.
_MERGED_LEVELS = {"dataset": 2, "method": 3, "protocol": 1, "sweep": 1, "decision": 1, "mlflow": 2}
_PATH_KEYS = ("path", "test_path", "labels")


def check_key(key: str, where: str) -> None:
    """Refuse a top-level key that means nothing."""
    if key == "hydra":
        refuse_hydra_key(f"The key hydra in {where}")
    if key not in (*_MERGED_LEVELS, *SETTINGS):
        raise unknown("key", key, (*_MERGED_LEVELS, "experiment", *SETTINGS), where)


def merged(config: Config, layer: Mapping[str, Any], where: str, folder: Path) -> Config:
    """`config` with one file's content on top. Its data paths are taken from `folder`."""
    config = dict(config)
    for key, value in layer.items():
        check_key(key, where)
        if key in _MERGED_LEVELS and not isinstance(value, Mapping):
            raise UserError(f"{key} in {where} must be a mapping of names to settings, not {value!r}.")
        if key == "dataset":
            value = {name: _anchored(entry, folder) for name, entry in value.items()}
        if key == "published" and value is not None:
            value = [
                _absolute(path, folder) for path in (value if isinstance(value, list | tuple) else [value])
            ]
        if key == "protocol" and "kind" in value and value["kind"] != config.get(key, value).get("kind"):
            config[key] = {}
        config[key] = _merged(config.get(key), value, _MERGED_LEVELS.get(key, 0))
    return config


def _merged(old: Any, new: Any, levels: int) -> Any:
    if not levels or not isinstance(new, Mapping):
        return new
    old = old if isinstance(old, Mapping) else {}
    return {**old, **{key: _merged(old.get(key), value, levels - 1) for key, value in new.items()}}


def _anchored(entry: Any, folder: Path) -> Any:
    if not isinstance(entry, Mapping):
        return entry
    return {key: _absolute(value, folder) if key in _PATH_KEYS else value for key, value in entry.items()}


def _absolute(path: Any, folder: Path) -> Any:
    if not isinstance(path, str | Path) or str(path).startswith("${"):
        return path
    return str((folder / user_path(str(path).replace("\\", "/"))).absolute())


def keys_of(dotted: str, config: Config) -> list[str]:
    """Split a dotted key, keeping whole the name of a data set or method that has dots of its own."""
    group, _, rest = dotted.partition(".")
    names = config.get(group, {}) if group in ("dataset", "method") else {}
    for name in sorted(names, key=len, reverse=True):
        if rest == name or rest.startswith(f"{name}."):
            return [group, name, *rest[len(name) :].split(".")[1:]]
    return dotted.split(".")


def assigned(config: Config, dotted: str, value: Any) -> Config:
    """`config` with one value replaced or added."""
    keys = keys_of(dotted, config)
    check_key(keys[0], "the overrides")
    if keys[0] == "method" and len(keys) > 2 and keys[1] not in config.get("method", {}):
        if not config.get("method"):
            raise UserError(f"{dotted} changes a method that is not selected. Add method={keys[1]}.")
        raise unknown("method", keys[1], config["method"], f"{dotted}: this study does not run it")
    if keys[0] == "dataset" and keys[-1] in _PATH_KEYS:
        value = _absolute(value, Path.cwd())
    if keys[0] == "dataset" and len(keys) == 2:
        value = _anchored(value, Path.cwd())
    if len(keys) == 1 or keys == ["protocol", "kind"]:
        return merged(config, _assigned({}, keys, value, 0), "the overrides", Path.cwd())
    if keys[0] in SETTINGS:
        raise UserError(f"{keys[0]} takes a value as a whole: write {keys[0]}=..., not {dotted}=...")
    changed: Config = _assigned(config, keys, value, 0)
    return changed


def _assigned(node: Any, keys: list[str], value: Any, depth: int) -> Any:
    if not keys:
        return value
    if is_estimator(node) and depth == 2:  # A method from a notebook. Its only step's name may be left out.
        node = steps_of(node)
        keys = keys if keys[0] in node or len(node) > 1 else [*node, *keys]
    elif is_estimator(node) and depth == 3:
        node = {"use": node}
    if depth == 3 and isinstance(node, Mapping) and is_estimator(node.get("use")) and len(keys) > 1:
        keys = keys if is_tuning({keys[1]: None}) or keys[0] in node else ["__".join(keys)]
    if not isinstance(node, Mapping) or (depth >= 4 and keys[0] not in node and _is_replaced(node, keys[0])):
        node = {}
    return {**node, keys[0]: _assigned(node.get(keys[0]), keys[1:], value, depth + 1)}


def _is_replaced(parameter: Mapping[str, Any], new_key: str) -> bool:
    """Whether a new key names another component or kind of tuning, rather than adding to this one."""
    if is_tuning(parameter) or is_tuning({new_key: None}):
        return new_key != "log"
    only = [*parameter.values()]
    return len(only) == 1 and (only[0] is None or isinstance(only[0], Mapping)) and not is_tuning(only[0])


def removed(config: Config, dotted: str) -> Config:
    """`config` without one key."""

    def without(node: Any, keys: list[str]) -> Config:
        if not isinstance(node, Mapping) or keys[0] not in node:
            raise unknown("key", keys[0], node if isinstance(node, Mapping) else (), f"~{dotted}")
        if len(keys) > 1:
            return {**node, keys[0]: without(node[keys[0]], keys[1:])}
        return {key: value for key, value in node.items() if key != keys[0]}

    return without(config, keys_of(dotted, config))
