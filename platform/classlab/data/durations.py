"""Lengths of time, such as `2s` and `500ms`, beside numbers of steps."""

import re
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NewType

from classlab.errors import UserError

UNITS: Mapping[str, float] = {
    "ns": 1e-9,
    "us": 1e-6,
    "μs": 1e-6,
    "µs": 1e-6,
    "ms": 1e-3,
    "s": 1.0,
    "sec": 1.0,
    "min": 60.0,
    "h": 3600.0,
    "d": 86400.0,
}
"""In seconds."""
_DURATION = re.compile(rf"(\d+\.?\d*|\.\d+) ?({'|'.join(UNITS)})")

Span = NewType("Span", str)
"""A number of steps, or a duration: `50`, `2s`."""


def span(value: Any) -> Span:
    """From what a user wrote. The `TypeError` says what it must be."""
    text = str(value).strip()
    is_count = isinstance(value, Integral | str) and text.isdecimal() and int(text) > 0
    if not (is_count or seconds(text)):
        raise TypeError("a whole number of time steps, 1 or more, or a duration such as 2s, 500ms or 5min")
    return Span(text)


def seconds(text: str | None) -> float | None:
    """None unless it is a duration."""
    match = _DURATION.fullmatch(text or "")
    return float(match[1]) * UNITS[match[2]] if match else None


def steps(length: Span, rate: float | None, option: str) -> int:
    """How many steps it takes at `rate` Hz."""
    if (duration := seconds(length)) is None:
        return int(length)
    if rate is None:
        raise UserError(
            f"{option} {length} needs to know when each step was taken. Name the column of times with "
            "--time, or give the rate with --rate HZ, or give a number of steps."
        )
    if (n := round(duration * rate)) < 1 + (option == "--window"):
        raise UserError(
            f"{option} {length} is too short for steps that are {1 / rate:.4g} seconds apart. If the times "
            "are not in seconds, give their unit, as in --time-unit ms."
        )
    return n
