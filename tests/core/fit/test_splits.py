from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.contract import Dataset
from classlab.splits import splits_of
from classlab.study.protocol import Protocol

SIZES = st.lists(st.integers(2, 30), min_size=2, max_size=6)


def data_of(sizes, n_groups=None, **fields):
    rng = np.random.default_rng(sum(sizes))
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes)).astype(str)
    units = None if n_groups is None else rng.permutation(np.arange(len(y)) % n_groups)
    return Dataset(
        np.zeros((len(y), 1)), y, groups=None if units is None else units.astype(str), units=units, **fields
    )


def splits(data, seed=0, **protocol):
    [block] = splits_of("data", data, Protocol.parse(protocol), seed)
    return [split.test for split in block.splits]


@given(SIZES, st.integers(2, 4))
def test_folds_test_each_case_once_and_share_out_each_class(sizes, n_folds):
    data = data_of(sizes)
    tests = splits(data, kind="cv", folds=n_folds, repeats=1)
    assert sorted(np.concatenate(tests)) == list(range(sum(sizes)))
    counts = np.array([np.bincount(data.codes[test], minlength=len(sizes)) for test in tests])
    assert np.ptp(counts, axis=0).max() <= 1


@given(SIZES, st.sampled_from([0.4, 0.5, 0.8]))
def test_holdout_gives_each_class_its_share_and_trains_on_all(sizes, fraction):
    data = data_of(sizes)
    for test in splits(data, train_fraction=fraction, repeats=3):
        counts = np.bincount(data.codes[test], minlength=len(sizes))
        assert (counts < sizes).all()
        assert np.abs(counts - (1 - fraction) * np.array(sizes)).max() < 2


@given(st.integers(5, 30), st.sampled_from(["holdout", "cv", "leave_one_out", "leave_one_group_out"]))
def test_no_group_falls_on_both_sides(n_groups, kind):
    data = data_of([20, 25, 30], n_groups)
    for test in splits(data, kind=kind):
        assert not set(data.units[test]) & set(np.delete(data.units, test))


@pytest.mark.parametrize("kind", ["holdout", "cv"])
def test_a_split_depends_on_the_seed_and_not_on_the_number_of_repeats(kind):
    data = data_of([20, 30])
    few, many, other = (splits(data, seed, kind=kind, repeats=n) for seed, n in [(0, 2), (0, 5), (1, 2)])
    assert all(map(np.array_equal, few, many))
    assert not np.array_equal(few[0], other[0])


def test_the_fixed_split_is_the_datas_own_and_may_not_part_a_group():
    assert splits(data_of([5, 5], n_train=7), kind="fixed")[0].tolist() == [7, 8, 9]
    with pytest.raises(UserError, match="in both the training and the test part"):
        splits(data_of([5, 5], 2, n_train=7), kind="fixed")


def in_time(labels, seed=0, **fields):
    """Rows in any order, with these labels in time."""
    order = np.random.default_rng(seed).permutation(len(labels))
    return Dataset(np.zeros((len(labels), 1)), np.array(labels, str)[order], order=order, **fields)


def sides(data, **protocol):
    [block] = splits_of("data", data, Protocol.parse(protocol), 0)
    return [(data.order[split.train], data.order[split.test]) for split in block.splits]


@given(st.integers(40, 200), st.integers(0, 3), st.sampled_from(["blocked", "forward"]))
def test_a_stretch_of_time_is_tested_with_a_gap_and_no_more_is_left_out(n, gap, kind):
    for train, test in sides(in_time(np.arange(n) % 2), kind=kind, gap=gap):
        assert np.ptp(test) == len(test) - 1
        before, after = range(test.min() - gap), range(test.max() + gap + 1, n)
        assert sorted(train) == [*before, *(after if kind == "blocked" else ())]


@pytest.mark.parametrize("kind", ["cv", "holdout", "leave_one_out"])
def test_no_protocol_shuffles_cases_that_are_in_time(kind):
    for train, test in sides(in_time(np.arange(100) % 2, gap=3), kind=kind):
        assert np.abs(train[:, None] - test).min() > 3
        assert len(train) >= 100 - len(test) - 12


def test_one_recording_for_each_class_is_cut_class_by_class():
    data = in_time(np.repeat([0, 1, 2], 30), gap=2)
    for train, test in sides(data, kind="blocked"):
        assert np.bincount(test // 30).tolist() == [6, 6, 6]
        assert np.abs(train[:, None] - test).min() > 2


def test_subjects_who_span_all_the_time_stay_whole():
    units = np.arange(120) % 20
    data = replace(in_time(np.arange(120) % 2), units=units, groups=units.astype(str))
    [block] = splits_of("data", data, Protocol.parse({"kind": "blocked"}), 0)
    for split in block.splits:
        assert len(split.train) == 96
        assert not set(units[split.train]) & set(units[split.test])
