"""QUANT: quantiles of intervals."""

from collections import defaultdict
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import uniform_filter1d

from classlab.contract import Facts, Floats, Integers, Interval, Series, Shape
from classlab_series.features import FixedFeatures
from classlab_series.layouts import differences, lengths_of

_VIEWS = ("values", "smoothed differences", "second differences", "spectrum")
_BLOCK_ENTRIES = 2**16


def views(X: Floats) -> list[Floats]:
    """Series (..., n_times) in each of the four ways that `_VIEWS` names."""
    slopes = np.asarray(differences(X))
    return [X, uniform_filter1d(slopes, 5, mode="nearest"), np.asarray(differences(slopes)), np.abs(rfft(X))]


def intervals(length: int, depth: int) -> dict[int, Integers]:
    """The starts of the intervals of each size: the whole, its halves and so on, also shifted by half."""
    starts = defaultdict(set)
    for n in 2 ** np.arange(min(depth, length.bit_length())):
        edges = np.arange(n + 1) * length // n
        sizes, shift = np.diff(edges), -(-length // (2 * n))
        pairs = [*zip(edges[:-1], sizes, strict=True)]
        for start, size in pairs + [
            (start + shift, size) for start, size in pairs[:-1] if 2 * length > 3 * n
        ]:
            starts[int(size)].add(start)
    return {size: np.array(sorted(places)) for size, places in starts.items()}


def levels(size: int, step: int) -> Floats:
    """One quantile for each `step` points, from the least to the largest; the median if that makes one."""
    n_levels = 1 + (size - 1) // step
    return np.linspace(0, 1, n_levels) if n_levels > 1 else np.array([0.5])


def quantiles(view: Floats, starts: Integers, size: int, step: int) -> Floats:
    """(n_cases, n_channels, n_intervals · n_levels). Every second quantile is less the interval's mean."""
    ordered = view.take(starts[:, None] + np.arange(size), axis=-1)
    ordered.sort()
    places = levels(size, step) * (size - 1)
    below = ordered.take(np.floor(places).astype(np.intp), axis=-1)
    below += (ordered.take(np.ceil(places).astype(np.intp), axis=-1) - below) * (places % 1)
    if len(places) > 1:
        below[..., 1::2] -= np.einsum("...j->...", ordered)[..., None] / size
    return below.reshape(*view.shape[:2], -1)


def stretched(X: Series, length: int) -> Floats:
    """(n_cases, n_channels, length), joining the steps of other lengths by straight lines."""
    if not isinstance(X, list) and X.shape[2] == length:
        return X
    result = np.empty((len(X), len(X[0]), length))
    for row, case in enumerate(X):
        places = np.linspace(0, case.shape[1] - 1, length)
        below, above = case[:, np.floor(places).astype(np.intp)], case[:, np.ceil(places).astype(np.intp)]
        result[row] = below + (above - below) * (places % 1)
    return result


class QuantFeatures(FixedFeatures):
    """QUANT (Dempster, Schmidt and Webb, 2024): quantiles of intervals of each channel, for trees.

    It takes four views: the values, their smoothed differences, their second differences and their Fourier
    magnitudes. Series are first stretched to the median length, and the last feature is their own length.

    depth: the levels of intervals, each half as long as the one before.
    step: an interval gives one quantile for this many points.
    share: the share of the features to keep. `auto` is 1, or less for thousands of series or very long ones.
    """

    facts = Facts(takes="series", supervised=False, precompute=("depth", "step", "share"))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **FixedFeatures._parameter_constraints,
        "depth": [Interval(Integral, 1, None, closed="left")],
        "step": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(self, depth: int = 6, step: int = 4, share: float | str = "auto") -> None:
        self.depth = depth
        self.step = step
        self.share = share

    def full_width(self, shape: Shape) -> int:
        return shape.n_channels * self._width(shape.max_length)

    def _intervals(self, length: int) -> list[dict[int, Integers]]:
        return [intervals(view.shape[-1], self.depth) for view in views(np.zeros(length))]

    def _width(self, length: int) -> int:
        by_size = (pair for view in self._intervals(length) for pair in view.items())
        return sum(len(starts) * len(levels(size, self.step)) for size, starts in by_size)

    def _draw(self, X: Series, length: int, share: float) -> None:
        width = len(X[0]) * self._width(length)
        # At random, since a stride could fall in step with the intervals.
        kept = np.random.default_rng(0).permutation(width)[: max(round(share * width), 1)]
        self.length_, self.kept_ = length, np.sort(kept)

    def _transform(self, X: Series) -> Floats:
        table, layout = np.empty((len(X), len(self.kept_) + 1)), self._intervals(self.length_)
        n_rows = 1 + _BLOCK_ENTRIES // (len(X[0]) * self.length_)
        for start in range(0, len(X), n_rows):
            block = stretched(X[start : start + n_rows], self.length_)
            parts = [
                quantiles(view, starts, size, self.step)
                for view, by_size in zip(views(block), layout, strict=True)
                for size, starts in by_size.items()
            ]
            whole = np.concatenate(parts, axis=2).reshape(len(block), -1)
            table[start : start + n_rows, :-1] = whole.take(self.kept_, axis=1)
        table[:, -1] = lengths_of(X)
        return table

    def _feature_names(self, names: list[str]) -> list[str]:
        endings = [
            f"{view} {start} to {start + size - 1}, quantile {level:.5g}{' less the mean' * (rank % 2)}"
            for view, by_size in zip(_VIEWS, self._intervals(self.length_), strict=True)
            for size, starts in by_size.items()
            for start in starts
            for rank, level in enumerate(levels(size, self.step))
        ]
        return [*(f"{names[k // len(endings)]}: {endings[k % len(endings)]}" for k in self.kept_), "length"]
