"""The files by case and by group."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

from classlab.analysis import analyse, cases
from classlab.publish import files
from classlab.records import Failure


@pytest.fixture
def study(made, rng):
    ids = np.array([f'P{n}, "x"' for n in range(120)])
    groups = np.arange(120) // 10
    data = made.data(
        labels=("ill", "葉"), ids=ids, groups=np.char.add("site ", groups.astype(str)), units=groups
    )
    tests, scores = np.split(np.arange(120), 4) * 2, rng.dirichlet([0.1, 0.1], 120).astype(np.float32)
    fits = made.fits(scores.argmax(axis=1), tests, scores, probabilistic=True)
    methods = {
        "a,b": fits,
        "old": made.fits(data.codes, tests, 5 * scores),
        "shaky": [Failure("no"), *fits[1:]],
        "broken": [Failure("no")] * 8,
    }
    return made.study(data, made.block(tests, methods, dataset="My/Plants"))


def written(study, folder):
    files.write(study, analyse(study), folder)
    return pd.read_csv(folder / "probabilities/My_Plants.csv")


def test_each_prediction_has_its_id_group_and_probabilities_in_the_file_and_in_python(study, tmp_path):
    frame = written(study, tmp_path)
    assert ",".join(frame) == "method,train_fraction,split,case,id,group,label,prediction,p_ill,p_葉"
    assert frame["method"].value_counts().to_dict() == {"a,b": 240, "old": 240, "shaky": 210}
    assert frame.iloc[-1, :7].tolist() == ["shaky", 0.8, 7, 119, 'P119, "x"', "site 11", "葉"]
    scores = np.concatenate([fit.scores for fit in study.blocks[0].rows[0].fits()])
    assert np.allclose(frame.iloc[:240, -2:], scores, rtol=1e-6, atol=0)
    assert frame.iloc[240:480, -2:].isna().all(axis=None)
    pd.testing.assert_frame_equal(cases.probabilities(analyse(study).comparisons), frame, check_dtype=False)
    released = pd.read_csv(tmp_path / "predictions.csv").drop(columns="dataset")
    assert released.equals(frame[released.columns])


def test_a_large_file_has_four_decimals(study, tmp_path, monkeypatch):
    exact = written(study, tmp_path)
    monkeypatch.setattr(files, "_MOST_IN_FULL", 100)
    pd.testing.assert_frame_equal(written(study, tmp_path), exact.round(4), atol=1e-12)


def test_each_group_has_its_scores(study, tmp_path):
    site = written(study, tmp_path).query("method == 'a,b' and group == 'site 3'")
    groups = pd.read_csv(tmp_path / "groups.csv").set_index(["method", "group"])
    found = groups.loc["a,b", "site 3"]
    assert (len(groups), found["n_cases"]) == (24, 10)
    assert found["accuracy"] == pytest.approx((site["label"] == site["prediction"]).mean())
    assert found["sensitivity"] == pytest.approx(
        recall_score(site["label"], site["prediction"], pos_label="葉")
    )


def test_data_sets_whose_names_a_file_system_confuses_get_a_file_each(study, tmp_path):
    [block], [data] = study.blocks, study.datasets.values()
    blocks = [block, replace(block, dataset="my:plants")]
    written(replace(study, blocks=blocks, datasets={b.dataset: data for b in blocks}), tmp_path)
    assert {path.stem for path in (tmp_path / "probabilities").iterdir()} == {"My_Plants", "my_plants_"}
