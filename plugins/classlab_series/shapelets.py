"""Random dilated shapelets: how near a series comes to short pieces of the training series."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from classlab.contract import Facts, Integers, Interval, Series, Shape
from classlab_series.features import KERNELS, Features, channel_names, check_layout, draw_channels
from classlab_series.layouts import FLAT, TINY, Joined, Singles, bundles, lanes

_GROUP_SIZE = 32
_MOST_CHANNELS = 3
_MOST_WINDOWS = 100
_STANDARDISED = 0.8
_MEASURES = ("least distance", "position", "share near")


@dataclass(frozen=True, eq=False)
class Windows:
    """How each group of shapelets looks at a series: `width` points of each of its channels."""

    width: int
    dilations: Integers
    channels: Integers
    are_standardised: NDArray[np.bool_]

    def cut(self, joined: Joined, cases: Integers, places: Any) -> Singles:
        """(n_groups, n, n_points): windows of these (n_groups, n) cases, at these fractions of the way along.

        A series that is too short for a window goes on with zeros.
        """
        lengths, dilations = joined.lengths[cases][:, :, None], self.dilations[:, None, None]
        n_windows = np.maximum(lengths - (self.width - 1) * dilations, 1)
        steps = (places[..., None] * n_windows).astype(np.intp) + dilations * np.arange(self.width)
        columns = joined.starts[cases][:, :, None] + np.minimum(steps, lengths - 1)
        points: Singles = joined.steps[self.channels[:, None, :, None], columns[:, :, None]]
        points *= (steps < lengths)[:, :, None]
        points[self.are_standardised] = _standardised(points[self.are_standardised])
        return points.reshape(*steps.shape[:2], -1)


def _standardised(points: Singles) -> Singles:
    """Along the last axis. A window that varies by rounding alone becomes zeros."""
    mean = points @ np.full(points.shape[-1], 1 / points.shape[-1], np.float32)
    deviations = points - mean[..., None]
    variance = np.einsum("...j,...j->...", deviations, deviations) / points.shape[-1]
    deviations /= np.where(variance < FLAT * mean**2 + TINY, np.inf, np.sqrt(variance))[..., None]
    return deviations


class DilatedShapelets(Features):
    """Random dilated shapelets (Guillaume, Vrain and Elloumi, 2022).

    A shapelet is cut from a training series at a random dilation, across up to three channels. Four in five
    are compared after standardising both sides. Each gives its least Manhattan distance to a series, where
    that is, and the share of places nearer than a threshold. The threshold lies between the 5th and 10th
    percentiles of its distances to another series. That may be of any class, so no label is used.

    n_shapelets: about how many.
    width: the points of each channel in a shapelet; fewer if the series are very short.
    positions: whether to give where the least distance is, as a fraction of the way along.
    share: the share of them to compute. `auto` is 1, or less for thousands of series or very long ones.
    """

    facts = Facts(takes="series", supervised=False, kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Features._parameter_constraints,
        "n_shapelets": [Interval(Integral, 1, None, closed="left")],
        "width": [Interval(Integral, 2, None, closed="left")],
        "positions": ["boolean"],
    }

    def __init__(
        self,
        n_shapelets: int = 10_000,
        width: int = 11,
        positions: bool = True,
        share: float | str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_shapelets = n_shapelets
        self.width = width
        self.positions = positions
        self.share = share
        self.random_state = random_state

    def full_width(self, shape: Shape) -> int:
        return len(_MEASURES[self._measures()]) * self.n_shapelets

    def _measures(self) -> slice:
        return slice(None, None, 1 if self.positions else 2)

    def _draw(self, X: Series, length: int, share: float) -> None:
        random, joined = np.random.default_rng(self.random_state), Joined.of(X)
        n_groups = max(round(share * self.n_shapelets / _GROUP_SIZE), 1)
        width, n_channels = min(self.width, max(3 * length // 4, 1)), len(X[0])
        self.windows_ = Windows(
            width,
            ((length / width) ** np.linspace(0, 1, n_groups, endpoint=False)).astype(np.intp),
            draw_channels(random, n_channels, np.full(n_groups, min(n_channels, _MOST_CHANNELS))),
            np.arange(n_groups) * (1 - _STANDARDISED) % 1 < _STANDARDISED - 1e-9,
        )
        others = random.integers(len(X), size=(n_groups, 1))
        sources = (others + random.integers(1, max(len(X), 2), (n_groups, _GROUP_SIZE))) % len(X)
        shapelets = self.windows_.cut(joined, sources, random.random(sources.shape))
        n_places = min(length, _MOST_WINDOWS)
        windows = self.windows_.cut(joined, others, (np.arange(n_places) + 0.5) / n_places)
        self.shapelets_ = np.ascontiguousarray(shapelets.swapaxes(1, 2))
        self.thresholds_ = _thresholds(shapelets, windows, random)

    def _transform(self, X: Series) -> Singles:
        from classlab_series.kernels import match_shapelets

        windows, shapelets, thresholds = self.windows_, self.shapelets_, self.thresholds_
        layout = windows.dilations, windows.channels, windows.are_standardised
        n_groups, n_points = len(windows.dilations), windows.width * windows.channels.shape[1]
        expected = (n_groups, n_points, _GROUP_SIZE), (n_groups, _GROUP_SIZE), (n_groups,)
        sizes = (shapelets.shape, thresholds.shape, windows.are_standardised.shape) == expected
        check_layout(len(X[0]), windows.dilations, windows.channels, sizes, windows.channels.min() >= 0)
        table = np.empty((len(X), len(_MEASURES) * thresholds.size), np.float32)
        window, tile = lanes(n_points), lanes(len(_MEASURES) * _GROUP_SIZE)
        for rows, values, lengths in bundles(X):
            match_shapelets(table, rows, values, lengths, *layout, shapelets, thresholds, window, tile)
        return table.reshape(len(X), -1, len(_MEASURES))[:, :, self._measures()].reshape(len(X), -1)

    def _feature_names(self, names: list[str]) -> list[str]:
        groups = zip(self.windows_.channels, self.windows_.dilations, strict=True)
        return [
            f"{channel_names(names, channels)}: shapelet {number}, dilation {dilation}, {measure}"
            for group, (channels, dilation) in enumerate(groups)
            for number in range(group * _GROUP_SIZE, (group + 1) * _GROUP_SIZE)
            for measure in _MEASURES[self._measures()]
        ]


def _thresholds(shapelets: Singles, windows: Singles, random: np.random.Generator) -> Singles:
    """(n_groups, group size): between the 5th and 10th percentiles of the distances to the windows."""
    distances = np.array([cdist(*pair, "cityblock") for pair in zip(shapelets, windows, strict=True)], "f4")
    distances.sort()
    low, high = (distances[:, :, distances.shape[2] * percent // 100] for percent in (5, 10))
    thresholds: Singles = low + (high - low) * random.random(low.shape, np.float32)
    return thresholds
