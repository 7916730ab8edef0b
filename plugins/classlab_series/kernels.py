"""The loops over time. Each lane holds one series of a bundle, so no pooling needs to cross lanes.

A kernel writes the features of a bundle into `table[rows]`, through a `tile` with a row of lanes for each
feature of one filter or group. It allocates nothing: its scratch arrays come aligned from `layouts.lanes`.
"""

from typing import Any

import numpy as np

from classlab.contract import Integers
from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import absolute, load, multiply_add, repeat, store, where
from classlab_series.layouts import LANES, Singles

_TAPS = 9
_BUNDLE = "f4[:, ::1], intp[::1], f4[:, :, ::1], f4[::1]"
_FILTERS = "intp[::1], intp[:, ::1]"
_ZERO, _INFINITY = np.float32(0), np.float32(np.inf)
_FLAT = np.float32(1e-5)


@inlined()
def _row(array: Singles, row: int) -> Any:
    return load(array, row * LANES, LANES)


@inlined()
def _larger(a: Any, b: Any) -> Any:
    return where(b < a, a, b)


@inlined()
def _flush(tile: Singles, table: Singles, rows: Integers, index: int) -> None:
    for lane in range(len(rows)):
        for feature in range(len(tile)):
            table[np.uintp(rows[lane]), np.uintp(index * len(tile) + feature)] = tile[feature, lane]


@inlined()
def _mix(values: Singles, channels: Integers, mixed: Singles) -> int:
    """Sum the channels that are not −1 into the middle of `mixed`, and return its margin of zeros."""
    n_times = values.shape[1]
    margin = (len(mixed) - n_times) // 2
    for t in range(n_times):
        store(mixed, (margin + t) * LANES, _row(values, channels[0] * n_times + t))
    for place in range(1, len(channels)):
        for t in range(n_times if channels[place] >= 0 else 0):
            step = _row(mixed, margin + t) + _row(values, channels[place] * n_times + t)
            store(mixed, (margin + t) * LANES, step)
    return margin


@inlined()
def _convolved(mixed: Singles, centre: int, dilation: int, weights: Singles, index: int) -> Any:
    output = repeat(_ZERO, LANES)
    for tap in range(_TAPS):
        output = multiply_add(weights[index, tap], _row(mixed, centre + (tap - 4) * dilation), output)
    return output


@kernel(f"void(f4[:, ::1], intp[::1], intp[::1], {_FILTERS}, f4[:, ::1], f4[:, ::1])")
def sample_outputs(
    steps: Singles,
    starts: Integers,
    lengths: Integers,
    dilations: Integers,
    channels: Integers,
    weights: Singles,
    outputs: Singles,
) -> None:
    """Add each filter's zero-padded outputs on a series of its own, at evenly spread steps, to `outputs`."""
    for index in range(len(outputs)):
        length, n_outputs = lengths[index], min(lengths[index], outputs.shape[1])
        stride = length / n_outputs
        for channel in channels[index]:
            for place in range(n_outputs if channel >= 0 else 0):
                centre, output = int(place * stride), _ZERO
                for tap in range(_TAPS):
                    t = centre + (tap - 4) * dilations[index]
                    if 0 <= t < length:
                        output += weights[index, tap] * steps[np.uintp(channel), np.uintp(starts[index] + t)]
                outputs[index, place] += output


@inlined()
def _counted(count: Any, output: Any, bias: float) -> Any:
    return where(bias < output, count + 1, count)


@inlined()
def _pooled(pools: Any, output: Any, bias: float, time: Any) -> Any:
    count, total, times, run, longest = pools
    is_above = bias < output
    run = where(is_above, run + 1, repeat(_ZERO, LANES))
    total, times = where(is_above, total + output, total), where(is_above, times + time, times)
    return _counted(count, output, bias), total, times, run, _larger(run, longest)


@inlined()
def _put_pools(tile: Singles, which: int, pools: Any, bias: float, lengths: Singles) -> None:
    count, total, times, _, longest = pools
    for pool, value in enumerate((count, total, times, longest)):
        store(tile, (4 * which + pool) * LANES, value)
    for lane in range(LANES):
        n_above = tile[4 * which, lane]
        share = np.float32(1) / max(n_above, np.float32(1))
        tile[4 * which + 1, lane] = (tile[4 * which + 1, lane] - n_above * bias) * share
        tile[4 * which + 2, lane] *= share / lengths[lane]
        tile[4 * which + 3, lane] /= lengths[lane]


@kernel(f"void({_BUNDLE}, {_FILTERS}, f4[:, ::1], intp[::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def pool_outputs(
    table: Singles,
    rows: Integers,
    values: Singles,
    lengths: Singles,
    dilations: Integers,
    channels: Integers,
    weights: Singles,
    trims: Integers,
    biases: Singles,
    mixed: Singles,
    tile: Singles,
) -> None:
    """For four biases of each filter: the share of outputs above it; with a tile of 16, three more poolings.

    A filter skips `trims` steps at each end, of any series that is long enough.
    """
    zero, shortest = repeat(_ZERO, LANES), lengths[0]
    for index in range(len(dilations)):
        margin, dilation, trim = _mix(values, channels[index], mixed), dilations[index], trims[index]
        first = where(2 * trim < _row(lengths, 0), trim, zero)
        end = _row(lengths, 0) - first
        skipped = trim if 2 * trim < shortest else 0
        b0, b1, b2, b3 = biases[index, 0], biases[index, 1], biases[index, 2], biases[index, 3]
        n0 = n1 = n2 = n3 = zero
        p0 = p1 = p2 = p3 = (zero, zero, zero, zero, zero)
        time = zero + skipped
        for t in range(skipped, values.shape[1] - skipped):
            output = _convolved(mixed, margin + t, dilation, weights, index)
            output = where(time >= end, -_INFINITY, where(time < first, -_INFINITY, output))
            time = time + 1
            if len(tile) == 4:
                n0, n1 = _counted(n0, output, b0), _counted(n1, output, b1)
                n2, n3 = _counted(n2, output, b2), _counted(n3, output, b3)
            else:
                p0, p1 = _pooled(p0, output, b0, time), _pooled(p1, output, b1, time)
                p2, p3 = _pooled(p2, output, b2, time), _pooled(p3, output, b3, time)
        if len(tile) == 4:
            for which, count in enumerate((n0, n1, n2, n3)):
                store(tile, which * LANES, count)
        else:
            for which, pools in enumerate((p0, p1, p2, p3)):
                _put_pools(tile, which, pools, biases[index, which], lengths)
        for which in range(4):
            for lane in range(LANES):
                n_outputs = lengths[lane] - (2 * trim if 2 * trim < lengths[lane] else 0)
                tile[which * len(tile) // 4, lane] /= np.float32(n_outputs)
        _flush(tile, table, rows, index)


@kernel(f"void({_BUNDLE}, {_FILTERS}, f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def compete(
    table: Singles,
    rows: Integers,
    values: Singles,
    lengths: Singles,
    dilations: Integers,
    channels: Integers,
    weights: Singles,
    mixed: Singles,
    outputs: Singles,
    tile: Singles,
) -> None:
    """In each group of 8 filters: a filter's sum of the outputs that were largest, and its count of smallest.

    Both are divided by the length, and their square roots taken. Filters that tie all score.
    """
    for group in range(len(dilations)):
        margin, dilation = _mix(values, channels[group], mixed), dilations[group]
        tile[:] = 0
        for t in range(values.shape[1]):
            most, least = repeat(-_INFINITY, LANES), repeat(_INFINITY, LANES)
            for k in range(8):
                output = _convolved(mixed, margin + t, dilation, weights, 8 * group + k)
                most, least = _larger(output, most), where(output < least, output, least)
                store(outputs, k * LANES, output)
            is_past = t >= _row(lengths, 0)
            most, least = where(is_past, _INFINITY, most), where(is_past, -_INFINITY, least)
            for k in range(8):
                output, total, count = _row(outputs, k), _row(tile, k), _row(tile, 8 + k)
                store(tile, k * LANES, where(output >= most, total + output, total))
                store(tile, (8 + k) * LANES, where(least >= output, count + 1, count))
        for feature in range(16):
            for lane in range(LANES):
                tile[feature, lane] = np.sqrt(max(tile[feature, lane], _ZERO) / lengths[lane])
        _flush(tile, table, rows, group)


@inlined()
def _standardise(window: Singles, first: int, width: int) -> None:
    """Give these rows mean 0 and variance 1. The last row of `window` is scratch."""
    mean = squares = repeat(_ZERO, LANES)
    for point in range(first, first + width):
        mean = mean + _row(window, point)
    mean = mean * (1 / width)
    for point in range(first, first + width):
        deviation = _row(window, point) - mean
        squares = multiply_add(deviation, deviation, squares)
    last = len(window) - 1
    store(window, last * LANES, squares * (1 / width))
    for lane in range(LANES):
        window[last, lane] = np.float32(1) / np.sqrt(window[last, lane])
    scale = where(squares * (1 / width) < mean * mean * _FLAT**2 + 1e-30, 0, _row(window, last))
    for point in range(first, first + width):
        store(window, point * LANES, (_row(window, point) - mean) * scale)


@inlined()
def _note(tile: Singles, shapelet: int, distance: Any, threshold: float, t: int) -> None:
    least, place, count = _row(tile, 3 * shapelet), _row(tile, 3 * shapelet + 1), _row(tile, 3 * shapelet + 2)
    store(tile, 3 * shapelet * LANES, where(distance < least, distance, least))
    store(tile, (3 * shapelet + 1) * LANES, where(distance < least, t, place))
    store(tile, (3 * shapelet + 2) * LANES, where(distance < threshold, count + 1, count))


@inlined()
def _farther(distance: Any, value: Any, point: float) -> Any:
    return distance + absolute(value - point)


@kernel(f"void({_BUNDLE}, {_FILTERS}, b1[::1], f4[:, :, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def match_shapelets(
    table: Singles,
    rows: Integers,
    values: Singles,
    lengths: Singles,
    dilations: Integers,
    channels: Integers,
    are_standardised: Any,
    shapelets: Singles,
    thresholds: Singles,
    window: Singles,
    tile: Singles,
) -> None:
    """Each shapelet's least Manhattan distance, where that is, and its share of windows under a threshold.

    `shapelets` is (n_groups, n_points, a multiple of 4); a group shares its windows.
    """
    n_times, (_, n_points, n_shapelets) = values.shape[1], shapelets.shape
    width, zero = n_points // channels.shape[1], repeat(_ZERO, LANES)
    for group in range(len(dilations)):
        span = (width - 1) * dilations[group]
        n_windows = _larger(_row(lengths, 0) - span, zero + 1)
        for feature in range(len(tile)):
            store(tile, feature * LANES, zero if feature % 3 else zero + _INFINITY)
        for t in range(max(n_times - span, 1)):
            for place in range(channels.shape[1]):
                for point in range(width):
                    step = t + point * dilations[group]
                    value = _row(values, channels[group, place] * n_times + step) if step < n_times else zero
                    store(window, (place * width + point) * LANES, value)
                if are_standardised[group]:
                    _standardise(window, place * width, width)
            start = where(t >= n_windows, _INFINITY, zero)
            for four in range(n_shapelets // 4):
                d0 = d1 = d2 = d3 = start
                for point in range(n_points):
                    value = _row(window, point)
                    d0 = _farther(d0, value, shapelets[group, point, 4 * four])
                    d1 = _farther(d1, value, shapelets[group, point, 4 * four + 1])
                    d2 = _farther(d2, value, shapelets[group, point, 4 * four + 2])
                    d3 = _farther(d3, value, shapelets[group, point, 4 * four + 3])
                _note(tile, 4 * four, d0, thresholds[group, 4 * four], t)
                _note(tile, 4 * four + 1, d1, thresholds[group, 4 * four + 1], t)
                _note(tile, 4 * four + 2, d2, thresholds[group, 4 * four + 2], t)
                _note(tile, 4 * four + 3, d3, thresholds[group, 4 * four + 3], t)
        for feature in range(len(tile)):
            for lane in range(LANES if feature % 3 else 0):
                tile[feature, lane] /= max(lengths[lane] - np.float32(span), np.float32(1))
        _flush(tile, table, rows, group)
