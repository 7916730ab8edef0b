"""Series as histograms over a codebook of their windows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isqrt
from numbers import Integral
from typing import Any, ClassVar, Self, TypeAlias

import kmedoids
import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import check_random_state

from classlab.contract import (
    Facts,
    Floats,
    Integers,
    Interval,
    Precomputed,
    Series,
    Shape,
    Transformer,
    UserError,
    checked,
    facts_of,
    resolve,
    take,
)
from classlab_dynamics.windows import Windows, runs

Rounded: TypeAlias = NDArray[np.float32]
"""Distances in single precision, so that their last bits, which vary with the batch, decide nothing."""

_MOST_KEPT_ENTRIES = 2**25
_MOST_PAIRED_WINDOWS = 5000
_BLOCK_ENTRIES = 2**21
_RAW = Facts(takes="series", gives="series", learns=False)


def medoids(distances: Rounded, n_words: int, random: np.random.RandomState) -> Integers:
    """Up to `n_words` columns j that minimise Σᵢ minⱼ distances[i, j]², by FasterPAM, with no two alike."""
    chosen = np.arange(len(distances))
    if n_words < len(distances):
        # FasterPAM reads by column. The scale keeps the squares within single precision.
        costs = np.divide(distances, distances.max() or 1, order="F")
        start = random.choice(chosen, n_words, replace=False)
        chosen = np.sort(kmedoids.fasterpam(np.square(costs, out=costs), start, n_cpu=1).medoids).astype(int)
    repeated = np.tril(distances[np.ix_(chosen, chosen)] <= 0, -1).any(axis=1)
    return chosen[~repeated]


def term_frequencies(cases: Integers, words: Integers, n_words: int) -> Floats:
    """(n_cases, n_words): the share of each case's windows that went to each word. `cases` is sorted."""
    counts = np.bincount(cases * n_words + words, minlength=(cases[-1] + 1) * n_words).reshape(-1, n_words)
    frequencies: Floats = counts / counts.sum(axis=1, keepdims=True)
    return frequencies


def _rounded(distance: Any, A: Any, B: Any = None) -> Rounded:
    distances: Rounded = distance.pairwise(A, B).astype(np.float32)
    return distances


@dataclass(frozen=True, eq=False)
class Described(Precomputed):
    """Some cases of a data set, as runs of positions among the descriptors of all its windows."""

    descriptors: Any
    distances: Rounded | None
    """Between all the descriptors, if they are few enough."""
    firsts: Integers
    counts: Integers

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: Integers) -> Self:
        return replace(self, firsts=self.firsts[rows], counts=self.counts[rows])


class Codebook(Transformer):
    """Turn each series into a histogram of the typical windows that it holds.

    The series are cut into windows and each window is described. K-medoids picks the words: the training
    windows with the least total squared distance from the others. A series becomes the relative frequencies
    of its windows' nearest words.

    window: the steps in a window. A shorter series is one window.
    stride: the steps from one window's start to the next; by default a quarter of the window.
    describe: any transformer of series, or null for the raw windows. If it learns, it learns from the
        windows that are clustered, each with its series' label.
    distance: any distance between what `describe` gives.
    n_words: the number of columns. If there are fewer distinct windows, the last columns are zero.
    max_windows: past this many training windows, a random sample of them is clustered.
    """

    parts: ClassVar[Mapping[str, str]] = {"describe": "transformer", "distance": "distance"}
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "window": [Interval(Integral, 1, None, closed="left")],
        "stride": [Interval(Integral, 1, None, closed="left"), None],
        "n_words": [Interval(Integral, 1, None, closed="left")],
        "max_windows": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        window: int = 8,
        stride: int | None = None,
        describe: Any = "lds",
        distance: Any = "martin",
        n_words: int = 64,
        max_windows: int = 2000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.window = window
        self.stride = stride
        self.describe = describe
        self.distance = distance
        self.n_words = n_words
        self.max_windows = max_windows
        self.random_state = random_state

    @property
    def facts(self) -> Facts:
        describe, distance = self._parts()
        describing, comparing = _RAW if describe is None else facts_of(describe), facts_of(distance)
        name = "null" if describe is None else type(describe).__name__
        if describing.takes != "series":
            raise UserError(
                f"codebook.describe is given windows of series, but {name} takes {describing.takes} data. "
                "Use a step that takes series, such as lds or gaussian, or null for the raw windows."
            )
        if describing.gives != comparing.takes:
            raise UserError(
                f"codebook.distance {type(distance).__name__} compares {comparing.takes} data, but "
                f"codebook.describe {name} gives {describing.gives} data. Set the two to match: lds with "
                "martin, gaussian with kl, channel_stats with euclidean, or null with dtw."
            )
        return Facts(
            takes="series",
            supervised=describing.learns and describing.supervised,
            precompute=None if describing.learns else ("window", "stride", "describe", "distance"),
            kernels=describing.kernels + comparing.kernels,
        )

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        """A short and a longer window, in powers of two that grow with the series."""
        length = isqrt(shape.min_length * shape.max_length)
        short = 4 if shape.max_length < 12 else 2 ** max(3, (length // 64).bit_length() - 1)
        return {"window": [short, short * (2 if length < 256 else 4)], "n_words": [16, 32, 64, 128]}

    def memory(self, shape: Shape) -> int:
        """The distances among the clustered windows, in double and in single precision."""
        n_windows = shape.n_cases * (max(shape.max_length - self.window, 0) // self._stride + 1)
        return 12 * min(n_windows, self._sample_size) ** 2

    def output_shape(self, shape: Shape) -> Shape:
        return Shape(shape.n_cases, shape.n_classes, self.n_words)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"word{number + 1}" for number in range(self.n_words)]

    def diagnostics(self) -> Mapping[str, float]:
        """The number of distinct words."""
        return {"words": len(self.words_)}

    def precompute(self, X: Any) -> Described | None:
        """Every window's descriptor, if they fit in 256 MB; up to 5,000 windows, their distances too."""
        self._check_parameters()
        windows = Windows(checked("series", X), self.window, self._stride)
        if self.facts.precompute is None or len(windows) * windows.entries_each > _MOST_KEPT_ENTRIES:
            return None
        describe, distance = self._parts()
        descriptors = windows[:] if describe is None else clone(describe).fit_transform(windows[:])
        distances = _rounded(distance, descriptors) if len(windows) <= _MOST_PAIRED_WINDOWS else None
        return Described(descriptors, distances, windows.counts.cumsum() - windows.counts, windows.counts)

    def _fit(self, X: Series | Described, y: Any) -> None:
        random = check_random_state(self.random_state)
        self.describe_, self.distance_ = (clone(part, safe=False) for part in self._parts())
        distances = None
        if isinstance(X, Described):
            positions = runs(X.firsts, X.counts)[1]
            sample = positions[self._sample(len(positions), random)]
            descriptors = take(X.descriptors, sample)
            if X.distances is not None:
                distances = X.distances.take(sample, axis=0).take(sample, axis=1)
        else:
            windows = Windows(X, self.window, self._stride)
            sample = self._sample(len(windows), random)
            descriptors = windows[sample]
            if self.describe_ is not None:
                labels = None if y is None else np.asarray(y)[windows.cases[sample]]
                descriptors = self.describe_.fit_transform(descriptors, labels)
        if distances is None:
            distances = _rounded(self.distance_, descriptors)
        chosen = medoids(distances, self.n_words, random)
        self.words_ = take(descriptors, chosen)
        self.word_positions_ = sample[chosen] if isinstance(X, Described) else None

    def _transform(self, X: Series | Described) -> Floats:
        if isinstance(X, Described):
            cases, positions = runs(X.firsts, X.counts)
            if X.distances is not None and self.word_positions_ is not None:
                words = X.distances[np.ix_(positions, self.word_positions_)].argmin(axis=1)
                return term_frequencies(cases, words, self.n_words)
            parts = np.array_split(positions, 1 + len(positions) * len(self.words_) // _BLOCK_ENTRIES)
            blocks = (take(X.descriptors, part) for part in parts)
        else:
            windows = Windows(X, self.window, self._stride)
            cases, blocks = windows.cases, (self._described(block) for block in windows.blocks())
        nearest = [_rounded(self.distance_, block, self.words_).argmin(axis=1) for block in blocks]
        return term_frequencies(cases, np.concatenate(nearest), self.n_words)

    def _described(self, windows: Series) -> Any:
        return windows if self.describe_ is None else self.describe_.transform(windows)

    def _parts(self) -> tuple[Any, Any]:
        return resolve("transformer", self.describe), resolve("distance", self.distance)

    def _sample(self, n_windows: int, random: np.random.RandomState) -> Integers:
        return np.sort(random.permutation(n_windows)[: self._sample_size])

    @property
    def _sample_size(self) -> int:
        return max(self.max_windows, self.n_words)

    @property
    def _stride(self) -> int:
        return self.stride or max(1, self.window // 4)
