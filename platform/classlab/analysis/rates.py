"""Two classes: sensitivity, specificity, precision and NPV, with intervals that respect units and repeats."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from classlab.analysis import wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.design import Design
from classlab.analysis.intervals import interval
from classlab.analysis.results import Result
from classlab.contract import Floats, Integers
from classlab.metrics import METRICS, UNEQUAL_SHARE, Metric
from classlab.metrics.formulas import Flags

RATES = {"sensitivity": "sensitivity", "specificity": "specificity", "precision": "precision", "npv": "NPV"}
"""Their columns, and their titles."""


@dataclass(frozen=True)
class Share:
    """A share with its 95% interval. Each is NaN where the cases cannot give it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class _Among(Design):
    """A design in which only some predictions count."""

    counted: Flags = field(kw_only=True)

    def shares(self, metric: Metric) -> Floats:
        return self.counted / float(self.counted.sum())


def share(design: Design, result: Result, hits: Flags, among: Flags) -> Share:
    """The share of `hits` among some predictions of the design. Its variance is a jackknife's."""
    if not among.any():
        return Share(math.nan, math.nan, math.nan)
    value, sizes = float(hits[among].mean()), np.bincount(design.units, among)
    influence = np.bincount(design.units, among * (hits - value)) / np.maximum(among.sum() - sizes, 1)
    counting = _Among(design.block, design.data, design.positive, counted=among)
    return Share(
        value, *interval(counting, METRICS["accuracy"], value, replace(result, influence=influence).variance)
    )


def _wholes(design: Design, correct: Flags) -> dict[str, Flags]:
    """Each rate is the share of right answers among these predictions."""
    is_positive = design.truth == design.positive
    is_called = is_positive == correct
    return dict(zip(RATES, (is_positive, ~is_positive, is_called, ~is_called), strict=True))


def rates(design: Design, result: Result) -> dict[str, Share]:
    """Over the predictions of all splits. There are none with more classes, or if the method failed."""
    if len(design.data.classes) != 2 or (correct := result.correct) is None:
        return {}
    return {name: share(design, result, correct, among) for name, among in _wholes(design, correct).items()}


def rates_by_part(design: Design, result: Result, parts: Integers) -> dict[str, Floats]:
    """The values of `rates` in each part of the predictions, (n_parts,)."""
    if len(design.data.classes) != 2 or (correct := result.correct) is None:
        return {}
    with np.errstate(invalid="ignore"):
        return {
            name: np.bincount(parts, among & correct) / np.bincount(parts, among)
            for name, among in _wholes(design, correct).items()
        }


def remark(comparison: Comparison) -> Iterator[str]:
    """`sentence`, where one score would hide too much: a decision is set, or the classes are unequal."""
    is_decided = bool(comparison.study.tuning(comparison.dataset).decision)
    if is_decided or comparison.design.majority_rate >= UNEQUAL_SHARE:
        yield from sentence(comparison)


def sentence(comparison: Comparison) -> Iterator[str]:
    """The chosen method's rates in words, if there are two classes."""
    design, chosen = comparison.design, comparison.candidates[0]
    if not (found := rates(design, chosen)):
        return
    positive, negative = (repr(str(design.data.classes[c])) for c in (design.positive, 1 - design.positive))
    said = {name: (_percent(s.value), _aside(RATES[name], s)) for name, s in found.items()}
    known = [name for name in RATES if not math.isnan(found[name].value)]
    phrases = {
        "sensitivity": "finds {} of the {positive} cases {}",
        "specificity": "clears {} of the {negative} cases {}",
        "precision": "{positive} is right {} of the time {}",
        "npv": "{negative} is right {} of the time {}",
    }
    of_cases, of_answers = (
        " and ".join(
            phrases[n].format(*said[n], positive=positive, negative=negative) for n in pair if n in known
        )
        for pair in (("sensitivity", "specificity"), ("precision", "npv"))
    )
    yield f"{chosen.method} {of_cases}. Its answer {of_answers}."


def _percent(value: float) -> str:
    """A share that is not all is never called 100%."""
    return f"{math.floor(1000 * value) / 10}%" if 0.995 <= value < 1 else wording.rounded("accuracy", value)


def _aside(title: str, found: Share) -> str:
    return (
        f"({title})"
        if math.isnan(found.low)
        else f"({title}, {wording.span('accuracy', (found.low, found.high))})"
    )
