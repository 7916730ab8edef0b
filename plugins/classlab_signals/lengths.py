"""Steps that change how many time steps a series has."""

from dataclasses import replace
from fractions import Fraction
from numbers import Integral, Real
from statistics import median_high
from typing import Any, ClassVar

import numpy as np
from scipy.signal import resample_poly

from classlab.contract import Facts, Floats, Interval, Series, Shape, StrOptions, UserError
from classlab_signals.base import SignalStep, lacks_rate

_ENDS: Any = "antireflect"  # One of upfirdn's modes, which the stubs of resample_poly lack.
_LENGTH = [Interval(Integral, 1, None, closed="left"), None]
HERTZ = [Interval(Real, 0, None, closed="neither"), None]


def resampled(X: Floats, length: int) -> Floats:
    """The same stretch of time in `length` steps, without the frequencies that those cannot hold."""
    if X.shape[2] in (1, length):
        return np.broadcast_to(X, (*X.shape[:2], length)).copy()
    ratio, level = Fraction(length, X.shape[2]), X.mean(axis=2, keepdims=True)
    # The filter's gain at 0 Hz ripples, which would turn a channel's level into a tone.
    moving = resample_poly(X - level, ratio.numerator, ratio.denominator, axis=2, padtype=_ENDS)
    return np.asarray(moving + level)


def _of_lengths(shape: Shape, shortest: int, longest: int) -> Shape:
    return replace(shape, n_features=shape.n_channels * longest, min_length=shortest, max_length=longest)


class Resample(SignalStep):
    """Resample each series to one length, or to another rate, with a polyphase filter against aliasing.

    length: the number of steps; by default the median length of the training series.
    rate: in Hz, in place of `length`. Series keep their durations.
    data_rate: that of the series it is given, in Hz; by default the data set's.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"length": _LENGTH, "rate": HERTZ, "data_rate": HERTZ}

    def __init__(
        self, length: int | None = None, rate: float | None = None, data_rate: float | None = None
    ) -> None:
        self.length = length
        self.rate = rate
        self.data_rate = data_rate

    @property
    def facts(self) -> Facts:
        return Facts("series", "series", learns=not (self.length or self.rate), supervised=False)

    def refusal(self, shape: Shape) -> str | None:
        if self.length and self.rate:
            return "resample has both a length and a rate. Give one."
        return lacks_rate("resample", "a rate") if self.rate and not self.data_rate else None

    def output_shape(self, shape: Shape) -> Shape:
        if self.rate and self.data_rate:
            return _of_lengths(shape, self._at_rate(shape.min_length), self._at_rate(shape.max_length))
        return _of_lengths(shape, length := self.length or shape.max_length, length)

    def output_rate(self, shape: Shape) -> float | None:
        """In Hz. Series of several lengths that are brought to one no longer share a rate."""
        if self.rate or not self.data_rate or shape.min_length < shape.max_length:
            return self.rate
        return self.data_rate * (self.length or shape.max_length) / shape.max_length

    def _at_rate(self, n_times: int) -> int:
        if not (self.rate and self.data_rate):
            raise UserError(lacks_rate("resample", "a rate"))
        return max(1, round(n_times * self.rate / self.data_rate))

    def _fit(self, X: Series, y: Any) -> None:
        self.length_: int = median_high(case.shape[1] for case in X)

    def _map(self, X: Floats) -> Floats:
        return resampled(X, self._at_rate(X.shape[2]) if self.rate else self.length or self.length_)


class Pad(SignalStep):
    """Bring series to one length: fill up the shorter at their ends, and cut off the longer.

    length: the number of steps; by default that of the longest training series.
    fill: `edge` repeats the last value; or `zero`, the channel's `mean`, or its mirror image (`reflect`).
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "length": _LENGTH,
        "fill": [StrOptions({"edge", "zero", "mean", "reflect"})],
    }

    def __init__(self, length: int | None = None, fill: str = "edge") -> None:
        self.length = length
        self.fill = fill

    @property
    def facts(self) -> Facts:
        return Facts("series", "series", learns=self.length is None, supervised=False)

    def output_shape(self, shape: Shape) -> Shape:
        return _of_lengths(shape, length := self.length or shape.max_length, length)

    def _fit(self, X: Series, y: Any) -> None:
        self.length_: int = max(case.shape[1] for case in X)

    def _map(self, X: Floats) -> Floats:
        length = self.length or self.length_
        mode: Any = "constant" if self.fill == "zero" else self.fill
        return np.pad(X[..., :length], [(0, 0), (0, 0), (0, max(0, length - X.shape[2]))], mode)


class Crop(SignalStep):
    """Keep the middle of each series. A sweep over `window` puts this step first.

    length: the number of steps to keep. A shorter series stays as it is.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {"length": _LENGTH[:1]}

    def __init__(self, length: int = 32) -> None:
        self.length = length

    def output_shape(self, shape: Shape) -> Shape:
        return _of_lengths(shape, min(self.length, shape.min_length), min(self.length, shape.max_length))

    def _map(self, X: Floats) -> Floats:
        start = max(0, X.shape[2] - self.length) // 2
        return X[..., start : start + self.length].copy()
