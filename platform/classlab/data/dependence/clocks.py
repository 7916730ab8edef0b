"""Channels that count time, packets or trials, and so tell recordings apart without measuring anything."""

import numpy as np

from classlab.contract import Floats, Series
from classlab.data.dependence.likeness import spread

TELLING_CLOCK = "a clock or counter (--keep uses it)"
CLOCK = "only a count of time (--time sorts by it, --keep uses it)"
_SAMPLED_SERIES, _FEWEST_STEPS = 200, 20


def clocks(series: Series) -> dict[int, str]:
    """The channels that are clocks or counters: `TELLING_CLOCK` if series start at different values."""
    cases = [series[i] for i in spread(len(series), _SAMPLED_SERIES)]
    heads = np.hstack([np.diff(case[:, :256]) for case in cases[:: len(cases) // 16 + 1]])
    up, down = (heads > 0).sum(axis=1), (heads < 0).sum(axis=1)
    found = {}
    for j in np.flatnonzero(np.minimum(up, down) <= (up + down) / 7).tolist():
        channels = [known for case in cases if len(known := case[j, np.isfinite(case[j])]) > 1]
        if channels and (_counts(channels) or _counts([-channel for channel in channels])):
            found[j] = TELLING_CLOCK if len({channel[0] for channel in channels}) > 1 else CLOCK
    return found if len(found) < len(cases[0]) else {}


def _counts(channels: list[Floats]) -> bool:
    """Whether a channel only rises, but for restarts, and does so as no measurement does."""
    steps = [np.diff(channel) for channel in channels]
    every = np.concatenate(steps)
    rises, falls = every[every > 0], every[every < 0]
    if len(every) < _FEWEST_STEPS or not len(rises) or len(falls) > len(rises) / 7:
        return False
    if (falls > -4 * np.median(rises)).sum() > 0.02 * len(rises):  # A counter that wraps falls far.
        return False
    return _is_steady([s[s >= 0] for s in steps]) or _runs_on(channels) or _numbers_trials(channels, every)


def _is_steady(steps: list[Floats]) -> bool:
    """Whether it advances at one pace throughout, but for jitter, coarse ticks and a few pauses."""
    every = np.concatenate(steps)
    tick = np.median(every[every > 0])
    halves = [np.minimum(half, 3 * tick) for each in steps for half in np.array_split(each, 2) if len(half)]
    advances, lengths = np.array([(half.sum(), len(half)) for half in halves]).T
    expected = lengths * advances.sum() / lengths.sum()
    coarse = (every == 0).any()
    jitter = tick if coarse else 3 * np.median([half.std() for half in halves]) * np.sqrt(lengths)
    in_step = np.abs(advances - expected) <= 0.05 * expected + jitter
    return bool(in_step.mean() >= 0.9 and (every > 0).sum() >= 2 * len(steps))


def _runs_on(channels: list[Floats]) -> bool:
    """Whether each series takes up where another left off, so that none shares a stretch of values."""
    starts, ends = np.array(sorted((channel[0], channel[-1]) for channel in channels)).T
    return bool(
        len(channels) >= 6 and (ends > starts).mean() >= 0.5 and (starts[1:] >= ends[:-1]).mean() >= 0.9
    )


def _numbers_trials(channels: list[Floats], steps: Floats) -> bool:
    """Whether it holds whole numbers for long stretches, and series do not all count from one start."""
    whole = not any((channel % 1).any() for channel in channels)
    starts = {channel[0] for channel in channels}
    return bool(
        whole
        and (steps != 0).mean() <= 0.1
        and len(starts) > 1
        and len({*starts, *(c[-1] for c in channels)}) > 2
    )
