"""Each kernel against a slow oracle, and what all the transformers must do with awkward series."""

import dataclasses

import numpy as np
import pytest

import classlab
from classlab.contract import Shape
from classlab_series import rocket
from classlab_series.features import affordable_share
from classlab_series.hydra import Hydra
from classlab_series.quant import QuantFeatures
from classlab_series.shapelets import DilatedShapelets

TRANSFORMERS = ["minirocket_features", "multirocket", "hydra", "quant_features", "dilated_shapelets"]
CLASSIFIERS = ["minirocket", "multirocket_hydra", "shapelets"]


def walks(lengths, n_channels=3, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(size=(n_channels, length)).cumsum(axis=1) for length in lengths]


TRAIN = walks(range(30, 50))
NEW = walks([1, 2, 5, 9, 17, *range(33, 46), 90], seed=1)


def convolved(case, channels, weights, dilation):
    padded = np.pad(case[channels[channels >= 0]].sum(axis=0), 4 * dilation)
    return np.array([padded[t : t + 8 * dilation + 1 : dilation] @ weights for t in range(case.shape[1])])


def slopes(case):
    return np.diff(case) if case.shape[1] > 1 else 0 * case


def poolings(case, filters):
    length = case.shape[1]
    for pattern, dilation, channels, trim, biases in zip(*dataclasses.astuple(filters), strict=True):
        trim = trim if 2 * trim < length else 0
        outputs = convolved(case, channels, rocket._WEIGHTS[pattern], dilation)[trim : length - trim]
        for bias in biases:
            above = np.flatnonzero(outputs > bias)
            runs = "".join("x" if output > bias else " " for output in outputs).split()
            yield (
                len(above) / len(outputs),
                (outputs[above] - bias).mean() if runs else 0,
                (above + trim + 1).mean() / length if runs else 0,
                max(map(len, runs), default=0) / length,
            )


def test_minirocket_equals_its_oracle():
    model = rocket.MiniRocketFeatures(200, random_state=0).fit(TRAIN)
    expected = [[pools[0] for pools in poolings(case, model.filters_)] for case in NEW]
    np.testing.assert_allclose(model.transform(NEW), expected, atol=1e-6)


def test_multirocket_equals_its_oracle():
    model = rocket.MultiRocket(640, random_state=0).fit(TRAIN)
    expected = [
        np.ravel([*poolings(case, model.filters_), *poolings(slopes(case), model.difference_filters_)])
        for case in NEW
    ]
    np.testing.assert_allclose(model.transform(NEW), expected, atol=1e-3)


def test_biases_are_evenly_spread_quantiles_of_a_series_outputs():
    [case] = walks([300])
    model = rocket.MiniRocketFeatures(2000, random_state=0).fit([case])
    shares = model.transform([case]).reshape(-1, 4)[model.filters_.trims == 0]
    np.testing.assert_allclose(np.quantile(shares, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.03)
    assert len(set(model.filters_.patterns)) == 84


def contests(case, groups):
    for dilation, channels, group in zip(
        groups.dilations, groups.channels, groups.weights.reshape(-1, 8, 9), strict=True
    ):
        outputs = np.array([convolved(case, channels, weights, dilation) for weights in group])
        yield (outputs * (outputs == outputs.max(axis=0))).mean(axis=1).clip(min=0)
        yield (outputs == outputs.min(axis=0)).mean(axis=1)


def test_hydra_equals_its_oracle():
    model = Hydra(4).fit(TRAIN)
    expected = [
        np.ravel([*contests(case, model.groups_), *contests(slopes(case), model.difference_groups_)])
        for case in NEW
    ]
    assert list(model.groups_.dilations) == [1, 1, 2, 2, 4, 4]
    np.testing.assert_allclose(model.transform(NEW) ** 2, expected, atol=1e-4)


def matches(case, model):
    layout, length = model.windows_, case.shape[1]
    for group, dilation in enumerate(layout.dilations):
        span = 10 * dilation + 1
        padded = np.pad(case[layout.channels[group]], [(0, 0), (0, span)])
        windows = np.array([padded[:, t : t + span : dilation] for t in range(max(length - span + 1, 1))])
        if layout.are_standardised[group]:
            windows = (windows - windows.mean(axis=2, keepdims=True)) / windows.std(axis=2, keepdims=True)
        for shapelet, threshold in zip(model.shapelets_[group].T, model.thresholds_[group], strict=True):
            distances = np.abs(windows.reshape(len(windows), -1) - shapelet).sum(axis=1)
            yield distances.min(), distances.argmin() / len(windows), np.mean(distances < threshold)


def test_shapelets_equal_their_oracle():
    model = DilatedShapelets(160, random_state=0).fit(TRAIN)
    expected = [np.ravel([*matches(case, model)]) for case in NEW]
    assert model.windows_.are_standardised.sum() == 4
    np.testing.assert_allclose(model.transform(NEW), expected, atol=1e-3)
    is_kept = ["position" not in name for name in model.get_feature_names_out()]
    without = DilatedShapelets(160, positions=False, random_state=0).fit(TRAIN)
    np.testing.assert_array_equal(without.transform(NEW), model.transform(NEW)[:, is_kept])


def test_each_shapelet_is_a_piece_of_a_training_series_and_is_near_to_few_places():
    [case] = walks([400])
    features = DilatedShapelets(320, random_state=0).fit_transform([case]).reshape(-1, 3)
    assert features[:, 0].max() < 1e-3
    assert 0.05 < features[:, 2].mean() < 0.1


def test_quant_features_are_what_their_names_say():
    X = np.array(walks([37] * 3, n_channels=2))
    model = QuantFeatures().fit(X)
    padded = np.pad(np.diff(X), [(0, 0), (0, 0), (2, 2)], mode="edge")
    views = {
        "values": X,
        "smoothed differences": np.lib.stride_tricks.sliding_window_view(padded, 5, axis=2).mean(axis=3),
        "second differences": np.diff(X, 2),
        "spectrum": np.abs(np.fft.rfft(X)),
    }
    *names, last = model.get_feature_names_out(["0", "1"])
    for name, feature in zip(names, model.transform(X).T, strict=False):
        interval, quantile = name[3:].split(", quantile ")
        view, start, _, end = interval.rsplit(" ", 3)
        values = views[view][:, int(name[0]), int(start) : int(end) + 1]
        expected = np.quantile(values, float(quantile.split()[0]), axis=1)
        assert values.shape[1] == int(end) + 1 - int(start)
        np.testing.assert_allclose(feature, expected - values.mean(axis=1) * ("mean" in name), atol=1e-3)
    assert last == "length"
    assert {"0: values 0 to 36, quantile 1 less the mean", "1: values 10 to 27, quantile 0.5"} <= set(names)


def test_quant_sees_small_differences_in_a_level_far_from_zero():
    y = np.arange(40) % 2
    X = 1e9 + np.random.default_rng(0).normal(3 * y[:, None, None], 1, (40, 1, 20))
    assert classlab.method("quant").fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


def test_quant_stretches_a_series_and_keeps_its_length():
    ramps = [np.linspace(0, 1, length)[None] for length in (5, 20, 80)]
    table = QuantFeatures().fit_transform(ramps)
    np.testing.assert_allclose(table[:, :-1], table[[1, 1, 1], :-1], atol=1e-6)
    assert list(table[:, -1]) == [5, 20, 80]


@pytest.mark.parametrize("name", TRANSFORMERS)
@pytest.mark.parametrize("lengths", [[1, 1], [2, 3, 1], [8] * 3, [3, 500, 4]], ids=str)
def test_any_series_get_finite_named_features(name, lengths):
    X = [*walks(lengths), np.full((3, lengths[0]), 7.0)]
    model = classlab.create(name, share=0.05).fit(X)
    table, names = model.transform(X + NEW), model.get_feature_names_out(["a", "b", "c"])
    assert np.isfinite(table).all()
    assert table.shape == (len(X + NEW), len(set(names)))


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_the_estimated_width_is_the_real_one(name):
    X, model = np.array(walks([100] * 4)), classlab.create(name, share=0.3)
    estimate = model.output_shape(Shape.of(X, 2)).n_features
    assert model.fit_transform(X).shape[1] == pytest.approx(estimate, rel=0.02)


@pytest.mark.parametrize("name", TRANSFORMERS + CLASSIFIERS)
@pytest.mark.parametrize(("n_cases", "n_channels", "length"), [(10_000, 6, 200), (200, 1, 20_000)])
def test_large_data_is_thinned_to_under_a_gigabyte(name, n_cases, n_channels, length):
    model, shape = classlab.create(name), Shape(n_cases, 5, n_channels * length, n_channels, length, length)
    assert model.memory(shape) < 1e9
    assert model.thinning(shape).startswith("uses about")
    assert model.thinning(Shape(300, 5, 600, 3, 200, 200)) is None


def test_one_very_long_series_does_not_thin_the_quantiles_of_the_rest():
    X = walks([40] * 200, n_channels=1)
    assert len(QuantFeatures().fit(X + walks([50_000], 1)).kept_) == len(QuantFeatures().fit(X).kept_)


def test_more_cases_never_get_more_features():
    shares = [affordable_share(Shape(n, 2, 100, 1, 100, 100), 50_000) for n in 2 ** np.arange(1, 22)]
    assert shares == sorted(shares, reverse=True)
    assert shares[-1] * 50_000 >= 500


@pytest.mark.parametrize(
    ("name", "state"), [("multirocket", "filters_"), ("hydra", "groups_"), ("dilated_shapelets", "windows_")]
)
@pytest.mark.parametrize(("field", "shift"), [("channels", 3), ("channels", -3), ("dilations", -9)])
def test_a_damaged_model_never_reaches_a_kernel(name, state, field, shift):
    model = classlab.create(name, share=0.05).fit(TRAIN)
    getattr(getattr(model, state), field)[0] += shift
    with pytest.raises(ValueError, match="damaged"):
        model.transform(NEW)
