import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import solve_discrete_lyapunov, subspace_angles

import classlab
from classlab.contract import Systems, UserError

RIGHT_ANGLE = -np.log(1e-24)
martin = classlab.create("martin")


def random_systems(n, n_channels, order, seed=0, radius=0.9):
    random = np.random.default_rng(seed)
    A = random.normal(size=(n, order, order))
    A *= radius / np.abs(np.linalg.eigvals(A)).max(axis=1)[:, None, None]
    return Systems(A, random.normal(size=(n, n_channels, order)))


def in_another_basis(systems):
    T = np.random.default_rng(5).normal(size=systems.A.shape)
    return Systems(np.linalg.solve(T, systems.A @ T), systems.C @ T)


def observability(systems):
    blocks = [systems.C]
    for _ in range(250):
        blocks.append(blocks[-1] @ systems.A)
    return np.concatenate(blocks, axis=1)


def squared_oracle(first, second):
    columns = observability(second)
    return np.array(
        [[-2 * np.log(np.cos(subspace_angles(a, b))).sum() for b in columns] for a in observability(first)]
    )


@given(st.integers(1, 7), st.integers(1, 6), st.integers(0, 1000))
def test_matches_the_angles_between_observability_matrices(n_channels, order, seed):
    first, second = random_systems(3, n_channels, order, seed), random_systems(2, n_channels, order, seed + 1)
    assert_allclose(martin.pairwise(first, second) ** 2, squared_oracle(first, second), rtol=1e-6, atol=1e-9)


def test_repeated_eigenvalues_lose_no_accuracy():
    jordan = np.array([0.8 * np.eye(4) + np.eye(4, k=1) + gap * np.eye(4, k=-3) for gap in (0, 1e-12, 1e-8)])
    systems = in_another_basis(Systems(jordan, random_systems(3, 2, 4).C))
    assert_allclose(martin.pairwise(systems) ** 2, squared_oracle(systems, systems), atol=1e-7)


def test_barely_stable_systems_match_the_lyapunov_formula():
    systems = random_systems(2, 4, 3, radius=0.9999)
    A, C = np.zeros((6, 6)), np.hstack(systems.C)
    A[:3, :3], A[3:, 3:] = systems.A
    P = solve_discrete_lyapunov(A.T, C.T @ C)
    P11, P22, P12 = (np.linalg.slogdet(block)[1] for block in (P[:3, :3], P[3:, 3:], P[:3, 3:]))
    assert martin.pairwise(systems)[0, 1] ** 2 == pytest.approx(P11 + P22 - 2 * P12, rel=1e-7)


def test_every_route_gives_the_same_symmetric_matrix_across_tiles():
    systems = random_systems(300, 3, 2)
    distances = martin.pairwise(systems)
    assert_array_equal(distances, distances.T)
    assert not distances.diagonal().any()
    assert_allclose(martin.pairwise(systems, systems), distances, rtol=1e-9)
    assert_allclose(martin.pairwise(systems, systems[297:]), distances[:, 297:], rtol=1e-9)
    assert_allclose(martin.pairwise(systems[:1], martin.index(systems)), distances[:1], rtol=1e-9)
    assert_allclose(distances[298:, :2] ** 2, squared_oracle(systems[298:], systems[:2]))


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_basis_and_the_unit_do_not_matter(scale):
    systems = random_systems(8, 5, 3)
    changed = in_another_basis(Systems(systems.A, systems.C * scale))
    assert_allclose(martin.pairwise(changed, systems), martin.pairwise(systems), atol=1e-5)


def test_orthogonal_systems_are_far_apart_but_finite():
    A, C = random_systems(2, 4, 2).A, np.stack([np.eye(4)[:, :2], np.eye(4)[:, 2:]])
    assert martin.pairwise(Systems(A, C))[0, 1] ** 2 == pytest.approx(2 * RIGHT_ANGLE)


@pytest.mark.parametrize("hide", [lambda systems: systems, in_another_basis])
def test_unobservable_states_count_for_nothing(hide):
    small = random_systems(4, 3, 2)
    A, C = random_systems(4, 3, 3, seed=1, radius=0.3).A, np.zeros((4, 3, 3))
    A[:, 1:, 1:], A[:, 1:, 0], C[:, :, 1:], A[:, 0, 0] = small.A, 0, small.C, 0.5
    padded = hide(Systems(A, C))
    assert_allclose(martin.pairwise(padded), martin.pairwise(small), atol=1e-6)
    assert_allclose(martin.pairwise(padded, small), martin.pairwise(small), atol=1e-5)


def test_each_state_that_the_other_lacks_is_a_right_angle():
    small, large = random_systems(3, 5, 1), random_systems(3, 5, 3, seed=1)
    expected = squared_oracle(small, large) + 2 * RIGHT_ANGLE
    assert_allclose(martin.pairwise(small, large) ** 2, expected)
    assert_allclose(martin.pairwise(large, small) ** 2, expected.T)
    silent = Systems(np.zeros((2, 3, 3)), np.zeros((2, 5, 3)))
    assert_allclose(martin.pairwise(silent, large) ** 2, 3 * RIGHT_ANGLE)
    assert not martin.pairwise(silent, silent).any()


@pytest.mark.parametrize("radius", [1, 1.5, 1e6])
def test_unstable_systems_are_compared_at_radius_0_9_and_left_unchanged(radius):
    stable, unstable = random_systems(5, 4, 3), random_systems(5, 4, 3, radius=radius)
    unstable.A[0] = stable.A[0]
    unstable.A.flags.writeable = unstable.C.flags.writeable = False
    assert_allclose(martin.pairwise(unstable), martin.pairwise(stable), rtol=1e-8)


def test_systems_that_do_not_fit_are_refused():
    with pytest.raises(UserError, match=r"3 channels .* with 4"):
        martin.pairwise(random_systems(2, 3, 2), random_systems(2, 4, 2))
    with pytest.raises(UserError, match="do not fit"):
        martin.pairwise((np.zeros((2, 3, 3)), np.zeros((2, 4, 2))))
