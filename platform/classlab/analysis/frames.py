"""The results as the tables of `summary.csv` and `scores.csv`, in the order of the study's rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from classlab import metrics
from classlab.analysis import wording
from classlab.analysis.contest import Contest
from classlab.analysis.results import Result
from classlab.store.stored import StoredStudy

_TIMES = ("fit_seconds", "predict_seconds")


def summary(study: StoredStudy, contests: Sequence[Contest]) -> pd.DataFrame:
    """One row for each data set, method and training fraction."""
    pairs = _pairs(contests)
    frame = pd.DataFrame([_summary_row(*pair) for pair in pairs])
    extras = [{**result.diagnostics, **study.methods[result.method].swept} for _, result in pairs]
    keys = dict.fromkeys(key for extra in extras for key in extra if key not in frame)
    return frame.assign(**{key: _settings([extra.get(key, ...) for extra in extras]) for key in keys})


def scores(contests: Sequence[Contest]) -> pd.DataFrame:
    """One row for each split."""
    pairs = _pairs(contests)
    sizes = [len(contest.design.sizes) for contest, _ in pairs]
    keys = pd.DataFrame([_keys(*pair) for pair in pairs])
    columns: dict[str, Any] = {name: keys[name].array.repeat(sizes) for name in list(keys.columns)}
    columns["split"] = np.concatenate([np.arange(size) for size in sizes])
    for name in (*metrics.NAMES, *_TIMES):
        columns[name] = np.concatenate([result.by_split[name] for _, result in pairs])
    results = [(result, size) for (_, result), size in zip(pairs, sizes, strict=True)]
    for key in dict.fromkeys(key for result, _ in results for key in result.tuned):
        columns[key] = _settings([v for result, size in results for v in result.tuned.get(key, [...] * size)])
    columns["error"] = [result.errors.get(split, "") for result, size in results for split in range(size)]
    return pd.DataFrame(columns)


def _pairs(contests: Sequence[Contest]) -> list[tuple[Contest, Result]]:
    return [(contest, result) for contest in contests for result in contest.results.values()]


def _keys(contest: Contest, result: Result) -> dict[str, Any]:
    return {"dataset": contest.dataset, "method": result.method, "train_fraction": contest.train_fraction}


def _summary_row(contest: Contest, result: Result) -> dict[str, Any]:
    means = {name: result.means.get(name, math.nan) for name in (*metrics.NAMES, *_TIMES)}
    varies = not (contest.design.pooled or result.errors)
    row = _keys(contest, result) | {
        "n_splits": len(contest.design.sizes),
        "accuracy": means["accuracy"],
        "accuracy_sd": float(result.by_split["accuracy"].std(ddof=1)) if varies else math.nan,
    }
    row |= {name: means[name] for name in metrics.NAMES[:6]}
    for name in ("accuracy", contest.metric):
        row[f"{name}_low"], row[f"{name}_high"] = result.intervals.get(name, (math.nan, math.nan))
    return row | {
        "majority_rate": contest.design.majority_rate,
        **{name: means[name] for name in _TIMES},
        "status": "failed" if result.errors else "ok",
        "standing": contest.standing(result.method),
        "error": result.error,
        **{name: means[name] for name in metrics.NAMES[6:]},
    }


def _settings(values: Sequence[Any]) -> "pd.Series[Any]":
    """Parameters' values as a column. `...` is a gap, and what no cell can hold is written as in YAML."""
    cells = [
        None if v is ... else v if isinstance(v, str | int | float) else wording.value(v) for v in values
    ]
    whole_with_gaps = set(map(type, cells)) == {int, type(None)}
    return pd.Series(cells, dtype="Int64" if whole_with_gaps else None)
