"""Carries the columns that are fixed for a series, such as age, past the steps for signals."""

from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from classlab.contract import Facts, Floats, Interval, Series, Shape, Transformer, facts_of, resolve
from classlab_signals.base import by_length


class WithFixed(Transformer):
    """Run a step on all channels but the last, which hold fixed columns, and join those to what it gives.

    A study puts this around its steps by itself. In a table, the fixed columns are standardised.

    step: a transformer from series to series or to a table. With none, the fixed columns are left out.
    n_fixed: how many channels hold them.
    """

    parts: ClassVar[dict[str, str]] = {"step": "transformer"}
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_fixed": [Interval(Integral, 1, None, closed="left")]
    }

    def __init__(self, step: Any = None, n_fixed: int = 1) -> None:
        self.step = step
        self.n_fixed = n_fixed

    @property
    def facts(self) -> Facts:
        if self.step is None:
            return Facts("series", "series", learns=False)
        own = facts_of(resolve("transformer", self.step))
        learns, supervised = own.learns or own.gives == "table", own.learns and own.supervised
        return Facts("series", own.gives, learns, supervised, kernels=own.kernels)

    def output_shape(self, shape: Shape) -> Shape:
        n_channels = shape.n_channels - self.n_fixed
        shape = replace(shape, n_channels=n_channels, n_features=n_channels * shape.max_length)
        if self.step is None:
            return shape
        step = self._step()
        shape = step.output_shape(shape) if hasattr(step, "output_shape") else shape
        if self.facts.gives == "table":
            return replace(shape, n_features=shape.n_features + self.n_fixed)
        return replace(shape, n_channels=shape.n_channels + self.n_fixed)

    def _step(self) -> Any:
        return self.step_ if hasattr(self, "step_") else resolve("transformer", self.step)

    def _parted(self, X: Series) -> tuple[Series, Floats]:
        signals = by_length(X, lambda same: np.ascontiguousarray(same[:, : -self.n_fixed]))
        return signals, np.array([case[-self.n_fixed :, 0] for case in X])

    def _fit(self, X: Series, y: Any) -> None:
        if self.step is not None:
            signals, fixed = self._parted(X)
            self.step_: Any = clone(resolve("transformer", self.step)).fit(signals, y)
            self.scaler_ = StandardScaler().fit(fixed)

    def _transform(self, X: Series) -> Series:
        signals, fixed = self._parted(X)
        if self.step is None:
            return signals
        given = self._step().transform(signals)
        if self.facts.gives == "table":
            table = np.asarray(given)
            return np.hstack([table, self.scaler_.transform(fixed).astype(np.result_type(table, np.float32))])
        cases = [np.vstack([x, v[:, None].repeat(x.shape[1], 1)]) for x, v in zip(given, fixed, strict=True)]
        return cases if isinstance(given, list) else np.array(cases)

    def _feature_names(self, names: list[str]) -> list[str]:
        signals, fixed = names[: -self.n_fixed], names[-self.n_fixed :]
        return signals if self.step is None else [*self._step().get_feature_names_out(signals), *fixed]
