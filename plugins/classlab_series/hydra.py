"""Hydra: random filters compete in groups."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Facts, Integers, Interval, Series, Shape
from classlab_series.features import KERNELS, FixedFeatures, channel_names, check_layout, draw_channels
from classlab_series.layouts import Singles, bundles, differences, lanes

_GROUP_SIZE = 8


@dataclass(frozen=True, eq=False)
class Groups:
    """Each has a dilation, the channels that it sums, and 8 rows of `weights`."""

    dilations: Integers
    channels: Integers
    weights: Singles


def _n_dilations(length: int) -> int:
    return max(((length - 1) // 8).bit_length(), 1)


def _draw_groups(n_channels: int, length: int, n_groups: int, random: np.random.Generator) -> Groups:
    dilations = 2 ** (np.arange(n_groups) * _n_dilations(length) // n_groups)
    sizes = np.full(n_groups, min(max(n_channels // 2, 2), 8, n_channels))
    weights = random.standard_normal((n_groups * _GROUP_SIZE, 9), np.float32)
    weights -= weights.mean(axis=1, keepdims=True)
    weights /= np.abs(weights).sum(axis=1, keepdims=True)
    return Groups(dilations, draw_channels(random, n_channels, sizes), weights)


def wins(X: Series, groups: Groups) -> Singles:
    """(n_cases, n_groups · 16): in each group, 8 features of the largest outputs and 8 of the smallest."""
    from classlab_series.kernels import compete

    dilations, channels, weights = groups.dilations, groups.channels, groups.weights
    check_layout(len(X[0]), dilations, channels, weights.shape == (len(dilations) * _GROUP_SIZE, 9))
    table = np.empty((len(X), 2 * len(weights)), np.float32)
    outputs, tile = lanes(_GROUP_SIZE), lanes(2 * _GROUP_SIZE)
    for rows, values, lengths in bundles(X):
        mixed = lanes(values.shape[1] + 8 * dilations.max())
        compete(table, rows, values, lengths, dilations, channels, weights, mixed, outputs, tile)
    return table


class Hydra(FixedFeatures):
    """Hydra (Dempster, Schmidt and Webb, 2023): which of 8 random filters responds most, and least.

    A filter's features are the square roots of its summed outputs where it was the largest, and of how often
    it was the smallest, both per step. The dilations are the powers of two that fit the median length.

    n_groups: groups of filters at each dilation. Half of them work on the differences.
    share: the share of them to compute. `auto` is 1, or less for thousands of series or very long ones.
    random_state: the filters do not depend on the data, so by default every split has the same ones.
    """

    facts = Facts(
        takes="series", supervised=False, precompute=("n_groups", "share", "random_state"), kernels=KERNELS
    )
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **FixedFeatures._parameter_constraints,
        "n_groups": [Interval(Integral, 2, None, closed="left")],
    }

    def __init__(self, n_groups: int = 64, share: float | str = "auto", random_state: Any = 0) -> None:
        self.n_groups = n_groups
        self.share = share
        self.random_state = random_state

    def full_width(self, shape: Shape) -> int:
        return 2 * _GROUP_SIZE * self.n_groups * _n_dilations(shape.max_length)

    def _draw(self, X: Series, length: int, share: float) -> None:
        random = np.random.default_rng(self.random_state)
        n_groups = max(round(share * self.n_groups * _n_dilations(length) / 2), 1)
        self.groups_ = _draw_groups(len(X[0]), length, n_groups, random)
        self.difference_groups_ = _draw_groups(len(X[0]), length, n_groups, random)

    def _transform(self, X: Series) -> Singles:
        return np.hstack([wins(X, self.groups_), wins(differences(X), self.difference_groups_)])

    def _feature_names(self, names: list[str]) -> list[str]:
        return [
            f"{channel_names(names, channels)}: {view}group {index}, dilation {dilation}, filter {k} {rank}"
            for view, groups in (("", self.groups_), ("difference ", self.difference_groups_))
            for index, (channels, dilation) in enumerate(zip(groups.channels, groups.dilations, strict=True))
            for rank in ("largest", "smallest")
            for k in range(_GROUP_SIZE)
        ]
