"""Random numbers inside kernels. `state` is an array of one uint64."""

from typing import Any

import numpy as np

from classlab.contract.compiled import inlined


@inlined()
def below(state: Any, bound: int) -> Any:
    """A random whole number under `bound`, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@inlined()
def draw(items: Any, n_drawn: int, state: Any) -> Any:
    """The next item of a random order: one step of a Fisher-Yates shuffle."""
    other = n_drawn + below(state, len(items) - n_drawn)
    items[n_drawn], items[other] = items[other], items[n_drawn]
    return items[n_drawn]
