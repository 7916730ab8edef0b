"""Dynamic time warping."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from classlab.contract import (
    Distance,
    Facts,
    Floats,
    Integers,
    Interval,
    Precomputed,
    Series,
    Shape,
    UserError,
    check_sizes,
    checked,
)

_KernelInputs = tuple[Floats, Integers, Floats, Integers, Integers, Integers, float, Floats]


@dataclass(frozen=True, eq=False)
class SeriesIndex(Precomputed):
    """Series sorted by length and interleaved in blocks, one series to a lane."""

    steps: Floats
    """(n_steps, n_channels, BLOCK), block after block. Padding repeats the last step, and the last series."""
    starts: Integers
    """(n_blocks + 1,): where each block begins in `steps`."""
    lengths: Integers
    order: Integers
    """Each sorted series' position among those given."""

    @classmethod
    def of(cls, X: Series) -> Self:
        """Interleave series of any lengths."""
        from classlab_neighbors.warping import BLOCK

        joined, cuts = _joined(X)
        lengths = np.diff(cuts)
        order = np.argsort(lengths, kind="stable")
        blocks = order.take(np.arange(len(X) + -len(X) % BLOCK), mode="clip").reshape(-1, BLOCK)
        starts = np.append(0, lengths[blocks[:, -1]].cumsum())
        steps = _aligned(starts[-1], joined.shape[1], BLOCK)
        for cases, start, end in zip(blocks, starts, starts[1:], strict=False):
            sources = np.minimum(cuts[cases] + np.arange(end - start)[:, None], cuts[cases + 1] - 1)
            steps[start:end] = joined.take(sources, axis=0).swapaxes(1, 2)
        return cls(steps, starts, lengths[order], order)

    def __len__(self) -> int:
        return len(self.order)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The kernels check no bounds, so arrays from a model file must be laid out as `of` lays them."""
        from classlab_neighbors.warping import BLOCK

        steps, starts, lengths, order = (state[name] for name in ("steps", "starts", "lengths", "order"))
        check_sizes("scl,b,n,n", steps, starts, lengths, order)
        lasts = lengths.take(np.arange(BLOCK - 1, len(order) + BLOCK - 1, BLOCK), mode="clip")
        if not (
            np.array_equal(np.sort(order), np.arange(len(order)))
            and np.array_equal(lengths, np.sort(lengths).clip(1, len(steps)))
            and np.array_equal(starts, np.append(0, lasts.cumsum()))
            and steps.shape[::2] == (starts[-1], BLOCK)
        ):
            raise ValueError("The arrays of the indexed series do not fit together.")
        vars(self).update(steps=steps, starts=starts, lengths=lengths, order=order)


def _joined(X: Series) -> tuple[Floats, Integers]:
    """All steps (n_steps, n_channels), series after series, and where each starts and the last ends."""
    if isinstance(X, list):
        cuts = np.cumsum([0, *(case.shape[1] for case in X)])
        return np.ascontiguousarray(np.concatenate(X, axis=1).T), cuts
    return np.ascontiguousarray(X.swapaxes(1, 2)).reshape(-1, X.shape[1]), np.arange(len(X) + 1) * X.shape[2]


def _aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    spare = np.empty(prod(shape) + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: prod(shape)].reshape(shape)


class DTW(Distance):
    """Dynamic time warping: the least sum of squared distances between steps, over all alignments.

    D[i, j] = ‖aᵢ − bⱼ‖² + min(D[i − 1, j], D[i, j − 1], D[i − 1, j − 1]). All channels warp together, and
    no square root is taken. Lengths may differ. Channels count in their own units: see `channel_scale`.

    window: the half-width of the Sakoe-Chiba band, as a fraction of the longer series. Steps i and j may
        be paired if |i − j| ≤ max(⌊window · longer length⌋, difference of the lengths). 1 is no band.
    """

    facts = Facts(takes="series", laws=("symmetry", "identity"), kernels=("classlab_neighbors.warping",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {"window": [Interval(Real, 0, 1, closed="both"), None]}

    def __init__(self, window: float | None = 1.0) -> None:
        self.window = window

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        windows = (0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
        return {"window": [w for w in windows if w in (0, 1) or w * shape.max_length >= 1]}

    def index(self, B: Series) -> SeriesIndex:
        """`B`, laid out for `nearest` to search many times."""
        self._check_parameters()
        return SeriesIndex.of(checked("series", B))

    def _pairwise(self, A: Series, B: Series | None) -> Floats:
        from classlab_neighbors.warping import fill_matrix

        if B is not None and len(B) < min(len(A), 256):  # The larger side fills the lanes better.
            return np.ascontiguousarray(self._pairwise(B, A).T)
        index = SeriesIndex.of(A if B is None else B)
        distances = np.empty((len(A), len(index)))
        fill_matrix(*self._inputs(A, index), B is None, distances)
        return distances

    def _nearest(self, A: Series, B: Series | SeriesIndex, k: int) -> tuple[Integers, Floats]:
        from classlab_neighbors.warping import fill_nearest

        index = B if isinstance(B, SeriesIndex) else SeriesIndex.of(B)
        positions, distances = np.full((len(A), k), len(index)), np.full((len(A), k), np.inf)
        fill_nearest(*self._inputs(A, index), positions, distances)
        return positions, distances

    def _inputs(self, A: Series, index: SeriesIndex) -> _KernelInputs:
        """The arguments that both kernels start with."""
        from classlab_neighbors.warping import LANES, ROWS

        (queries, cuts), n_channels = _joined(A), index.steps.shape[1]
        if queries.shape[1] != n_channels:
            raise UserError(
                f"DTW cannot compare series of {queries.shape[1]} and {n_channels} channels: "
                "give both sets the same channels."
            )
        window = 1.0 if self.window is None else float(self.window)
        work = _aligned((cuts[1:] - cuts[:-1]).max() + ROWS, LANES)
        return queries, cuts, index.steps, index.starts, index.lengths, index.order, window, work
