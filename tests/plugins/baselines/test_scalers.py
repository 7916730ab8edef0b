import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from classlab_baselines.scalers import MinMax, Robust, Standard

X, NEW = np.random.default_rng(0).lognormal(size=(2, 41, 3)) * [1, 1e-9, 0] + [1.7e9, 0, 0.1]


@pytest.mark.parametrize(
    ("ours", "theirs", "values"),
    [
        (MinMax, MinMaxScaler, {}),
        (MinMax, MinMaxScaler, {"feature_range": (-1, 2), "clip": True}),
        (Standard, StandardScaler, {}),
        (Standard, StandardScaler, {"with_mean": False}),
        (Standard, StandardScaler, {"with_std": False}),
    ],
)
def test_it_equals_scikit_learn_to_the_bit(ours, theirs, values):
    fitted, oracle = ours(**values).fit(X), theirs(**values).fit(X)
    np.testing.assert_array_equal(fitted.transform(NEW), oracle.transform(NEW))
    np.testing.assert_allclose(fitted.inverse_transform(NEW), oracle.inverse_transform(NEW))


def test_robust_follows_its_formula():
    lower, median, upper = np.quantile(X[:, :2], [0.25, 0.5, 0.75], axis=0)
    z = (NEW[:, :2] - median) / (upper - lower)
    scaled = Robust().fit(X).transform(NEW + np.array([0, 0, 5]))
    np.testing.assert_allclose(scaled[:, :2], z / np.sqrt(1 + (z / 3) ** 2))
    assert not scaled[:, 2].any()


def test_an_extreme_value_is_bounded_and_moves_no_other():
    column = np.append(np.arange(40.0), 41)[:, None]
    usual = Robust().fit_transform(column)
    column[-1] = 1e300
    np.testing.assert_allclose(Robust().fit_transform(column), [*usual[:-1], [3]])


def test_robust_keeps_a_column_that_is_mostly_zero():
    column = np.array([0.0] * 30 + [1e-9, 1e-9, 1e9])[:, None]
    np.testing.assert_allclose(Robust().fit_transform(column)[-4:, 0], [0, 0.9487, 0.9487, 3], atol=1e-4)


@pytest.mark.parametrize("scaler", [MinMax(), Standard(), Robust()], ids=str)
@pytest.mark.parametrize("unit", [1e-20, 1e40])
def test_units_do_not_matter(scaler, unit):
    column = X[:, [1]]
    np.testing.assert_allclose(scaler.fit_transform(column * unit), scaler.fit_transform(column), atol=1e-9)
