"""What time stamps say of recordings: the rows' order, where a clock starts again, gaps, and rates.

`times` are seconds, and `starts` the first rows of the stretches that they fall into.
"""

from typing import Any

import numpy as np

from classlab.contract import Floats, Integers

GAP = 5
"""A pause of more than this many usual steps is a gap."""
_ENDS: Any = "antireflect"  # Keeps the slope. SciPy takes every mode of upfirdn, but its stubs do not.
_SAMPLED_STEPS, _NEIGHBOURS, _MOST_RHYTHM = 255, 10, 20


def lengths_of(starts: Integers, n_rows: int) -> Integers:
    """How many rows each stretch has."""
    return np.diff(starts, append=n_rows)


def ticks(times: Floats, starts: Integers) -> Floats:
    """Each stretch's usual step: the median of a sample of those that advance; infinite with none."""
    n_steps = lengths_of(starts, len(times)) - 1
    n_sampled = np.clip(2**22 // len(starts), 5, _SAMPLED_STEPS)
    # Multiples of the golden ratio fall in step with no pattern in the stamps.
    rows = starts[:, None] + (np.arange(n_sampled) * 0.6180339887 % 1 * n_steps[:, None]).astype(np.intp)
    steps = times[rows + (n_steps > 0)[:, None]] - times[rows]
    n_rising = (steps > 0).sum(axis=1)
    steps = np.sort(np.where(steps > 0, steps, np.inf), axis=1)
    return np.asarray(steps[np.arange(len(starts)), np.maximum(n_rising - 1, 0) // 2])


def in_time(times: Floats, starts: Integers) -> tuple[Integers | None, Integers]:
    """The order that sorts each stretch, or None if all are sorted; and where in it a clock starts again.

    Rows that are merely out of order fill holes when they are sorted. Those of a clock that started again
    would fall between rows that follow each other with no hole, so they are kept apart.
    """
    falls = np.setdiff1d(np.flatnonzero(times[1:] < times[:-1]) + 1, starts)
    if not len(falls):
        return None, falls
    lengths = lengths_of(starts, len(times))
    owner, rows = np.repeat(np.arange(len(starts)), lengths), np.arange(len(times))
    n_rises = np.bincount(owner[1:][(times[1:] > times[:-1]) & (owner[1:] == owner[:-1])], None, len(starts))
    n_falls = np.bincount(owner[falls], minlength=len(starts))
    if (is_reversed := n_falls > 3 * n_rises).any():
        rows = np.where(is_reversed[owner], (2 * starts + lengths - 1)[owner] - rows, rows)
        times, n_falls, n_rises = times[rows], np.minimum(n_falls, n_rises), np.maximum(n_falls, n_rises)
    steps = np.diff(times, prepend=times[0]) / ticks(times, starts)[owner]
    steps[starts] = np.nan
    jumps = (steps < -2.5) & (3 * n_falls <= n_rises)[owner]  # In shuffled rows, a jump means nothing.
    order, runs = np.lexsort((times, owner)), np.cumsum(jumps)
    changes_of_run = np.empty_like(runs)
    changes_of_run[order] = np.cumsum(np.diff(runs[order], prepend=0) != 0)
    is_parted = (np.diff(changes_of_run, prepend=0) != 0) & (steps > 0) & (steps < 1.5)
    jumps &= (np.bincount(owner[is_parted], minlength=len(starts)) > 1)[owner]
    if jumps.any():
        order = np.lexsort((times, owner + np.cumsum(jumps)))
    return rows[order], np.flatnonzero(jumps)


def untied(times: Floats, starts: Integers) -> Floats:
    """With rows that share a stamp, as a coarse clock writes them, spread evenly up to the next stamp."""
    is_new = np.append(True, times[1:] != times[:-1])
    is_new[starts] = True
    if is_new.all():
        return times
    firsts = np.flatnonzero(is_new)
    stamps, counts, stretches = times[firsts], lengths_of(firsts, len(times)), firsts.searchsorted(starts)
    usual = np.repeat(np.nan_to_num(ticks(stamps, stretches), posinf=0), lengths_of(stretches, len(firsts)))
    room = np.diff(stamps, append=np.inf)
    room[stretches[1:] - 1] = np.inf
    room = np.where(room > 2 * usual, usual, room)
    spread: Floats = times + (np.arange(len(times)) - firsts.repeat(counts)) * (room / counts).repeat(counts)
    return spread


def gaps(times: Floats, starts: Integers, longest: float | None = None) -> Integers:
    """The rows that follow a pause of over `longest` seconds, or else of over `GAP` usual steps."""
    steps = np.diff(times)
    if longest:
        return np.setdiff1d(np.flatnonzero(steps > longest * (1 + 1e-6)) + 1, starts)
    limits = (GAP + 0.01) * ticks(times, starts)
    rows = np.setdiff1d(np.flatnonzero(steps > limits.min()) + 1, starts)
    excess = steps[rows - 1] / limits[starts.searchsorted(rows, "right") - 1]
    rows, excess = rows[excess > 1], excess[excess > 1]
    # Where samples come in small packets, or go on at a slower rate, several steps around are as long.
    around = steps.take(rows[:, None] - 1 + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1), mode="wrap")
    return rows[(steps[rows - 1] > 2 * np.sort(around, axis=1)[:, -4]) | (excess > _MOST_RHYTHM)]


def rate_of(times: Floats) -> float:
    """Of one stretch, in Hz; NaN if it takes no time. Dropped samples count, and jitter cancels."""
    if times[-1] <= times[0]:
        return np.nan
    steps = np.diff(times)
    sample = np.sort(steps[:: len(steps) // 500 | 1])
    usual = sample[len(sample) // 2]
    n_ticks = np.rint(steps / usual).sum() if usual else 0
    return float((n_ticks if 1 <= n_ticks / len(steps) <= 1.25 else len(steps)) / (times[-1] - times[0]))


def median_rate(rates: Floats, lengths: Integers) -> float | None:
    """The rate at which the middle second was recorded, without the digits that jitter gave it."""
    order = np.argsort(rates)[: np.isfinite(rates).sum()]
    if not len(order):
        return None
    elapsed = np.cumsum(lengths[order] / rates[order])
    middle = rates[order[elapsed.searchsorted(elapsed[-1] * 0.499)]]
    rate = float(np.median(rates[np.abs(rates / middle - 1) < 0.05]))
    plain = [each for n in (1, 2, 3, 4) for each in (float(f"{rate:.{n}g}"), 1 / float(f"{1 / rate:.{n}g}"))]
    return next(each for within in (1e-7, 0.003) for each in plain if abs(each / rate - 1) < within)


def n_resampled(times: Floats, own_rate: float, rate: float) -> int:
    """How many steps the stretch lasts at `rate`. Its last sample lasts one step of its own."""
    return max(1, round((times[-1] - times[0] + (1 / own_rate if own_rate > 0 else 0)) * rate))


def resampled(case: Floats, times: Floats, own_rate: float, rate: float) -> Floats:
    """(n_channels, n_times) at steps of 1 / rate from the first stamp, by linear interpolation.

    Where the rate falls by a fifth or more, frequencies that it cannot hold are filtered out first.
    """
    n, elapsed = n_resampled(times, own_rate, rate), times - times[0]
    factor = int(np.ceil(own_rate / rate - 0.05)) if own_rate >= 1.25 * rate else 1
    grid = np.arange((n - 1) * factor + 1) / (rate * factor)
    if factor == 1 and n == len(times) and np.abs(grid - elapsed).max() < 1e-3 / rate:
        return case
    even = np.array([np.interp(grid, elapsed, channel) for channel in case])
    if factor == 1 or n == 1:
        return even
    from scipy.signal import resample_poly  # Takes longer to import than most files take to read.

    return np.asarray(resample_poly(even - even[:, :1], 1, factor, axis=1, padtype=_ENDS) + even[:, :1])
