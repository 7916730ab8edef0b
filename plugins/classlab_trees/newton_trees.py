"""The kernel that boosts trees on binned features.

A tree is grown level by level in a heap: node i has the children 2i and 2i + 1, and the root is node 1.
"""

from typing import Any

import numpy as np

from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import load, store
from classlab_trees.chance import below, draw

NO_CUT = 255
_LEAST_CURVATURE = 0.1
_LEAST_GAIN = 1e-6


@inlined()
def _slopes(logits: Any, y: Any, rows: Any, out: Any) -> None:
    """out[k, i] = (y − p, p(1 − p)) for class k of case `rows[i]`."""
    for place, row in enumerate(rows):
        top, total = -np.inf, 0.0
        for column in range(len(out)):
            top = max(top, logits[row, column])
        for column in range(len(out)):
            out[column, place, 0] = np.exp(logits[row, column] - top)
            total += out[column, place, 0]
        for column in range(len(out)):
            p = out[column, place, 0] / total
            out[column, place, 0], out[column, place, 1] = (y[row] == column) - p, p * (1 - p)


@inlined()
def _add_cases(histograms: Any, cells: Any, slopes: Any, nodes: Any, n_rows: int, is_summed: Any) -> None:
    for place in range(n_rows):
        if is_summed[nodes[place]]:
            pair, start = load(slopes, 2 * place, 2), nodes[place] * histograms.shape[1]
            for tried in range(cells.shape[1]):
                at = start + cells[place, tried]
                store(histograms, at, load(histograms, at, 2) + pair)


@inlined()
def _best_cut(histogram: Any, starts: Any, slope: float, curvature: float, l2: float) -> Any:
    """The tried feature and last left cell with the largest Σ G² / (H + l2), and the left side's G and H."""
    best = slope**2 / (curvature + l2) + _LEAST_GAIN
    found: Any = -1, 0, 0.0, 0.0
    for tried in range(len(starts) - 1):
        g, h = 0.0, 0.0
        for cell in range(np.uint32(starts[tried]), np.uint32(starts[tried + 1] - 2), 2):
            g, h = g + histogram[cell], h + histogram[cell + 1]
            left, right = h + l2, curvature - h + l2
            gain = g * g * right + (slope - g) ** 2 * left
            if gain > best * left * right and min(h, curvature - h) >= _LEAST_CURVATURE:
                best, found = gain / (left * right), (tried, np.int64(cell), g, h)
    return found


@kernel(
    "void(u1[:, ::1], i8[::1], i8[::1], i8[::1], i8, i8, i8, f8, f8, u8[::1], "
    "f8[:, ::1], i4[:, :, ::1], u1[:, :, ::1], f8[:, :, ::1])"
)
def boost(
    bins: Any,
    n_bins: Any,
    y: Any,
    train: Any,
    n_rows: int,
    n_tried: int,
    most_cells: int,
    rate: float,
    l2: float,
    state: Any,
    logits: Any,
    features: Any,
    cuts: Any,
    steps: Any,
) -> None:
    """Fill the heaps (n_rounds, n_trees, n_nodes), and add their steps to the last n_trees `logits`.

    A round draws `n_rows` of `train` and `n_tried` features, and merges each feature's bins, from a random
    offset, into about `most_cells` cells. `cuts` must start as `NO_CUT`, which sends every case left.
    """
    n_trees, n_nodes = features.shape[1], features.shape[2]
    order, offsets, shifts = np.arange(len(n_bins)), np.empty(n_tried, np.int64), np.empty(n_tried, np.int64)
    starts, cells = np.zeros(n_tried + 1, np.int64), np.empty((n_rows, n_tried), np.uint32)
    slopes, sums = np.empty((logits.shape[1], n_rows, 2)), np.empty((n_nodes, 2))
    histograms = np.empty((n_nodes // 2, 2 * n_tried * (most_cells + 1)))
    nodes, reached = np.empty(n_rows, np.uint32), np.empty(len(y), np.uint32)
    is_summed = np.empty(n_nodes, np.bool_)
    for turn in range(len(features)):
        for tried in range(n_tried):
            last, shift = n_bins[draw(order, tried, state)] - 1, 0
            while last >> shift >= most_cells:
                shift += 1
            offsets[tried], shifts[tried] = below(state, 1 << shift), shift
            starts[tried + 1] = starts[tried] + 2 * (1 + ((last + offsets[tried]) >> shift))
        for place in range(n_rows):
            row = draw(train, place, state)
            for tried in range(n_tried):
                cell = (bins[row, order[tried]] + offsets[tried]) >> shifts[tried]
                cells[place, tried] = starts[tried] + 2 * cell
        _slopes(logits, y, train[:n_rows], slopes)
        for tree in range(n_trees):
            column, feature, cut = logits.shape[1] - n_trees + tree, features[turn, tree], cuts[turn, tree]
            sums[1, 0] = sums[1, 1] = 0.0
            for place in range(n_rows):
                sums[1, 0] += slopes[column, place, 0]
                sums[1, 1] += slopes[column, place, 1]
            nodes[:], reached[:], is_summed[1], level = 1, 1, True, 1
            while 2 * level < n_nodes:
                for node in range(level, 2 * level):
                    if is_summed[node]:
                        histograms[node, : starts[-1]] = 0.0
                _add_cases(histograms, cells, slopes[column], nodes, n_rows, is_summed)
                for node in range(level, 2 * level):
                    g, h, tried = sums[node, 0], sums[node, 1], -1
                    if node == 1 or cut[node // 2] != NO_CUT:
                        if not is_summed[node]:  # The heavier child is its parent less its sibling.
                            own, parent, sibling = (
                                histograms[node],
                                histograms[node // 2],
                                histograms[node ^ 1],
                            )
                            for cell in range(starts[-1]):
                                own[cell] = parent[cell] - sibling[cell]
                        tried, cell, left_g, left_h = _best_cut(histograms[node], starts, g, h, l2)
                    if tried < 0:
                        left_g, left_h = g, h
                    else:
                        feature[node] = order[tried]
                        cut[node] = (((cell - starts[tried]) // 2 + 1) << shifts[tried]) - offsets[tried] - 1
                    sums[2 * node, 0], sums[2 * node, 1] = left_g, left_h
                    sums[2 * node + 1, 0], sums[2 * node + 1, 1] = g - left_g, h - left_h
                    is_summed[2 * node] = tried >= 0 and 2 * left_h <= h
                    is_summed[2 * node + 1] = tried >= 0 and 2 * left_h > h
                for row in range(len(y)):
                    at = reached[row]
                    reached[row] = 2 * at + (bins[row, np.uint32(feature[at])] > cut[at])
                for place in range(n_rows):
                    nodes[place] = reached[train[place]]
                level *= 2
            step = steps[turn, tree]
            for node in range(1, n_nodes):
                step[node] = rate * sums[node, 0] / (sums[node, 1] + l2)
            for row in range(len(y)):
                logits[row, column] += step[reached[row]]
