"""How figures and names are written, wherever people read them."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from classlab.analysis.design import Design
from classlab.data.phrases import counted as counted
from classlab.metrics import METRICS

METRIC_NAMES = {name: metric.title for name, metric in METRICS.items()}
ABSENT = "–"
_LIST_WIDTH = 36


def in_percent(metric: str) -> bool:
    """Whether a metric is written in hundredths."""
    return METRICS[metric].in_percent


def number(metric: str, value: float) -> str:
    """A score without its unit: `76.8`, or `0.912`."""
    if math.isnan(value):
        return ABSENT
    return f"{100 * value:z.1f}" if in_percent(metric) else f"{value:z.3f}"


def score(metric: str, value: float) -> str:
    """A score: `76.8%`, or `0.912`."""
    return number(metric, value) + "%" * in_percent(metric)


def rounded(metric: str, value: float | None) -> str:
    """A score in whole points, which is all that a small study can promise: `77%`, or `0.91`."""
    return ABSENT if value is None else _points(metric, value) + "%" * in_percent(metric)


def span(metric: str, ends: Sequence[float]) -> str:
    """An interval in whole points, rounded outwards: `71 to 83`."""
    low, high = (round(100 * end, 6) for end in ends)
    return f"{_points(metric, math.floor(low) / 100)} to {_points(metric, math.ceil(high) / 100)}"


def _points(metric: str, value: float) -> str:
    return f"{100 * value:z.0f}" if in_percent(metric) else f"{value:z.2f}"


def gap(metric: str, value: float) -> str:
    """A difference of scores, to one figure where it is small: `12 points`, `0.4 points` or `0.03`."""
    points = round(100 * value) if value >= 0.01 else float(f"{100 * value:.1g}")
    return f"{points:g} point{'s' * (points != 1)}" if in_percent(metric) else f"{points / 100:g}"


def chance(metric: str) -> str:
    """What the level of chance is called."""
    return "majority class" if metric == "accuracy" else "chance"


def heading(metric: str) -> str:
    """A metric with its unit, for a column or an axis."""
    return METRIC_NAMES[metric] + " (%)" * in_percent(metric)


def duration(seconds: float) -> str:
    """`0.31 ms`, `12 ms`, `3.4 s`."""
    if math.isnan(seconds):
        return ABSENT
    amount, unit = (1e3 * seconds, "ms") if seconds < 0.9995 else (seconds, "s")
    return f"{amount:,.0f} {unit}" if amount >= 9.95 else f"{amount:.2g} {unit}"


def p_value(p: float) -> str:
    """`0.034`, or `< 0.001`."""
    return f"{p:.3f}" if p >= 0.001 else "< 0.001"


def fraction(train_fraction: float) -> str:
    """`80%`."""
    return f"{100 * train_fraction:.3g}%"


def value(setting: Any) -> str:
    """A parameter's value, much as YAML has it."""
    if isinstance(setting, float):
        return f"{setting:.6g}"
    return setting if isinstance(setting, str) else json.dumps(setting, ensure_ascii=False, default=str)


def listed(names: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`; where that would run long, `a, b and 12 others`."""
    shown = list(dict.fromkeys(names))
    n_fitting = max(1, sum(end <= _LIST_WIDTH for end in accumulate(len(name) + 2 for name in shown)))
    if len(shown) > n_fitting + 1:
        shown[n_fitting:] = [counted(len(shown) - n_fitting, "other")]
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def first_line(message: str, most: int = 300) -> str:
    """The start of a message, as a sentence."""
    line = next(iter(message.strip().splitlines()), "")
    return f"{line[: most - 1]}…" if len(line) > most else line + "." * (not line.endswith((".", "?", "!")))


def protocol(design: Design) -> str:
    """How a block was split: `20 random splits, 80% to train`."""
    n, share = len(design.sizes), fraction(design.block.train_fraction)
    pooled = ", every case counting alike" * (design.data.groups is not None and n > 1)
    return {
        "holdout": f"{counted(n, 'random split')}, {share} to train",
        "cv": f"cross-validation, {n:,} splits, {share} to train",
        "fixed": f"its own test part of {counted(len(design.cases), 'case')}",
        "resample": "its own split" + f" and {counted(n - 1, 'resample')}" * (n > 1),
        "leave_one_out": "leave-one-out",
        "leave_one_group_out": f"{n:,} groups, each left out in turn",
        "blocked": f"{n:,} stretches of time, each left out in turn",
        "forward": f"{n:,} stretches of time, each predicted from its past",
    }.get(design.block.protocol, counted(n, "split")) + pooled
