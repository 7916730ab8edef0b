import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from classlab import UserError
from classlab.contract import Shape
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
    np.testing.assert_allclose(Encode(min_gaps=None).fit(frame[:15]).transform(frame), np.hstack(expected))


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


def postcodes(n_cases, n_levels, signal, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.integers(n_levels, size=n_cases)
    y = np.where(rng.random(n_cases) < signal, codes % 2, rng.integers(2, size=n_cases))
    return pd.DataFrame({"postcode": pd.Categorical(codes.astype(str))}), y


def test_thousands_of_levels_lose_nothing():
    frame, y = postcodes(20_000, 2000, signal=1)
    model = make_pipeline(Encode(), LogisticRegression()).fit(frame[:15_000], y[:15_000])
    assert model.score(frame[15_000:], y[15_000:]) > 0.99
    assert model[-1].n_features_in_ == 2


def test_a_training_case_is_not_encoded_from_its_own_label():
    frame, y = postcodes(600, 200, signal=0)
    before = Encode().fit_transform(frame, y)
    for case in range(0, 600, 60):
        after = Encode().fit_transform(frame, np.where(np.arange(600) == case, 1 - y, y))
        np.testing.assert_array_equal(after[case], before[case])
        assert not np.array_equal(after, before)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_target_encoding_is_that_of_scikit_learn_less_the_prior(n_classes):
    frame, _ = postcodes(400, 150, signal=0)
    y = np.arange(400) % n_classes
    oracle = TargetEncoder(smooth=5).fit(frame[:300], y[:300])
    table = Encode().fit(frame[:300], y[:300]).transform(frame)
    width = np.size(oracle.target_mean_)
    np.testing.assert_allclose(
        table[:, -1 - width : -1], oracle.transform(frame) - oracle.target_mean_, atol=1e-12
    )


def test_every_feature_is_named_and_common_levels_keep_their_own():
    frame = pd.DataFrame({"site": [*"aaaaaaaaaabcdefghijk"], "age": [np.nan] * 5 + [1] * 15})
    model = Encode(max_levels=3).fit(frame, ["no", "yes"] * 10)
    names = ["age", "site=a", "site:share_of_yes", "site:frequency", "age:missing"]
    assert model.get_feature_names_out().tolist() == names
    assert model.transform(frame)[0].tolist() == [1, 1, 0, 0.5, 1]


def test_it_declares_when_it_has_used_the_labels():
    frame, y = postcodes(300, 150, signal=0)
    assert Encode().facts.supervised
    assert Encode().fit(frame, y).facts.supervised
    assert not Encode(max_levels=150).fit(frame, y).facts.supervised


def test_gaps_that_tell_the_class_are_kept():
    y = np.arange(40) % 2
    for column in (np.where(y, np.nan, 1.0), pd.Categorical(np.where(y, None, "a"))):
        assert Encode().fit_transform(pd.DataFrame({"test": column}))[:, -1].tolist() == y.tolist()


def test_gaps_all_over_a_wide_table_are_only_filled():
    X = np.where(np.random.default_rng(0).random((20, 50)) < 0.5, np.nan, 1)
    assert Encode().fit_transform(X).shape == X.shape


@pytest.mark.parametrize("n_levels", [3, 90, 400])
def test_its_width_is_foreseen(n_levels):
    frame, y = postcodes(1000, n_levels, signal=0)
    frame["age"] = np.where(y, 1, np.nan)
    foreseen = Encode().output_shape(Shape.of(frame, 2)).n_features
    assert Encode().fit_transform(frame, y).shape[1] <= foreseen <= min(n_levels + 2, 105)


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
