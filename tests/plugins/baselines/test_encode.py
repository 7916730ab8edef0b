import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from classlab import UserError
from classlab_baselines.encode import Encode

PLANTS = pd.DataFrame({"colour": ["red", "blue", None, "red"], "height": [1, np.nan, 2, 9]})
ENCODED = [[1, 0, 1], [2, 1, 0], [2, 0, 1], [9, 0, 1]]


@given(st.integers(0, 2**32 - 1))
def test_it_equals_imputing_then_one_hot(seed):
    rng = np.random.default_rng(seed)
    numbers = np.where(rng.random((40, 2)) < 0.2, np.nan, rng.normal(size=(40, 2)))
    words = rng.choice(np.array([*"abcdefgh", np.nan], dtype=object), (40, 2))
    frame = pd.concat([pd.DataFrame(words).astype("category"), pd.DataFrame(numbers, columns=[2, 3])], axis=1)
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    expected = [
        SimpleImputer(strategy="median").fit(numbers[:15]).transform(numbers),
        make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot).fit(words[:15]).transform(words),
    ]
    np.testing.assert_allclose(Encode().fit(frame[:15]).transform(frame), np.hstack(expected))


@pytest.mark.parametrize(
    "X",
    [
        PLANTS,
        PLANTS.astype({"colour": "category"}),
        PLANTS.convert_dtypes(),
        PLANTS.convert_dtypes(dtype_backend="pyarrow"),
        PLANTS.astype(object),
        PLANTS.to_numpy(),
        PLANTS.to_numpy().tolist(),
    ],
)
def test_every_spelling_of_a_frame_gives_one_table(X):
    np.testing.assert_array_equal(Encode().fit_transform(X), ENCODED)
    np.testing.assert_array_equal(Encode().fit(PLANTS).transform(X), ENCODED)


def test_an_array_with_gaps_is_filled_and_left_unchanged():
    X = np.array([[1, np.nan], [np.nan, np.nan], [4, np.nan]])
    np.testing.assert_array_equal(Encode().fit_transform(X), [[1, 0], [2.5, 0], [4, 0]])
    assert np.isnan(X).sum() == 4


def test_levels_that_only_the_test_part_has_get_no_feature():
    frame = pd.DataFrame({"site": pd.Categorical(["b", "c", "a"])})
    np.testing.assert_array_equal(Encode().fit(frame[:2]).transform(frame), [[1, 0], [0, 1], [0, 0]])


def test_a_category_with_no_values_still_gives_a_table():
    frame = pd.DataFrame({"site": pd.Categorical([None, None, "a"])})
    np.testing.assert_array_equal(Encode().fit(frame[:2]).transform(frame), np.zeros((3, 1)))


def test_only_the_commonest_levels_are_kept():
    frame = pd.DataFrame({"name": [*map(str, range(5000)), "x", "x", "y", "y", "y"]})
    assert Encode().fit_transform(frame).shape == (5005, 100)
    assert Encode(max_levels=2).fit_transform(frame).sum(axis=0).tolist() == [2, 3]


def test_a_column_keeps_its_training_meaning_whatever_type_it_comes_in():
    model = Encode().fit(pd.DataFrame({"size": [1.0, 3.0, 5.0], "code": ["1", "2", "2"]}))
    new = pd.DataFrame({"size": pd.Categorical(["4", None]), "code": [1, np.nan]})
    np.testing.assert_array_equal(model.transform(new), [[4, 1, 0], [3, 0, 1]])


def test_times_count_as_numbers():
    frame = pd.DataFrame({"day": pd.to_datetime(["1970-01-02", None, "1970-01-04"])})
    model = Encode().fit(frame)
    for new in (frame, frame.astype("datetime64[s]")):
        np.testing.assert_array_equal(model.transform(new) / 86400, [[1], [2], [3]])


def test_columns_are_matched_by_name():
    np.testing.assert_array_equal(Encode().fit(PLANTS).transform(PLANTS.iloc[:, ::-1].assign(x=0)), ENCODED)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (PLANTS[["colour"]], "add 'height'"),
        (PLANTS.assign(height="tall"), "'height' held numbers"),
        (PLANTS.assign(height=np.inf), "'height' is infinite in case 0"),
    ],
)
def test_bad_input_names_its_column(new, message):
    with pytest.raises(UserError, match=message):
        Encode().fit(PLANTS).transform(new)
