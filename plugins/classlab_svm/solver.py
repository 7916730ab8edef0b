"""The one call into LIBSVM, the solver inside scikit-learn's `SVC`."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

# `SVC.fit` spends longer on checks than LIBSVM needs for a small machine, and tuning trains thousands.
from sklearn.svm import _libsvm

from classlab.contract import Floats, Labels, UserError
from classlab_svm.kernels import Kernel

_HEADROOM = 2
_MOST_ITERATIONS = 10_000_000
_CACHE_MEGABYTES = 400
_REMEDY = "Put a scaler such as `standard` before svm, or lower C or gamma."


def solve(
    data: Floats, kernel: Kernel | None, y: Labels, weights: Floats, costs: Sequence[float]
) -> list[tuple[Floats, Floats]]:
    """For each C in `costs`, largest first, train a machine per pair of classes, positive for the later.

    `data` holds the cases, or their kernel matrix if `kernel` is None. A case's cost is C × its weight.
    A solution is each case's signed coefficient in the machines of its class, (n_cases, n_classes − 1),
    and the machines' biases.
    """
    options: dict[str, Any] = {"sample_weight": weights, "kernel": "precomputed"}
    if kernel is not None:
        options.update(kernel=kernel.name, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0)
    targets = y.astype(np.float64)
    solutions = [_optimum(data, targets, costs[0], options)]
    if len(costs) > 1:
        # C only bounds the coefficients, so one that is clear of them all changes nothing.
        reach = _HEADROOM * (np.abs(solutions[0][0]) / weights[:, None]).max()
        solutions += [solutions[0] if reach <= C else _optimum(data, targets, C, options) for C in costs[1:]]
    return solutions


def _optimum(data: Floats, targets: Floats, C: float, options: dict[str, Any]) -> tuple[Floats, Floats]:
    _libsvm.set_verbosity_wrap(0)
    support, _, _, duals, biases, _, _, stopped_early, _ = _libsvm.fit(
        data, targets, C=C, cache_size=_CACHE_MEGABYTES, max_iter=_MOST_ITERATIONS, **options
    )
    if not len(support) or not np.isfinite(duals.sum() + biases.sum()):
        raise UserError(f"The SVM's kernel values are too large to compute with. {_REMEDY}")
    if stopped_early:
        warnings.warn(f"The SVM solver stopped short of the optimum. {_REMEDY}", ConvergenceWarning, 2)
    coefficients = np.zeros((len(targets), len(duals)))
    coefficients[support] = -duals.T
    return coefficients, -biases
