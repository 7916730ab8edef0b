"""The DTW kernels. One pair's recurrence is serial, so each query meets `LANES` references at once.

Queries come as the (n_steps, n_channels) steps of all the series, with the (n + 1,) `cuts` between them.
References come as in `SeriesIndex`, and are swept in strips of `LANES`, each a part of one block.
"""

from typing import Any

import numpy as np
from numba import types, uintp

from classlab.contract import Floats, Integers
from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import first, load, multiply_add, repeat, store, where

BLOCK = 32
"""Series interleaved in the index. Saved models hold that layout."""
LANES, ROWS = 8, 4
"""References, and steps of the query, whose costs fill the vector registers."""

_INDICES = types.Array(types.intp, 1, "C", readonly=True)
_QUERIES = types.Array(types.float64, 2, "C", readonly=True), _INDICES
_REFERENCES = types.Array(types.float64, 3, "C", readonly=True), _INDICES, _INDICES, _INDICES
_FLOATS = types.Array(types.float64, 2, "C")
_INPUTS = (*_QUERIES, *_REFERENCES, types.float64, _FLOATS)


@inlined()
def _add_square(total: Any, difference: Any) -> Any:
    return multiply_add(difference, difference, total)


@inlined()
def _costs(query: Floats, i: int, block: Floats, j: int, offset: int) -> tuple[Any, ...]:
    """From `ROWS` steps of the query, or its last again, to step j of a strip."""
    last, (_, n_channels, width) = len(query) - 1, block.shape
    p, q = query[uintp(i)], query[uintp(min(i + 1, last))]
    r, s = query[uintp(min(i + 2, last))], query[uintp(min(i + 3, last))]
    a = b = c = d = repeat(0.0, LANES)
    place, channel = j * n_channels * width + offset, uintp(0)
    while place < (j + 1) * n_channels * width:  # LLVM would unroll a range, and run out of registers.
        step = load(block, place, LANES)
        a, b = _add_square(a, step - p[channel]), _add_square(b, step - q[channel])
        c, d = _add_square(c, step - r[channel]), _add_square(d, step - s[channel])
        place, channel = place + width, channel + uintp(1)
    return a, b, c, d


@inlined()
def _exceeds(values: Any, bound: float) -> bool:
    return bool(first(bound >= values) == LANES)


@kernel(_nrt=False)
def _sweep(
    query: Floats,
    steps: Floats,
    starts: Integers,
    strip: int,
    lengths: Integers,
    window: float,
    bound: float,
    work: Floats,
) -> None:
    """Put in `work[-1]` the distances to one strip's references: exact up to `bound`, else larger than it.

    `work` holds one column of the table. Outside its rows `low` to `high`, every lane is past the bound,
    so no path that matters leads through them.
    """
    block, offset = steps[starts[strip * LANES // BLOCK] :], strip * LANES % BLOCK
    lengths = lengths[strip * LANES : (strip + 1) * LANES]
    n, widest, narrowest = len(query), 0, len(query) + lengths[-1]
    for lane in range(LANES):
        length = lengths[min(lane, len(lengths) - 1)]
        radius = max(int(window * max(n, length)), abs(n - length))
        widest, narrowest = max(widest, radius), min(narrowest, radius)
        work[-1, lane] = radius
    radii, infinity = load(work[-1], 0, LANES), repeat(np.inf, LANES)
    store(work[-1], 0, infinity)
    for i in range(n + ROWS - 1):
        store(work, i * LANES, infinity)
    low = high = lane = 0
    for j in range(lengths[-1]):
        i = start = max(low, j - widest)
        corner = repeat(0.0, LANES) if j == 0 else infinity
        diagonal, above = load(work, (i - 1) * LANES, LANES) if i > low else corner, infinity
        while i < min(n, j + widest + 1) and (i <= high or not _exceeds(above, bound)):
            for cost in _costs(query, i, block, j, offset):
                left = load(work, i * LANES, LANES)
                best = where(left < diagonal, left, diagonal)
                above = cost + where(best < above, best, above)
                if abs(i - j) > narrowest:
                    above = where(radii < abs(i - j), infinity, above)
                store(work, i * LANES, above)
                diagonal, i = left, i + 1
        low, high = start, min(i, n)
        while low < high and _exceeds(load(work, low * LANES, LANES), bound):
            low += 1
        if low == high:
            return
        while _exceeds(load(work, (high - 1) * LANES, LANES), bound):
            high -= 1
        while lane < len(lengths) and lengths[lane] == j + 1:
            work[-1, lane] = work[n - 1, lane]
            lane += 1


@inlined()
def _unwarped(query: Floats, block: Floats) -> Any:
    """At least the cost of a path within any band: down the diagonal, then along the edge."""
    total, n_channels = repeat(0.0, BLOCK), query.shape[1]
    for step in range(max(len(query), len(block))):
        cost, j, values = repeat(0.0, BLOCK), min(step, len(block) - 1), query[min(step, len(query) - 1)]
        for channel in range(n_channels):
            cost = _add_square(cost, load(block, (j * n_channels + channel) * BLOCK, BLOCK) - values[channel])
        total = cost + total
    return total


@inlined()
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
    for strip in range(-(-len(order) // LANES)):
        end = min((strip + 1) * LANES, len(order))
        for number in range(end if same else len(out)):
            q = order[number] if same else number
            _sweep(queries[cuts[q] : cuts[q + 1]], steps, starts, strip, lengths, window, np.inf, work)
            for r in range(strip * LANES, end):
                out[q, order[r]] = work[-1, r % LANES]
                if same:
                    out[order[r], q] = work[-1, r % LANES]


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

    Unwarped distances give the first bound, and name the strip to start with, which soon tightens it.
    """
    n_strips = -(-len(order) // LANES)
    for q in range(len(distances)):
        query, nearest, found = queries[cuts[q] : cuts[q + 1]], distances[q], positions[q]
        for b in range(len(starts) - 1):
            store(work, 0, _unwarped(query, steps[starts[b] : starts[b + 1]]))
            for r in range(b * BLOCK, min((b + 1) * BLOCK, len(order))):
                _offer(work[r % BLOCK // LANES, r % LANES], r, nearest, found)
        bound, likeliest = nearest[-1], found[0] // LANES
        for rank in range(len(nearest)):
            nearest[rank], found[rank] = np.inf, len(order)
        for turn in range(n_strips):
            strip = (likeliest + turn) % n_strips
            _sweep(query, steps, starts, strip, lengths, window, min(bound, nearest[-1]), work)
            for r in range(strip * LANES, min((strip + 1) * LANES, len(order))):
                _offer(work[-1, r % LANES], order[r], nearest, found)
