import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

import classlab


def ridge_codes(A, Y, lam):
    return Ridge(lam, fit_intercept=False).fit(A.T, Y.T).coef_


def residuals(A, y, Y, codes):
    return np.column_stack([np.linalg.norm(Y - codes[:, y == c] @ A[y == c], axis=1) for c in np.unique(y)])


@pytest.mark.parametrize("lam", [1e-3, 1.0])
def test_crc_codes_are_ridge_coefficients(problem, lam):
    A, y, Y = problem
    model = classlab.create("crc", lam=lam).fit(A, y)
    np.testing.assert_allclose(model.encode(Y), ridge_codes(A, Y, lam), atol=1e-7)
    np.testing.assert_allclose(model.encode(Y[:1]), model.encode(Y)[:1], atol=1e-9)


@pytest.mark.parametrize("residual", ["plain", "normalized"])
def test_crc_scores_are_class_residuals(problem, residual):
    A, y, Y = problem
    codes = ridge_codes(A, Y, 0.01)
    expected = residuals(A, y, Y, codes)
    if residual == "normalized":
        expected /= np.column_stack([np.linalg.norm(codes[:, y == c], axis=1) for c in range(3)])
    scores = classlab.create("crc", residual=residual).fit(A, y).class_scores(Y)
    np.testing.assert_allclose(-scores, expected, rtol=1e-6)


def test_lrc_regresses_on_each_class_alone(problem):
    A, y, Y = problem
    codes = np.zeros((len(Y), len(A)))
    for c in range(3):
        codes[:, y == c] = ridge_codes(A[y == c], Y, 0.01)
    scores = classlab.create("lrc").fit(A, y).class_scores(Y)
    np.testing.assert_allclose(-scores, residuals(A, y, Y, codes), rtol=1e-5)


def test_procrc_solves_its_stacked_least_squares(problem):
    A, y, Y = problem
    others = [A * (y != c)[:, None] for c in range(3)]
    stacked = np.hstack([A, *(np.sqrt(0.5 / 3) * part for part in others)])
    codes = ridge_codes(stacked, np.pad(Y, [(0, 0), (0, 3 * A.shape[1])]), 0.01)
    model = classlab.create("procrc", weight=0.5).fit(A, y)
    np.testing.assert_allclose(model.encode(Y), codes, atol=1e-7)
    np.testing.assert_allclose(-model.class_scores(Y), residuals(A, y, codes @ A, codes), rtol=1e-5)


@pytest.mark.parametrize("name", ["crc", "lrc", "procrc", "src", "nrc"])
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_kernel_form_is_the_plain_one_in_the_kernels_space(problem, name, kernel):
    A, y, Y = problem
    X = np.vstack([A, Y])
    gram = rbf_kernel(X, gamma=2.0) if kernel == "rbf" else polynomial_kernel(X, degree=2, gamma=2.0)
    values, vectors = np.linalg.eigh(gram)
    mapped = vectors * np.sqrt(values.clip(0))
    plain = classlab.create(name, lam=0.01).fit(mapped[: len(A)], y).class_scores(mapped[len(A) :])
    scores = classlab.create(name, lam=0.01, kernel=kernel, gamma=2.0).fit(A, y).class_scores(Y)
    np.testing.assert_allclose(scores, plain, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", ["crc", "lrc", "procrc", "src", "nrc"])
def test_the_path_equals_a_fit_for_each_lam(problem, name):
    A, y, Y = problem
    lams = [0.1, 0.01, 0.001]
    along = classlab.create(name).path_scores(A, y, Y, [{"lam": lam} for lam in lams])
    apart = [classlab.create(name, lam=lam).fit(A, y).class_scores(Y) for lam in lams]
    np.testing.assert_allclose(along, apart, rtol=1e-5, atol=1e-7)
