import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh, subspace_angles
from scipy.optimize import approx_fprime

from classlab.contract import Shape, UserError
from classlab_stationary.moments import moments
from classlab_stationary.ssa import SSA
from classlab_stationary.subspace import Epochs, non_stationarity

SOLVERS = ["analytic", "optimised"]


def degrees(rows, others):
    return np.degrees(subspace_angles(rows.T, others.T).max())


def likelihood_objective(X, B):
    """The objective as published, for the basis of B's rows in which the mean covariance is I."""
    means = np.array([(B @ case).mean(axis=1) for case in X])
    covariances = np.array([np.cov(B @ case, bias=True) for case in X])
    inverse, means = np.linalg.inv(covariances.mean(axis=0)), means - means.mean(axis=0)
    return np.mean(
        [
            m @ inverse @ m - np.log(np.linalg.det(inverse @ c))
            for m, c in zip(means, covariances, strict=True)
        ]
    )


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("unequal", [False, True])
def test_it_finds_the_steady_sources_of_a_mixture(mixture, solver, unequal):
    X, steady = mixture(40, 600)
    X = [case[:, : 15 * index + 6] for index, case in enumerate(X)] if unequal else X
    assert degrees(SSA(3, solver).fit(X).components_, steady) < 3


def test_the_analytic_solver_solves_the_generalised_eigenproblem(mixture):
    X, _ = mixture(12, 15)
    means, covariances = X.mean(axis=2), np.array([np.cov(case, bias=True) for case in X])
    mean, covariance = means.mean(axis=0), covariances.mean(axis=0)
    S = means.T @ means / len(X) + (covariances @ np.linalg.inv(covariance) @ covariances).mean(axis=0) / 2
    _, vectors = eigh(S - np.outer(mean, mean) - covariance / 2, covariance)
    assert_allclose(abs(SSA(3, ridge=1e-9).fit(X).components_), abs(vectors.T[:3]), atol=1e-4)


def test_the_optimised_solver_reaches_a_minimum_below_the_analytic_solution(mixture):
    X, _ = mixture(12, 15)
    analytic, optimised = (SSA(2, solver, ridge=1e-9).fit(X).components_ for solver in SOLVERS)
    nudges = np.random.default_rng(0).normal(scale=1e-3, size=(20, *optimised.shape))
    least = likelihood_objective(X, optimised)
    assert least < likelihood_objective(X, analytic) - 1e-3
    assert least < min(likelihood_objective(X, optimised + nudge) for nudge in nudges)


def test_the_objective_and_its_gradient(mixture):
    X, _ = mixture(8, 20)
    epochs = Epochs.of(moments(X), np.full(8, 20), np.eye(5))
    B = np.random.default_rng(1).normal(size=(2, 5))
    value, gradient = non_stationarity(B, epochs)
    assert value == pytest.approx(likelihood_objective(X, B @ epochs.whitening))
    slopes = approx_fprime(B.ravel(), lambda flat: non_stationarity(flat.reshape(2, 5), epochs)[0])
    assert_allclose(gradient.ravel(), slopes, atol=1e-5)


def test_a_single_recording_is_sliced_into_enough_epochs(mixture):
    X, steady = mixture(4, 4000)
    assert degrees(SSA(3).fit([np.hstack(X)]).components_, steady) < 5


def test_the_sources_do_not_depend_on_the_channels_units(mixture):
    X, _ = mixture(10, 30)
    scaled = (X + 100) * np.array([1e-6, 1e6, 1, 1e6, 1e-6])[:, None]
    assert_allclose(abs(SSA(3).fit_transform(scaled)), abs(SSA(3).fit_transform(X)), atol=1e-7)


@pytest.mark.parametrize("solver", SOLVERS)
def test_constant_and_copied_channels_are_not_taken_for_sources(mixture, solver):
    X, steady = mixture(40, 300)
    padded = np.concatenate([X, np.full_like(X[:, :1], 0.1), 2 * X[:, :1]], axis=1)
    found = SSA(3, solver).fit_transform(padded)
    assert degrees(np.hstack(found), np.hstack(steady @ X)) < 5


def test_sources_that_the_data_lack_are_zero():
    X = np.random.default_rng(0).normal(size=(6, 1, 9)).repeat(3, axis=1)
    assert_allclose(SSA(2).fit_transform(X).std(axis=(0, 2)), [1, 0], atol=0.2)


def test_unequal_series_are_projected_one_by_one(mixture):
    X, _ = mixture(6, 12)
    ssa = SSA().fit(X)
    short, long = ssa.transform([X[0, :, :5], X[1]])
    assert_allclose(short, ssa.transform(X)[0, :, :5])
    assert_allclose(long, ssa.transform(X)[1])


def test_more_sources_than_channels_are_refused(mixture):
    X, _ = mixture(6, 12)
    assert "from 1 to 5" in SSA(6).refusal(Shape.of(X, 2))
    assert SSA(5).refusal(Shape.of(X, 2)) is None
    with pytest.raises(UserError, match="from 1 to 5"):
        SSA(6).fit(X)


@pytest.mark.parametrize(
    ("n_channels", "grid"), [(1, [1]), (2, [1]), (6, [5, 4, 3, 2]), (60, [50, 40, 30, 20])]
)
def test_the_grid_follows_the_channels(n_channels, grid):
    assert SSA().tuning_grid(Shape(9, 2, 99, n_channels))["n_stationary"] == grid
