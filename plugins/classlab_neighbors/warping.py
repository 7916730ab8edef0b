"""The DTW kernels. One pair's recurrence is serial, so each query meets `LANES` references at once.

Queries come as the (n_steps, n_channels) steps of all the series, with the (n + 1,) `cuts` between them.
References come as in `SeriesIndex`.
"""

from typing import Any

import numpy as np
from numba import types

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel
from classlab_neighbors.lanes import (
    LANES,
    add,
    add_squared_difference,
    all_less,
    if_less,
    load,
    repeat,
    store,
)

_INDICES = types.Array(types.intp, 1, "C", readonly=True)
_QUERIES = types.Array(types.float64, 2, "C", readonly=True), _INDICES
_REFERENCES = types.Array(types.float64, 3, "C", readonly=True), _INDICES, _INDICES, _INDICES
_FLOATS = types.Array(types.float64, 2, "C")
_INPUTS = (*_QUERIES, *_REFERENCES, types.float64, _FLOATS)


@kernel(forceinline=True)
def _cost(query: Floats, i: int, block: Floats, j: int) -> Any:
    n_channels = query.shape[1]
    cost = repeat(0.0)
    for channel in range(n_channels):
        step = load(block, j * n_channels + channel)
        cost = add_squared_difference(cost, step, repeat(query[np.uintp(i), np.uintp(channel)]))
    return cost


@kernel()
def _sweep(
    query: Floats, block: Floats, lengths: Integers, window: float, bound: float, work: Floats
) -> None:
    """Put in `work[-1]` the distances to one block's references: exact up to `bound`, else larger than it.

    `work` holds one column of the table. Of that, rows `low` to `high` are those in which some lane is
    within the bound; no best path that matters passes through the others.
    """
    n, widest, narrowest = len(query), 0, len(query) + len(block)
    for lane in range(LANES):
        length = lengths[min(lane, len(lengths) - 1)]
        radius = max(int(window * max(n, length)), abs(n - length))
        widest, narrowest = max(widest, radius), min(narrowest, radius)
        work[-1, lane] = radius
    radii, infinity, limit = load(work, len(work) - 1), repeat(np.inf), repeat(bound)
    store(work, len(work) - 1, infinity)
    low = high = lane = 0
    for j in range(len(block)):
        i = start = max(low, j - widest)
        diagonal = repeat(0.0) if j == 0 else load(work, i - 1) if i > low else infinity
        above = infinity
        while i < min(n, j + widest + 1) and (i <= high or not all_less(limit, above)):
            left = load(work, i) if i < high else infinity
            best = if_less(left, diagonal, left, diagonal)
            above = add(_cost(query, i, block, j), if_less(best, above, best, above))
            if abs(i - j) > narrowest:
                above = if_less(radii, repeat(abs(i - j)), infinity, above)
            store(work, i, above)
            diagonal, i = left, i + 1
        low, high = start, i
        while low < high and all_less(limit, load(work, low)):
            low += 1
        if low == high:
            return
        while all_less(limit, load(work, high - 1)):
            high -= 1
        while lane < len(lengths) and lengths[lane] == j + 1:
            work[-1, lane] = work[n - 1, lane] if high == n else np.inf
            lane += 1


@kernel(forceinline=True)
def _unwarped(query: Floats, block: Floats) -> Any:
    """At least the cost of a path within any band: down the diagonal, then along the edge."""
    total = repeat(0.0)
    for step in range(max(len(query), len(block))):
        total = add(_cost(query, min(step, len(query) - 1), block, min(step, len(block) - 1)), total)
    return total


@kernel(forceinline=True)
def _offer(distance: float, position: int, distances: Floats, positions: Integers) -> None:
    """Insert a case into the ranking of the nearest so far, if it belongs there."""
    for rank in range(len(distances) - 1, -1, -1):
        if distance > distances[rank] or (distance == distances[rank] and position > positions[rank]):
            return
        if rank + 1 < len(distances):
            distances[rank + 1], positions[rank + 1] = distances[rank], positions[rank]
        distances[rank], positions[rank] = distance, position


@kernel(types.void(*_INPUTS, types.boolean, _FLOATS))
def fill_matrix(
    queries: Floats,
    cuts: Integers,
    steps: Floats,
    starts: Integers,
    lengths: Integers,
    order: Integers,
    window: float,
    work: Floats,
    same: bool,
    out: Floats,
) -> None:
    """All distances. If the queries are the `same` series as the references, each pair is swept once."""
    for b in range(len(starts) - 1):
        block, first, end = steps[starts[b] : starts[b + 1]], b * LANES, min((b + 1) * LANES, len(order))
        for number in range(end if same else len(out)):
            q = order[number] if same else number
            _sweep(queries[cuts[q] : cuts[q + 1]], block, lengths[first:end], window, np.inf, work)
            for r in range(first, end):
                out[q, order[r]] = work[-1, r - first]
                if same:
                    out[order[r], q] = work[-1, r - first]


@kernel(types.void(*_INPUTS, types.Array(types.intp, 2, "C"), _FLOATS))
def fill_nearest(
    queries: Floats,
    cuts: Integers,
    steps: Floats,
    starts: Integers,
    lengths: Integers,
    order: Integers,
    window: float,
    work: Floats,
    positions: Integers,
    distances: Floats,
) -> None:
    """Rank each query's nearest in (n_queries, k) arrays that come filled with ∞ and a position past the end.

    Unwarped distances give the first bound, and name the block to start with, which soon tightens it.
    """
    n_blocks = len(starts) - 1
    for q in range(len(distances)):
        query, nearest, found = queries[cuts[q] : cuts[q + 1]], distances[q], positions[q]
        for b in range(n_blocks):
            store(work, 0, _unwarped(query, steps[starts[b] : starts[b + 1]]))
            for r in range(b * LANES, min((b + 1) * LANES, len(order))):
                _offer(work[0, r % LANES], r, nearest, found)
        bound, likeliest = nearest[-1], found[0] // LANES
        for rank in range(len(nearest)):
            nearest[rank], found[rank] = np.inf, len(order)
        for turn in range(n_blocks):
            b = (likeliest + turn) % n_blocks
            block, first, end = steps[starts[b] : starts[b + 1]], b * LANES, min((b + 1) * LANES, len(order))
            _sweep(query, block, lengths[first:end], window, min(bound, nearest[-1]), work)
            for r in range(first, end):
                _offer(work[-1, r - first], order[r], nearest, found)
