"""Reads one YAML file as plain data: no code, bounded size, and scalars that mean what they say."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from classlab.errors import UserError

MOST_BYTES = 1_000_000
MOST_VALUES = 50_000
MOST_DEPTH = 32

# Under `dataset`, these name files and columns: `010`, `1.10` and `true` are text there.
_TEXT_KEYS = frozenset(
    {"path", "test_path", "target", "group", "drop", "keep", "case", "time", "order", "sheet"}
    | {"labels", "missing"}
)
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """YAML 1.2's scalars, in which `no` is a word, `010` is not 8 and `1e-3` is a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]
    depth = 0
    n_values = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self.depth += 1
        self.n_values += 1
        _check_size(self.depth, self.n_values)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,99})",
    "float": r"[-+]?((\.[0-9]+|[0-9]+\.[0-9]*)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"^({_pattern})$"), None)


def _check_size(depth: int, n_values: int) -> None:
    if depth > MOST_DEPTH:
        raise yaml.YAMLError(f"it nests deeper than the limit of {MOST_DEPTH} levels")
    if n_values > MOST_VALUES:
        raise yaml.YAMLError(f"it holds more than the limit of {MOST_VALUES:,} values, aliases expanded")


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file. Keys are text, as written."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > MOST_BYTES:
        raise UserError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes for a YAML file.")
    return parse_yaml(content, str(path))


def parse_yaml(content: bytes | str, name: str) -> dict[str, Any]:
    """`read_yaml` of text that is already in memory."""
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        data = None if root is None else _Builder(loader).build(root, ())
    except yaml.reader.ReaderError as error:
        raise UserError(f"{name} is not UTF-8 text (at byte {error.position}). Save it as UTF-8.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        tabs = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise UserError(f"{name}{line} is not valid YAML: {error.problem}.{tabs}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{name} cannot be read: {error}.") from error
    if data is not None and not isinstance(data, dict):
        raise UserError(f"{name} must hold `key: value` lines, such as `dataset:` and `method:`.")
    return data or {}


class _Builder:
    """Nodes -> data. An alias becomes a copy, and counts against the limits each time it is used."""

    def __init__(self, loader: _Loader) -> None:
        self.loader = loader
        self.n_values = 0

    def build(self, node: yaml.Node, keys: tuple[str, ...]) -> Any:
        self.n_values += 1
        _check_size(len(keys), self.n_values)
        if node.tag.removeprefix(_TAG) not in ("map", "seq", "str", "null", "bool", "int", "float"):
            raise _error(node, f"the tag {node.tag} is not allowed; name components by their registry name")
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*keys, "")) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, keys)
        is_column = keys[:1] == ("dataset",) and not _TEXT_KEYS.isdisjoint(keys[2:3])
        is_text = is_column or keys in (("name",), ("positive",)) or keys[:1] == ("mlflow",)
        return node.value if is_text and node.tag != _TAG + "null" else self.loader.construct_object(node)

    def _mapping(self, node: yaml.MappingNode, keys: tuple[str, ...]) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                bases = self.build(value, (*keys, "<<"))
                for base in reversed(bases) if isinstance(bases, list) else [bases]:
                    if not isinstance(base, dict):
                        raise _error(key, "`<<` takes a mapping")
                    inherited |= base
            elif not isinstance(key, yaml.ScalarNode):
                raise _error(key, "a key must be a name")
            elif key.value in own:
                raise _error(key, f"{key.value!r} appears twice (for a repeated step, see `use:`)")
            else:
                own[key.value] = self.build(value, (*keys, key.value))
        return inherited | own


def _error(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


class _Dumper(yaml.SafeDumper):
    """Quotes text that YAML 1.1 or 1.2 would misread, and names the objects that a notebook passed in."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_implicit_resolver(_TAG + "float", re.compile(r"^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$"), None)
_Dumper.add_multi_representer(object, lambda dumper, value: dumper.represent_str(f"<{type(value).__name__}>"))


def dump_yaml(config: Any) -> str:
    """Text that `parse_yaml` reads back as `config`."""
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None)
