"""Sliding windows, cut only when they are asked for."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from classlab.contract import Integers, Series

_BLOCK_ENTRIES = 2**22
_MOST_IN_BLOCK = 4096


def runs(firsts: Integers, counts: Integers, step: int = 1) -> tuple[Integers, Integers]:
    """For runs of `counts[i]` numbers from `firsts[i]`, laid end to end: each one's i, and the numbers."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, (firsts - step * (counts.cumsum() - counts))[owners] + step * np.arange(len(owners))


class Windows:
    """All the windows of some series, numbered case by case. A series shorter than `window` is one window.

    Overlapping windows take several times the memory of their series, and their descriptors may take more.
    """

    def __init__(self, X: Series, window: int, stride: int) -> None:
        lengths = np.array([case.shape[1] for case in X])
        self.counts: Integers = np.maximum(lengths - window, 0) // stride + 1
        self.cases, self._starts = runs(lengths.cumsum() - lengths, self.counts, stride)
        self._lengths = np.minimum(lengths, window)[self.cases]
        self._joined = np.concatenate(X, axis=1)

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, rows: Integers | slice) -> Series:
        starts, lengths = self._starts[rows], self._lengths[rows]
        if lengths.min() < lengths.max():
            return [self._joined[:, at : at + n].copy() for at, n in zip(starts, lengths, strict=True)]
        return sliding_window_view(self._joined, lengths[0], axis=1).transpose(1, 0, 2)[starts]

    @property
    def entries_each(self) -> int:
        """The numbers in a window or in its covariance, whichever is more: a guess at a descriptor's size."""
        n_channels = len(self._joined)
        return n_channels * max(n_channels, int(self._lengths.max()))

    def blocks(self) -> Iterator[Series]:
        """Every window in order, a few megabytes at a time."""
        size = min(_MOST_IN_BLOCK, 1 + _BLOCK_ENTRIES // self.entries_each)
        return (self[start : start + size] for start in range(0, len(self), size))
