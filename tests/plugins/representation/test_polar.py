import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

import classlab
from classlab.contract import Scene
from classlab_representation.views import Circle, Sphere

X = np.random.default_rng(0).random((30, 4))


def test_the_maps_follow_their_formulas():
    a, b = 1.5 * np.pi * X, 0.7 * np.pi * X
    circle = classlab.create("euler", alpha=1.5).fit_transform(X)
    np.testing.assert_allclose(circle, np.hstack([np.cos(a), np.sin(a)]), atol=1e-12)
    sphere = classlab.create("spherical", alpha=1.5, beta=0.7).fit_transform(X)
    expected = np.hstack([np.sin(a) * np.cos(b), np.sin(a) * np.sin(b), np.cos(a)])
    np.testing.assert_allclose(sphere, expected, atol=1e-12)


@pytest.mark.parametrize("name", ["euler", "spherical"])
def test_values_outside_the_unit_interval_are_clipped_and_not_folded_back(name):
    step = classlab.create(name)
    np.testing.assert_array_equal(step.transform([[-0.3, 1.7]]), step.transform([[0.0, 1.0]]))


def test_euler_with_crc_is_kernel_ridge_with_a_cosine_kernel():
    kernel = np.cos(np.pi * (X[:, None] - X[None])).sum(axis=2)
    expected = np.linalg.solve(kernel[:25, :25] + 0.1 * np.eye(25), kernel[:25, 25:]).T
    mapped = classlab.create("euler").transform(X)
    codes = classlab.create("crc", lam=0.1).fit(mapped[:25], np.arange(25) % 5).encode(mapped[25:])
    np.testing.assert_allclose(codes, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("last", "n_splits", "references"),
    [({"crc": {"lam": 0.01}}, 20, (63.0, 75.9, 76.8)), ({"src": {"lam": 0.001}}, 10, (78.2, 82.2, 82.2))],
)
def test_accuracies_on_leaf_match_plain_numpy_versions(last, n_splits, references):
    leaf, splits = classlab.load("leaf"), StratifiedShuffleSplit(n_splits, test_size=0.2, random_state=0)
    for polar, reference in zip(({}, {"euler": {}}, {"spherical": {}}), references, strict=True):
        method = classlab.method({"minmax": {}, **polar, "unit_norm": {}, **last})
        accuracy = cross_val_score(method, leaf.X, leaf.y.astype(int), cv=splits).mean()
        assert 100 * accuracy == pytest.approx(reference, abs=0.5)


@pytest.mark.parametrize(("name", "view"), [("euler", Circle()), ("spherical", Sphere())])
def test_a_view_shows_the_most_telling_feature_first_and_every_case(name, view):
    labels = np.where(X[:, 2] > 0.5, "_high", "low")
    collected = view.collect(Scene(classlab.create(name), X, labels, labels, None))
    assert collected["features"][0] == 3
    view.draw(figure := Figure(layout="constrained"), collected)
    assert {text.get_text() for text in figure.legends[0].texts} == {"_high", "low"}
    assert sum(len(line.get_xdata()) for line in figure.axes[0].lines[2:]) == len(X)
