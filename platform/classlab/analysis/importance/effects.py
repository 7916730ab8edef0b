"""Which way a column moves the prediction: its effect curve, and its odds ratios in a linear model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from classlab.analysis.importance.shuffling import Predict, like
from classlab.contract import Floats, Integers
from classlab.data.profile import numbers

_BINS, _MOST_LEVELS = 8, 10


def _levels(X: Any, column: int) -> list[str] | None:
    dtype = X.dtypes.iloc[column] if isinstance(X, pd.DataFrame) else None
    return list(map(str, dtype.categories)) if isinstance(dtype, pd.CategoricalDtype) else None


def _commonest(cells: Floats) -> list[int]:
    return [int(code) for code in pd.Series(cells).value_counts().index[:_MOST_LEVELS]]


@dataclass(frozen=True, eq=False)
class Bins:
    """A column's values in a few bins of about equal size, or its commonest categories."""

    marks: Sequence[float | str]
    """Each bin's median or category."""
    of_cases: Integers
    """Each case's bin; one past the last for a gap or a rare category."""

    @classmethod
    def of(cls, X: Any, cells: Floats, column: int) -> Self:
        """`cells` is that column of `numbers(X)`."""
        present = cells[~np.isnan(cells)]
        if (levels := _levels(X, column)) is not None:
            codes = sorted(_commonest(cells))
            found = pd.Index(codes, dtype=float).get_indexer(pd.Index(cells))
            return cls([levels[code] for code in codes], found % (len(codes) + 1))
        if len(tops := np.unique(present)) > _BINS:
            tops = np.unique(np.quantile(present, np.arange(1, _BINS + 1) / _BINS, method="lower"))
        found = tops.searchsorted(cells)
        return cls([float(np.median(cells[found == index])) for index in range(len(tops))], found)

    def totals(self, givers: Integers, shuffled: Floats, own: Floats) -> Floats:
        """(n_bins, 1 + n_classes): how many shuffled cases got a value of each bin, and their summed changes.

        The mean change, added to the mean probability, is Friedman's (2001) partial dependence. What a case
        keeps of its `own` probabilities is taken out, since that depends on which cases fell in the bin.
        """
        centred = own - (mean := own.mean(axis=0))
        kept = (centred * shuffled.mean(axis=0)).sum() / max((centred**2).sum(), 1e-12)
        rows = (shuffled - mean - kept * centred).reshape(givers.size, -1)
        is_in = self.of_cases[givers.ravel()] == np.arange(len(self.marks))[:, None]
        totals: Floats = is_in @ np.column_stack([np.ones(len(rows)), rows])
        return totals


@dataclass(frozen=True)
class Contrast:
    """A change of one column, whose odds ratio is asked for."""

    column: int
    start: float
    end: float
    text: str


def contrasts(X: Any, cells: Floats, column: int) -> Iterator[Contrast]:
    """From the lower quartile to the upper (the ends, if those tie), or from the commonest category."""
    if (levels := _levels(X, column)) is not None:
        usual, *others = _commonest(cells) or [0]
        yield from (
            Contrast(column, usual, code, f"from {levels[usual]} to {levels[code]}") for code in others
        )
    elif len(present := cells[~np.isnan(cells)]) and np.ptp(present):
        least, lower, upper, most = np.quantile(present, [0, 0.25, 0.75, 1], method="nearest").tolist()
        start, end = (lower, upper) if lower < upper else (least, most)
        yield Contrast(column, start, end, f"from {start:.4g} to {end:.4g}")


def log_odds_ratios(
    predict: Predict, X: Any, own: Floats, changes: Sequence[Contrast], reference: int
) -> Floats | None:
    """(n_changes, n_classes), of each class against `reference`; None if they differ from case to case.

    They are read off the model's answers, so they are in the user's units whatever scaled the columns. The
    two cases that it is least sure of are used, since their probabilities do not round to 0.
    """
    cases = numbers(X)[np.argsort(own.max(axis=1))[:2]]
    probes = np.tile(cases, (len(changes), 2, 1, 1))
    for probe, change in zip(probes, changes, strict=True):
        probe[:, :, change.column] = [[change.start], [change.end]]
    probabilities = predict(like(X, probes.reshape(-1, cases.shape[1]))).reshape(*probes.shape[:3], -1)
    logs = np.log(np.where(probabilities > 0, probabilities, np.nan))
    ratios: Floats = np.diff(logs - logs[..., [reference]], axis=1)[:, 0]
    return ratios[:, 0] if np.allclose(ratios[:, 0], ratios[:, -1], 1e-3, 1e-3, equal_nan=True) else None
