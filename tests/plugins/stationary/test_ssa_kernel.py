import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from classlab_stationary.kernel_ridge import ridge_weights
from classlab_stationary.ssa_kernel import SSAKernel


def problem(aspect, n_cases=120):
    """Two classes of mixed sources, two steady and two drifting, that differ only in this aspect."""
    rng = np.random.default_rng(0)
    sources, y = rng.normal(size=(n_cases, 4, 30)), np.arange(n_cases) % 2
    sources[:, 2:] = sources[:, 2:] * np.exp(rng.normal(size=(n_cases, 2, 1))) + rng.normal(
        size=(n_cases, 2, 1)
    )
    if aspect == "stationary":
        sources[y == 1, 0] += 1
    elif aspect == "non_stationary":
        sources[y == 1, 2:] += 8
    elif aspect == "phases":
        sources[:, 0] += np.outer(2 * y - 1, np.linspace(-1.5, 1.5, 30))
    else:
        changes = sources - sources.mean(axis=2, keepdims=True)
        sources += (2 * y - 1)[:, None, None] * np.roll(changes, 1, axis=2)
    return rng.normal(size=(4, 4)) @ sources, y


@pytest.mark.parametrize("aspect", ["stationary", "non_stationary", "phases", "dynamics"])
def test_it_finds_the_aspect_in_which_the_classes_differ(aspect):
    X, y = problem(aspect)
    model = SSAKernel().fit(X[:60], y[:60])
    assert model.score(X[60:], y[60:]) > 0.8
    assert model.diagnostics()[f"weight_{aspect}"] > 0.3


def test_cases_beyond_the_references_still_teach_it():
    X, y = problem("dynamics", n_cases=1500)
    sampled = SSAKernel(max_references=10).fit(X[:1200], y[:1200])
    assert len(sampled.dual_coef_) == 10
    assert (
        sampled.score(X[1200:], y[1200:]) > SSAKernel().fit(X[:10], y[:10]).score(X[1200:], y[1200:]) + 0.05
    )


def test_the_regression_and_its_penalty_equal_scikit_learns():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20, 2))
    K, targets, lams = rbf_kernel(points), points + rng.normal(scale=0.5, size=(20, 2)), [10, 1, 0.3, 0.01]
    models = {lam: KernelRidge(alpha=lam, kernel="precomputed") for lam in lams}
    errors = [
        ((cross_val_predict(models[lam], K, targets, cv=LeaveOneOut()) - targets) ** 2).sum() for lam in lams
    ]
    weights, lam = ridge_weights(K, K[:0], targets, lams)
    assert lam == lams[np.argmin(errors)] not in (10, 0.01)
    assert_allclose(weights, models[lam].fit(K, targets).dual_coef_, atol=1e-8)


def test_references_that_span_the_kernel_lose_nothing():
    points, targets = np.random.default_rng(0).normal(size=(2, 30, 3))
    K = points @ points.T
    weights, _ = ridge_weights(K[:5, :5], K[5:, :5], targets, [0.5])
    assert_allclose(K[:, :5] @ weights, KernelRidge(alpha=0.5).fit(points, targets).predict(points))
