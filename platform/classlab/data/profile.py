"""What the training data's columns were like, so that a model can tell when new ones are not."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from classlab.contract import Floats, Integers

FAR = 10
"""A value is far outside training's range once it is this many times the range's width beyond it."""
_CUTS = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
_FALSE_ALARMS = 0.02
"""The chance that a file from the same source has a column that seems changed; a bound, and a loose one."""
_LEAST_EXCESS = 0.15
"""In a large file any difference is significant. It counts once it moves this share of the values."""
_FALSE_EXTREMES = 1e-4
_MOST_EXCESS_KURTOSIS = 2
_CASES_TO_SEE_A_TAIL, _CASES_A_COLUMN = 50, 20
_FACTOR, _LEAST_STRAYS = 3, 3
_STRETCHES = 10


def numbers(X: Any) -> Floats:
    """A table or frame as (n_cases, n_columns): a category is its position, and a gap is NaN."""
    if not isinstance(X, pd.DataFrame):
        return np.asarray(X)
    categories = X.select_dtypes("category")
    codes = {name: cells.cat.codes.where(cells.notna()) for name, cells in categories.items()}
    return X.assign(**{str(name): column for name, column in codes.items()}).to_numpy(np.float64)


def measures(X: Any) -> Floats:
    """(n_cases, n_columns, n_measures): a cell's value; or a channel's mean and the log of its spread."""
    if not isinstance(X, list) and X.ndim == 2:
        return numbers(X)[..., None].copy()
    blocks = [case[None] for case in X] if isinstance(X, list) else [X]
    means, spreads = (np.concatenate([f(block, axis=2) for block in blocks]) for f in (np.mean, np.std))
    return np.stack([means, np.log(np.where(spreads > 1e-9 * abs(means), spreads, np.nan))], axis=2)


@dataclass(frozen=True, eq=False)
class Profile:
    """Every array starts with the axes (n_columns, n_measures)."""

    cuts: Floats
    """Quantiles, from the least value to the largest."""
    shares: Floats
    """(..., n_ranges): the most that any class has in each range that the cuts bound.

    No mix of the classes has more, so a file with only sick patients is not taken for a changed one.
    """
    bounds: Floats
    """(..., 2): a value beyond these is extreme."""
    gaps: Floats
    """The largest share of a class that was missing."""
    novelty: Floats
    """The share of new cases that should have a new category."""
    n_values: Floats
    likeness: Floats
    """The correlation between two cases of one group or stretch of time, which have `unit_size` cases."""
    unit_size: Floats

    @classmethod
    def of(cls, X: Any, codes: Integers, units: Integers | None, order: Integers | None = None) -> Self:
        """From the training cases, their classes, and what makes them depend on each other."""
        values = measures(X)
        if order is not None and (units is None or len(np.unique(units)) > len(units) / 2):
            units = order * _STRETCHES // (order.max() + 1)
        present, table = ~np.isnan(values), pd.DataFrame(values.reshape(len(values), -1))
        n_values, ordered = present.sum(axis=0), np.sort(values, axis=0)
        places = np.multiply.outer(_CUTS, np.maximum(n_values - 1, 0)).round().astype(np.intp)
        cuts = np.moveaxis(np.take_along_axis(ordered, places, axis=0), 0, -1)
        overall = _counts(values, cuts) / np.maximum(n_values, 1)[..., None]
        shares, gaps = overall, np.zeros(n_values.shape)
        for rows in (codes == code for code in np.unique(codes)):
            # One case more, spread as all are, keeps a class of one or two from excusing everything.
            n = present[rows].sum(axis=0)
            shares = np.maximum(shares, (_counts(values[rows], cuts) + overall) / (n + 1)[..., None])
            gaps = np.maximum(gaps, 1 - n / rows.sum())
        likeness, unit_size = (np.resize(x, n_values.shape) for x in _dependence(table, codes, units))
        reach = _reach(table, (n_values / (1 + (unit_size - 1) * likeness)).ravel()).reshape(gaps.shape)
        bounds = np.stack([cuts[..., 0] - reach, cuts[..., -1] + reach], axis=-1)
        return cls(
            cuts,
            shares.round(3),
            bounds,
            gaps,
            _novelty(X, gaps.shape),
            n_values,
            likeness.round(3),
            unit_size,
        )

    def select(self, columns: Any) -> Self:
        """Of these columns."""
        return type(self)(**{key: array[columns] for key, array in vars(self).items()})

    def usual(self, column: int, measure: int) -> Floats:
        """The ends of the middle nine tenths of the values."""
        return self.cuts[column, measure, [1, -2]]

    def extreme(self, values: Floats) -> Any:
        """(n_cases, n_columns): whether each case is far beyond all of training's."""
        return ((values < self.bounds[..., 0]) | (values > self.bounds[..., 1])).any(axis=2)

    def changed(self, values: Floats, n_recordings: int | None = None) -> Any:
        """(n_columns, n_measures): whether too many of these values lie in some range to be chance.

        The windows of one recording tell little more than one does, so for series a large change also counts.
        """
        n_new = (~np.isnan(values)).sum(axis=0)
        shares = _counts(values, self.cuts) / np.maximum(n_new, 1)[..., None]
        together = np.maximum(self.unit_size, len(values) / (n_recordings or len(values)))
        sizes = self._effective(n_new, together), self._effective(self.n_values, self.unit_size)
        is_more = _is_more(shares, self.shares, *sizes, n_new.size).any(axis=2)
        return is_more | self._strayed(values) if values.shape[2] > 1 else is_more

    def _strayed(self, values: Floats) -> Any:
        """Whether many series are well beyond training's: in their mean, or by a factor in their spread."""
        low, high = self.cuts[..., 0], self.cuts[..., -1]
        spreads = np.exp(self.cuts[:, 1, len(_CUTS) // 2])
        margins = np.column_stack([np.fmax((high - low)[:, 0], spreads), np.full(len(low), np.log(_FACTOR))])
        n_beyond = ((values < low - margins) | (values > high + margins)).sum(axis=0)
        return n_beyond >= max(_LEAST_STRAYS, _LEAST_EXCESS * len(values))

    def unexpected(self, cells: Any, rates: Floats) -> Any:
        """These cells of a table, but for the columns that have about as many as training's `rates`."""
        n_new, n_old = (np.maximum(n / self.unit_size[:, 0], 1) for n in (len(cells), self.n_values.max()))
        is_more = _is_more(cells.mean(axis=0), rates[:, 0], n_new, n_old, cells.shape[1])
        return cells & (is_more | (rates[:, 0] == 0))

    def _effective(self, n: Any, unit_size: Floats) -> Floats:
        """The number of independent cases that tell as much (Kish, 1965)."""
        effective: Floats = np.maximum(n, 1) / (1 + (np.clip(n, 1, unit_size) - 1) * self.likeness)
        return effective[..., None]


def _counts(values: Floats, cuts: Floats) -> Floats:
    """(..., n_ranges): how many values lie below each cut, above each, and from each to each later one."""
    slack = 1e-5 * (cuts[..., -1] - cuts[..., 0]) + 1e-7 * abs(cuts[..., 0])  # For a file's rounding.
    below = np.array([(values < cut - slack).sum(axis=0) for cut in np.moveaxis(cuts, -1, 0)])
    above = np.array([(values > cut + slack).sum(axis=0) for cut in np.moveaxis(cuts, -1, 0)])
    starts, ends = np.triu_indices(len(_CUTS), 1)
    between = (~np.isnan(values)).sum(axis=0) - below[starts] - above[ends]
    counts: Floats = np.concatenate([below, above, between], dtype=np.float64)
    return np.moveaxis(counts, 0, -1)


def _reach(table: pd.DataFrame, n_independent: Floats) -> Floats:
    """How far beyond its range a value of each column may lie by chance; NaN for a constant one.

    Student's t tells for a column that is known to have short tails. The fewer the cases and the more the
    columns, the likelier it is that some long tail has not shown yet.
    """
    n, n_columns = np.maximum(n_independent, 2), table.shape[1]
    widths = (table.max() - table.min()).to_numpy()
    far = FAR * widths * np.sqrt(np.maximum(1, _CASES_A_COLUMN * n_columns / n))
    near = -special.stdtrit(n - 1, _FALSE_EXTREMES / n_columns) * table.std().to_numpy()
    is_short = (table.kurt().to_numpy() <= _MOST_EXCESS_KURTOSIS) & (n >= _CASES_TO_SEE_A_TAIL)
    reach: Floats = np.where(is_short, near * (1 + 2 * _CASES_TO_SEE_A_TAIL / n), far)
    return np.where(widths > 0, reach, np.nan)


def _novelty(X: Any, shape: tuple[int, ...]) -> Floats:
    """The share of cases whose category no other has, which is the chance of a new one (Good, 1953)."""
    if not isinstance(X, pd.DataFrame):
        return np.zeros(shape)
    alone = [(x.value_counts() == 1).sum() if x.dtype == "category" else 0 for _, x in X.items()]
    return np.asarray(alone, np.float64).reshape(shape) / len(X)


def _dependence(table: pd.DataFrame, codes: Integers, units: Integers | None) -> tuple[Floats, float]:
    """Each column's intraclass correlation, of ranks and beyond what the classes explain; a unit's size."""
    if units is None or len(sizes := np.unique_counts(units).counts) == len(units):
        return np.zeros(table.shape[1]), 1.0
    ranks, cells = table.rank(), units * (codes.max() + 1) + codes  # A subject may differ in each class.
    residuals = ranks - ranks.groupby(codes).transform("mean")
    within = ((residuals - residuals.groupby(cells).transform("mean")) ** 2).sum() / max(
        1, len(units) - len(np.unique(cells))
    )
    likeness = (1 - within / residuals.var()).fillna(1).clip(0, 1).to_numpy()
    return likeness, float(sizes @ sizes / len(units))


def _is_more(new: Floats, old: Floats, n_new: Any, n_old: Any, n_tests: int) -> Any:
    """Whether one share is clearly above another, by the likelihood ratio, corrected for continuity."""
    low, high = new - 0.5 / n_new, old + 0.5 / n_old
    pooled = (low * n_new + high * n_old) / (n_new + n_old)
    evidence = sum(
        n * (special.rel_entr(share, pooled) + special.rel_entr(1 - share, 1 - pooled))
        for share, n in ((low, n_new), (high, n_old))
    )
    return (new > old + _LEAST_EXCESS) & (low > high) & (evidence > np.log(n_tests / _FALSE_ALARMS))
