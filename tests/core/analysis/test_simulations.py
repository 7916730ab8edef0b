"""Real classifiers on made-up data whose truth is known."""

import numpy as np
import pytest

from classlab.analysis import analyse
from classlab.contract import Dataset
from classlab.records import Fit

N_CASES = 100


def study_of_equals(made, rng, n_methods, signal, protocol):
    """Each method is a nearest-mean rule on features of its own, all equally telling."""
    codes = np.arange(N_CASES) % 2
    X = rng.normal(size=(n_methods, N_CASES, 3)) + signal * codes[:, None]
    tests = {
        "holdout": lambda: made.holdout(rng, N_CASES, repeats=20),
        "cv": lambda: [np.sort(f) for _ in range(2) for f in np.split(rng.permutation(N_CASES), 5)],
        "fixed": lambda: [np.arange(40, N_CASES)],
    }[protocol]()
    fits = {f"m{index}": [] for index in range(n_methods)}
    for test in tests:
        train = np.delete(np.arange(N_CASES), test)
        means = np.stack([X[:, train[codes[train] == c]].mean(axis=1) for c in (0, 1)], axis=1)
        nearest = ((X[:, test, None] - means[:, None]) ** 2).sum(axis=3).argmin(axis=2)
        for of_method, predictions in zip(fits.values(), nearest, strict=True):
            of_method.append(Fit(predictions.astype(np.int16)))
    return made.study(Dataset(X[0], codes.astype(str)), made.block(tests, fits, protocol=protocol))


@pytest.mark.parametrize("protocol", ["holdout", "cv", "fixed"])
def test_on_noise_the_corrected_score_of_the_best_of_100_is_near_chance(made, rng, protocol):
    verdicts = [analyse(study_of_equals(made, rng, 100, 0.0, protocol)).verdicts[0] for _ in range(20)]
    assert np.mean([verdict.best_score for verdict in verdicts]) > 0.6
    assert np.mean([verdict.best_score_corrected for verdict in verdicts]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("protocol", ["holdout", "cv", "fixed"])
@pytest.mark.parametrize(("n_methods", "n_studies"), [(2, 300), (30, 100)])
def test_among_equals_a_method_is_seldom_called_worse(made, rng, protocol, n_methods, n_studies):
    verdicts = (
        analyse(study_of_equals(made, rng, n_methods, 0.6, protocol)).verdicts[0] for _ in range(n_studies)
    )
    alarms = np.mean([len(verdict.tied_with_best) < n_methods - 1 for verdict in verdicts])
    assert alarms <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / n_studies)
