"""Every classifier of the plugin, with its defaults, on the data that breaks covariances."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from classlab.contract import UserError
from classlab_stationary.ssa_kernel import SSAKernel
from classlab_stationary.ssa_kl import SSAKL

pytestmark = pytest.mark.parametrize(
    "model", [SSAKL(), SSAKL(solver="optimised", restarts=0), SSAKernel()], ids=repr
)

CHANGES = {
    "one channel": lambda X: X[:, :1],
    "one step": lambda X: X[..., :1],
    "two steps": lambda X: X[..., :2],
    "unequal": lambda X: [case[:, : 1 + index] for index, case in enumerate(X)],
    "constant channels": lambda X: np.concatenate([X, np.full((len(X), 9, 24), 0.1)], axis=1),
    "copied channels": lambda X: X[:, [0, 0, 0, 0, 1]],
    "constant series": lambda X: X[..., :1].repeat(9, axis=2),
    "wide": lambda X: X.reshape(len(X), -1, 3),
    "integers": lambda X: X.astype(int),
}


@pytest.fixture
def problem():
    y = np.arange(24) % 2
    return np.random.default_rng(0).normal(size=(24, 4, 24)) * (1 + y[:, None, None]) + 12 * y[
        :, None, None
    ], y


@pytest.mark.parametrize("change", CHANGES)
def test_plain_classes_stay_apart(model, problem, change):
    X, y = CHANGES[change](problem[0]), problem[1]
    fitted = clone(model).fit(X[:16], y[:16])
    assert np.isfinite(fitted.class_scores(X)).all()
    assert fitted.score(X[16:], y[16:]) >= 7 / 8


def test_scores_do_not_depend_on_units_or_on_the_other_cases(model, problem):
    X, y = problem
    expected = clone(model).fit(X[:16], y[:16]).class_scores(X[16:])
    scaled = (X + 50) * np.array([1e-6, 1e6, 1, 1e6])[:, None]
    before = scaled.copy()
    fitted = clone(model).fit(scaled[:16], y[:16])
    assert_allclose([fitted.class_scores(case[None])[0] for case in scaled[16:]], expected, rtol=1e-3)
    assert_array_equal(scaled, before)


def test_one_case_a_class_or_nothing_but_zeros_gives_finite_scores(model, problem):
    X, y = problem
    assert np.isfinite(clone(model).fit(X[:2], y[:2]).class_scores(X)).all()
    assert np.isfinite(clone(model).fit(0 * X, y).class_scores(X)).all()


def test_a_gap_is_refused_with_its_place(model, problem):
    X, y = problem
    X[3, 2, 1] = np.nan
    with pytest.raises(UserError, match="Case 3, channel 2"):
        clone(model).fit(X, y)
