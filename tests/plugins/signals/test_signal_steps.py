import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation
from scipy.stats import zscore

import classlab
from classlab import UserError
from classlab.cli import main
from classlab.plan.planner import plan
from classlab.study.compose import Request
from classlab.study.study import studies

NOISE = np.random.default_rng(0).normal(size=(3, 3, 40))
ROLES = {"target": "kind", "time": "t", "group": "who"}
STEPS = ["resample", "pad", "crop", "znorm", "magnitude", "butterworth", "spectrum"]


def tone(hertz, rate=100, seconds=4):
    return np.sin(2 * np.pi * hertz * np.arange(rate * seconds) / rate)[None, None]


def run(step, X, **values):
    return classlab.create(step, **values).fit_transform(X)


@pytest.mark.parametrize("step", STEPS)
def test_a_case_gives_the_same_among_others_of_any_length(step):
    cases = [NOISE[0], NOISE[1, :, :1], NOISE[2, :, :2], np.full((3, 7), 0.1)]
    fitted = classlab.create(step).fit(cases)
    for case, together in zip(cases, fitted.transform(cases), strict=True):
        assert np.isfinite(together).all()
        np.testing.assert_allclose(fitted.transform([case])[0], together)


@pytest.mark.parametrize(
    ("band", "gains"),
    [({"high": 5}, [1, 0.5, 0]), ({"low": 5}, [0, 0.5, 1]), ({"low": 3, "high": 8}, [0, 1, 0])],
)
def test_butterworth_passes_its_band_with_no_delay(band, gains):
    for hertz, gain in zip([1, 5, 20], gains, strict=True):
        filtered = run("butterworth", tone(hertz), data_rate=100, **band)
        np.testing.assert_allclose(filtered[..., 100:300], gain * tone(hertz)[..., 100:300], atol=0.01)


@pytest.mark.parametrize("values", [{"length": 100}, {"rate": 25, "data_rate": 100}])
def test_resample_keeps_slow_tones_and_levels_and_drops_fast_tones(values):
    slower = run("resample", 1000 + tone(2) + tone(40), **values)
    np.testing.assert_allclose(slower[..., 10:90], 1000 + tone(2, 25)[..., 10:90], atol=0.01)


@pytest.mark.parametrize(("fill", "end"), [("edge", 5), ("zero", 0), ("mean", 3), ("reflect", 1)])
def test_pad(fill, end):
    step = classlab.create("pad", fill=fill).fit([np.ones((1, 3)), np.ones((1, 2))])
    assert step.transform([[[1, 5]], [[1, 2, 3, 4]]]).tolist() == [[[1, 5, end]], [[1, 2, 3]]]


def test_znorm():
    np.testing.assert_allclose(run("znorm", 7 * NOISE + 3), zscore(NOISE, axis=2))


def test_magnitude_is_that_of_each_sensor_however_it_is_turned():
    turned = Rotation.from_rotvec([0.3, 1, 2]).as_matrix() @ NOISE
    step = classlab.create("magnitude", axes=3, keep=False)
    np.testing.assert_allclose(*step.fit_transform(np.hstack([NOISE, turned])).swapaxes(0, 1))
    assert step.get_feature_names_out(list("abcxyz")).tolist() == ["magnitude(a, b, c)", "magnitude(x, y, z)"]


@pytest.mark.parametrize("seconds", [2, 5])
def test_spectrum_puts_a_tones_variance_in_the_band_that_is_named_after_it(seconds):
    step = classlab.create("spectrum", n_bands=5, log=False, data_rate=100)
    powers = step.fit_transform(9 + 2 * tone(25, seconds=seconds))[0]
    assert powers == pytest.approx([0, 0, 2, 0, 0], abs=0.01)
    assert step.get_feature_names_out(["x"])[2] == "x:20-30 Hz"


@pytest.fixture(scope="module")
def frame():
    """Noise at 20 Hz, in which only the hand tells the class."""
    who = np.repeat(np.arange(12), 80)
    columns = {"who": who, "t": np.tile(np.arange(80) / 20, 12), "hand": np.array(["left", "right"])[who % 2]}
    return pd.DataFrame(columns).assign(x=np.random.default_rng(0).normal(size=960), kind=who % 2)


def study(frame, methods, **reading):
    config = {"name": "s", "method": methods}
    [wanted] = studies(Request.of([config], {"data": frame, **ROLES, **reading}, (), True))
    return plan(wanted)


def test_steps_are_told_the_rate_of_their_own_input(frame):
    steps = {"butterworth": {"high": 4}, "resample": {"length": 10}, "spectrum": {}, "lda": {}}
    [planned] = study(frame, {"m": steps}, window="1s").datasets
    assert [spec.values["data_rate"] for spec in planned.workload.methods["m"].specs[:3]] == [20, 20, 10]
    with pytest.raises(UserError, match=r"at 5 Hz hold only those below 2\.5"):
        study(frame, {"m": steps}, window="1s", rate=5)
    with pytest.raises(UserError, match="Add --rate"):
        study(frame, {"m": steps}, window=20, time=None, drop="t")


def test_a_sweep_with_a_fixed_column_from_study_to_timeline(frame, tmp_path):
    methods = {
        "m": {"znorm": {}, "spectrum": {"n_bands": 2}, "lda": {}},
        "near": {"knn": {"distance": "dtw"}},
    }
    config = {"name": "s", "method": methods, "sweep": {"dataset.data.window": ["500ms", "2s"]}}
    results = classlab.run(
        config,
        "protocol=cv",
        "protocol.repeats=1",
        "protocol.folds=3",
        data=frame,
        keep="hand",
        out=tmp_path,
        jobs=1,
        **ROLES,
    )
    scores = results.summary.set_index("method").accuracy
    assert list(scores.index) == ["m window=500ms", "near window=500ms", "m window=2s", "near window=2s"]
    assert scores.iloc[::2].min() > 0.95
    assert scores.iloc[1::2].max() < 0.75
    assert (results.folder / "figures/sweep-window_seconds.png").exists()
    assert (
        main(["fit", str(results.folder), "--method", "m window=500ms", "--to", str(tmp_path / "m.model")])
        == 0
    )
    model = classlab.load_model(tmp_path / "m.model")
    assert model.label(frame)["end"][0] == 0.5
    segments = model.label(frame, segments=True)
    assert segments[["prediction", "start", "end"]].values.tolist() == [["0", 0, 4], ["1", 0, 4]] * 6
