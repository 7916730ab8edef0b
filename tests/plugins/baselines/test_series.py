import numpy as np
import pytest
from scipy import stats
from sklearn import decomposition
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from classlab_baselines.channel_stats import STATISTICS, ChannelStats
from classlab_baselines.channels import ChannelPCA, ChannelScale
from classlab_baselines.flatten import Flatten

RNG = np.random.default_rng(0)
UNITS = np.array([[5.0], [4.0], [0.1]])
EQUAL = RNG.normal(2, size=(9, 3, 8)) * UNITS
UNEQUAL = [RNG.normal(2, size=(3, length)) * UNITS for length in (7, 3, 12, 7, 5)]
each_layout = pytest.mark.parametrize("X", [EQUAL, UNEQUAL], ids=["equal", "unequal"])
each_step = pytest.mark.parametrize(
    "step", [Flatten(), ChannelStats(), ChannelScale(), ChannelPCA()], ids=str
)


def slow_statistics(x):
    z = stats.zscore(x)
    return [
        *np.percentile(x, [0, 25, 50, 75, 100]),
        *(x.mean(), x.std(), stats.skew(x), stats.kurtosis(x, fisher=False)),
        *(x[0], x[-1], np.polyfit(np.linspace(0, 1, len(x)), x, 1)[0]),
        *(abs(np.diff(x)).mean(), z[1:] @ z[:-1] / len(x)),
    ]


@each_layout
def test_statistics_follow_their_definitions(X):
    expected = [np.ravel([slow_statistics(channel) for channel in case]) for case in X]
    np.testing.assert_allclose(ChannelStats().transform(X), expected, atol=1e-12)


@pytest.mark.parametrize("length", [1, 2, 7])
def test_a_constant_channel_has_a_level_and_no_shape(length):
    [row] = ChannelStats().transform(np.full((1, 1, length), 0.1))
    shape = {"sd", "skewness", "kurtosis", "trend", "mean_change", "autocorrelation"}
    assert row.tolist() == [0 if name in shape else 0.1 for name in STATISTICS]


@each_layout
@pytest.mark.parametrize(
    ("step", "oracle"), [(ChannelScale(), StandardScaler()), (ChannelPCA(), decomposition.PCA(0.9))], ids=str
)
def test_channel_maps_equal_their_table_forms_on_pooled_steps(step, oracle, X):
    oracle.fit(np.hstack(X[:4]).T)
    for mapped, case in zip(step.fit(X[:4]).transform(X), X, strict=True):
        np.testing.assert_allclose(mapped, oracle.transform(case.T).T, atol=1e-10)


def test_scaling_only_centres_a_constant_channel():
    model = ChannelScale().fit(np.full((3, 1, 7), 0.1))
    np.testing.assert_allclose(model.transform(np.full((1, 1, 2), 0.3)), [[[0.2, 0.2]]])


def test_equal_lengths_flatten_channel_after_channel():
    np.testing.assert_array_equal(Flatten().fit_transform(EQUAL), EQUAL.reshape(9, -1))


@pytest.mark.parametrize(("length", "n_steps"), [(None, 7), (20, 20), (1, 1)])
def test_other_lengths_are_interpolated(length, n_steps):
    new = [*UNEQUAL, np.ones((3, 1))]
    times = np.linspace(0, 1, n_steps)
    expected = [np.ravel([np.interp(times, np.linspace(0, 1, len(x)), x) for x in case]) for case in new]
    np.testing.assert_allclose(Flatten(length).fit(UNEQUAL).transform(new), expected)


@each_step
@each_layout
def test_a_case_is_mapped_the_same_alone(step, X):
    together = step.fit(X).transform(X)
    for position in range(len(X)):
        np.testing.assert_allclose(
            step.transform(X[position : position + 1])[0], together[position], atol=1e-12
        )


@each_step
@pytest.mark.parametrize("scale", [0, 1e-6, 1e6])
def test_any_units_give_finite_results_and_leave_the_input_alone(step, scale):
    X = EQUAL * scale
    X.flags.writeable = False
    assert np.isfinite(clone(step).fit_transform(X)).all()


def test_batches_larger_than_a_block_keep_their_order():
    X = np.random.default_rng(0).normal(size=(50, 2, 3000))
    np.testing.assert_array_equal(ChannelStats().transform(X)[:, STATISTICS.index("last")], X[:, 0, -1])


def test_all_principal_channels_restore_the_series():
    X = np.random.default_rng(0).normal(3, size=(5, 3, 8))
    fitted = ChannelPCA(None, whiten=True).fit(X)
    np.testing.assert_allclose(fitted.inverse_transform(fitted.transform(X)), X)
