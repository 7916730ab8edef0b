import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from sklearn.linear_model import LassoLars
from sklearn.preprocessing import normalize

import classlab


def assert_optimal(A, Y, codes, lam, one_sided=False):
    """The conditions of Karush, Kuhn and Tucker, which hold at the optimum and nowhere else."""
    pulls = (Y - codes @ A) @ A.T
    slack = 1e-9 + 1e-6 * lam
    assert (pulls if one_sided else np.abs(pulls)).max() <= lam + slack
    np.testing.assert_allclose(pulls[codes != 0], lam * np.sign(codes[codes != 0]), atol=slack)
    assert not one_sided or codes.min() >= 0


@pytest.mark.parametrize("lam", [0.001, 0.05])
def test_src_codes_are_those_of_lars(problem, lam):
    A, y, Y = problem
    # Scaled up, since LARS stops within single precision of its penalty.
    expected = LassoLars(1e4 * lam / A.shape[1], fit_intercept=False).fit(A.T, 1e4 * Y.T).coef_ / 1e4
    np.testing.assert_allclose(classlab.create("src", lam=lam).fit(A, y).encode(Y), expected, atol=1e-5)


def test_nrc_fits_as_well_as_nnls(problem):
    A, y, Y = problem
    codes = classlab.create("nrc").fit(A, y).encode(Y)
    assert codes.min() >= 0
    np.testing.assert_allclose(codes @ A, [nnls(A.T, case)[0] @ A for case in Y], atol=1e-6)


@given(
    n=st.integers(2, 40),
    d=st.integers(1, 30),
    n_copies=st.integers(0, 20),
    lam=st.sampled_from([1e-7, 1e-4, 0.01, 0.5]),
    name=st.sampled_from(["src", "nrc"]),
    seed=st.integers(0, 1000),
)
def test_codes_are_optimal_with_copies_few_cases_and_tiny_lam(n, d, n_copies, lam, name, seed):
    rng = np.random.default_rng(seed)
    A = normalize(rng.random((n, d)))
    A = np.vstack([A, A[rng.integers(n, size=n_copies)]])
    Y = np.vstack([normalize(rng.random((4, d))), A[:1]])
    codes = classlab.create(name, lam=lam).fit(A, np.arange(len(A)) % 2).encode(Y)
    assert_optimal(A, Y, codes, lam, one_sided=name == "nrc")


@pytest.mark.parametrize("name", ["src", "nrc"])
def test_codes_are_optimal_where_the_gram_matrix_is_too_large_to_keep(name):
    X = normalize(np.random.default_rng(0).random((4010, 12)))
    model = classlab.create(name, lam=0.001).fit(X[:4000], np.arange(4000) % 3)
    assert_optimal(X[:4000], X[4000:], model.encode(X[4000:]), 0.001, one_sided=name == "nrc")


def test_src_goes_by_the_class_residuals_of_its_codes(problem):
    A, y, Y = problem
    model = classlab.create("src").fit(A, y)
    codes = model.encode(Y)
    expected = [np.linalg.norm(Y - codes[:, y == c] @ A[y == c], axis=1) for c in range(3)]
    np.testing.assert_allclose(-model.class_scores(Y), np.transpose(expected), atol=1e-7)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_codes_do_not_depend_on_units_that_single_precision_cannot_hold(problem, scale):
    A, y, Y = problem
    expected = classlab.create("src", lam=0.01).fit(A, y).encode(Y)
    codes = classlab.create("src", lam=0.01 * scale**2).fit(A * scale, y).encode(Y * scale)
    np.testing.assert_allclose(codes, expected, atol=1e-9)


def test_of_two_copies_the_earlier_is_used():
    X = normalize(np.random.default_rng(0).random((60, 8)))
    codes = classlab.create("src").fit(np.vstack([X[:50], X[:50]]), np.arange(100) // 50).encode(X[50:])
    assert codes[:, :50].any()
    assert not codes[:, 50:].any()


@pytest.mark.parametrize("lam", [1e-6, 1e-3, 0.1])
def test_codes_are_optimal_on_yes_no_answers_where_atoms_tie_or_are_orthogonal(lam):
    for seed in range(40):
        X = normalize(np.random.default_rng(seed).integers(2, size=(64, 9)))
        A, Y = X[:32], X[32:]
        assert_optimal(A, Y, classlab.create("src", lam=lam).fit(A, np.arange(32) % 2).encode(Y), lam)
