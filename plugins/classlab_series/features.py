"""What the transformers share: a table of features, which is thinned to suit the size of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from classlab.contract import Integers, Interval, Precomputed, Series, Shape, StrOptions, Transformer
from classlab_series.layouts import lengths_of

KERNELS = ("classlab_series.kernels",)
SHARE = [Interval(Real, 0, 1, closed="right"), StrOptions({"auto"})]

_MOST_ENTRIES = 50_000_000
_MOST_STEPS = 2_000_000
_LARGEST_SYSTEM = 3000


def affordable_share(shape: Shape, n_features: int) -> float:
    """The share of `n_features` that bounds the table, a linear system on it, and the work over time."""
    most = _MOST_ENTRIES / shape.n_cases
    if shape.n_cases > _LARGEST_SYSTEM:
        most = min(max(most, 500), _LARGEST_SYSTEM)
    return min(1.0, most / n_features, max(_MOST_STEPS / (shape.n_cases * shape.max_length), 0.1))


def describe_thinning(shape: Shape, n_features: int) -> str | None:
    """What `affordable_share` does to this many features, if anything."""
    share = affordable_share(shape, n_features)
    return f"uses about {share * n_features:,.0f} of its {n_features:,} features" if share < 1 else None


class Features(Transformer):
    """Write `full_width`, `_draw` and `_transform`, and keep the parameter `share`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {"share": SHARE}
    share: float | str

    def full_width(self, shape: Shape) -> int:
        """About how many features there are before thinning."""
        raise NotImplementedError

    def output_shape(self, shape: Shape) -> Shape:
        return Shape(shape.n_cases, shape.n_classes, round(self._share(shape) * self.full_width(shape)))

    def memory(self, shape: Shape) -> int:
        return 8 * shape.n_cases * (self.output_shape(shape).n_features + 2 * shape.n_features)

    def thinning(self, shape: Shape) -> str | None:
        return describe_thinning(shape, self.full_width(shape)) if self.share == "auto" else None

    def _share(self, shape: Shape) -> float:
        return affordable_share(shape, self.full_width(shape)) if self.share == "auto" else float(self.share)

    def _fit(self, X: Series, y: Any) -> None:
        shape, length = Shape.of(X, 1), int(np.median(lengths_of(X)))
        # The share is of what the longest series would give. A few long ones must not thin all the others.
        n_features = self._share(shape) * self.full_width(shape)
        self._draw(X, length, min(n_features / self.full_width(replace(shape, max_length=length)), 1))

    def _draw(self, X: Series, length: int, share: float) -> None:
        """Lay out `share` of the features, for series of about this length."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _Known(Precomputed):
    """The features of equally long series, and the transformer that gave them."""

    table: Any
    state: Mapping[str, Any]

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.table[rows], self.state)


class FixedFeatures(Features):
    """Features that learn only the series' length. Where all are equally long, a study computes them once."""

    def precompute(self, X: Any) -> Precomputed | None:
        shape = Shape.of(X, 1)
        if shape.min_length < shape.max_length or self.thinning(shape) or None in self.get_params().values():
            return None
        model = type(self)(**self.get_params())
        table = model.fit_transform(X)
        return _Known(table, {name: value for name, value in vars(model).items() if name.endswith("_")})

    def transform(self, X: Any) -> Any:
        return X.table if isinstance(X, _Known) else super().transform(X)

    def _fit(self, X: Series | _Known, y: Any) -> None:
        if isinstance(X, _Known):
            for name, value in X.state.items():
                setattr(self, name, value)
        else:
            super()._fit(X, y)


def draw_channels(random: np.random.Generator, n_channels: int, sizes: Integers) -> Integers:
    """(len(sizes), largest size): in each row that many different channels, and then −1."""
    chosen = random.random((len(sizes), n_channels)).argsort(axis=1)[:, : sizes.max()]
    return np.where(np.arange(sizes.max()) < sizes[:, None], chosen, -1)


def channel_names(names: Sequence[str], channels: Integers) -> str:
    """One row of `draw_channels` in words, as `x+z`."""
    return "+".join(str(names[channel]) for channel in sorted(channels) if channel >= 0)


def check_layout(n_channels: int, dilations: Integers, channels: Integers, *are_right: bool) -> None:
    """Kernels check no bounds, so a damaged model must not reach them."""
    are_within = channels[:, 0].min() >= 0 and channels.max() < n_channels
    has_dilations = len(dilations) == len(channels) and 1 <= dilations.min() <= dilations.max() < 2**31
    if not (are_within and has_dilations and all(are_right)):
        raise ValueError("The fitted features are damaged: their sizes do not agree. Fit the model again.")
