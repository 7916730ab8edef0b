"""How a data set is split into training and test parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from classlab.errors import UserError, unknown
from classlab.study.library import shipped_folder
from classlab.study.yaml_file import read_yaml

KINDS = ("holdout", "cv", "blocked", "forward", "fixed", "resample", "leave_one_out", "leave_one_group_out")
MOST_REPEATS = 100_000


def whole_number(value: Any, key: str, least: int, most: int = 2**63) -> int:
    """`value`, if it is a whole number in range."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        bound = f"from {least} to {most:,}" if most < 2**63 else f"of at least {least}"
        raise UserError(f"{key} must be a whole number {bound}, not {value!r}.")
    return int(value)


@dataclass(frozen=True)
class Protocol:
    """A kind of protocol, with the settings that it uses."""

    kind: str
    train_fractions: tuple[float, ...] = ()
    folds: int = 0
    repeats: int = 1
    gap: int | None = None
    """The times to skip between the sides; None to follow the data."""

    @property
    def in_time(self) -> tuple[str, int | None] | None:
        """The kind and the gap, where they bear on the inner splits too."""
        return (self.kind, self.gap) if self.kind in ("blocked", "forward", "leave_one_group_out") else None

    @classmethod
    def parse(cls, settings: Mapping[str, Any]) -> Self:
        """Check the `protocol` key of a config."""
        settings = with_defaults(settings)
        fractions = settings.get("train_fraction", ())
        fractions = tuple(dict.fromkeys(map(_fraction, _listed(fractions))))
        if settings["kind"] == "holdout" and not fractions:
            raise UserError("protocol.train_fraction needs at least one value, such as 0.8.")
        return cls(
            settings["kind"],
            fractions,
            whole_number(settings["folds"], "protocol.folds", 2) if "folds" in settings else 0,
            whole_number(settings.get("repeats", 1), "protocol.repeats", 1, MOST_REPEATS),
            None if settings.get("gap") is None else whole_number(settings["gap"], "protocol.gap", 0),
        )


def with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """All the settings of a protocol. With no `kind`, `gap` means `blocked`, and else `folds` means `cv`."""
    kind = settings.get(
        "kind", "blocked" if "gap" in settings else "cv" if "folds" in settings else "holdout"
    )
    if kind not in KINDS:
        raise unknown("protocol kind", kind, KINDS)
    defaults = read_yaml(shipped_folder() / "protocol" / f"{kind}.yaml")
    for key in settings:
        if key not in defaults:
            raise unknown("key", key, defaults, f"the protocol {kind}")
    return {**defaults, **settings}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _fraction(value: Any) -> float:
    if not isinstance(value, float) or not 0 < value < 1:
        raise UserError(
            f"protocol.train_fraction must be a bare number between 0 and 1, such as 0.8, not {value!r}."
        )
    return value
