"""Known truths: dependent cases are found by their values, and independent ones are left alone."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.neighbors import KNeighborsClassifier

from classlab import UserError
from classlab.cli.parser import parse
from classlab.cli.request import studies_of
from classlab.data import load, read_new
from classlab.splits import default_protocol, splits_of

SHIPPED = Path(__file__).parents[3] / "conf" / "dataset"
SUBJECT = np.arange(160) // 4
DATES = pd.date_range("2024-01-01", periods=400)


def audited(frame, **spec):
    return load("t", {"data": frame, "target": "kind"} | spec)


def table(X, y, **columns):
    return pd.DataFrame(columns).join(pd.DataFrame(X).add_prefix("x"), how="outer").assign(kind=y)


def visits(of=SUBJECT, sd=0.5, seed=0, **columns):
    """Noise: each subject has a label, and a place of its own that says nothing of the label."""
    rng, n = np.random.default_rng(seed), of.max() + 1
    X = rng.normal(size=(n, 6))[of] + sd * rng.normal(size=(len(of), 6))
    return table(X, rng.permutation(np.arange(n) % 2)[of], **columns)


def days(memory=0.9, **columns):
    """Noise: labels in runs of 10 days, and features that remember the day before."""
    rng = np.random.default_rng(0)
    X = lfilter([1], [1, -memory], rng.normal(size=(400, 8)), axis=0)
    return table(X, rng.permutation(np.arange(40) % 2).repeat(10), **columns)


def splits(data):
    return splits_of("t", data, default_protocol(data), 0)[0].splits


def score(data):
    X, model = np.asarray(data.X).reshape(len(data.y), -1), KNeighborsClassifier(1)
    return np.mean(
        [model.fit(X[s.train], data.y[s.train]).score(X[s.test], data.y[s.test]) for s in splits(data)]
    )


def same_parts(a, b):
    return pd.factorize(np.asarray(a))[0].tolist() == pd.factorize(np.asarray(b))[0].tolist()


NAMES = {
    "text": [f"p{i}" for i in SUBJECT],
    "numbers": SUBJECT + 1,
    "scattered": SUBJECT * 7919 % 10007,
    "stem": [f"S{i // 4:02}_{i % 4}" for i in range(160)],
    "letter": [f"{i // 4}{'abcd'[i % 4]}-left" for i in range(160)],
    "middle": [f"scan{i}_m{i // 4}.png" for i in range(160)],
}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("names", NAMES)
def test_subjects_are_found_however_they_are_named(names, shuffled):
    frame = (
        visits(anything=NAMES[names]).sample(frac=1, random_state=0)
        if shuffled
        else visits(anything=NAMES[names])
    )
    data = audited(frame.reset_index(drop=True))
    assert same_parts(data.units, SUBJECT[frame.index])
    assert same_parts(data.groups, data.units)
    assert data.safeguard.grouped_by == "anything"
    assert "anything" not in data.columns


def noisy_samples():
    rng = np.random.default_rng(0)
    return table(rng.normal(size=(200, 2)), np.arange(200) // 100, n=rng.integers(1, 9, 200).cumsum())


@pytest.mark.parametrize(
    ("frame", "option"),
    [
        (visits(who=NAMES["scattered"]).rename(columns={"who": "a b"}), "--keep 'a b'"),
        (visits(sd=0.3, who=NAMES["stem"]), "--independent"),
        (visits(np.arange(300) % 150, sd=0.001), "--independent"),
        (days(when=DATES), "--independent"),
        (days(when=1.7e9 + 60.5 * np.arange(400)), "--independent --keep when"),
        (noisy_samples(), "--keep n"),
    ],
)
def test_noise_scores_as_chance_and_the_option_gives_the_careless_reading(frame, option, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    data = load("t", {"path": path, "target": "kind"})
    assert data.safeguard.option == option
    careless = data.safeguard.careless
    assert score(data) < 0.65 < 0.85 < score(careless)
    [study] = studies_of(parse(["--data", str(path), "--target", "kind", *shlex.split(option)])[1])
    overruled = load("t", study.config["dataset"]["t"])
    assert (overruled.units, overruled.order, overruled.safeguard) == (None, None, None)
    np.testing.assert_array_equal(overruled.X, careless.X)
    new = frame.drop(columns="kind").filter(like="x")
    np.testing.assert_allclose(read_new(new, data.reading).X, data.X)


def test_a_subject_is_found_by_its_labels_alone():
    assert same_parts(audited(visits(sd=100, who=NAMES["text"])).units, SUBJECT)


@pytest.mark.parametrize("n", [5, 10])
def test_a_subject_who_gives_every_class_is_found_by_likeness(n):
    of = np.arange(160) * n // 160
    frame = visits(of, sd=0.3, who=[f"p{i}" for i in of]).assign(kind=np.arange(160) % 2)
    assert same_parts(audited(frame).units, of)


def test_dropping_the_column_or_making_it_the_index_hides_no_subject():
    frame = visits(who=NAMES["text"])
    for data in audited(frame, drop="who"), audited(frame.set_index("who")):
        assert same_parts(data.units, SUBJECT)
        assert data.safeguard.option == "--independent"


def test_the_coarsest_subject_wins_and_its_age_stays_a_feature():
    age = np.random.default_rng(1).integers(20, 60, 40)[SUBJECT]
    frame = visits(sd=0.2, age=age, visit=[f"v{i // 2}" for i in range(160)], who=NAMES["text"])
    assert (data := audited(frame)).safeguard.grouped_by == "who"
    assert data.columns[:2] == ("age", "x0")


def test_cases_with_no_subject_stand_alone():
    data = audited(visits(who=[None] * 8 + NAMES["text"][8:]))
    assert np.bincount(data.units).tolist() == [1] * 8 + [4] * 38


def test_a_fixed_test_part_that_shares_subjects_is_used_and_cautioned(tmp_path, said):
    frame = visits(who=NAMES["text"])
    frame[::2].to_csv(tmp_path / "a.csv", index=False)
    frame[1::2].to_csv(tmp_path / "b.csv", index=False)
    data = load("t", {"path": tmp_path / "a.csv", "test_path": tmp_path / "b.csv", "target": "kind"})
    assert splits(data)[0].test.tolist() == list(range(80, 160))
    assert "80 share their 'who' with training cases" in said(data, "caution")
    assert (data.units.max(), data.safeguard) == (39, None)


def test_a_folders_file_names_show_its_subjects(tmp_path):
    rng = np.random.default_rng(0)
    for subject, shape in enumerate(rng.normal(size=(12, 30, 2))):
        (folder := tmp_path / "ab"[subject % 2]).mkdir(exist_ok=True)
        for take in range(3):
            np.savetxt(folder / f"p{subject}_{take}.csv", shape + rng.normal(size=(30, 2)), delimiter=",")
    assert np.bincount(load("t", {"path": tmp_path}).units).tolist() == [3] * 12


def test_near_copies_are_found_among_many_cases_and_despite_gaps():
    of = np.arange(3000) % 2000
    frame = visits(of, sd=0.002, age=of * 7 % 50)
    frame.loc[::9, "x0"] = np.nan
    assert same_parts((data := audited(frame)).units, of)
    assert "age" in data.columns


@pytest.mark.parametrize("seed", range(12))
def test_independent_cases_are_left_alone(seed):
    rng, n = np.random.default_rng(seed), (60, 200, 700)[seed % 3]
    X, y = rng.normal(size=(n, 1 + seed)), rng.integers(2, size=n)
    frame = table(
        X + y[:, None],
        y,
        age=(50 + 8 * X[:, 0] + 9 * y).round(),
        rooms=rng.poisson(3, n),
        garden=rng.integers(2, size=n),
        town=rng.choice(list("abcdefghijkl"), n),
        date=rng.choice(DATES, n),
    )
    data = audited(frame.sort_values(["kind", "age", "town", "date"][seed % 4]))
    assert (data.safeguard, data.units, data.order) == (None, None, None)
    assert data.columns[:4] == ("age", "rooms", "garden", "town")


def test_a_score_that_the_label_is_a_threshold_of_is_no_subject(said):
    mark = np.random.default_rng(0).integers(20, size=160)
    data = audited(visits(np.arange(160), mark=mark).assign(kind=mark > 9))
    assert data.safeguard is None
    assert "from 'mark' alone" in said(data, "caution")


@pytest.mark.parametrize("when", [DATES, DATES.strftime("%d.%m.%Y"), DATES.strftime("%Y%m%d").astype(int)])
def test_dates_order_cases_that_drift_even_in_a_shuffled_file(when):
    frame = days(when=when).sample(frac=1, random_state=0)
    assert audited(frame.reset_index(drop=True)).order.tolist() == frame.index.tolist()
    assert audited(frame, keep="when").order is None
    assert audited(days(memory=0, when=when)).order is None


def test_alike_neighbours_alone_are_asked_about(said):
    data = audited(days())
    assert (data.order, data.units) == (None, None)
    assert "protocol=blocked" in said(data, "caution")


def test_the_users_order(trees):
    frame = trees.assign(week=np.arange(60) * 7 % 20 * 1.5)
    data = audited(frame, order="Week")
    assert data.order.tolist() == (np.arange(60) * 7 % 20).tolist()
    assert (data.columns, data.safeguard) == (("a", "b", "c"), None)
    assert "week" in audited(frame, order="week", keep="week").columns
    assert (
        audited(frame.assign(week=[f"{2000 + i}-Q1" for i in data.order]), order="week").order.tolist()
        == data.order.tolist()
    )
    with pytest.raises(UserError, match="row 3 has no 'week'"):
        audited(frame.assign(week=frame.week.mask(frame.index == 3)), order="week")
    with pytest.raises(UserError, match="dates or numbers"):
        audited(frame.assign(week=trees.kind), order="week")


ROW = np.arange(1200)
COUNTERS = {
    "clock": ROW // 60 * 100 + ROW % 60 / 50,
    "jittery": np.random.default_rng(0).uniform(0.5, 1.5, 1200).cumsum(),
    "seconds": ROW // 7,
    "wrapping": ROW % 256,
    "trial": ROW // 30 % 8,
}


@pytest.mark.parametrize("counter", COUNTERS)
def test_counters_among_channels_are_left_out_and_signals_are_not(counter):
    rng = np.random.default_rng(0)
    signals = {
        "walk": rng.normal(size=1200).cumsum(),
        "ramp": ROW % 60 * (1 + ROW // 600),
        "on": ROW % 60 > 20,
    }
    frame = pd.DataFrame({"take": ROW // 60, "q": COUNTERS[counter], **signals, "kind": ROW // 600})
    data = audited(frame, case="take")
    assert (data.columns, data.safeguard.option) == (tuple(signals), "--keep q")
    assert data.safeguard.careless.columns == audited(frame, case="take", keep="q").columns == ("q", *signals)


@pytest.mark.parametrize("stride", [5, 7, 20])
def test_one_recording_for_each_class_is_tested_in_stretches_that_share_no_step(stride, said):
    steps = np.random.default_rng(0).normal(size=1200)
    data = audited(pd.DataFrame({"v": steps, "kind": ROW // 400}), window=20, stride=stride)
    assert "one stretch of time" in said(data, "caution")
    for split in splits(data):
        assert not np.isin(data.X[split.test], data.X[split.train]).any()
        assert set(data.y[split.train]) == set(data.y[split.test]) == {"0", "1", "2"}


@pytest.mark.parametrize(
    "leak",
    [
        lambda t: t.assign(p=t.index % 3 == 0, q=t.index % 3 == 1, kind=t.index % 3),
        lambda t: t.assign(p=t.x0 > 0, q=t.x1 > 0, kind=(t.x0 > 0) ^ (t.x1 > 0)),
        lambda t: t.rename(columns={"x0": "p", "x1": "q"}).assign(kind=t.x0 + 0.7 * t.x1 > 0.3),
    ],
)
def test_a_few_columns_that_spell_out_the_label_are_named(leak, said):
    frame = visits(np.arange(300))
    assert "from 'p', 'q' together" in said(audited(leak(frame)), "caution")
    assert not said(audited(leak(frame).assign(kind=frame.kind)), "caution")


@given(st.integers(0, 10**6), st.integers(4, 70), st.sets(st.integers(0, 8), min_size=1))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_mix_of_awkward_columns_upsets_the_audit(seed, n, chosen):
    rng, row = np.random.default_rng(seed), np.arange(n)
    columns = [row // 3, row * 3, np.zeros(n), row * 1e148, DATES[row // 2], rng.normal(size=n)]
    columns += [[f"s{i // 2}_{i}" for i in row], [f"s{i // 3}" for i in row], 1.6e9 + row // 9]
    frame = pd.DataFrame({f"c{j}": columns[j] for j in chosen})
    frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0.05, 0.9]))
    data = audited(frame.assign(last=rng.normal(size=n), kind=row // rng.choice([1, 2, 3]) % 2))
    assert all(len(split.train) and len(split.test) for split in splits(data))


def takes():
    """Noise: 10 subjects with 4 recordings each, which share their subject's level and label."""
    rng, take = np.random.default_rng(0), np.arange(1600) // 40
    v = 3 * rng.normal(size=10)[take // 4] + rng.normal(size=1600)
    return pd.DataFrame({"take": take, "who": [f"p{i // 4}" for i in take], "v": v, "kind": take // 4 % 2})


@pytest.mark.parametrize(("window", "size"), [(None, 4), (10, 16)])
def test_the_subjects_of_series_and_of_windows_are_found(window, size):
    data = audited(takes(), case="take", window=window)
    assert (data.safeguard.grouped_by, np.bincount(data.units).tolist()) == ("who", [size] * 10)


def test_a_counter_among_channels_is_not_asked_of_new_cases():
    frame = takes().drop(columns="who")
    data = audited(frame.assign(packet=frame.index), case="take")
    np.testing.assert_array_equal(read_new(frame.drop(columns="kind"), data.reading).X, data.X)


@pytest.mark.parametrize("name", sorted(path.stem for path in SHIPPED.glob("*.yaml")))
def test_the_shipped_data_sets_keep_their_splits(name, data_folder):
    data = load(name, studies_of(parse([f"dataset={name}"])[1])[0].config["dataset"][name])
    assert (data.safeguard, data.order) == (None, None)
    assert not any("overrule" in note.text for note in data.notes)
