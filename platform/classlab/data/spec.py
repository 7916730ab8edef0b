"""One entry of the `dataset` group, checked."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from classlab.errors import UserError, unknown
from classlab.paths import user_path


@dataclass(frozen=True, eq=False)
class Spec:
    """Where a data set is, and how to read it."""

    name: str
    path: Path | None = None
    test_path: Path | None = None
    file: str | None = None
    """With `test_file`: a public file, by its place in a data folder. `url` is where to download it."""
    test_file: str | None = None
    url: str | None = None
    data: Any = None
    X: Any = None
    y: Any = None
    groups: Any = None

    reader: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    decimal: str | None = None
    columns: tuple[str, ...] = ()

    target: str | None = None
    group: str | None = None
    case: str | None = None
    time: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    window: int | None = None
    stride: int | None = None
    duplicates: str = "auto"

    @classmethod
    def parse(cls, name: str, entry: Mapping[str, Any]) -> Self:
        """Refuse unknown keys and values of the wrong type. A null is as good as an absent key."""
        if not isinstance(entry, Mapping):
            raise UserError(
                f"dataset.{name} must be a mapping, such as {{path: plants.csv, target: species}}."
            )
        values = {}
        for key, value in entry.items():
            if key not in _KEYS:
                raise unknown("key", key, _KEYS, f"dataset.{name}")
            try:
                if value is not None:
                    values[key] = _KEYS[key](value)
            except TypeError as error:
                raise UserError(f"dataset.{name}.{key} must be {error}, not {value!r}.") from None
        return cls(name, **values)

    def __post_init__(self) -> None:
        sources = [key for key in ("path", "file", "data", "X") if getattr(self, key) is not None]
        if len(sources) > 1:
            raise UserError(f"dataset.{self.name} has both {sources[0]} and {sources[1]}: give one.")
        if not sources and not self.reader:
            raise UserError(f"dataset.{self.name} names no data: give it a path.")
        for key, needed in _NEEDS.items():
            if getattr(self, key) is not None and getattr(self, needed) is None:
                raise UserError(f"dataset.{self.name} has {key} but no {needed}: give both, or neither.")


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | float | Integral):
        raise TypeError("a name (in YAML, put quotes around no, yes, on and off)")
    return str(value)


def _names(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value))


def _count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise TypeError("a whole number of time steps, 1 or more")
    return int(value)


def _path(value: Any) -> Path:
    return user_path(_instance(str | os.PathLike, "a path")(value)).absolute()


def _instance(kind: Any, wording: str) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(wording)
        return value

    return check


def _one_of(*choices: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if value not in choices:
            raise TypeError(" or ".join(map(repr, choices)))
        return str(value)

    return check


_KEYS: Mapping[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("path", "test_path"), _path),
    **dict.fromkeys(("target", "group", "case", "time", "reader", "encoding", "sheet"), _text),
    **dict.fromkeys(("drop", "keep", "categorical", "columns"), _names),
    **dict.fromkeys(("window", "stride"), _count),
    "header": _instance(bool, "true or false"),
    "decimal": _one_of(".", ","),
    "duplicates": _one_of("auto", "together", "independent"),
    "options": _instance(Mapping, "a mapping of the reader's options"),
    **dict.fromkeys(("file", "test_file", "url"), _text),
    **dict.fromkeys(("data", "X", "y", "groups"), lambda value: value),
}
_NEEDS = {
    "test_path": "path",
    "test_file": "file",
    "url": "file",
    "y": "X",
    "groups": "X",
    "stride": "window",
}
