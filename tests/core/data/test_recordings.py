import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.data import load

LONG = {"target": "kind", "case": "trial", "time": "t"}


def long_table(series, labels):
    frames = (
        pd.DataFrame({"trial": f"c{i}", "t": range(len(x[0])), "x": x[0], "y": x[1]})
        for i, x in enumerate(series)
    )
    return pd.concat(
        [f.assign(kind=label) for f, label in zip(frames, labels, strict=True)], ignore_index=True
    )


@pytest.fixture
def series():
    return list(np.random.default_rng(0).normal(size=(4, 2, 12)))


@given(st.lists(st.integers(3, 12), min_size=2, max_size=5), st.integers(0, 9))
def test_a_long_table_gives_back_its_series_in_any_order_of_rows(lengths, seed):
    series = [np.random.default_rng(i).normal(size=(2, n)) for i, n in enumerate(lengths)]
    labels = ["ab"[i % 2] for i in range(len(series))]
    frame = long_table(series, labels).sample(frac=1, random_state=seed).astype({"t": str})
    data = load("t", {"data": frame} | LONG)
    for case, label, name in zip(data.X, data.y, frame.trial.unique(), strict=True):
        np.testing.assert_array_equal(case, series[int(name[1:])])
        assert label == labels[int(name[1:])]
    assert isinstance(data.X, list) == (len(set(lengths)) > 1)


@pytest.mark.parametrize("clock", ["2024-01-{} 10:00", "{}/3/2024", "{}:05", "0:{:02}.5", "{} ms", "{},5"])
def test_times_sort_by_value(series, clock):
    frame = long_table(series, "abab")
    frame = frame.assign(t=[clock.format(t + 5) for t in frame.t]).sort_values(
        ["trial", "t"], ascending=[True, False]
    )
    np.testing.assert_array_equal(load("t", {"data": frame} | LONG).X, series)


def test_case_numbers_may_start_again_in_each_group(series):
    frame = long_table(series, "abab").assign(
        trial=np.repeat([1, 2, 1, 2], 12), who=np.repeat(["p", "q"], 24)
    )
    data = load("t", {"data": frame, "group": "who"} | LONG)
    np.testing.assert_array_equal(data.X, series)
    assert data.groups.tolist() == list("ppqq")
    with pytest.raises(UserError, match=r"row 24 has the same case and 't' as .*row 0.*--group"):
        load("t", {"data": frame} | LONG)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("kind", "b", "'c0' has two labels"),
        ("t", None, "row 3 has no 't'"),
        ("trial", None, "row 3 has no 'trial'"),
    ],
)
def test_faults_in_a_long_table(series, column, value, message):
    frame = long_table(series, "abab")
    frame.loc[3, column] = value
    with pytest.raises(UserError, match=message):
        load("t", {"data": frame} | LONG)


def test_a_label_may_be_on_one_row_and_a_case_with_none_is_left_out(series):
    frame = long_table(series, "abab")
    frame = pd.concat([frame.assign(kind=frame.kind.where(frame.t == 0)), pd.DataFrame({"trial": ["Total"]})])
    np.testing.assert_array_equal(load("t", {"data": frame} | LONG).X, series)


def test_only_signals_become_channels(series, said):
    frame = long_table(series, "abab").assign(code=np.repeat([1, 2, 1, 2], 12), note="fine", n=range(48))
    data = load("t", {"data": frame, "target": "kind", "case": "trial"})
    assert data.columns == ("x", "y")
    assert all(f"{name!r}" in said(data, "notice") for name in ["t", "code", "note", "n"])


def test_gaps_are_interpolated_and_padding_is_cut(said):
    nan = np.nan
    X = np.array([[[nan, 1, nan, 5, nan], [0, np.inf, 2, nan, nan]], np.ones((2, 5))])
    data = load("t", {"X": X, "y": ["a", "b"]})
    assert data.X[0].tolist() == [[1, 1, 3, 5], [0, 1, 2, 2]]
    assert "Filled 4 missing values" in said(data, "notice")
    assert np.isnan(X[0, 0, 0])


def test_an_empty_channel_is_refused_with_its_case(series):
    series[2][1] = np.nan
    with pytest.raises(UserError, match="'c2' has no values in its channel 'y'"):
        load("t", {"data": long_table(series, "abab")} | LONG)


@given(st.lists(st.integers(1, 14), min_size=2, max_size=5), st.integers(1, 6), st.integers(1, 6))
def test_windows_never_cross_a_change_of_label(lengths, window, stride):
    run = np.repeat(np.arange(len(lengths) + 2), [6, 7, *lengths])
    x, labels = np.random.default_rng(0).normal(size=len(run)), np.array(["a", "b", ""])[run % 3]
    data = load("t", {"X": x[:, None], "y": labels, "window": window, "stride": stride})
    starts = [
        start
        for r in np.unique(run[labels != ""])
        for start in np.flatnonzero(run == r)[::stride]
        if start + window <= np.flatnonzero(run == r)[-1] + 1
    ]
    assert data.X[:, 0].tolist() == [x[start : start + window].tolist() for start in starts]
    assert data.y.tolist() == labels[starts].tolist()
    if data.order is None:  # Otherwise a class has just one recording.
        assert data.units.tolist() == pd.factorize(run[starts])[0].tolist()


def test_the_windows_of_one_recording_form_a_group(series):
    frame = long_table(series, "abab").assign(kind=np.tile(np.repeat(["a", "b"], 6), 4))
    assert (
        load("t", {"data": frame, "window": 3} | LONG).groups.tolist()
        == np.repeat(frame.trial.unique(), 4).tolist()
    )
    assert load("t", {"X": series, "y": list("abab"), "window": 6}).units.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_clock_that_starts_again_starts_a_new_recording(series):
    frame = long_table(series, "aabb").drop(columns="trial")
    data = load("t", {"data": frame, "target": "kind", "time": "t", "window": 8})
    np.testing.assert_array_equal(data.X, np.array(series)[:, :, :8])


def test_a_window_that_fits_nowhere(series):
    with pytest.raises(UserError, match="longest stretch with one label has 12"):
        load("t", {"X": series, "y": list("abab"), "window": 13})
