import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import haversine_distances
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import classlab
from classlab.contract import UserError
from classlab_tracks.simulator import TrackSimulator

FEATURES = ["longitude", "latitude", "altitude", "heading", "speed", "side", "model", "type", "task"]


def simulated(**options):
    return TrackSimulator(**options).generate().cells


def test_the_shipped_scene():
    data = classlab.load("tracks")
    assert list(data.X.columns) == FEATURES
    assert data.X.assign(group=data.y).groupby("side").group.nunique().to_dict() == {"red": 3, "blue": 2}
    assert len(set(data.groups)) * 8 == len(data.y)
    north, crossing = data.X.heading[data.y == "alpha"].dropna(), data.X.longitude[data.y == "bravo"]
    assert set(north // 90) == {0, 3}
    assert set(crossing // 90) == {-2, 1}


def test_the_seed_decides_everything():
    assert simulated(seed=3).equals(simulated(seed=3))
    assert not simulated(seed=3).equals(simulated(seed=4))


@pytest.mark.parametrize("latitude", [0, 70, 90])
def test_tracks_move_at_their_speed(latitude):
    for _, track in simulated(tracks=1, noise=0, interval=60, latitude=latitude).groupby("track"):
        arcs = haversine_distances(np.radians(track[["latitude", "longitude"]])).diagonal(1)
        assert_allclose(arcs * 6371 * 60, track.speed[1:], rtol=0.01)


def test_tracks_move_along_their_heading():
    for _, track in simulated(tracks=1, noise=0, missing=0, longitude=0, latitude=0).groupby("track"):
        course = np.degrees(np.arctan2(np.diff(track.longitude), np.diff(track.latitude)))
        assert_allclose((course - track.heading[1:] + 180) % 360, 180, atol=0.3)


def test_noise_and_gaps_are_as_large_as_asked():
    reports = simulated(noise=2, missing=0.2, reports=50)
    assert reports.groupby("track").altitude.std().mean() == pytest.approx(200, rel=0.05)
    assert_allclose(reports[["altitude", "heading"]].isna().mean(), 0.2, atol=0.02)


@pytest.mark.parametrize(("overlap", "least", "most"), [(0, 0.99, 1), (1, 0.3, 0.5)])
def test_overlap_runs_from_plain_groups_to_guessing_within_a_side(overlap, least, most):
    reports = simulated(overlap=overlap, tracks=60, reports=2)
    model = make_pipeline(classlab.create("track_features"), classlab.create("svm", strategy="chain"))
    scores = cross_val_score(model, reports[FEATURES], reports.group, groups=reports.track, cv=GroupKFold(3))
    assert least <= scores.mean() <= most


@pytest.mark.parametrize(
    "options",
    [{"overlap": 1.5}, {"noise": "loud"}, {"tracks": [3, 4]}, {"tracks": 0}, {"reports": 2.5}, {"seed": -1}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(UserError, match=f"track_simulator.{next(iter(options))} must be"):
        simulated(**options)


def test_a_scene_past_the_limits_is_refused():
    with pytest.raises(UserError, match="too large"):
        simulated(tracks=10**9)
