"""The two layouts in which kernels read series of any lengths, in single precision."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from classlab.contract import Integers, Series

Singles: TypeAlias = NDArray[np.float32]

LANES = 16
"""Series that a kernel works on at once."""
FLAT, TINY = 1e-10, 1e-30
"""Values whose variance is under FLAT · mean² + TINY vary by rounding alone."""


def lengths_of(X: Series) -> Integers:
    """The number of steps in each case."""
    return np.array([case.shape[1] for case in X]) if isinstance(X, list) else np.full(len(X), X.shape[2])


def differences(X: Series) -> Series:
    """Each step less the one before. A series of one step has one difference, of zero."""
    if isinstance(X, list):
        return [np.asarray(differences(case)) for case in X]
    return np.diff(X) if X.shape[-1] > 1 else np.zeros_like(X)


def lanes(*shape: int) -> Singles:
    """Zeros of shape (*shape, LANES), aligned so that no load of one row spans two cache lines."""
    size = prod(shape) * LANES
    space = np.zeros(size + LANES, np.float32)
    start = -space.ctypes.data // space.itemsize % LANES
    return space[start : start + size].reshape(*shape, LANES)


def bundles(X: Series) -> Iterator[tuple[Integers, Singles, Singles]]:
    """Series of like length side by side: their rows, values (n_channels, n_times, LANES) and lengths.

    Values past the end of a series are zero. So are spare lanes, whose length is 1.
    """
    lengths = lengths_of(X)
    order = np.argsort(lengths, kind="stable")
    for start in range(0, len(X), LANES):
        rows = order[start : start + LANES]
        values, ends = lanes(len(X[0]), lengths[rows[-1]]), np.ones(LANES, np.float32)
        for lane, row in enumerate(rows):
            values[:, : lengths[row], lane], ends[lane] = X[row], lengths[row]
        yield rows, values, ends


@dataclass(frozen=True, eq=False)
class Joined:
    """Series end to end: `steps` is (n_channels, total length)."""

    steps: Singles
    starts: Integers
    lengths: Integers

    @classmethod
    def of(cls, X: Series) -> Self:
        lengths = lengths_of(X)
        steps = np.ascontiguousarray(np.concatenate(X, axis=1, dtype=np.float32))
        return cls(steps, np.cumsum(lengths) - lengths, lengths)
