"""Real classifiers on made-up data whose truth is known: a few of the studies of `benchmarks/verdicts.py`."""

import numpy as np
import pytest
from scipy import stats
from simulations.populations import Population
from simulations.studies import simulate
from verdicts import EQUALS, coverage, power, suite, verdict

from classlab.study.protocol import Protocol


def means(rows):
    rows = list(rows)
    return {key: np.mean([row[key] for row in rows]) for key in rows[0]}


def most_misses(n_studies):
    """More than this, at a true rate of 5%, would happen once in a hundred seeds."""
    return stats.binom.ppf(0.99, n_studies, 0.05) / n_studies


@pytest.mark.parametrize("protocol", [None, Protocol("holdout", (0.8,), repeats=10), Protocol("fixed")])
def test_on_noise_the_best_of_50_is_expected_to_score_as_chance_does(protocol):
    n_train = 40 if protocol == Protocol("fixed") else None
    noise = Population(100, distance=0, n_features=3, n_views=50, n_train=n_train)
    found = [verdict(simulate(noise, protocol, seed, "means").stored("accuracy")) for seed in range(20)]
    assert np.mean([v.best_score for v in found]) > 0.6
    assert np.mean([v.best_score_corrected for v in found]) == pytest.approx(0.5, abs=0.035)
    assert np.mean([v.above_chance for v in found]) <= most_misses(20)


@pytest.mark.parametrize(
    "setting",
    ["30 cases", "10 classes, 30 cases", "a 5% class, 100 cases", "3 sites", "8 subjects", "forward"],
)
def test_every_metrics_interval_covers_the_saved_models_true_score(setting):
    covered = means(coverage(setting, range(25)))
    assert 1 - min(covered.values()) <= most_misses(25), covered


@pytest.mark.parametrize("setting", ["100 cases", "noise", "2 methods", "16 subjects", "blocked"])
def test_among_equal_nearest_neighbours_one_is_seldom_called_worse(setting):
    found = [verdict(simulate(EQUALS[setting], None, seed, "1nn").stored("accuracy")) for seed in range(100)]
    assert np.mean([len(v.tied_with_best) < len(v.p_values) for v in found]) <= most_misses(100)


def test_a_gap_of_13_points_on_300_cases_is_mostly_called():
    found = means(power("means, 75%", range(30)))
    assert found["gap"] == pytest.approx(0.13, abs=0.01)
    assert found["a given method is called"] >= 0.65


def test_the_default_model_finds_most_cases_of_a_rare_class():
    assert means(suite("an 8% class, 200 cases", range(3)))["last class found"] >= 0.6
