import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import classlab
from classlab.contract import Facts, Shape, Transformer, UserError, take
from classlab_dynamics import codebook as module
from classlab_dynamics.windows import Windows

PAIRS = [("lds", "martin"), (None, "dtw"), ("channel_stats", "euclidean")]
LEARNING_PAIR = ("gaussian", "kl")


def codebook(**parameters):
    return classlab.create("codebook", **{"n_words": 6} | parameters)


def cut(case, window, stride):
    return [case[:, at : at + window] for at in range(0, max(case.shape[1] - window, 0) + 1, stride)]


class Spy(Transformer):
    """Describes a window by its first step, and keeps what it was fitted on."""

    facts = Facts(takes="series")

    def _fit(self, X, y):
        self.seen_ = self._transform(X), y

    def _transform(self, X):
        return np.array([window[:, 0] for window in X])


@given(st.lists(st.integers(1, 20), min_size=1, max_size=5), st.integers(1, 12), st.integers(1, 6))
def test_windows_are_the_plain_slices(lengths, window, stride):
    X = [np.random.default_rng(case).random((2, length)) for case, length in enumerate(lengths)]
    expected = [(case, piece.tolist()) for case, Y in enumerate(X) for piece in cut(Y, window, stride)]
    windows = Windows(X, window, stride)
    pieces = [piece.tolist() for block in windows.blocks() for piece in block]
    assert list(zip(windows.cases, pieces, strict=True)) == expected


def test_no_swap_improves_the_medoids_of_a_directed_distance():
    distances = np.random.default_rng(0).random((40, 40), dtype=np.float32) * (1 - np.eye(40, dtype="f4"))
    chosen = list(module.medoids(distances, 4, np.random.RandomState(0)))

    def cost(columns):
        return (distances[:, columns].min(axis=1) ** 2).sum()

    swaps = [cost([*chosen[:out], new, *chosen[out + 1 :]]) for out in range(4) for new in range(40)]
    assert len(chosen) == 4
    assert cost(chosen) <= min(swaps) + 1e-6


@pytest.mark.parametrize(("describe", "distance"), [*PAIRS, LEARNING_PAIR])
def test_histograms_count_each_windows_nearest_word(hums, describe, distance):
    X, _ = hums(12, lengths=(30, 17, 5))
    model = codebook(window=8, stride=3, describe=describe, distance=distance).fit(X[:8])
    for case, histogram in zip(X, model.transform(X), strict=True):
        windows = cut(case, 8, 3)
        descriptors = model.describe_.transform(windows) if describe else windows
        words = classlab.create(distance).pairwise(descriptors, model.words_).argmin(axis=1)
        assert_allclose(histogram, np.bincount(words, minlength=6) / len(windows))


@pytest.mark.parametrize(("describe", "distance"), PAIRS)
@pytest.mark.parametrize(("most_paired", "max_windows"), [(5000, 2000), (5000, 50), (10, 50)])
def test_precomputing_changes_nothing(hums, monkeypatch, describe, distance, most_paired, max_windows):
    monkeypatch.setattr(module, "_MOST_PAIRED_WINDOWS", most_paired)
    X, _ = hums(lengths=(40, 23, 6))
    train, test = np.split(np.random.default_rng(0).permutation(len(X)), [16])
    model = codebook(describe=describe, distance=distance, max_windows=max_windows)
    shared = model.precompute(X)
    assert (shared.distances is None) == (most_paired == 10)
    plain = model.fit(take(X, train)).transform(take(X, test))
    assert_array_equal(model.transform(shared[test]), plain)
    assert_array_equal(model.fit(shared[train]).transform(shared[test]), plain)


def test_a_descriptor_that_learns_sees_only_training_windows_with_their_labels():
    X, y = np.arange(6.0)[:, None, None] * np.ones((1, 2, 12)), np.array(list("abcdef"))
    model = codebook(describe=Spy(), distance="euclidean", stride=4)
    assert model.facts.precompute is None
    assert model.precompute(X) is None
    model.fit(X[:3], y[:3]).transform(X[3:])
    firsts, labels = model.describe_.seen_
    assert firsts[:, 0].tolist() == [0, 0, 1, 1, 2, 2]
    assert "".join(labels) == "aabbcc"
    assert not hasattr(model.describe, "seen_")


def test_fewer_distinct_windows_than_words_leave_columns_of_zeros():
    X = np.array([[1.0, 2], [2, 1], [0, 0]])[:, :, None] * np.ones(20)
    for n_words in 5, 50:
        model = codebook(n_words=n_words).fit(X)
        assert_array_equal(model.transform(X), np.eye(3, n_words))
        assert model.diagnostics() == {"words": 3}


def test_the_seed_decides_the_sample(hums):
    X, _ = hums()
    first, again, other = (codebook(max_windows=20, random_state=seed).fit_transform(X) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("describe", "distance"), [*PAIRS[:2], LEARNING_PAIR])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_unit_does_not_matter(hums, describe, distance, scale):
    X, _ = hums()
    model = codebook(describe=describe, distance=distance)
    assert_array_equal(model.fit_transform(X * scale), model.fit_transform(X))


def test_memory_does_not_hold_all_the_windows():
    X = np.random.default_rng(0).normal(size=(30, 4, 2000))
    model = codebook(window=512, stride=1, max_windows=100)
    model.fit_transform(X[:1, :, :512])
    assert model.precompute(X) is None
    tracemalloc.start()
    model.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 1489 * 4 * 512 * 8 / 5


@pytest.mark.parametrize(
    ("lengths", "windows"),
    [((3, 9), [4, 8]), ((4, 24), [8, 16]), ((100, 100), [8, 16]), ((5000, 5000), [64, 256])],
)
def test_the_windows_to_tune_grow_with_the_series(lengths, windows):
    assert codebook().tuning_grid(Shape.of([np.ones((1, n)) for n in lengths], 2))["window"] == windows


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"describe": "gaussian"}, "Martin compares systems data, but .* Gaussian gives gaussians"),
        ({"describe": None}, "null with dtw"),
        ({"describe": "unit_norm"}, "UnitNorm takes table"),
    ],
)
def test_parts_that_do_not_fit_are_refused(hums, parameters, message):
    with pytest.raises(UserError, match=message):
        codebook(**parameters).fit(hums()[0])
