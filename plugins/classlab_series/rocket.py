"""MiniRocket and MultiRocket: how the outputs of fixed filters lie against biases drawn from the data."""

from dataclasses import dataclass
from itertools import combinations
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Facts, Integers, Interval, Series, Shape
from classlab_series.features import KERNELS, Features, channel_names, check_layout, draw_channels
from classlab_series.layouts import Joined, Singles, bundles, differences, lanes

_WEIGHTS = np.array([[2 if t in high else -1 for t in range(9)] for high in combinations(range(9), 3)], "f4")
_POOLINGS = ("share above", "mean above", "mean position", "longest run")
_N_BIASES = 4
_MOST_OUTPUTS = 128
_GOLDEN = (5**0.5 + 1) / 2


@dataclass(frozen=True, eq=False)
class Filters:
    """Each has one of the 84 patterns of weights, the channels that it sums, and four biases.

    One that is not padded with zeros skips `trims` steps at each end.
    """

    patterns: Integers
    dilations: Integers
    channels: Integers
    trims: Integers
    biases: Singles


def draw_filters(X: Series, length: int, n_filters: int, random: np.random.Generator) -> Filters:
    """Dilations spread exponentially up to the length; biases are quantiles of one series' outputs."""
    index = np.arange(n_filters)
    patterns = random.permutation(len(_WEIGHTS))[index % len(_WEIGHTS)]
    dilations = (max((length - 1) / 8, 1) ** np.linspace(0, 1, n_filters)).astype(np.intp)
    sizes = ((min(len(X[0]), 9) + 1) ** random.random(n_filters)).astype(np.intp)
    channels = draw_channels(random, len(X[0]), sizes)
    trims = 4 * dilations * ((index + index // len(_WEIGHTS)) % 2)
    return Filters(patterns, dilations, channels, trims, _biases(X, patterns, dilations, channels, random))


def _biases(
    X: Series, patterns: Integers, dilations: Integers, channels: Integers, random: np.random.Generator
) -> Singles:
    from classlab_series.kernels import sample_outputs

    joined, cases = Joined.of(X), random.integers(len(X), size=len(patterns))
    starts, lengths = joined.starts[cases], joined.lengths[cases]
    counts = np.minimum(lengths, _MOST_OUTPUTS)[:, None]
    outputs = np.where(np.arange(counts.max()) < counts, np.float32(0), np.float32(np.inf))
    sample_outputs(joined.steps, starts, lengths, dilations, channels, _WEIGHTS[patterns], outputs)
    outputs.sort()
    places = (counts - 1) * (_GOLDEN * np.arange(1, _N_BIASES * len(cases) + 1) % 1).reshape(len(cases), -1)
    below, above = (np.take_along_axis(outputs, f(places).astype(np.intp), 1) for f in (np.floor, np.ceil))
    biases: Singles = (below + (above - below) * (places % 1)).astype(np.float32)
    return biases


def pooled(X: Series, filters: Filters, n_poolings: int) -> Singles:
    """(n_cases, n_filters · 4 biases · n_poolings), with the first pooling alone or all four."""
    from classlab_series.kernels import pool_outputs

    dilations, channels, trims, biases = filters.dilations, filters.channels, filters.trims, filters.biases
    weights, n_filters = _WEIGHTS[filters.patterns], len(dilations)
    sizes = (weights.shape, trims.shape, biases.shape) == (
        (n_filters, 9),
        (n_filters,),
        (n_filters, _N_BIASES),
    )
    check_layout(len(X[0]), dilations, channels, sizes, trims.min() >= 0, trims.max() < 2**33)
    table, tile = np.empty((len(X), biases.size * n_poolings), np.float32), lanes(_N_BIASES * n_poolings)
    for rows, values, lengths in bundles(X):
        scratch = lanes(values.shape[1] + 8 * dilations.max()), lanes(values.shape[1]), tile
        pool_outputs(table, rows, values, lengths, dilations, channels, weights, trims, biases, *scratch)
    return table


def _names(filters: Filters, names: list[str], view: str, n_poolings: int) -> list[str]:
    return [
        f"{channel_names(names, channels)}: {view}filter {index}, dilation {dilation}, bias {bias}, {pooling}"
        for index, (channels, dilation) in enumerate(zip(filters.channels, filters.dilations, strict=True))
        for bias in range(_N_BIASES)
        for pooling in _POOLINGS[:n_poolings]
    ]


class MiniRocketFeatures(Features):
    """MiniRocket (Dempster, Schmidt and Webb, 2021): the share of a filter's outputs above a bias.

    The filters have 9 weights, three of 2 and six of −1, at dilations up to the median length. Half are
    padded with zeros. Each sums a few random channels. Its biases are quantiles of its outputs on one series.

    n_features: about how many.
    share: the share of them to compute. `auto` is 1, or less for thousands of series or very long ones.
    """

    facts = Facts(takes="series", supervised=False, kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Features._parameter_constraints,
        "n_features": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self, n_features: int = 10_000, share: float | str = "auto", random_state: Any = None
    ) -> None:
        self.n_features = n_features
        self.share = share
        self.random_state = random_state

    def full_width(self, shape: Shape) -> int:
        return self.n_features

    def _draw(self, X: Series, length: int, share: float) -> None:
        n_filters = max(round(share * self.n_features / _N_BIASES), 1)
        self.filters_ = draw_filters(X, length, n_filters, np.random.default_rng(self.random_state))

    def _transform(self, X: Series) -> Singles:
        return pooled(X, self.filters_, 1)

    def _feature_names(self, names: list[str]) -> list[str]:
        return _names(self.filters_, names, "", 1)


class MultiRocket(MiniRocketFeatures):
    """MultiRocket (Tan, Dempster, Bergmeir and Webb, 2022): MiniRocket on a series and on its differences.

    Of the outputs above each bias it takes their share, their mean excess, their mean position and their
    longest run. The last two are fractions of the series' length.

    n_features: about how many.
    share: the share of them to compute. `auto` is 1, or less for thousands of series or very long ones.
    """

    def __init__(
        self, n_features: int = 50_000, share: float | str = "auto", random_state: Any = None
    ) -> None:
        super().__init__(n_features, share, random_state)

    def _draw(self, X: Series, length: int, share: float) -> None:
        random = np.random.default_rng(self.random_state)
        n_filters = max(round(share * self.n_features / (2 * _N_BIASES * len(_POOLINGS))), 1)
        self.filters_ = draw_filters(X, length, n_filters, random)
        self.difference_filters_ = draw_filters(differences(X), length - 1, n_filters, random)

    def _transform(self, X: Series) -> Singles:
        return np.hstack([pooled(X, self.filters_, 4), pooled(differences(X), self.difference_filters_, 4)])

    def _feature_names(self, names: list[str]) -> list[str]:
        return _names(self.filters_, names, "", 4) + _names(self.difference_filters_, names, "difference ", 4)
