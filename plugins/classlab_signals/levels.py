"""Steps that make series independent of a sensor's offset, gain or orientation."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Floats, Interval, Shape, UserError
from classlab_signals.base import SignalStep


class ZNorm(SignalStep):
    """Scale each channel of each series to mean 0 and variance 1, so that only its shape is left.

    A constant channel becomes 0. `channel_scale` instead keeps the levels of series relative to each other.
    """

    def _map(self, X: Floats) -> Floats:
        moved = X - X[..., :1]  # So that a constant channel is exactly 0, not rounding noise to be scaled up.
        moved -= moved.mean(axis=2, keepdims=True)
        sd = moved.std(axis=2, keepdims=True)
        return np.asarray(moved / np.where(sd > 0, sd, 1))


class Magnitude(SignalStep):
    """Add the length of a vector of channels, √(x² + y² + z²), which no turn of the sensor changes.

    axes: how many channels in a row make one sensor's vector: 3 for two sensors in six. By default all do.
    keep: whether the channels stay, before the magnitudes.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "axes": [Interval(Integral, 1, None, closed="left"), None],
        "keep": ["boolean"],
    }

    def __init__(self, axes: int | None = None, keep: bool = True) -> None:
        self.axes = axes
        self.keep = keep

    def output_shape(self, shape: Shape) -> Shape:
        n_channels = shape.n_channels * self.keep + shape.n_channels // (self.axes or shape.n_channels)
        return replace(shape, n_channels=n_channels, n_features=n_channels * shape.max_length)

    def _map(self, X: Floats) -> Floats:
        n_cases, n_channels, n_times = X.shape
        if n_channels % (axes := self.axes or n_channels):
            raise UserError(f"magnitude cannot make vectors of {axes} from {n_channels} channels. Set axes.")
        lengths: Floats = np.linalg.norm(X.reshape(n_cases, -1, axes, n_times), axis=2)
        return np.concatenate([X, lengths], axis=1) if self.keep else lengths

    def _feature_names(self, names: list[str]) -> list[str]:
        axes = self.axes or len(names)
        lengths = [f"magnitude({', '.join(names[j : j + axes])})" for j in range(0, len(names), axes)]
        return names * self.keep + lengths
