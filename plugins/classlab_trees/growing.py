"""The kernel that grows extremely randomised trees.

It tries `WIDTH` neighbouring features at once, in vector registers. A node's cases stay sorted by class,
so counting each class on the left of every threshold is one pass with no scattered writes.
"""

from typing import Any

import numpy as np

from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import load, repeat, store, where
from classlab_trees.chance import below, draw

WIDTH = 16


@inlined()
def _class_runs(y: Any, rows: Any, start: int, stop: int, runs: Any) -> int:
    """How many classes the node has. The k-th is `rows[runs[k] : runs[k + 1]]`."""
    n_runs, previous = 0, -1
    for place in range(start, stop):
        runs[n_runs] = place
        n_runs += y[rows[place]] != previous
        previous = y[rows[place]]
    runs[n_runs] = stop
    return n_runs


@inlined()
def _try_block(X: Any, rows: Any, runs: Any, n_runs: int, first: int, shares: Any, at: int, out: Any) -> None:
    """Cut the features from `first` on at random within their ranges in the node.

    The rows of `out` get the cuts, the ranges' lengths, and each class's count on the left.
    """
    low = high = load(X, rows[runs[0]] * X.shape[1] + first, WIDTH)
    for place in range(runs[0] + 1, runs[n_runs]):
        x = load(X, rows[place] * X.shape[1] + first, WIDTH)
        low, high = where(x < low, x, low), where(high < x, x, high)
    cuts = low + (high - low) * load(shares, at, WIDTH)
    cuts = where(cuts < high, cuts, low)  # Rounding must not leave the right side empty.
    store(out, 0, cuts)
    store(out, WIDTH, high - low)
    for run in range(n_runs):
        counts = repeat(np.float32(0), WIDTH)
        for place in range(runs[run], runs[run + 1]):
            counts = where(cuts >= load(X, rows[place] * X.shape[1] + first, WIDTH), counts + 1, counts)
        store(out, (2 + run) * WIDTH, counts)


@inlined()
def _gain(tried: Any, lane: int, runs: Any, n_runs: int, terms: Any, is_gini: bool, least: int) -> Any:
    """The fall in impurity times cases; −1 if a side has under `least`. `terms[n]` is n² or n log n."""
    n_left: Any = 0
    left = right = whole = 0.0
    for run in range(n_runs):
        size, count = np.uint32(runs[run + 1] - runs[run]), np.uint32(tried[2 + run, lane])
        n_left += count
        left, right, whole = left + terms[count], right + terms[size - count], whole + terms[size]
    n_cases = runs[n_runs] - runs[0]
    n_right = n_cases - n_left
    if min(n_left, n_right) < least:
        return -1.0
    if is_gini:
        return left / n_left + right / n_right - whole / n_cases
    return left + right - whole - terms[np.uint32(n_left)] - terms[np.uint32(n_right)] + terms[n_cases]


@inlined()
def _partition(X: Any, rows: Any, start: int, stop: int, feature: int, cut: float, spare: Any) -> int:
    """Move the cases at or under the cut to the front, keeping their order, and say where they end."""
    middle, n_right = start, 0
    for place in range(start, stop):
        row = rows[place]
        rows[middle] = spare[n_right] = row
        goes_right = X[row, feature] > cut
        middle, n_right = middle + 1 - goes_right, n_right + goes_right
    for place in range(n_right):
        rows[middle + place] = spare[place]
    return middle


@kernel(
    "UniTuple(i8, 2)(f4[:, ::1], i8[::1], i8[::1], b1[:, ::1], i8, i8, b1, f8[::1], f4[::1], u8[::1], "
    "i4[::1], i4[::1], f8[::1], i4[::1], i4[::1], f8[::1], f8[::1])"
)
def grow(
    X: Any,
    y: Any,
    by_class: Any,
    bags: Any,
    n_candidates: int,
    least: int,
    is_gini: bool,
    terms: Any,
    shares: Any,
    state: Any,
    roots: Any,
    features: Any,
    thresholds: Any,
    links: Any,
    columns: Any,
    values: Any,
    gains: Any,
) -> tuple[int, int]:
    """Fill the arrays of `Trees` with a tree for each row of `bags`, and count the nodes and entries used.

    `X` has a multiple of `WIDTH` columns, and `shares` are uniform in [0, 1). Entry k is taken to hold a
    leaf of class k alone already. Each split's gain is added to its feature's in `gains`.
    """
    n_classes = y[by_class[-1]] + 1
    rows, spare, runs = (
        np.empty(len(y) + 1, np.int64),
        np.empty(len(y), np.int64),
        np.empty(len(y) + 2, np.int64),
    )
    pending, tried = np.empty((len(y) + 1, 3), np.int64), np.empty((2 + n_classes, WIDTH), np.float32)
    blocks, lanes = np.arange(X.shape[1] // WIDTH), np.arange(WIDTH)
    n_nodes, n_entries = 0, n_classes
    for tree in range(len(bags)):
        n_rows = 0
        for row in by_class:
            rows[n_rows] = row
            n_rows += bags[tree, row]
        roots[tree] = n_nodes
        pending[0, 0], pending[0, 1], pending[0, 2] = n_nodes, 0, n_rows
        n_nodes, n_pending = n_nodes + 1, 1
        while n_pending:
            n_pending -= 1
            node, start, stop = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
            n_runs = _class_runs(y, rows, start, stop, runs)
            best, feature, cut, n_tried = -0.5, -1, 0.0, 0
            for n_blocks in range(len(blocks) if n_runs > 1 and stop - start >= 2 * least else 0):
                first = draw(blocks, n_blocks, state) * WIDTH
                _try_block(X, rows, runs, n_runs, first, shares, below(state, len(shares) - WIDTH), tried)
                for n_lanes in range(WIDTH):
                    lane = (
                        draw(lanes, n_lanes, state)
                        if n_candidates - n_tried < WIDTH - n_lanes
                        else lanes[n_lanes]
                    )
                    if tried[1, lane] > 0 and n_tried < n_candidates:
                        gain = _gain(tried, lane, runs, n_runs, terms, is_gini, least)
                        n_tried += gain > -0.5
                        if gain > best:
                            best, feature, cut = gain, first + lane, tried[0, lane]
                if n_tried == n_candidates:
                    break
            thresholds[node] = cut
            if feature >= 0:
                features[node], links[node] = feature, n_nodes
                gains[feature] += max(best, 0.0)
                middle = _partition(X, rows, start, stop, feature, cut, spare)
                for low, high in (start, middle), (middle, stop):
                    pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2] = n_nodes, low, high
                    n_nodes, n_pending = n_nodes + 1, n_pending + 1
            elif n_runs == 1:
                features[node], links[node] = -1, y[rows[start]]
            else:
                features[node], links[node] = -n_runs, n_entries
                for run in range(n_runs):
                    columns[n_entries] = y[rows[runs[run]]]
                    values[n_entries] = (runs[run + 1] - runs[run]) / (stop - start)
                    n_entries += 1
    return n_nodes, n_entries
