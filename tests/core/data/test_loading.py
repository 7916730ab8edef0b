import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from classlab import UserError
from classlab.contract.reader import LIMITS
from classlab.data import load


@pytest.mark.parametrize(
    "labels", [["NA", "None", "null"], ["1", "01", "1.10"], ["A", "a", "葉"], ["=1+1", "<b>"]]
)
def test_labels_stay_as_written(read, labels):
    data = read("x,kind\n" + "".join(f"{i}.5, {label} \n" for i, label in enumerate(labels * 4)))
    assert data.y.tolist() == labels * 4


def test_an_accent_is_one_letter_however_it_was_saved(read):
    assert read("x,kind\n1,che\u0302ne\n2,ch\u00eane\n3,orme\n").classes.tolist() == ["chêne", "orme"]


def test_rows_with_no_label_are_left_out_before_their_cells_are_judged(read, said):
    data = read("x,kind\n1.5,a\n2.5,b\n3.5,\ntotal,\n")
    assert data.X.tolist() == [[1.5], [2.5]]
    assert "2 rows with no label" in said(data, "notice")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.linspace(0, 1, 60), "continuous"),
        (np.arange(60) * 3, "continuous"),
        (np.arange(60) // 2 * 0.37, "continuous"),
        ([f"p{i}" for i in range(60)], "names cases"),
        (["oak"] * 60, "only one class"),
        ([None] * 60, "no labels"),
        (["a", "b"], r"60 cases, but y has shape \(2,\)"),
    ],
)
def test_targets_that_are_not_classes(trees, y, message):
    with pytest.raises(UserError, match=message):
        load("t", {"X": trees[["a", "b"]].to_numpy(), "y": y})


@pytest.mark.parametrize(
    ("change", "target"),
    [
        (lambda t: t, "kind"),
        (lambda t: t[["kind", "a", "b"]], "kind"),
        (lambda t: t.assign(colour=["red", "blue"] * 30).rename(columns={"kind": "Label"}), "Label"),
        (lambda t: t.assign(year=[2007, 2008] * 30), "kind"),
        (lambda t: t.assign(kind=[1, 2, 3] * 20), "kind"),
    ],
)
def test_an_omitted_target_is_guessed_and_named(trees, said, change, target):
    assert f"taken from the column {target!r}" in said(load("t", {"data": change(trees)}), "notice")


def test_no_guess_between_equally_likely_targets(trees):
    frame = trees.assign(site=["x", "y"] * 30, last=trees.a)
    with pytest.raises(UserError, match=r"--target.*'kind', 'site'"):
        load("t", {"data": frame})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"target": "knd"}, "Did you mean 'kind'"),
        ({"traget": "kind"}, r"key 'traget' in dataset\.data\. Did you mean 'target'"),
        ({"drop": ["z"]}, "Unknown column 'z'"),
        ({"drop": "x"}, "No column is left"),
        ({"drop": False}, "put quotes around no"),
        ({"window": 0}, "1 or more"),
        ({"stride": 2}, "stride but no window"),
        ({"time": "x"}, "add --case"),
        ({"group": "kind"}, "both the target and the group"),
        ({"duplicates": "no"}, "'together'"),
        ({"reader": "delimted"}, "Did you mean 'delimited'"),
        ({"options": {"seperator": ";"}}, "Did you mean 'separator'"),
        ({"encoding": "utf-9"}, "Unknown encoding"),
        ({"test_path": "absent/test.csv"}, "no data file"),
    ],
)
def test_mistakes_in_the_entry(read, spec, message):
    with pytest.raises(UserError, match=message):
        read("x,kind\n1,a\n2,b\n", **spec)


def test_a_misspelt_file_gets_its_neighbour(tmp_path):
    (tmp_path / "plants.csv").touch()
    with pytest.raises(UserError, match=r"Did you mean 'plants\.csv'"):
        load("t", {"path": tmp_path / "plant.csv"})


def test_columns_may_be_given_as_numbers(read):
    data = read("7,1.5,a\n7,2.5,b\n", header=False, target=3, drop=1)
    assert (data.columns, data.X.tolist(), data.y.tolist()) == (("2",), [[1.5], [2.5]], ["a", "b"])


def test_a_test_part_is_matched_by_name_and_typed_with_the_training_part(read, tmp_path, said):
    (test := tmp_path / "test.csv").write_text("KIND,c,x\nb,1,5.5\n,1,0\nc,1,6.5\n")
    data = read("x,c,kind\n1.5,one,a\n2.5,one,b\n0,one,\n3.5,one,a\n", test_path=test)
    assert (data.n_train, data.y.tolist()) == (3, ["a", "b", "a", "b", "c"])
    assert data.X.to_dict("list") == {"x": [1.5, 2.5, 3.5, 5.5, 6.5], "c": ["one"] * 3 + ["1"] * 2}
    assert data.files == (str(tmp_path / "data.csv"), str(test))
    assert "Only the test part has 'c'" in said(data, "caution")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,kind\n1,a\nbad,b\n", r"test\.csv, line 3"),
        ("z,kind\n1,a\n", "lacks 'x'"),
        ("x,kind\n1,\n", "no labelled"),
    ],
)
def test_faults_in_a_test_part_name_it(read, tmp_path, text, message):
    (tmp_path / "test.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read("x,kind\n1.5,a\n2.5,b\n", test_path=tmp_path / "test.csv")


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_tables_from_python(trees, form):
    X, y = trees[["a", "b"]].to_numpy(), pd.Series([1.0, 2.0] * 30, index=range(60, 0, -1))
    data = load("t", {"X": form(X), "y": y, "groups": np.arange(60) // 6})
    np.testing.assert_array_equal(data.X, X)
    assert data.X.flags.c_contiguous
    assert (data.y[:2].tolist(), data.groups[[0, 6]].tolist()) == (["1", "2"], ["0", "1"])
    assert data.units.tolist() == (np.arange(60) // 6).tolist()
    assert json.loads(json.dumps(data.reading)) == data.reading


def test_rows_of_mixed_cells_from_python():
    data = load("t", {"X": [[1.5, "red"], [2.5, "blue"], [None, "red"]], "y": ["a", "b", "a"]})
    assert data.X.dtypes.astype(str).tolist() == ["float64", "category"]


@pytest.mark.parametrize(
    "X",
    [np.zeros(2), np.zeros((2, 1, 1, 1)), np.ones((2, 2)) * 1j, [np.ones((2, 3)), np.ones((3, 3))], [], 3],
)
def test_arrays_that_are_not_cases(X):
    with pytest.raises(UserError):
        load("t", {"X": X, "y": ["a", "b"]})


@pytest.mark.parametrize("what", LIMITS)
def test_each_limit_is_held(read, trees, monkeypatch, what):
    monkeypatch.setitem(LIMITS, what, 2)
    with pytest.raises(UserError, match=f"{what} or more, and the limit is 2"):
        read(trees.to_csv(index=False))
