import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.testing import assert_allclose

from classlab.contract import Scene
from classlab_tracks.features import TrackFeatures
from classlab_tracks.views import Centres, Polygons, Tracks


def scene(frame, predictions, labels=None, tracks=None):
    step, labels = TrackFeatures().fit(frame), np.array(labels or predictions)
    return Scene(step, frame, labels, np.array(predictions), tracks and np.array(tracks))


def collected(view, scene):
    return json.loads(json.dumps(view().collect(scene), allow_nan=False))


def drawn(view, scene):
    figure = Figure(layout="constrained")
    view().draw(figure, collected(view, scene))
    figure.draw_without_rendering()
    return figure.axes[0]


@pytest.fixture
def awkward(reports):
    """A line of tracks heading north across the date line, a pair and a single track with no heading."""
    frame = reports(
        longitude=[179.8, 180, -179.8, 179, 179.2, -179],
        latitude=[0, 0, 0, 1, 1.2, -1],
        heading=[350, 0, 10, 80, 100, np.nan],
        side=["red", "red", "red", "blue", "blue", None],
    )
    return scene(frame, ["line"] * 3 + ["$\\pair$"] * 2 + ["_single"], labels=["line"] * 6)


def test_centres_average_on_the_sphere_and_the_circle(awkward):
    marks = collected(Centres, awkward)["marks"]
    assert marks["group"] == ["$\\pair$", "_single", "line"]
    assert marks["count"] == [2, 1, 3]
    assert marks["side"] == ["blue", "unknown", "red"]
    assert_allclose(np.mod(marks["longitude"], 360), [179.1, 181, 180], atol=1e-3)
    assert [heading and heading % 360 for heading in marks["heading"]] == [90, None, 0]


def test_arrows_point_along_the_compass(awkward):
    arrows = drawn(Centres, awkward).collections[-1]
    assert_allclose([arrows.U, arrows.V], [[1, 0], [0, 1]], atol=1e-6)


def test_each_polygon_holds_its_own_tracks_and_no_others(awkward):
    picture = collected(Polygons, awkward)
    marks = picture["marks"]
    points = np.column_stack([marks["longitude"], marks["latitude"]])
    assert len(picture["polygons"]) == 3
    for group, polygon in picture["polygons"].items():
        assert list(Path(polygon).contains_points(points)) == [name == group for name in marks["group"]]
        assert np.ptp(polygon, axis=0).max() < 0.6


@pytest.mark.parametrize("view", [Tracks, Centres, Polygons])
def test_a_map_stays_in_one_piece_across_the_date_line(awkward, view):
    axes = drawn(view, awkward)
    assert np.ptp(axes.get_xlim()) < 4
    assert {"179°E", "180°", "179°W"} <= {tick.get_text() for tick in axes.get_xticklabels()}
    legend = [text.get_text() for text in axes.get_legend().get_texts()]
    assert legend[:6] == ["$\\pair$ (2)", "_single (1)", "line (3)", "side blue", "side red", "side unknown"]
    assert legend[6:] == (["misassigned (3)"] if view is Tracks else [])


def test_a_track_is_at_its_last_position_in_the_group_of_most_of_its_reports(reports):
    frame = reports(longitude=[-0.1, 5, 0.1, 0.2, np.nan], heading=[80, 0, 85, np.nan, np.nan])
    picture = collected(Tracks, scene(frame, list("azabb"), tracks=list("12111")))
    assert picture["marks"]["group"] == ["a", "z"]
    assert picture["marks"]["heading"] == [85, 0]
    assert_allclose(np.mod(picture["marks"]["longitude"], 360), [0.2, 5])
    assert_allclose(np.diff(picture["trails"][0], axis=0)[:, 0], [0.2, 0.1])


@pytest.mark.parametrize("view", [Tracks, Centres, Polygons])
def test_one_track_at_the_pole_is_drawn(reports, view):
    axes = drawn(view, scene(reports(latitude=[90], heading=[np.nan]), ["a"]))
    assert axes.get_ylim()[0] < axes.get_ylim()[1] == 90


def test_reports_without_positions_have_no_map(reports):
    assert Tracks().collect(scene(reports(latitude=[np.nan]), ["a"])) is None
