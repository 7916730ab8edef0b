"""The results as the tables of `summary.csv` and `scores.csv`, in the order of the study's rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from classlab.analysis import wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.rates import RATES, rates_by_part
from classlab.analysis.results import TIMES, Result
from classlab.metrics import METRICS
from classlab.store.stored import StoredStudy

_FIRST, _LAST = list(METRICS)[:6], list(METRICS)[6:]
"""Scripts may count columns, so the metrics that version 0.2.0 lacked come last."""


def summary(study: StoredStudy, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """One row for each data set, method and training fraction."""
    pairs = _pairs(comparisons)
    frame = pd.DataFrame([_summary_row(*pair) for pair in pairs])
    extras = [{**result.diagnostics, **study.methods[result.method].swept} for _, result in pairs]
    keys = dict.fromkeys(key for extra in extras for key in extra if key not in frame)
    return frame.assign(
        **{key: _settings([extra.get(key, ...) for extra in extras]) for key in keys},
        **{name: [result.means.get(name, math.nan) for _, result in pairs] for name in _LAST},
        **pd.DataFrame([_rates(*pair) for pair in pairs]),
    )


def _rates(comparison: Comparison, result: Result) -> dict[str, float]:
    design = comparison.design
    unknown = dict.fromkeys(RATES if len(design.data.classes) == 2 else (), math.nan)
    return unknown | {
        name: values[0] for name, values in rates_by_part(design, result, 0 * design.cases).items()
    }


def scores(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """One row for each split."""
    pairs = _pairs(comparisons)
    sizes = [len(comparison.design.sizes) for comparison, _ in pairs]
    keys = pd.DataFrame([_keys(*pair) for pair in pairs])
    columns: dict[str, Any] = {name: keys[name].array.repeat(sizes) for name in list(keys.columns)}
    columns["split"] = np.concatenate([np.arange(size) for size in sizes])
    for name in (*METRICS, *TIMES):
        columns[name] = np.concatenate([result.by_split[name] for _, result in pairs])
    results = [(result, size) for (_, result), size in zip(pairs, sizes, strict=True)]
    for key in dict.fromkeys(key for result, _ in results for key in result.tuned):
        columns[key] = _settings([v for result, size in results for v in result.tuned.get(key, [...] * size)])
    columns["error"] = [result.errors.get(split, "") for result, size in results for split in range(size)]
    last = {name: columns.pop(name) for name in _LAST}
    return pd.DataFrame(columns | last)


def _pairs(comparisons: Sequence[Comparison]) -> list[tuple[Comparison, Result]]:
    return [(comparison, result) for comparison in comparisons for result in comparison.results.values()]


def _keys(comparison: Comparison, result: Result) -> dict[str, Any]:
    return {
        "dataset": comparison.dataset,
        "method": result.method,
        "train_fraction": comparison.train_fraction,
    }


def _summary_row(comparison: Comparison, result: Result) -> dict[str, Any]:
    means = {name: result.means.get(name, math.nan) for name in (*_FIRST, *TIMES)}
    design = comparison.design
    varies = len(design.sizes) > 1 and design.block.protocol != "leave_one_out" and not result.errors
    row = _keys(comparison, result) | {
        "n_splits": len(comparison.design.sizes),
        "accuracy": means["accuracy"],
        "accuracy_sd": float(result.by_split["accuracy"].std(ddof=1)) if varies else math.nan,
    }
    row |= {name: means[name] for name in _FIRST}
    for name in ("accuracy", comparison.metric):
        row[f"{name}_low"], row[f"{name}_high"] = result.intervals.get(name, (math.nan, math.nan))
    return row | {
        "majority_rate": comparison.design.majority_rate,
        **{name: means[name] for name in TIMES},
        "status": "failed" if result.errors else "ok",
        "standing": comparison.standing(result.method),
        "error": result.error,
    }


def _settings(values: Sequence[Any]) -> "pd.Series[Any]":
    """Parameters' values as a column. `...` is a gap, and what no cell can hold is written as in YAML."""
    cells = [
        None if v is ... else v if isinstance(v, str | int | float) else wording.value(v) for v in values
    ]
    whole_with_gaps = set(map(type, cells)) == {int, type(None)}
    return pd.Series(cells, dtype="Int64" if whole_with_gaps else None)
