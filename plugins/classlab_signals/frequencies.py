"""Steps that work on frequencies."""

from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy import signal

from classlab.contract import Facts, Floats, Interval, Series, Shape, Transformer, UserError
from classlab_signals.base import SignalStep, by_length, lacks_rate
from classlab_signals.lengths import HERTZ

_COUNT = [Interval(Integral, 1, None, closed="left")]


class Butterworth(SignalStep):
    """Filter each channel forwards and backwards, so that nothing is delayed (Butterworth, 1930).

    At a cut-off, half of a tone's amplitude passes. With neither, it smooths: `high` is a tenth of the rate.

    low: the lowest frequency to keep, in Hz. Alone it makes a high-pass filter, which removes drift.
    high: the highest frequency to keep, in Hz. Alone it makes a low-pass filter.
    order: of each of the two passes.
    data_rate: that of the series it is given, in Hz; by default the data set's.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **dict.fromkeys(("low", "high", "data_rate"), HERTZ),
        "order": [Interval(Integral, 1, 20, closed="both")],
    }

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        order: int = 4,
        data_rate: float | None = None,
    ) -> None:
        self.low = low
        self.high = high
        self.order = order
        self.data_rate = data_rate

    def refusal(self, shape: Shape) -> str | None:
        if not (edge := self.high or self.low):
            return None
        if self.low and self.high and self.low >= self.high:
            return "butterworth keeps what lies between low and high, so low must be the smaller."
        return _beyond("butterworth", edge, self.data_rate, may_reach=False)

    def _map(self, X: Floats) -> Floats:
        if reason := self.refusal(Shape.of(X, 0)):
            raise UserError(reason)
        if self.low and self.high:
            sections = signal.butter(
                self.order, (self.low, self.high), "band", fs=self.data_rate, output="sos"
            )
        elif edge := self.low or self.high:
            kind: Any = "highpass" if self.low else "lowpass"
            sections = signal.butter(self.order, edge, kind, fs=self.data_rate, output="sos")
        else:
            sections = signal.butter(self.order, 0.1, fs=1, output="sos")
        # The longest padding there is, since a window may be shorter than the filter's response.
        return np.ascontiguousarray(signal.sosfiltfilt(sections, X, padlen=X.shape[2] - 1), dtype=np.float64)


def _beyond(step: str, frequency: float, rate: float | None, may_reach: bool) -> str | None:
    if rate is None:
        return lacks_rate(step, "a frequency")
    if frequency < rate / 2 or (may_reach and frequency == rate / 2):
        return None
    return f"{step} is given {frequency:g} Hz, but series at {rate:g} Hz hold only those below {rate / 2:g}."


def band_powers(X: Floats, edges: Floats) -> Floats:
    """(n_cases, n_channels, n_bands): the variance between each two edges, which are in cycles a step.

    It is the integral of the periodogram under a Hann window. A bin that an edge parts is shared out.
    """
    n_times = X.shape[2]
    frequencies, density = signal.periodogram(X - X[..., :1], window="hann")
    bins = np.clip([frequencies - 0.5 / n_times, frequencies + 0.5 / n_times], 0, 0.5)[..., None]
    shares = np.maximum(np.minimum(bins[1], edges[1:]) - np.maximum(bins[0], edges[:-1]), 0) / (
        bins[1] - bins[0]
    )
    powers: Floats = density @ shares / n_times
    return powers


class Spectrum(Transformer):
    """Describe each channel by its power in bands of equal width, whatever the series' length.

    The mean is removed first. Features are named by their bands in Hz, or else in cycles a step.

    n_bands: how many bands there are, from 0 to `high`.
    high: in Hz; by default half the rate.
    log: whether to give logarithms, which most classifiers do better with.
    data_rate: that of the series it is given, in Hz; by default the data set's.
    """

    facts = Facts(takes="series", learns=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_bands": _COUNT,
        "log": ["boolean"],
        **dict.fromkeys(("high", "data_rate"), HERTZ),
    }

    def __init__(
        self, n_bands: int = 16, high: float | None = None, log: bool = True, data_rate: float | None = None
    ) -> None:
        self.n_bands = n_bands
        self.high = high
        self.log = log
        self.data_rate = data_rate

    def refusal(self, shape: Shape) -> str | None:
        return _beyond("spectrum", self.high, self.data_rate, may_reach=True) if self.high else None

    def output_shape(self, shape: Shape) -> Shape:
        return Shape(shape.n_cases, shape.n_classes, shape.n_channels * self.n_bands)

    def _edges(self) -> Floats:
        return np.linspace(0, self.high or (self.data_rate or 1) / 2, self.n_bands + 1)

    def _transform(self, X: Series) -> Floats:
        if reason := self.refusal(Shape.of(X, 0)):
            raise UserError(reason)
        powers = np.asarray(
            by_length(X, lambda same: band_powers(same, self._edges() / (self.data_rate or 1)))
        )
        if self.log:  # The floor follows the channel's own power, so that a change of unit only shifts all.
            total = powers.sum(axis=2, keepdims=True)
            powers = np.log10(powers + 1e-12 * np.where(total > 0, total, 1))
        return powers.reshape(len(X), -1)

    def _feature_names(self, names: list[str]) -> list[str]:
        unit = " Hz" if self.data_rate else " per step"
        return [f"{name}:{a:.4g}-{b:.4g}{unit}" for name in names for a, b in pairwise(self._edges())]
