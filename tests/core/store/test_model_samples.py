"""Saved models outlive their environment, and one that is not whole is never followed blindly."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import sklearn

import classlab
from classlab import UserError
from classlab.store.model_file import loads, read_model
from classlab_baselines.scalers import MinMax, Standard

SAMPLES = Path(__file__).parents[2] / "samples"
FOREST = SAMPLES / "trees-1/wine.extra_trees.model"


def scores_of(path):
    X = classlab.load(path.name.partition(".")[0]).X
    return classlab.load_model(path).label(X[:: len(X) // 12]).filter(like="score_")


def assert_scores_as_it_did(path):
    expected = json.loads(path.with_name("scores.json").read_text())[path.stem]
    np.testing.assert_allclose(scores_of(path), expected, atol=1e-4)


def changed(source, change):
    """An archive, with `change(name, content)` in place of each member."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore:Missing")
@pytest.mark.parametrize("path", sorted(SAMPLES.glob("model-2/*.model")), ids=lambda path: path.stem)
def test_a_shipped_method_of_format_2_scores_as_it_did_with_no_library_of_its_day(path, caplog):
    assert_scores_as_it_did(path)
    assert (read_model(path)[0]["libraries"], caplog.messages) == ({}, [])


def test_boosting_of_format_1_scores_as_it_did():
    assert_scores_as_it_did(SAMPLES / "trees-1/wine.gradient_boosting.model")


def test_a_forest_of_format_1_scores_as_it_did_or_names_the_version_it_needs():
    if sklearn.__version__.startswith(("1.8.", "1.9.")):
        assert_scores_as_it_did(FOREST)
    else:
        with pytest.raises(UserError, match=r"needs scikit-learn 1\.9\.1"):
            scores_of(FOREST)


def test_trees_that_this_scikit_learn_cannot_make_are_not_called_damaged(monkeypatch):
    monkeypatch.setattr(sklearn, "__version__", "1.99.0")
    monkeypatch.setattr("sklearn.tree._tree.Tree", lambda a, b, c, added_since: None)
    with pytest.raises(UserError, match=r"needs scikit-learn 1\.9\.1, and this is 1\.99\.0"):
        read_model(FOREST)


@pytest.mark.parametrize(("method", "field"), [("extra_trees", "left_child"), ("gradient_boosting", "left")])
def test_a_tree_of_format_1_with_a_wrong_index_is_refused(method, field):
    def spoil(name, content):
        if name == "steps.skops":
            return changed(io.BytesIO(content), spoil)
        if name.endswith(".npy") and field in ((nodes := np.load(io.BytesIO(content))).dtype.names or ()):
            nodes[field][0] = 10**6
            np.save(buffer := io.BytesIO(), nodes)
            return buffer.getvalue()
        return content

    with pytest.raises(UserError) as raised:
        loads(changed(SAMPLES / f"trees-1/wine.{method}.model", spoil))
    assert "a tree in it points outside" in str(raised.value.__cause__)


@pytest.mark.parametrize(("method", "scaler"), [("scrc", MinMax), ("logistic", Standard)])
def test_the_scalers_of_format_1_become_ours(method, scaler):
    assert type(classlab.load_model(SAMPLES / f"model-1/wine.{method}.model").steps[0][1]) is scaler


def test_a_parameter_added_since_takes_its_default():
    logistic = classlab.load_model(SAMPLES / "model-1/wine.logistic.model").steps[-1][1]
    assert (logistic.get_params()["l1_ratio"], logistic.coef_.shape) == (0, (3, 13))


@pytest.mark.parametrize("name", ["lp2.martin_knn", "lp2.ssa_kl", "lp2.ssa_kl_knn", "lp2.dtw_knn"])
def test_an_array_that_is_cut_short_gives_an_error_or_is_one_that_no_prediction_reads(name, tmp_path):
    model = classlab.load_model(SAMPLES / f"model-1/{name}.model")
    X = classlab.load("lp2").X
    model.save(whole := tmp_path / "whole.model")
    expected, n_refused = model.answer(X).scores, 0
    for member in [name for name in zipfile.ZipFile(whole).namelist() if name.endswith(".npy")]:

        def cut(name, content, member=member):
            if name != member or not (array := np.load(io.BytesIO(content))).ndim:
                return content
            np.save(buffer := io.BytesIO(), array[..., :1] if array.ndim > 1 else array[:0])
            return buffer.getvalue()

        (tmp_path / "cut.model").write_bytes(changed(whole, cut))
        try:
            scores = classlab.load_model(tmp_path / "cut.model").answer(X).scores
        except (ValueError, IndexError, ZeroDivisionError):
            n_refused += 1
        else:
            np.testing.assert_array_equal(scores, expected)
    assert n_refused
