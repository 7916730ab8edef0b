"""Array functions of equally long series, applied to series of any lengths."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from classlab.contract import Floats, Series

_BLOCK_ENTRIES = 2**16


def tabulate(X: Series, describe: Callable[[Floats], Floats], width: int) -> Floats:
    """A table with `width` features for each channel in turn.

    `describe` maps (n, n_channels, n_times) to (n, n_channels, width). It gets cases of one length, few
    enough at a time to stay in the cache.
    """
    table = np.empty((len(X), len(X[0]), width))
    if isinstance(X, list):
        by_length = defaultdict(list)
        for position, case in enumerate(X):
            by_length[case.shape[1]].append(position)
        for cases in by_length.values():
            same = np.array([X[position] for position in cases])
            table[cases] = tabulate(same, describe, width).reshape(len(cases), -1, width)
    else:
        step = 1 + _BLOCK_ENTRIES // X[0].size
        for start in range(0, len(X), step):
            table[start : start + step] = describe(X[start : start + step])
    return table.reshape(len(X), -1)


def interpolate(X: Floats, fractions: Floats) -> Floats:
    """The values at these fractions of the way along the last axis, joining its steps by straight lines."""
    last = X.shape[-1] - 1
    places = fractions * last
    before = places.astype(np.intp)
    values: Floats = X.take(before, axis=-1)
    values += (X.take(np.minimum(before + 1, last), axis=-1) - values) * (places - before)
    return values
