"""The report's longer tables: every result, the tuned values, the data and the provenance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.mistakes import is_beaten_guess
from classlab.analysis.results import Result
from classlab.analysis.wording import ABSENT, counted
from classlab.contract import Dataset
from classlab.publish import tables
from classlab.publish.tables import Cell, Table, method_cell
from classlab.store.stored import StoredStudy

MOST_ROWS = 1500
_MOST_VALUES = 5
_BESIDE = ("accuracy", "balanced_accuracy", "f1_macro", "kappa", "roc_auc", "log_loss")
"""The metrics that the page has room for beside the study's own."""
_WEIGHT = ".weight."
"""A blend reports each member's weight as the diagnostic STEP.weight.MEMBER."""


def _shown(comparisons: Sequence[Comparison]) -> Iterator[tuple[Comparison, Result]]:
    """The best of each comparison, within one limit for them all."""
    for comparison in comparisons:
        for method in tables.in_order([comparison])[: max(1, MOST_ROWS // len(comparisons))]:
            yield comparison, comparison.results[method]


def everything(analysis: Analysis) -> Table:
    """A row for each row of `summary.csv`."""
    comparisons, shown = analysis.comparisons, list(_shown(analysis.comparisons))
    metric, pairs = comparisons[0].metric, sum(len(comparison.results) for comparison in comparisons)
    others = [name for name in _BESIDE if name != metric and any(name in r.means for _, r in shown)]
    several, fractions = len(analysis.leading) > 1, len(comparisons) > len(analysis.leading)
    has_rivals = pairs > len(comparisons)
    ends = [
        end
        for comparison, result in shown
        if metric in result.means and not is_beaten_guess(comparison, result.method)
        for end in (*result.intervals[metric], comparison.scores[result.method])
        if not math.isnan(end)
    ]
    scale = (min(ends), max(ends)) if ends else (0.0, 1.0)
    rows = [
        [
            *[Cell(comparison.dataset)] * several,
            method_cell(result.method),
            *[Cell(wording.fraction(comparison.train_fraction), order=comparison.train_fraction)] * fractions,
            tables.score_cell(comparison, result.method, metric),
            _bar(result, metric, *scale),
            *[_p_cell(comparison, result.method)] * has_rivals,
            *(tables.score_cell(comparison, result.method, other) for other in others),
            tables.time_cell(result, "fit_seconds"),
            tables.time_cell(result, "predict_seconds"),
        ]
        for comparison, result in shown
    ]
    header = [
        *["data set"] * several,
        "method",
        *["trained on"] * fractions,
        wording.heading(metric),
        "95% interval",
        *["p against the best"] * has_rivals,
        *map(wording.heading, others),
        "fit",
        "predict",
    ]
    caption = tables.setting(comparisons[0]) if len(comparisons) == 1 else "All results"
    cut = f". These are the best {len(rows):,} of the {pairs:,} rows of summary.csv" * (len(rows) < pairs)
    return Table("all", caption + cut, header, rows, n_words=1 + several)


def _bar(result: Result, metric: str, start: float, end: float) -> Cell:
    cell = tables.interval_cell(result, metric)
    if (
        cell.order is None
        or start == end
        or min(result.intervals[metric]) < start
        or max(result.intervals[metric]) > end
    ):
        return cell
    low, high, mean = ((x - start) / (end - start) for x in (*result.intervals[metric], result.means[metric]))
    return replace(cell, span=(low, mean, high), method=result.method)


def _p_cell(comparison: Comparison, method: str) -> Cell:
    p = comparison.verdict.p_values.get(method)
    return Cell(ABSENT) if p is None else Cell(wording.p_value(p), order=p)


def diagnostics(analysis: Analysis) -> list[Table]:
    """What the fitted steps report, such as their support vectors; no table if none does."""
    shown = list(_shown(analysis.leading))
    keys = list(dict.fromkeys(key for _, result in shown for key in result.diagnostics if _WEIGHT not in key))
    metric = analysis.comparisons[0].metric
    rows = [
        [
            Cell(comparison.dataset),
            method_cell(result.method),
            tables.score_cell(comparison, result.method, metric),
            *(_amount(result.diagnostics.get(key)) for key in keys),
            tables.time_cell(result, "fit_seconds"),
            tables.time_cell(result, "predict_seconds"),
        ]
        for comparison, result in shown
        if result.diagnostics.keys() & keys
    ]
    header = ["data set", "method", wording.heading(metric), *keys, "fit", "predict"]
    return [Table("models", "The fitted models, as means over the splits", header, rows, 2)] if rows else []


def weights(analysis: Analysis) -> list[Table]:
    """What each blend gives to its members, the heaviest first; no table if there is no blend."""
    rows = [
        [
            Cell(comparison.dataset),
            method_cell(result.method),
            Cell(member := key.partition(_WEIGHT)[2]),
            Cell(f"{100 * weight:.0f}", order=weight),
            tables.score_cell(comparison, member, comparison.metric),
        ]
        for comparison, result in _shown(analysis.leading)
        for key, weight in sorted(result.diagnostics.items(), key=lambda item: -item[1])
        if _WEIGHT in key
    ]
    alone = f"{wording.heading(analysis.comparisons[0].metric)} alone"
    header, caption = (
        ["data set", "blend", "member", "weight (%)", alone],
        "The weights, as means over the splits",
    )
    return [Table("weights", caption, header, rows, n_words=3)] if rows else []


def _amount(value: float | None) -> Cell:
    return Cell(ABSENT) if value is None else Cell(amount(value), order=value)


def amount(value: float) -> str:
    """To three figures, or in whole numbers."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def n_fits(study: StoredStudy) -> int:
    """One for each method on each split."""
    return sum(len(block.splits) * len(block.rows) for block in study.blocks)


def tuned(analysis: Analysis) -> Table:
    """How often each value was chosen, at each data set's largest training fraction."""
    rows = [
        [
            Cell(comparison.dataset),
            method_cell(result.method),
            Cell(key),
            Cell(_choices(values)),
            _edges(result, key),
        ]
        for comparison, result in _shown(analysis.leading)
        for key, values in result.tuned.items()
    ]
    header = ["data set", "method", "parameter", "values chosen (splits)", "won outright at the grid's end"]
    return Table("tuned", "Values chosen inside each training split", header, rows, n_words=5)


def _choices(values: Sequence[Any]) -> str:
    chosen = [value for value in values if value is not ...]
    counts = Counter(f"{value:.3g}" if isinstance(value, float) else wording.value(value) for value in chosen)
    if len(counts) > _MOST_VALUES and all(isinstance(value, int | float) for value in chosen):
        return f"median {np.median(chosen):.3g}, from {min(chosen):.3g} to {max(chosen):.3g}"
    commonest = ", ".join(f"{text} ({count})" for text, count in counts.most_common(_MOST_VALUES))
    return commonest + ", …" * (len(counts) > _MOST_VALUES)


def _edges(result: Result, key: str) -> Cell:
    ends = {end: count for (name, end), count in result.edges.items() if name == key}
    text = ", ".join(
        f"the {end} value beat all others on {counted(count, 'split')}" for end, count in ends.items()
    )
    return Cell(text or ABSENT, order=sum(ends.values()))


def audit(data: Dataset) -> str:
    """A data set's size, in a sentence."""
    shape, sizes = data.shape, np.bincount(data.codes)
    if data.kind == "series":
        lengths = " to ".join(f"{n:,}" for n in sorted({shape.min_length, shape.max_length}))
        content = f"{counted(shape.n_channels, 'channel')} of {lengths} steps"
    else:
        content = counted(shape.n_features, "feature")
    each = " to ".join(f"{n:,}" for n in sorted({sizes.min(), sizes.max()}))
    groups = "" if data.groups is None else f", in {counted(len(set(data.groups)), 'group')}"
    classes = f"{counted(len(sizes), 'class')} of {each} cases"
    return f"{counted(shape.n_cases, 'case')}{groups}; {content}; {classes}."


def class_sizes(data: Dataset) -> Table:
    """The largest class first."""
    sizes = np.bincount(data.codes)
    rows = [
        [Cell(str(data.classes[code])), Cell(f"{sizes[code]:,}", order=int(sizes[code]))]
        for code in np.argsort(-sizes, kind="stable")[:MOST_ROWS]
    ]
    return Table("sizes", "", ["class", "cases"], rows)


def methods(study: StoredStudy) -> Table:
    """Each method's steps and parameters. A sweep is one row."""
    families = defaultdict(list)
    for name, method in study.methods.items():
        families[method.family].append(name)
    rows = []
    for family, (first, *others) in families.items():
        method = study.methods[first]
        values = {**method.parameters, **dict.fromkeys(method.swept if others else (), "swept")}
        text = ", ".join(f"{key}={wording.value(value)}" for key, value in values.items())
        rows.append([Cell(family, method=first), Cell(" → ".join(method.steps)), Cell(text, "detail")])
    return Table("methods", "", ["method", "steps", "parameters"], rows[:MOST_ROWS], n_words=3)


def provenance(study: StoredStudy) -> Table:
    """`provenance.json`, flattened."""
    rows = [[Cell(key), Cell(text, "detail")] for key, text in _flattened(study.provenance)]
    return Table("provenance", "", ["item", "value"], rows[:MOST_ROWS], n_words=2)


def _flattened(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", wording.value(value)
