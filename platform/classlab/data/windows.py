"""Series brought to one rate, and cut into windows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from classlab.contract import Floats, Integers, Note, Series
from classlab.contract.reader import check_size
from classlab.data import durations, sampling
from classlab.data.arrays import stacked
from classlab.data.categorical import Categorical
from classlab.data.draft import Cuts, Draft
from classlab.data.labels import check_labels
from classlab.data.phrases import counted, listed, quoted
from classlab.data.reading import Reading
from classlab.data.spec import Spec
from classlab.errors import UserError

_SAME_RATE = 1.1
"""Rates within this factor of each other count as one."""
_MOST_UPSAMPLING = 50


def sampled(draft: Draft, spec: Spec, notes: list[Note]) -> Draft:
    """Whole series or windows, at the rate and of the length that training asks for."""
    assert draft.series is not None
    series: Iterable[Floats] = draft.series
    reading, lengths = draft.reading, np.array([case.shape[1] for case in series])
    if draft.times is None:
        stated = spec.rate or reading.rate
        firsts = draft.offsets.tolist()
        stamps = [np.arange(a, a + n) / (stated or 1) for a, n in zip(firsts, lengths.tolist(), strict=True)]
        rates = np.full(len(lengths), stated or np.nan)
    else:
        stamps = [draft.times[a : a + n] for a, n in zip(draft.rows.tolist(), lengths.tolist(), strict=True)]
        rates = _rates(stamps, are_needed=bool(reading.window or reading.rate or spec.rate))
    draft = replace(draft, reading=_settled(reading, spec, rates, lengths, notes))
    if rate := draft.reading.rate:
        lengths = np.array([sampling.n_resampled(*each, rate) for each in zip(stamps, rates, strict=True)])
        n_values = sum(lengths.tolist()) * len(draft.features.names)
        check_size(f"{draft.table.name}, at {rate:.4g} Hz,", values=n_values)
        # One at a time, so that recordings are never held both resampled and cut.
        series = (sampling.resampled(*each, rate) for each in zip(series, stamps, rates, strict=True))
        draft = replace(draft, filled=_filled_at(draft.filled, stamps, lengths, rate))
    if reading.window:
        return _windows(draft, series, stamps, lengths, notes)
    return replace(draft, series=stacked(list(series))) if rate else draft


def _rates(stamps: list[Floats], are_needed: bool) -> Floats:
    """Of every series; or, where they are only reported, of about 200."""
    rates, step = np.full(len(stamps), np.nan), 1 if are_needed else len(stamps) // 200 + 1
    rates[::step] = [sampling.rate_of(times) for times in stamps[::step]]
    return rates


def _settled(reading: Reading, spec: Spec, rates: Floats, lengths: Integers, notes: list[Note]) -> Reading:
    """With its rate, and its window and stride in steps."""
    median = sampling.median_rate(rates, lengths)
    others = _distinct(rates, lengths)
    if reading.is_training:
        has_duration = any(map(durations.seconds, (*spec.window, spec.stride)))
        rate = spec.rate or (median if has_duration else None)
        sizes = {str(length): durations.steps(length, rate, "--window") for length in spec.window}
        reading = replace(reading, rate=rate, usual_rate=rate or (median if len(others) == 1 else None))
        reading = replace(reading, window=max(sizes.values(), default=None))
        if len(sizes) > 1:
            reading = replace(reading, windows=sizes, stride=min(sizes.values()))
    if spec.stride:
        reading = replace(
            reading, stride=durations.steps(spec.stride, reading.usual_rate or median, "--stride")
        )
    if median:
        _check_rates(reading, median, others, notes)
    return reading


def _distinct(rates: Floats, lengths: Integers) -> list[float]:
    """The different rates among the series that are long enough to show theirs, the commonest first."""
    found, rates = [], np.where(lengths >= min(20, lengths.max()), rates, np.nan)
    while rate := sampling.median_rate(rates, lengths):
        found.append(rate)
        rates = np.where(np.abs(np.log(rates / rate)) < np.log(_SAME_RATE), np.nan, rates)
    return found


def _check_rates(reading: Reading, median: float, rates: list[float], notes: list[Note]) -> None:
    usual, shown = reading.usual_rate, f"{listed(f'{rate:.4g}' for rate in sorted(rates))} Hz"
    differ = any(abs(np.log(rate / (usual or median))) > np.log(_SAME_RATE) for rate in rates)
    if reading.rate and reading.rate > _MOST_UPSAMPLING * median:
        raise UserError(
            f"The steps of {reading.time!r} are {1 / median:.4g} seconds apart, too far to resample to "
            f"{reading.rate:.4g} Hz. If the times are not in seconds, give their unit, as in --time-unit ms."
        )
    if reading.rate:
        text = f"Recorded at {shown}, and read at even steps of {reading.rate:.4g} Hz."
        text += f" A window has {reading.window:,} steps." if reading.window and not reading.windows else ""
        notes.append(Note(text, "notice" if differ or reading.is_training else "detail"))
    elif differ and reading.window and reading.is_training:
        text = f"Recorded at {shown}, so windows of {reading.window} steps differ in duration."
        notes.append(Note(f"{text} To resample, give --window a duration such as 2s.", "caution"))
    elif differ and usual:
        text = f"Recorded at {shown}, but the training data was at {usual:.4g} Hz, and is not resampled."
        notes.append(Note(f"{text} For a model that resamples, train with --rate.", "caution"))


def _filled_at(filled: Series | None, stamps: list[Floats], lengths: Integers, rate: float) -> Series | None:
    """Which steps of the resampled series are nearest to a gap that was filled."""
    if filled is None:
        return None
    rows = (_rows_at(times, np.arange(n), rate) for times, n in zip(stamps, lengths, strict=True))
    return [gaps.take(each, axis=1) for gaps, each in zip(filled, rows, strict=True)]


def _rows_at(times: Floats, steps: Integers, rate: float) -> Integers:
    """The row whose stamp is nearest to each of these steps of a resampled series."""
    wanted = times[0] + steps / rate
    after = np.minimum(times.searchsorted(wanted), len(times) - 1)
    return np.asarray(after - ((after > 0) & (wanted - times[after - 1] < times[after] - wanted)))


def _windows(
    draft: Draft, series: Iterable[Floats], stamps: list[Floats], lengths: Integers, notes: list[Note]
) -> Draft:
    """Windows are named `recording[start:stop]`, by their rows. A recording's are a group."""
    window = draft.reading.window
    assert window
    stride = draft.reading.stride or window
    counts = _counts(draft, lengths, window, stride, notes)
    n, used = int(counts.sum()), np.flatnonzero(counts)

    def cut(cases: Iterable[Floats], dtype: type) -> Series:
        windows: Floats = np.empty((n, len(draft.features.names), window), dtype)
        for case, own in zip(cases, np.split(windows, counts.cumsum()[:-1]), strict=True):
            if len(own):
                own[:] = sliding_window_view(case, window, 1)[:, ::stride].swapaxes(0, 1)
        return windows

    places = (_places(stamps[i], np.arange(counts[i]) * stride, draft.reading) for i in used)
    firsts, lasts, spans = map(np.concatenate, zip(*places, strict=True))
    source = np.repeat(np.arange(len(counts)), counts)
    origin, offsets, rows = draft.origin[source], draft.offsets[source], draft.rows[source]
    recordings = Categorical([f"recording {i + 1}" for i in range(origin[-1] + 1)], origin).respelled(str)
    if draft.reading.is_training:
        check_labels(draft.labels[source], f"{draft.table.name}, cut into windows,", [])
    bounds = zip(source.tolist(), (offsets + firsts).tolist(), (offsets + lasts + 1).tolist(), strict=True)
    names = list(map(draft.name, range(len(counts))))
    return replace(
        draft,
        series=cut(series, float),
        filled=None if draft.filled is None else cut(draft.filled, bool),
        labels=draft.labels[source],
        groups=draft.groups[source] if draft.groups else recordings,
        rows=rows + firsts * draft.is_long,
        origin=origin,
        offsets=offsets + firsts,
        names=[f"{names[i]}[{a}:{b}]" for i, a, b in bounds],
        cuts=Cuts(source, spans, rows + lasts * draft.is_long),
    )


def _places(times: Floats, steps: Integers, reading: Reading) -> tuple[Integers, Integers, Floats]:
    """The first row, the last row and the span of the windows that start at these steps of one series."""
    window, rate = reading.window or 1, reading.rate
    if rate:
        spans = times[0] + (steps[:, None] + [0, window]) / rate
        return _rows_at(times, steps, rate), _rows_at(times, steps + window - 1, rate), spans
    step = np.median(np.diff(times[-10:])) if len(times) > 1 else 1
    return steps, steps + window - 1, np.append(times, times[-1] + step)[np.add.outer(steps, [0, window])]


def _counts(draft: Draft, lengths: Integers, window: int, stride: int, notes: list[Note]) -> Integers:
    """How many windows fit in each series."""
    reading, counts = draft.reading, np.maximum((lengths - window) // stride + 1, 0)
    short = quoted(dict.fromkeys(map(draft.name, np.flatnonzero(counts == 0).tolist())))
    size = f"{window} steps" + (f" ({window / reading.rate:.4g} s)" if reading.rate else "")
    has_gaps = len(np.unique(draft.origin)) < len(lengths)
    if not (n := int(counts.sum())):
        fix = "Shorten --window" if reading.is_training else f"The model needs longer recordings than {short}"
        fix += ", or bridge longer gaps with --max-gap" * has_gaps
        longest = f"the longest stretch{' with one label' * reading.is_training} has {lengths.max()}"
        raise UserError(f"No window of {size} fits: {longest}. {fix}.")
    check_size(f"The data, cut every {stride} steps,", cases=n, values=n * window * len(draft.features.names))
    if short:
        some = counted(int((counts == 0).sum()), "piece" if has_gaps else "recording")
        notes.append(Note(f"Left out {some} shorter than a window of {size}: {'from ' * has_gaps}{short}."))
    return counts
