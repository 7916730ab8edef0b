"""One entry of the `dataset` group, checked."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

from classlab.data.durations import Span, seconds, span
from classlab.data.zipped import archive_of
from classlab.errors import UserError, unknown
from classlab.paths import user_path


@dataclass(frozen=True, eq=False)
class Spec:
    """Where a data set is, and how to read it. Each field is a key, checked by its annotation."""

    name: str
    path: Path | None = None
    test_path: Path | None = None
    labels: Path | None = None
    """A second file, whose columns are joined to the data on the cases' ids."""
    file: str | None = None
    """With `test_file`: a public file, by its place in a data folder. `url` is where to download it."""
    test_file: str | None = None
    url: str | None = None
    sha256: tuple[str, ...] = ()
    data: Any = None
    X: Any = None
    y: Any = None
    groups: Any = None

    reader: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    target: str | None = None
    group: str | None = None
    case: str | None = None
    time: str | None = None
    id: str | None = None
    order: str | None = None
    independent: bool = False
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    pattern: str | None = None
    channel: str | None = None
    window: tuple[Span, ...] = ()
    """Several make a sweep."""
    stride: Span | None = None
    rate: float | None = None
    time_unit: Literal["s", "ms", "us", "ns", "min", "h", "d"] | None = None
    max_gap: Span | None = None
    duplicates: Literal["auto", "together", "independent"] = "auto"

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
                    values[key] = _checked(value, _KEYS[key])
            except TypeError as error:
                raise UserError(f"dataset.{name}.{key} must be {error}, not {value!r}.") from None
        if pattern := values.get("pattern"):
            if values.get("path", Path()).is_file() and not archive_of(values["path"]):
                raise UserError(
                    f"--pattern reads the paths in a folder, and {values['path'].name} is a file."
                )
            values["options"] = {**values.get("options", {}), "pattern": pattern}
        return cls(name, **values)

    def __post_init__(self) -> None:
        sources = [key for key in ("path", "file", "data", "X") if getattr(self, key) is not None]
        if len(sources) > 1:
            raise UserError(f"dataset.{self.name} has both {sources[0]} and {sources[1]}: give one.")
        if not sources and not self.reader:
            raise UserError(f"dataset.{self.name} names no data: give it a path.")
        for key, needed in _NEEDS.items():
            if getattr(self, key) is not None and _is_absent(getattr(self, needed)):
                raise UserError(f"dataset.{self.name} has {key} but no {needed}: give both, or neither.")
        if self.max_gap and not seconds(self.max_gap):
            raise UserError(f"dataset.{self.name}.max_gap must be a duration, such as {self.max_gap}s.")


def _is_absent(value: Any) -> bool:
    return value is None or (isinstance(value, tuple) and not value)


def _checked(value: Any, annotation: Any) -> Any:
    kind = get_args(annotation)[0] if type(None) in get_args(annotation) else annotation
    origin = get_origin(kind) or kind
    if kind is Span:
        return span(value)
    if origin is tuple:
        item = get_args(kind)[0]
        value = value.split(",") if item is Span and isinstance(value, str) else value
        many = hasattr(value, "__iter__") and not isinstance(value, str)
        return tuple(_checked(name, item) for name in (value if many else [value]))
    if origin is Literal and value not in get_args(kind):
        raise TypeError(" or ".join(map(repr, get_args(kind))))
    if origin not in _TYPES:
        return value
    accepted, wording = _TYPES[origin]
    is_wrong = not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool)
    if is_wrong or (kind is float and not 0 < value < float("inf")):
        raise TypeError(wording)
    return user_path(value).absolute() if kind is Path else value if origin is Mapping else kind(value)


_KEYS = {key.name: key.type for key in fields(Spec)[1:]}
_TYPES: Mapping[Any, tuple[Any, str]] = {
    str: (str | float | Integral, "a name (in YAML, put quotes around no, yes, on and off)"),
    float: (float | Integral, "a number above 0"),
    bool: (bool, "true or false"),
    Path: (str | os.PathLike, "a path"),
    Mapping: (Mapping, "a mapping of the reader's options"),
}
_NEEDS = {
    "test_path": "path",
    "test_file": "file",
    "url": "file",
    "y": "X",
    "groups": "X",
    "stride": "window",
    "max_gap": "window",
    "pattern": "path",
}
