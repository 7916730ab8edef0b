"""The results by case and by group, under the user's own ids and group names."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from classlab.analysis.comparison import Comparison
from classlab.analysis.design import Design
from classlab.analysis.rates import rates_by_part
from classlab.analysis.results import Result
from classlab.contract import Dataset, Integers
from classlab.metrics import METRICS, formulas
from classlab.records import Fit
from classlab.store.stored import Row

_BY_GROUP = ("accuracy", "balanced_accuracy", "f1_macro")


def answers(design: Design, row: Row) -> tuple[Integers, formulas.Codes, formulas.Scores]:
    """Which predictions of the design a method made, their classes, and their probabilities or NaN."""
    done = {split: fit for split, fit in enumerate(row.fits()) if isinstance(fit, Fit)}
    nothing = np.full((design.sizes.max(), len(design.data.classes)), np.nan, np.float32)
    scores = [
        fit.scores if fit.probabilistic and fit.scores is not None else nothing[: len(fit.predictions)]
        for fit in done.values()
    ]
    return (
        np.flatnonzero(np.isin(design.splits, list(done))),
        np.concatenate([np.empty(0, np.int16), *(fit.predictions for fit in done.values())]),
        np.concatenate([nothing[:0], *scores]),
    )


def about(design: Design) -> dict[str, Any]:
    """The columns that say which case each prediction of the design is for."""
    data, cases = design.data, design.cases
    names = {"id": data.ids, "group": data.groups, "label": data.y}
    texts = {
        key: np.full(len(cases), "") if values is None else values[cases] for key, values in names.items()
    }
    return {"split": design.splits, "case": cases, **texts}


def header(data: Dataset) -> list[str]:
    """The columns of `probabilities/DATASET.csv`."""
    fixed = ["method", "train_fraction", "split", "case", "id", "group", "label", "prediction"]
    return [*fixed, *(f"p_{label}" for label in data.classes)]


def probabilities(comparisons: Sequence[Comparison], method: str | None = None) -> pd.DataFrame:
    """As `probabilities/DATASET.csv`, from the comparisons of one data set."""

    def parts(design: Design) -> Iterator[pd.DataFrame]:
        cases, names = about(design), header(design.data)
        for row in (row for row in design.block.rows if method in (None, row.method)):
            made, predictions, scores = answers(design, row)
            keys = [row.method, design.block.train_fraction, *(values[made] for values in cases.values())]
            yield pd.DataFrame(
                dict(zip(names, [*keys, design.data.classes[predictions], *scores.T], strict=True))
            )

    return pd.concat([part for c in comparisons for part in parts(c.design)], ignore_index=True)


def groups(comparisons: Sequence[Comparison], method: str | None = None) -> pd.DataFrame:
    """As `groups.csv`: each method's scores on each group's cases, over the splits that tested them."""
    frames = [frame for comparison in comparisons for frame in _of_groups(comparison, method)]
    empty = pd.DataFrame(columns=["dataset", "method", "group", "n_cases", *_BY_GROUP, "brier"])
    return pd.concat(frames, ignore_index=True) if frames else empty


def _of_groups(comparison: Comparison, method: str | None) -> Iterator[pd.DataFrame]:
    design = comparison.design
    if design.data.groups is None:
        return
    names, parts = np.unique(design.data.groups[design.cases], return_inverse=True)
    n_cases = np.bincount(parts[np.unique(design.cases, return_index=True)[1]])
    for result in (r for r in comparison.results.values() if not r.errors and method in (None, r.method)):
        keys = {"dataset": comparison.dataset, "method": result.method, "group": names, "n_cases": n_cases}
        yield pd.DataFrame(keys | _scores(design, result, parts))


def _scores(design: Design, result: Result, parts: Integers) -> dict[str, Any]:
    _, predictions, scores = answers(design, result.row)
    counts = formulas.tally_parts(design.truth, predictions, len(design.data.classes), parts)
    return {
        **{name: METRICS[name].of_counts(counts) for name in _BY_GROUP},
        "brier": np.bincount(parts, formulas.squared_errors(design.truth, scores)) / np.bincount(parts),
        **rates_by_part(design, result, parts),
    }
