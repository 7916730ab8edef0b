import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.contract import Shape, smallest
from classlab.store.model_file import dumps, loads
from classlab_neighbors.dtw import DTW

seeds = st.integers(0, 2**32 - 1)
windows = st.sampled_from([0.0, 0.1, 0.3, 0.6, 1.0])
longest = st.sampled_from([1, 4, 12])


def slow_dtw(a, b, window):
    n, m = a.shape[1], b.shape[1]
    radius = max(int(window * max(n, m)), abs(n - m))
    costs = ((a[:, :, None] - b[:, None, :]) ** 2).sum(axis=0).tolist()
    table = {(-1, -1): 0.0}
    for i in range(n):
        for j in range(m):
            if abs(i - j) <= radius:
                before = (i - 1, j), (i, j - 1), (i - 1, j - 1)
                table[i, j] = costs[i][j] + min(table.get(cell, np.inf) for cell in before)
    return table[n - 1, m - 1]


def walks(rng, n_cases, most, equal, n_channels=2):
    lengths = [most] * n_cases if equal else rng.integers(1, most + 1, n_cases)
    return [rng.normal(size=(n_channels, length)).cumsum(axis=1) for length in lengths]


def test_a_case_worked_by_hand():
    a, b = np.array([[[0.0, 2, 2, 5]]]), np.array([[[0.0, 0, 2, 4]]])
    assert DTW().pairwise(a, b) == 1
    assert DTW(window=0).pairwise(a, b) == 5


@given(seeds, windows, longest, st.booleans(), st.sampled_from([(3, 35), (35, 2), (1, 1)]), st.integers(1, 5))
def test_the_matrix_follows_the_recurrence(seed, window, most, equal, sizes, n_channels):
    rng = np.random.default_rng(seed)
    A, B = (walks(rng, n_cases, most, equal, n_channels) for n_cases in sizes)
    expected = [[slow_dtw(a, b, window) for b in B] for a in A]
    np.testing.assert_allclose(DTW(window).pairwise(A, B), expected, rtol=1e-12)


@given(seeds, windows, longest, st.booleans())
def test_symmetry_and_identity_are_exact(seed, window, most, equal):
    X = walks(np.random.default_rng(seed), 70, most, equal)
    whole = DTW(window).pairwise(X, X)
    np.testing.assert_array_equal(whole, whole.T)
    np.testing.assert_array_equal(DTW(window).pairwise(X), whole)
    assert not whole.diagonal().any()


@pytest.mark.parametrize("whole_numbers", [False, True], ids=["distinct", "tied"])
@given(seeds, windows, st.sampled_from([1, 4, 40]), st.booleans(), st.sampled_from([1, 3, 40, 500]))
def test_pruning_changes_no_neighbour(whole_numbers, seed, window, most, equal, k):
    X = walks(np.random.default_rng(seed), 130, most, equal)
    X = [case.round() for case in X] if whole_numbers else X
    A, B = X[:30], X[25:]
    expected = smallest(DTW(window).pairwise(A, B), min(k, len(B)))
    np.testing.assert_array_equal(DTW(window).nearest(A, B, k), expected)


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_and_level_cost_no_accuracy(scale, offset):
    X = np.array(walks(np.random.default_rng(0), 10, 20, True, n_channels=30))
    np.testing.assert_allclose(DTW().pairwise(X * scale + offset), DTW().pairwise(X) * scale**2, rtol=1e-8)


def test_memory_grows_with_the_length_not_its_square():
    X = np.random.default_rng(0).normal(size=(2, 1, 4000))
    DTW().pairwise(X[..., :5])
    tracemalloc.start()
    DTW().pairwise(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8e6  # One table would take 128 MB.


def test_read_only_and_strided_arrays_are_accepted():
    X = np.random.default_rng(0).normal(size=(6, 1, 20))
    X.flags.writeable = False
    np.testing.assert_array_equal(DTW().pairwise(X), DTW().pairwise(X[::-1].copy())[::-1, ::-1])
    np.testing.assert_array_equal(DTW().pairwise(X[..., ::2]), DTW().pairwise(X[..., ::2].copy()))


def test_bad_input_is_refused():
    X = np.zeros((3, 2, 5))
    with pytest.raises(UserError, match="2 and 1 channels"):
        DTW().pairwise(X, X[:, :1])
    with pytest.raises(ValueError, match="window"):
        DTW(window=5).pairwise(X)
    X[2, 1, 3] = np.nan
    with pytest.raises(UserError, match="Case 2, channel 1"):
        DTW().pairwise(X)


def test_the_grid_skips_windows_narrower_than_a_step():
    assert DTW().tuning_grid(Shape(50, 2, 15, 1, 15, 15))["window"] == [0.0, 0.1, 0.2, 0.5, 1.0]


def test_numba_is_imported_only_to_warp():
    script = """
import sys, classlab
classlab.create("knn", distance="dtw").facts
classlab.create("knn").fit([[0], [1]], [0, 1]).predict([[1]])
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("steps", lambda steps: steps[1:]),
        ("steps", lambda steps: steps[..., 1:]),
        ("starts", np.negative),
        ("lengths", lambda lengths: np.r_[1000, lengths[1:]]),
        ("lengths", lambda lengths: np.r_[0, lengths[1:]]),
        ("order", lambda order: order + 1),
        ("order", lambda order: order[1:]),
    ],
)
def test_a_saved_index_is_checked_before_a_kernel_reads_it(name, damage):
    index = DTW().index([np.zeros((2, 3 + case % 5)) for case in range(37)])
    assert len(loads(dumps(index))) == 37
    with pytest.raises(ValueError, match="fit together"):
        loads(dumps(replace(index, **{name: damage(getattr(index, name))})))
