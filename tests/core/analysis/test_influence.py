"""The first-order influences against the slow jackknife, and the price of picking against its formula."""

import numpy as np
import pytest
from scipy import special

from classlab.analysis import influence
from classlab.analysis.design import Design
from classlab.metrics import METRICS


@pytest.mark.parametrize("labels", ["aab", "abc"])
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_an_influence_is_what_leaving_the_group_out_does(made, rng, metric, labels):
    units = rng.permutation(600) % 40
    data = made.data(600, list(labels), units=units, groups=units.astype(str))
    design, k = Design(made.block([np.arange(600)], {}), data), len(data.classes)
    scores = special.softmax(np.eye(k)[data.codes] + rng.normal(size=(600, k)).round(1), axis=1)
    without = np.array(
        [metric.of_scores(data.codes[design.units != u], scores[design.units != u]) for u in range(40)]
    )
    slow = (without.mean() - without) * np.sqrt(39 / 40)
    if metric.needs == "predictions":
        quick = influence.of_predictions(design, metric, scores.argmax(axis=1))
    else:
        quick = influence.of_scores(design, metric, scores)
    assert np.linalg.norm(quick - slow) < 0.06 * np.linalg.norm(slow)


def test_picking_from_two_equal_scores_costs_the_mean_of_the_larger_error():
    worth = influence.after_picking(np.array([0.7, 0.7]), 0.1 * np.eye(2), seed=0)
    assert worth == pytest.approx(0.7 - 0.1 / np.sqrt(np.pi), abs=0.004)


def test_picking_from_copies_or_with_a_clear_lead_costs_nothing():
    assert influence.after_picking(np.array([0.7, 0.7]), np.full((2, 3), 0.1), 0) == pytest.approx(0.7)
    assert influence.after_picking(np.array([0.9, 0.5]), 0.01 * np.eye(2), 0) == pytest.approx(0.9)
