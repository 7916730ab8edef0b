import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression

import classlab
from classlab.contract import Shape


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_panel_takes_what_adds_and_not_a_copy_of_what_it_has(rng):
    frame = pd.DataFrame(rng.normal(size=(300, 200))).add_prefix("gene")
    frame["copy"] = 1000 * frame["gene5"] + rng.normal(size=300)
    frame["site"], frame["empty"], frame["flat"] = rng.choice(list("abc"), 300), np.nan, 0.1
    y = 2 * frame["gene5"] + frame["gene77"] + 2 * (frame["site"] == "b") > 0.5
    frame.loc[::10, "gene77"] = np.nan
    kept = set(classlab.create("panel", size=3).fit_transform(frame, y))
    assert kept in ({"gene5", "gene77", "site"}, {"copy", "gene77", "site"})


def test_a_panel_finds_a_marker_for_each_class(rng):
    y = np.arange(120) % 4
    X = rng.normal(size=(120, 300))
    X[:, :6] += 3 * (y == 0)[:, None]
    X[:, 10:12] += 2 * (y[:, None] == [1, 2])
    assert classlab.create("panel", size=3).fit(X, y).get_support(indices=True)[1:].tolist() == [10, 11]


@pytest.mark.parametrize(("n_features", "n_classes", "n_components"), [(8, 2, 3), (200, 4, 6), (5, 3, 5)])
def test_pls_da_scores_as_scikit_learns_pls_does(rng, n_features, n_classes, n_components):
    y = np.arange(50) % n_classes
    X, new = rng.normal(size=(50, n_features)) + y[:, None], rng.normal(size=(9, n_features))
    theirs = PLSRegression(n_components, scale=False, tol=1e-20, max_iter=10_000).fit(X, np.eye(n_classes)[y])
    ours = classlab.create("pls_da", n_components=n_components).fit(X, y)
    assert ours.class_scores(new) == pytest.approx(theirs.predict(new), abs=1e-6)


def test_components_beyond_the_rank_change_nothing(rng):
    X, y = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 12)), np.arange(30) % 3
    enough, many = (classlab.create("pls_da", n_components=n).fit(X, y).class_scores(X) for n in (2, 12))
    assert many == pytest.approx(enough)


def test_snv_removes_offset_and_gain(rng):
    spectrum = rng.random(30)
    scaled = classlab.create("snv").transform([spectrum, 7 * spectrum + 3, np.full(30, 0.1)])
    standard = (spectrum - spectrum.mean()) / spectrum.std(ddof=1)
    assert scaled == pytest.approx(np.array([standard, standard, np.zeros(30)]))


def test_savgol_differentiates_a_parabola_exactly_up_to_its_ends():
    x = np.arange(25.0)
    assert classlab.create("savgol", derivative=1).transform([3 * x**2 + 5])[0] == pytest.approx(
        6 * x, abs=1e-8
    )


def test_savgol_refuses_what_would_give_only_zeros_or_mix_in_categories():
    assert "degree" in classlab.create("savgol", derivative=3).refusal(Shape(50, 2, 100))
    assert "--drop" in classlab.create("savgol").refusal(Shape(50, 2, 100, n_levels=(3,)))
