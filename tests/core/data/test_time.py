"""Recordings by their clocks. The signal is a function of time, so it shows where values came from."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.data import load, read_new

ROLES = {"target": "kind", "time": "t", "group": "who"}


def recordings(*times, signal=np.sin):
    """Two subjects for each class, all with these stamps."""
    t = np.concatenate(times)
    parts = (
        pd.DataFrame({"who": who, "t": t, "x": signal(t) + 10 * level, "kind": "ab"[level % 2]})
        for level, who in enumerate("pqrs")
    )
    return pd.concat(parts, ignore_index=True)


def cut(frame, **spec):
    return load("t", {"data": frame} | ROLES | spec)


def stamps(seconds, rate=10, start=0, jitter=0.0, seed=0):
    n = round(seconds * rate)
    return start + (np.arange(n) + np.random.default_rng(seed).uniform(0, jitter, n)) / rate


@pytest.mark.parametrize("rate", [20, 50, 64, 100])
def test_any_rate_and_jitter_give_the_same_windows(rate):
    times = stamps(6, rate, jitter=0.4)
    data = cut(recordings(times), window="2s", stride="1000ms", rate=50)
    expected = np.sin(times[0] + np.arange(5)[:, None] + np.arange(100) / 50)
    np.testing.assert_allclose(data.X[:4, 0], expected[:4], atol=0.01)


def test_a_duration_takes_the_median_rate_without_its_jitter():
    frame = pd.concat([recordings(stamps(8, 50, jitter=0.5)), recordings(stamps(4, 128)).assign(who="fast")])
    assert cut(frame.iloc[:-1536], window="1s").reading["rate"] == 50


def test_a_tone_that_the_lower_rate_cannot_hold_is_not_folded_down():
    frame = recordings(stamps(4, 100), signal=lambda t: np.sin(2 * np.pi * 45 * t))
    assert np.abs(cut(frame, window="1s", rate=25).X[1, 0]).max() < 0.01


@pytest.mark.parametrize("window", [10, "1s"])
@pytest.mark.parametrize("is_blank", [False, True])
def test_no_window_spans_a_gap(window, is_blank):
    frame = recordings(stamps(1.5), stamps(2, start=1.5), stamps(1.5, start=3.5))
    lost = frame.t.between(1.45, 3.45)
    data = cut(frame.assign(x=frame.x.mask(lost)) if is_blank else frame[~lost], window=window)
    np.testing.assert_allclose(data.X[:2, 0], np.sin([stamps(1), stamps(1, start=3.5)]))
    assert len(data.y) == 8


def test_dropped_samples_are_bridged_and_max_gap_moves_the_limit():
    frame = recordings(np.delete(stamps(3), [14, 15]))
    assert len(cut(frame, window="1s").y) == 12
    assert len(cut(frame, window="1s", max_gap="200ms").y) == 8


def test_a_recording_that_goes_on_at_a_slower_rate_has_no_gaps():
    assert len(cut(recordings(stamps(4, 100), stamps(4.5, 10, start=4)), window="1s", rate=20).y) == 32


def test_samples_that_arrive_in_packets_have_no_gaps_between_them():
    packets = (stamps(4, 5)[:, None] + 0.004 * np.arange(4)).ravel()
    assert len(cut(recordings(packets), window=20).y) == 16


def test_a_coarse_clock_is_spread_over_its_rows():
    frame = recordings(stamps(4))
    data = cut(frame.assign(t=np.floor(frame.t + 1e-9)), window="1s")
    np.testing.assert_allclose(data.X[:4, 0].ravel(), np.sin(stamps(4)))


@given(st.lists(st.integers(10, 30), min_size=2, max_size=4), st.integers(0, 9), st.booleans())
def test_sessions_whose_clocks_start_again_are_never_mixed(lengths, seed, is_reversed):
    frame = recordings(*(stamps(n / 10, jitter=0.3, seed=seed + i) for i, n in enumerate(lengths)))
    frame["x"] += 100 * np.tile(np.repeat(np.arange(len(lengths)), lengths), 4)
    data = cut(frame[::-1] if is_reversed else frame, window=10)
    assert len(data.y) == 4 * sum(n // 10 for n in lengths)
    assert np.ptp(data.X, axis=2).max() < 2


@pytest.mark.parametrize(
    "disorder",
    [
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.sort_values("t", key=lambda t: (10 * t).round().astype(int).astype(str)),
        lambda frame: frame.iloc[np.r_[:20, 24:40, 20:24, 40 : len(frame)]],
    ],
    ids=["shuffled", "sorted as text", "a late packet"],
)
def test_rows_that_are_merely_out_of_order_are_sorted(disorder):
    frame = recordings(stamps(12))
    data = cut(disorder(frame), window=10)
    np.testing.assert_allclose(data.X[data.groups == "p", 0].ravel(), np.sin(stamps(12)))


def test_a_case_whose_clock_starts_again_is_refused():
    frame = recordings(stamps(2, jitter=0.3), stamps(2, jitter=0.3, seed=1))
    with pytest.raises(UserError, match=r"row 20 has about the same case and 't' as .*row 0"):
        cut(frame, case="who")


@pytest.mark.parametrize(
    ("write", "spec", "second"),
    [
        (lambda t: t, {}, 1),
        (lambda t: np.rint(1000 * t).astype(int), {"time_unit": "ms"}, 1000),
        (lambda t: t.map(lambda s: f"{1000 * s:.0f} ms"), {}, 1000),
        (lambda t: t.map(lambda s: f"2024-05-01T10:00:{s:06.3f}"), {}, "2024-05-01 10:00:01"),
        (lambda t: t.map(lambda s: f"2024-05-01T10:00:{s:06.3f}+02:00"), {}, "2024-05-01 10:00:01+02:00"),
        (lambda t: t.map(lambda s: f"10:00:{s:06.3f}"), {}, "10:00:01"),
        (lambda t: pd.Timestamp("2024-05-01") + pd.to_timedelta(t, "s"), {}, "2024-05-01 00:00:01"),
    ],
)
def test_a_timeline_is_in_the_columns_own_units(write, spec, second):
    frame = recordings(stamps(3))
    frame["t"] = write(frame.t)
    data = cut(frame, window="1s", **spec)
    about = read_new(frame, data.reading).about
    assert data.X.shape == (12, 1, 10)
    assert about["end"][0] == about["start"][1] == second


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"window": "2s"}, "--time-unit ms"),
        ({"window": 5, "rate": 10}, "--time-unit ms"),
        ({"window": "2s", "time": None, "drop": "t"}, "--time, or give the rate"),
        ({"window": "2 weeks"}, "a duration such as"),
        ({"window": 5, "rate": 0}, "above 0"),
    ],
)
def test_times_that_cannot_be_meant_are_refused(spec, message):
    with pytest.raises(UserError, match=message):
        cut(recordings(100.0 * np.arange(30)), **spec)


def test_days_stay_whole_and_a_time_of_day_runs_on_past_midnight():
    frame = recordings(np.arange(28))
    days = frame.assign(t=pd.Timestamp("2024-02-01") + pd.to_timedelta(frame.t, "D"))
    assert read_new(days, cut(days, window="7d").reading).about["end"][3] == "2024-02-29"
    night = frame.assign(t=(pd.Timestamp("23:59:50") + pd.to_timedelta(frame.t, "s")).dt.strftime("%H:%M:%S"))
    assert read_new(night, cut(night, window="20s").reading).about["end"][0] == "00:00:10"


def test_a_stated_rate_stands_in_for_a_time_column():
    frame = recordings(stamps(3)).drop(columns="t")
    reading = cut(frame, window="1s", time=None, rate=10).reading
    faster = read_new(recordings(stamps(3, 20)).drop(columns="t"), reading, rate=20)
    assert faster.about["start"].tolist() == [0, 1, 2] * 4
    np.testing.assert_allclose(faster.X[1, 0], np.sin(stamps(1, start=1)), atol=0.01)


@pytest.fixture
def day():
    """A reading, and a new recording whose label changes after 2.5 s and which has a gap after 6 s."""
    new = pd.DataFrame({"t": np.r_[stamps(6, 20), stamps(3, 20, start=100)]})
    new = new.assign(x=np.sin(new.t), kind=np.where(new.t < 2.5, "a", "b"))
    return cut(recordings(stamps(3)), window="1s").reading, new


def test_new_recordings_are_never_cut_by_their_labels(day):
    reading, new = day
    labelled, bare = read_new(new, reading), read_new(new.drop(columns="kind"), reading)
    np.testing.assert_array_equal(labelled.X, bare.X)
    assert labelled.timeline.frame().values.tolist()[1:4] == [
        ["X", 1, 2, "a"],
        ["X", 2, 3, ""],
        ["X", 3, 4, "b"],
    ]
    assert read_new(new, reading, stride="500ms").about["start"].tolist()[:3] == [0, 0.5, 1]


def test_segments_pass_over_a_lone_window_and_end_at_a_gap(day):
    cases, classes = read_new(day[1], day[0]), np.array(["a", "b"])
    is_b = np.array([0, 1, 0, 0, 1, 1, 1, 1, 1])
    scores = {"score_a": 0.95 - 0.6 * is_b, "score_b": 0.05 + 0.6 * is_b}
    segments = cases.timeline.segments(cases.about.assign(prediction=classes[is_b], **scores), classes)
    assert segments[["prediction", "start", "end", "n_windows"]].values.tolist() == [
        ["a", 0, 4, 4],
        ["b", 4, 6, 2],
        ["b", 100, 103, 3],
    ]
    assert segments["score_b"].tolist() == pytest.approx([0.2, 0.65, 0.65])


def test_a_reading_of_version_0_2_is_neither_cut_at_gaps_nor_resampled():
    frame = recordings(stamps(1.5), stamps(1.5, start=3600))
    reading = cut(frame, window=10).reading
    old = {key: reading[key] for key in ("window", "layout", "target", "group", "time", "kind", "columns")}
    np.testing.assert_array_equal(read_new(frame, old).X.ravel(), frame.x)


@pytest.mark.parametrize("names", [("kind", "value"), ("sensor", "reading"), ("what", "value")])
def test_a_row_for_each_channel(names):
    X = np.random.default_rng(0).normal(size=(4, 2, 6))
    rows = [(i, t, "xy"[j], X[i, j, t], "ab"[i % 2]) for i in range(4) for j in (1, 0) for t in range(6)]
    frame = pd.DataFrame(rows, columns=["id", "time", *names, "label"])
    data = load("t", {"data": frame, "case": "id", "time": "time"})
    assert data.columns == ("x", "y")
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(read_new(frame.drop(columns="label")[::-1], data.reading).X, X[::-1])


def test_channels_with_stamps_of_their_own_are_interpolated_in_time():
    slow, fast = recordings(stamps(3, 5, start=0.03)), recordings(stamps(3, 20))
    frame = pd.concat([slow.assign(sensor="slow"), fast.assign(sensor="fast")]).rename(columns={"x": "value"})
    data = cut(frame, window="1s", rate=20)
    assert data.columns == ("fast", "slow")
    np.testing.assert_allclose(data.X[1], np.sin([stamps(1, 20, start=1)] * 2), atol=0.01)


def test_fixed_columns_become_the_last_channels(said):
    frame = recordings(stamps(2))
    ages = frame.who.map({"p": 30, "q": 40, "r": 80}).where(frame.t == 0.5)
    frame = frame.assign(age=ages, hand=np.where(frame.who == "q", "left", "right"))
    data = cut(frame, window=10, keep=["age", "hand"])
    assert data.columns == ("x", "age", "hand=left", "hand=right")
    assert data.X[::2, 1:, 3].tolist() == [[30, 0, 1], [40, 1, 0], [80, 0, 1], [40, 0, 1]]
    new = read_new(frame.assign(hand="both", age=7), data.reading)
    assert new.X[0, 1:, 0].tolist() == [7, 0, 0]
    assert "never saw 'both'" in said(new)
