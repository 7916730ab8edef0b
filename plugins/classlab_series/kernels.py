"""The loops over time. Each lane holds one series of a bundle, so no pooling needs to cross lanes.

A kernel writes the features of a bundle into `table[rows]`, through a `tile` with a row of lanes for each
feature of one filter or group. It allocates nothing: its scratch arrays come aligned from `layouts.lanes`.
"""

from typing import Any

import numpy as np

from classlab.contract import Integers
from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import absolute, load, multiply_add, repeat, root, store, where
from classlab_series.layouts import FLAT, LANES, TINY, Singles

_TAPS = 9
_BUNDLE = "f4[:, ::1], intp[::1], f4[:, :, ::1], f4[::1]"
_FILTERS = "intp[::1], intp[:, ::1]"
_ZERO, _INFINITY = np.float32(0), np.float32(np.inf)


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
    margin: int = (len(mixed) - n_times) // 2
    for t in range(n_times):
        store(mixed, (margin + t) * LANES, _row(values, channels[0] * n_times + t))
    for place in range(1, len(channels)):
        for t in range(n_times if channels[place] >= 0 else 0):
            step = _row(mixed, margin + t) + _row(values, channels[place] * n_times + t)
            store(mixed, (margin + t) * LANES, step)
    return margin


@inlined()
def _taps(weights: Singles, index: int) -> Any:
    """A filter's weights as a tuple, which stays in registers while a loop writes to memory."""
    w = weights[index]
    return w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]


@inlined()
def _convolved(mixed: Singles, centre: int, dilation: int, taps: Any) -> Any:
    output = repeat(_ZERO, LANES)
    for tap in range(_TAPS):
        output = multiply_add(taps[tap], _row(mixed, centre + (tap - 4) * dilation), output)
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
def _count_above(outputs: Singles, times: range, biases: Singles, tile: Singles) -> None:
    n0 = n1 = n2 = n3 = repeat(_ZERO, LANES)
    for t in times:
        output = _row(outputs, t)
        n0, n1 = where(biases[0] < output, n0 + 1, n0), where(biases[1] < output, n1 + 1, n1)
        n2, n3 = where(biases[2] < output, n2 + 1, n2), where(biases[3] < output, n3 + 1, n3)
    for which, count in enumerate((n0, n1, n2, n3)):
        store(tile, which * LANES, count)


@inlined()
def _pool_above(outputs: Singles, times: range, bias: float, lengths: Singles, pools: Singles) -> None:
    """The count of the outputs above the bias, their mean excess, mean position and longest run."""
    count = total = places = run = longest = zero = repeat(_ZERO, LANES)
    place = zero + times.start
    for t in times:
        output, place = _row(outputs, t), place + 1
        is_above = bias < output
        count, run = where(is_above, count + 1, count), where(is_above, run + 1, zero)
        total, places = where(is_above, total + output, total), where(is_above, places + place, places)
        longest = _larger(run, longest)
    n_above = _larger(count, zero + 1)
    store(pools, 0, count)
    store(pools, LANES, (total - count * bias) / n_above)
    store(pools, 2 * LANES, places / (n_above * _row(lengths, 0)))
    store(pools, 3 * LANES, longest / _row(lengths, 0))


@kernel(f"void({_BUNDLE}, {_FILTERS}, f4[:, ::1], intp[::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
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
    outputs: Singles,
    tile: Singles,
) -> None:
    """For four biases of each filter, the share of outputs above it; with a tile of 16, three more poolings.

    A filter skips `trims` steps at each end, of any series that is long enough. The first is the shortest.
    """
    zero, n_poolings = repeat(_ZERO, LANES), len(tile) // 4
    for index in range(len(dilations)):
        margin, dilation, trim = _mix(values, channels[index], mixed), dilations[index], trims[index]
        first = where(2 * trim < _row(lengths, 0), trim, zero)
        end, skipped = _row(lengths, 0) - first, trim if 2 * trim < lengths[0] else 0
        times, time, taps = range(skipped, values.shape[1] - skipped), zero + skipped, _taps(weights, index)
        for t in times:
            output = _convolved(mixed, margin + t, dilation, taps)
            store(outputs, t * LANES, where(time >= end, -_INFINITY, where(time < first, -_INFINITY, output)))
            time = time + 1
        if n_poolings == 1:
            _count_above(outputs, times, biases[index], tile)
        else:
            for which in range(4):
                _pool_above(outputs, times, biases[index, which], lengths, tile[4 * which :])
        for which in range(4):
            store(tile, which * n_poolings * LANES, _row(tile, which * n_poolings) / (end - first))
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
                output = _convolved(mixed, margin + t, dilation, weights[8 * group + k])
                most, least = _larger(output, most), where(output < least, output, least)
                store(outputs, k * LANES, output)
            is_past = t >= _row(lengths, 0)
            most, least = where(is_past, _INFINITY, most), where(is_past, -_INFINITY, least)
            for k in range(8):
                output, total, count = _row(outputs, k), _row(tile, k), _row(tile, 8 + k)
                store(tile, k * LANES, where(output >= most, total + output, total))
                store(tile, (8 + k) * LANES, where(least >= output, count + 1, count))
        for feature in range(16):
            total = _larger(_row(tile, feature), repeat(_ZERO, LANES))
            store(tile, feature * LANES, root(total / _row(lengths, 0)))
        _flush(tile, table, rows, group)


@inlined()
def _standardise(window: Singles, first: int, width: int) -> None:
    """Give these rows mean 0 and variance 1, or zeros if they vary by rounding alone."""
    mean = squares = repeat(_ZERO, LANES)
    for point in range(first, first + width):
        mean = mean + _row(window, point)
    mean = mean / width
    for point in range(first, first + width):
        deviation = _row(window, point) - mean
        squares = multiply_add(deviation, deviation, squares)
    variance = squares / width
    scale = where(variance < mean * mean * FLAT + TINY, 0, 1 / root(variance))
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
            if feature % 3:
                store(tile, feature * LANES, _row(tile, feature) / n_windows)
        _flush(tile, table, rows, group)
