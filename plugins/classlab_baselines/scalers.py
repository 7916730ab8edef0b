"""Scalers of each feature alone. They keep plain arrays, which any scikit-learn version can load."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.preprocessing import StandardScaler

from classlab.contract import Facts, Floats, Interval, Transformer, UserError, checked


class Scaler(Transformer):
    """A map of each feature that keeps the order of its values."""

    facts = Facts(supervised=False)

    def _feature_names(self, names: list[str]) -> list[str]:
        return names


class MinMax(Scaler):
    """Scale each feature so that its training values span a range, as scikit-learn's `MinMaxScaler` does.

    feature_range: the range, as [low, high].
    clip: hold new values inside the range.
    copy: has no effect; the input is never changed.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "feature_range": ["array-like"],
        "copy": ["boolean"],
        "clip": ["boolean"],
    }

    def __init__(
        self, feature_range: tuple[float, float] = (0, 1), copy: bool = True, clip: bool = False
    ) -> None:
        self.feature_range = feature_range
        self.copy = copy
        self.clip = clip

    def inverse_transform(self, X: Any) -> Floats:
        """Back to the features' own units."""
        original: Floats = (checked("table", X) - self.min_) / self.scale_
        return original

    def _fit(self, X: Floats, y: Any) -> None:
        low, high = self.feature_range
        if low >= high:
            raise UserError(f"minmax.feature_range is {[low, high]}: give the smaller number first.")
        self.data_min_, self.data_max_ = X.min(axis=0), X.max(axis=0)
        spans = self.data_max_ - self.data_min_
        # A span of mere rounding is a constant's. Tiny features have tiny rounding, and are still scaled.
        varies = spans > 10 * np.finfo(float).eps * np.minimum(abs(self.data_max_), 1)
        self.scale_ = (high - low) / np.where(varies, spans, 1)
        self.min_ = low - self.data_min_ * self.scale_

    def _transform(self, X: Floats) -> Floats:
        scaled: Floats = X * self.scale_
        scaled += self.min_
        return scaled.clip(*self.feature_range) if self.clip else scaled


class Standard(Scaler):
    """Scale each feature to mean 0 and variance 1, as scikit-learn's `StandardScaler` does.

    with_mean: subtract the mean.
    with_std: divide by the standard deviation. A constant feature is only centred.
    copy: has no effect; the input is never changed.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = StandardScaler._parameter_constraints

    def __init__(self, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std

    def inverse_transform(self, X: Any) -> Floats:
        """Back to the features' own units."""
        shift, scale = self._shift_and_scale()
        original: Floats = checked("table", X) * scale + shift
        return original

    def _fit(self, X: Floats, y: Any) -> None:
        fitted = StandardScaler().fit(X)
        self.mean_, self.var_, self.scale_ = fitted.mean_, fitted.var_, fitted.scale_

    def _transform(self, X: Floats) -> Floats:
        shift, scale = self._shift_and_scale()
        scaled: Floats = X - shift
        scaled /= scale
        return scaled

    def _shift_and_scale(self) -> tuple[Floats | float, Floats | float]:
        return self.mean_ if self.with_mean else 0.0, self.scale_ if self.with_std else 1.0


class Robust(Scaler):
    """Scale each feature by its median and quartiles, and draw in its long tails and extreme values.

    z = (x − median) / spread becomes z / √(1 + (z / limit)²), which is near z in the bulk and never passes
    ±limit (Holzmüller et al., 2024). The spread is the interquartile range. Where most values are equal, as
    in a column of 0 and 1, it is the median distance of the others from them.

    limit: the bound on the result, in spreads.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"limit": [Interval(Real, 0, None, closed="neither")]}

    def __init__(self, limit: float = 3.0) -> None:
        self.limit = limit

    def _fit(self, X: Floats, y: Any) -> None:
        lower, self.median_, upper = np.quantile(X, [0.25, 0.5, 0.75], axis=0)
        self.spread_ = upper - lower
        tied = self.spread_ <= 1e-12 * abs(self.median_)
        distances = abs(X[:, tied] - self.median_[tied])
        self.spread_[tied] = medians(np.where(distances > 1e-12 * abs(self.median_[tied]), distances, np.nan))
        self.spread_[self.spread_ == 0] = np.inf  # A constant feature says nothing, whatever it is later.

    def _transform(self, X: Floats) -> Floats:
        z: Floats = X - self.median_
        z /= np.hypot(self.spread_, z / self.limit)
        return z


def medians(numbers: Floats) -> Floats:
    """The median of what is present in each column of (n_cases, n_columns); 0 where nothing is."""
    ordered = np.sort(numbers.T, axis=1)
    n_present = len(numbers) - np.isnan(ordered).sum(axis=1)
    columns = np.arange(len(ordered))
    middle: Floats = (ordered[columns, (n_present - 1) // 2] + ordered[columns, n_present // 2]) / 2
    return np.nan_to_num(middle)
