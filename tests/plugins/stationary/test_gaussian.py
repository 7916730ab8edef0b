import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from classlab import UserError
from classlab_stationary.gaussian import Gaussian
from classlab_stationary.moments import moments


@given(st.integers(1, 12), st.lists(st.integers(1, 90), min_size=1, max_size=5), st.booleans())
def test_without_a_ridge_it_gives_numpys_moments_and_needs_no_fit(n_channels, lengths, equal):
    rng = np.random.default_rng(0)
    X = [1e6 + rng.normal(size=(n_channels, lengths[0] if equal else length)) for length in lengths]
    gaussians = Gaussian(ridge=0).transform(X)
    for case, mean, covariance in zip(X, gaussians.means, gaussians.covariances, strict=True):
        assert_allclose(mean, case.mean(axis=1), rtol=1e-14)
        assert_allclose(covariance, np.atleast_2d(np.cov(case, bias=True)), atol=1e-12)


def test_read_only_windows_are_described_like_their_copies():
    windows = sliding_window_view(np.random.default_rng(0).normal(size=(3, 30)), 8, axis=1).swapaxes(0, 1)
    expected = Gaussian().fit(windows.copy()).transform(windows.copy())
    assert_array_equal(Gaussian().fit_transform(windows).covariances, expected.covariances)


@pytest.mark.parametrize(
    "X", [[np.arange(6.0)[None], np.array([[1.0, 5.0]])], np.arange(12.0).reshape(2, 1, 6)]
)
def test_slices_come_series_by_series_and_a_short_series_repeats_its_steps(X):
    second = [1, 1, 5] if isinstance(X, list) else [6.5, 8.5, 10.5]
    assert_allclose(moments(X, 3).means.ravel(), [0.5, 2.5, 4.5, *second])


def test_the_ridge_is_a_share_of_the_median_variance_where_the_channel_varies():
    X = np.array([0, 0, 0, 0, 1, 2, 1000])[:, None, None] * np.array([-1.0, 1.0]) + 0.1
    assert_allclose(Gaussian(ridge=0.5).fit_transform(X).covariances[:5].ravel(), [2, 2, 2, 2, 3])


@pytest.mark.parametrize("length", [1, 3, 20])
def test_the_ridge_follows_each_channels_unit(length):
    X, units = np.random.default_rng(0).normal(size=(9, 3, length)), np.array([1e-6, 1, 1e6])
    scaled = Gaussian().fit_transform(X * units[:, None]).covariances
    assert_allclose(scaled / np.outer(units, units), Gaussian().fit_transform(X).covariances, atol=1e-12)


@pytest.mark.parametrize("constant", [slice(1), slice(None)])
def test_constant_channels_leave_the_covariances_positive_definite(constant):
    X = np.random.default_rng(0).normal(size=(7, 4, 3))
    X[:, constant] = 0.1
    assert np.linalg.eigvalsh(Gaussian().fit_transform(X).covariances).min() > 1e-4


def test_a_gap_is_found_in_overlapping_windows():
    recording = np.ones((3, 30))
    recording[1, 9] = np.nan
    with pytest.raises(UserError, match="Case 2, channel 1"):
        Gaussian().fit(sliding_window_view(recording, 8, axis=1).swapaxes(0, 1))
