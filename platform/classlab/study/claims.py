"""What an experiment claims: "A beats B by at least g points on D, at these training fractions"."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from classlab.errors import UserError, unknown
from classlab.metrics import METRICS

_REQUIRED = ("method", "beats", "dataset")
_KEYS = (*_REQUIRED, "by", "train_fraction", "at", "metric", "source")
_METRICS = tuple(name for name, metric in METRICS.items() if metric.sign > 0)
"""Those that count in points."""
_EXAMPLE = "{method: scrc, beats: crc, by: 12, dataset: leaf}"


@dataclass(frozen=True)
class Claim:
    """`methods` beat `rival` on `dataset` by at least `points` hundredths of `metric`."""

    methods: tuple[str, ...]
    rival: str
    dataset: str
    points: float = 0.0
    train_fractions: tuple[float, ...] = ()
    """Empty for those that the study ran."""
    everywhere: bool = True
    """Whether every method must at every fraction, or one at one fraction is enough."""
    metric: str = "accuracy"
    source: str = ""


def parse(
    raw: Sequence[Mapping[str, Any]], datasets: Collection[str], methods: Collection[str]
) -> tuple[Claim, ...]:
    """The claims of a config, which may name only these data sets and methods."""
    claims = read(raw)
    for claim in claims:
        if claim.dataset not in datasets:
            raise unknown("data set", claim.dataset, datasets, "claims")
        for name in (*claim.methods, claim.rival):
            if name not in methods:
                raise unknown("method", name, methods, "claims")
    return claims


def read(raw: Sequence[Mapping[str, Any]]) -> tuple[Claim, ...]:
    """One claim for each data set and rival of each entry. Their names are not looked up."""
    if not isinstance(raw, list | tuple):
        raise UserError(f"claims must be a list, such as [{_EXAMPLE}].")
    return tuple(claim for index, entry in enumerate(raw) for claim in _entry(entry, f"claims[{index}]"))


def _entry(entry: Any, where: str) -> list[Claim]:
    if not isinstance(entry, Mapping):
        raise UserError(f"{where} must be a mapping, such as {_EXAMPLE}.")
    for key in entry:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS, where)
    methods, rivals, datasets = (_names(entry.get(key), key, where) for key in _REQUIRED)
    if both := set(methods) & set(rivals):
        raise UserError(f"{where} says that {min(both)!r} beats itself. Name another method in 'beats'.")
    points = entry.get("by", 0)
    if not _is_number(points) or not 0 <= points <= 100:
        raise UserError(f"{where}.by must be a number of points from 0 to 100, not {points!r}.")
    fractions = _listed(entry.get("train_fraction"))
    if not all(_is_number(fraction) and 0 < fraction < 1 for fraction in fractions):
        raise UserError(f"{where}.train_fraction must be between 0 and 1, not {entry['train_fraction']!r}.")
    everywhere = _choice(entry, "at", ("every", "some"), where) == "every"
    metric, source = _choice(entry, "metric", _METRICS, where), str(entry.get("source") or "")
    return [
        Claim(methods, rival, dataset, float(points), fractions, everywhere, metric, source)
        for dataset, rival in product(datasets, rivals)
    ]


def _listed(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _names(value: Any, key: str, where: str) -> tuple[str, ...]:
    if not (names := _listed(value)):
        raise UserError(f"{where} needs {key!r}, a name or a list of names, as in {_EXAMPLE}.")
    return tuple(dict.fromkeys(map(str, names)))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _choice(entry: Mapping[str, Any], key: str, options: tuple[str, ...], where: str) -> str:
    value = entry.get(key, options[0])
    if value not in options:
        raise unknown("value", value, options, f"{where}.{key}")
    return str(value)
