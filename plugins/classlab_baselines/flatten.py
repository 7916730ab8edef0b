"""Series -> table rows, step by step."""

from numbers import Integral
from statistics import median_high
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Facts, Floats, Interval, Series, Shape, Transformer
from classlab_baselines.lengths import interpolate, tabulate


class Flatten(Transformer):
    """Lay each series out as one row, channel after channel.

    A series of another length is first stretched or squeezed to `length` steps, by linear interpolation.

    length: the number of steps; by default the median length of the training series.
    """

    facts = Facts(takes="series", supervised=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "length": [Interval(Integral, 1, None, closed="left"), None]
    }

    def __init__(self, length: int | None = None) -> None:
        self.length = length

    def output_shape(self, shape: Shape) -> Shape:
        return Shape(shape.n_cases, shape.n_classes, shape.n_channels * (self.length or shape.max_length))

    def _fit(self, X: Series, y: Any) -> None:
        lengths = [case.shape[1] for case in X] if isinstance(X, list) else [X.shape[2]]
        self.length_ = self.length or median_high(lengths)

    def _transform(self, X: Series) -> Floats:
        fractions = np.arange(self.length_) / max(self.length_ - 1, 1)

        def resample(same: Floats) -> Floats:
            return same if same.shape[2] == self.length_ else interpolate(same, fractions)

        return tabulate(X, resample, self.length_)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"{channel}:t{step}" for channel in names for step in range(self.length_)]
