import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import haversine_distances
from sklearn.pipeline import make_pipeline

import classlab
from classlab.contract import UserError
from classlab.store.model_file import dumps, loads
from classlab_tracks.features import TrackFeatures
from classlab_tracks.simulator import TrackSimulator

SCENE = TrackSimulator(tracks=2, reports=3, missing=0.2).generate().cells.drop(columns=["track", "group"])


def distances(frame, **values):
    return pdist(TrackFeatures(**values).fit_transform(frame))


@given(turn=st.floats(0, 360), shift=st.floats(0, 360))
def test_distances_do_not_depend_on_where_north_and_the_date_line_are(turn, shift):
    moved = SCENE.assign(
        heading=(SCENE.heading + turn) % 360, longitude=(SCENE.longitude + shift) % 360 - 180
    )
    assert_allclose(distances(moved), distances(SCENE), atol=1e-8)


def test_distances_do_not_depend_on_units_or_on_the_names_of_levels():
    changed = SCENE.assign(altitude=SCENE.altitude * 1e6 + 5, task=SCENE.task.str[::-1].astype("category"))
    assert_allclose(distances(changed), distances(SCENE), atol=1e-8)


def test_distances_between_positions_are_chords_of_the_earth(reports):
    frame = reports(longitude=[179.9, -179.9, 0, 180, 20], latitude=[0, 0, 89.9, 89.9, -40])
    arcs = haversine_distances(np.radians(frame[["latitude", "longitude"]]))[np.triu_indices(5, 1)]
    ratios = distances(frame) / np.sin(arcs / 2)
    assert_allclose(ratios, ratios[0])


@pytest.mark.parametrize("gap", [np.nan, 511, -999])
def test_a_missing_heading_is_equally_far_from_all(reports, gap):
    assert_allclose(distances(reports(heading=[gap, 0, 151, 360, -20]))[:4], 1)


def test_a_gap_is_the_training_mean_and_is_marked_if_training_had_gaps(reports):
    new = reports(altitude=[np.nan, 200])
    for training, apart in (([100, 300], 0), ([100, 300, np.nan], 1), ([np.nan, np.nan], 0)):
        assert_allclose(pdist(TrackFeatures().fit(reports(altitude=training)).transform(new)), apart)


def test_a_column_that_was_constant_in_training_counts_for_nothing(reports):
    step = TrackFeatures().fit(reports(speed=[0.1] * 3))
    assert_array_equal(pdist(step.transform(reports(speed=[0.1, 7], longitude=[10, 11]))), 0)


def test_levels_come_from_the_training_rows_alone(reports):
    frame = reports(task=["patrol", "escort", None, "only in test", "also only in test"])
    X = TrackFeatures().fit(frame.iloc[:3]).transform(frame)
    assert X.shape == (5, 3 + 2 + 3)
    assert_allclose(pdist(X[:3]), np.sqrt(2))
    assert not X[3:, 5:].any()


def test_only_the_commonest_levels_get_columns(reports):
    X = TrackFeatures().fit_transform(reports(name=[*map(str, range(500)), "z", "z"]))
    assert X.shape[1] == 3 + 2 + 100
    assert X[-1, 5:].sum() == 1


def test_ais_codes(reports):
    frame = reports(heading=[-61.6, -49.6, 511, 12], longitude=[181, 3, 3, 3], latitude=[91, 4, 4, 4])
    step = TrackFeatures(ais=True).fit(frame)
    assert_allclose(step.headings(frame), [[348, np.nan, np.nan, 12]])
    assert_allclose(step.positions(frame), [[np.nan, 3, 3, 3], [np.nan, 4, 4, 4]])


@pytest.mark.parametrize(("heading", "width"), [(None, 3 + 2), (["heading", "course"], 3 + 4)])
def test_any_number_of_headings(reports, heading, width):
    assert TrackFeatures(heading=heading).fit_transform(reports(course=[1, 2])).shape == (2, width)


def test_a_report_is_transformed_alone_by_name_and_after_saving():
    before = SCENE.copy()
    step = TrackFeatures().fit(SCENE)
    saved = dumps(step)
    loaded = loads(saved)
    alone = [loaded.transform(SCENE.iloc[[row], ::-1]) for row in range(len(SCENE))]
    assert_array_equal(np.vstack(alone), step.transform(SCENE))
    assert SCENE.equals(before)


@pytest.mark.parametrize(
    ("values", "columns", "message"),
    [
        ({"heading": "Headng"}, {"speed": [1]}, "'Headng' in track_features.heading. Did you mean 'heading'"),
        ({}, {"latitude": [120]}, "'latitude' holds 120, which is beyond ±90"),
        ({}, {"heading": ["north"]}, "needs numbers in column 'heading'"),
    ],
)
def test_mistakes_name_the_column(reports, values, columns, message):
    with pytest.raises(UserError, match=message):
        TrackFeatures(**values).fit_transform(reports(**columns))


def test_a_column_missing_from_new_reports_is_named():
    with pytest.raises(UserError, match="lack the column 'task'"):
        TrackFeatures().fit(SCENE).transform(SCENE.drop(columns="task"))


@pytest.mark.parametrize(
    ("column", "training", "new"),
    [
        ("heading", [350, 355, 30, 35, 180], [1, 33, 182]),
        ("longitude", [179.7, 179.9, -178.5, -178.7, 177], [-179.9, -178.6, 177.1]),
    ],
)
def test_a_group_keeps_its_members_on_the_far_side_of_the_seam(reports, column, training, new):
    model = make_pipeline(TrackFeatures(), classlab.create("svm", strategy="chain", C=100))
    model.fit(reports(**{column: training}), ["seam", "seam", "pair", "pair", "single"])
    assert list(model.predict(reports(**{column: new}))) == ["seam", "pair", "single"]
