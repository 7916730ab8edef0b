"""Each name must stand over the column that it speaks of. `classlab check` only counts them."""

import numpy as np
import pandas as pd
import pytest

import classlab
from classlab import registry
from classlab.checks.subject import Subject

SERIES = np.array([[[1.0, 2, 6], [10, 30, 20]]])
REPORTS = pd.DataFrame(
    {
        "longitude": [0, 9],
        "latitude": [0, np.nan],
        "heading": [90, 0],
        "speed": [np.nan, 2],
        "side": ["a", None],
    }
)


@pytest.mark.parametrize(
    ("step", "X", "names", "expected"),
    [
        ("flatten", SERIES, ["a", "b"], {"a:t2": 6, "b:t1": 30}),
        ("channel_stats", SERIES, ["a", "b"], {"a:mean": 3, "b:last": 20, "b:max": 30}),
        ("euler", [[0, 0.5]], ["a", "b"], {"a:cos": 1, "b:cos": 0, "a:sin": 0, "b:sin": 1}),
        ("spherical", [[0, 0.5]], ["a", "b"], {"a:z": 1, "b:y": 1, "b:z": 0}),
        (
            "track_features",
            REPORTS,
            None,
            {"heading:east": 1, "speed:missing": 1, "side=a": 1, "side:missing": 0},
        ),
    ],
)
def test_names_match_values(step, X, names, expected):
    fitted = classlab.create(step).fit(X)
    first = dict(zip(fitted.get_feature_names_out(names), fitted.transform(X)[0], strict=True))
    assert {name: first[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", [e.name for e in registry.entries("transformer") if e.provider == "classlab"]
)
def test_every_shipped_step_that_gives_a_table_names_its_features(name):
    subject = Subject.of(classlab.create(name))
    if subject.facts.gives == "table":
        assert len(subject.fit(subject.fresh()).get_feature_names_out())
