import numpy as np
import pytest

import classlab
from classlab.contract import Split

pytestmark = pytest.mark.parametrize("name", ["minirocket", "multirocket_hydra", "shapelets"])


def test_it_tells_fast_waves_from_slow_ones_at_any_length(name):
    random = np.random.default_rng(0)
    y = np.array(["slow", "fast"] * 90)
    X = [
        np.sin({"slow": 0.3, "fast": 1.5}[label] * np.arange(length) + random.uniform(0, 6, (2, 1)))
        for label, length in zip(y, random.integers(20, 60, len(y)), strict=True)
    ]
    model = classlab.create(name, share=0.1, random_state=0).fit(X[:20], y[:20])
    assert model.score(X[20:], y[20:]) == 1


def test_held_out_scores_find_nothing_in_noise(name):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 1, 30)), np.arange(200) % 2
    scores = classlab.create(name, share=0.1, random_state=0).fit_held_out(X, y)
    assert np.mean(scores.argmax(axis=1) == y) < 0.6


def test_held_out_scores_respect_groups_of_near_copies(name):
    random, rows = np.random.default_rng(0), np.arange(240)
    X = random.normal(size=(80, 1, 30)).repeat(3, axis=0) + random.normal(0, 0.05, (240, 1, 30))
    y, fold = rows // 3 % 2, rows // 60
    splits = [Split(rows[fold != k], rows[fold == k]) for k in range(4)]
    model = classlab.create(name, share=0.1, random_state=0)
    assert np.mean(model.fit_held_out(X, y).argmax(axis=1) == y) > 0.95
    assert np.mean(model.fit_held_out(X, y, splits).argmax(axis=1) == y) < 0.65
