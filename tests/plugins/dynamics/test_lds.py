import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import classlab
from classlab.contract import Shape, UserError
from classlab_dynamics.stability import capped


def lds(X, **parameters):
    return classlab.create("lds", **parameters).fit_transform(X)


def radius(A):
    return np.abs(np.linalg.eigvals(A)).max(axis=-1)


def in_output_space(A, C):
    """CCᵀ and CACᵀ, which the signs of the singular vectors leave alone."""
    return np.stack([C @ C.mT, C @ A @ C.mT], axis=-3)


def oracle(Y, order, max_radius=0.9):
    U, singular, Vt = np.linalg.svd(Y, full_matrices=False)
    rank = min(order, (singular > 1e-6 * singular[0]).sum())
    X = singular[:rank, None] * Vt[:rank]
    A = X[:, 1:] @ np.linalg.pinv(X[:, :-1], rtol=1e-10)
    return in_output_space(A * max_radius / max(radius(A), max_radius), U[:, :rank])


def assert_matches_oracle(X, order, **parameters):
    systems = lds(X, order=order, **parameters)
    expected = [oracle(Y, order, **parameters) for Y in X]
    assert_allclose(in_output_space(systems.A, systems.C), expected, rtol=1e-6, atol=1e-8)


def walks(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=-1)


@pytest.mark.parametrize(
    ("shape", "order"),
    [((70, 6, 20), 3), ((70, 60, 8), 2), ((5, 30, 40), 5), ((5, 40, 30), 4), ((3, 1, 50), 1)],
)
def test_matches_the_svd_and_pseudo_inverse(shape, order):
    assert_matches_oracle(walks(*shape), order)


@given(st.integers(1, 4), st.integers(4, 9), st.lists(st.integers(1, 9), min_size=1, max_size=6))
def test_matches_the_oracle_on_unequal_series_even_shorter_than_the_order(order, n_channels, lengths):
    X = [walks(n_channels, length, seed=case) for case, length in enumerate(lengths)]
    assert_matches_oracle(X, order, max_radius=0.7)


def test_matches_the_oracle_on_degenerate_windows():
    constant = np.arange(1.0, 6.0)[:, None] * np.ones(8)
    late_touch, constant_channel = constant.copy(), walks(5, 8)
    late_touch[0, -1] += 3
    constant_channel[2] = 7
    assert_matches_oracle(np.stack([constant, late_touch, constant_channel, walks(5, 2) @ walks(2, 8)]), 3)


def test_silence_and_centred_constants_have_no_states():
    for systems in lds(np.zeros((2, 3, 9))), lds(np.full((2, 3, 9), 0.1), centre=True):
        assert systems.C.shape == (2, 3, 2)
        assert not systems.A.any()
        assert not systems.C.any()


def test_centring_removes_each_channels_mean():
    X = walks(4, 5, 12) + 10
    systems = lds(X, centre=True)
    assert_allclose(
        in_output_space(systems.A, systems.C), [oracle(Y - Y.mean(axis=1)[:, None], 2) for Y in X], atol=1e-9
    )


@pytest.mark.parametrize("n_channels", [1, 2, 7])
def test_recovers_a_known_systems_eigenvalues(n_channels):
    A = np.array([[0.6, -0.5, 0], [0.5, 0.6, 0], [0, 0, -0.7]])
    states = np.stack([np.linalg.matrix_power(A, step) @ [1, 2, 3] for step in range(30)], axis=1)
    systems = lds([walks(n_channels, 3) @ states], order=3)
    assert systems.C.shape == (1, n_channels, 3)
    assert_allclose(np.poly(systems.A[0]), np.poly(A), atol=1e-8)


def test_unstable_dynamics_are_scaled_to_the_cap():
    X = walks(6, 4, 1) * 1.5 ** np.arange(12) + walks(6, 4, 12)
    assert_allclose(radius(lds(X, max_radius=0.8).A), 0.8)


def test_the_cap_is_exact_for_rotations_and_defective_matrices():
    A = np.array([[[0, -2], [2, 0]], [[2, 1], [0, 2]], [[0, 5], [0, 0]], [[0.1, 0], [0, 0.2]]])
    assert_allclose(capped(A, 0.5), A * np.array([0.25, 0.25, 1, 1])[:, None, None], rtol=1e-10)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_unit_does_not_matter(scale):
    X = walks(20, 6, 10)
    plain, scaled = lds(X, order=3), lds(X * scale, order=3)
    assert_allclose(in_output_space(scaled.A, scaled.C), in_output_space(plain.A, plain.C), atol=1e-9)


def test_a_case_does_not_depend_on_the_others_even_where_singular_values_tie():
    X = np.random.default_rng(0).poisson(0.1, (70, 6, 8)).astype(float)
    X.flags.writeable = False
    together = lds(X)
    for case in range(0, 70, 3):
        alone = lds(X[case : case + 1])
        assert_array_equal(alone.C[0], together.C[case])
        assert_allclose(alone.A[0], together.A[case], atol=1e-12)


def test_the_grid_holds_only_orders_that_the_series_can_fit():
    grids = [classlab.create("lds").tuning_grid(Shape.of(np.ones((2, 3, n)), 2)) for n in (1, 4)]
    assert [grid["order"] for grid in grids] == [[1], [1, 2, 3]]


def test_a_gap_is_refused_with_its_case_and_channel():
    X = walks(3, 2, 9)
    X[2, 1, 4] = np.nan
    with pytest.raises(UserError, match="Case 2, channel 1"):
        lds(X)
