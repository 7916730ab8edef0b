import numpy as np
import pandas as pd
import pytest

from classlab import UserError
from classlab.data import load, read_new


def test_words_for_no_value_hold_for_labels_and_new_cases(read, tmp_path):
    text = "x,soil,kind\nn.m.,clay,a\n-99.0,sand,b\n1.5,Unknown,a\n-99.5,clay,b\n2,sand,unknown\n"
    data = read(text, missing=["unknown", -99, "n.m."])
    np.testing.assert_array_equal(data.X["x"], [np.nan, np.nan, 1.5, -99.5])
    assert (data.X["soil"].isna().tolist(), data.y.tolist()) == ([False, False, True, False], list("abab"))
    new = read_new(pd.DataFrame({"x": [-99, 7, 3], "soil": "clay"}), data.reading, missing=7)
    assert new.X["x"].isna().tolist() == [True, True, False]


def test_a_code_for_no_value_in_arrays():
    data = load("t", {"X": np.array([[1, -9], [2, 3.5], [4, 5]]), "y": [1, 2, -9], "missing": -9})
    np.testing.assert_array_equal(data.X, [[1, np.nan], [2, 3.5]])


def test_a_code_for_no_value_leaves_ids_and_groups_as_they_are(trees):
    entry = {"data": trees.assign(n=range(60), site=np.arange(60) // 6), "target": "kind", "group": "site"}
    data = load("t", entry | {"missing": 9})
    assert (data.columns, data.groups[-1]) == (("a", "b", "c"), "9")


@pytest.mark.parametrize(("cell", "regions"), [("", ["EU", "NA"]), ("NA", ["EU"])])
def test_na_is_a_name_unless_a_column_of_numbers_has_it(read, tmp_path, cell, regions):
    data = read(f"x,region,kind\n1.5,NA,a\n{cell},EU,b\n2.5,EU,a\n")
    new = read_new(tmp_path / "data.csv", data.reading)
    for X in (data.X, new.X):
        assert list(X["region"].cat.categories) == regions
        assert X["region"].isna().tolist() == ["NA" not in regions, False, False]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["<0.05", "< 0.05", "≤0.1", "0.3"], [0.025, 0.025, 0.05, 0.3]),
        (["<0,5", "1,5", "2,25", ">90"], [0.25, 1.5, 2.25, 90]),
        (["<2", "<2", "<2", "7"], [1, 1, 1, 7]),
    ],
)
def test_values_beyond_a_limit_are_numbers(read_column, said, tmp_path, cells, values):
    data = read_column(cells)
    assert data.X[:, 0].tolist() == values
    assert "half the limit" in said(data, "notice")
    assert read_new(tmp_path / "data.csv", data.reading).X[:, 0].tolist() == values


@pytest.mark.parametrize("cells", [["<30", "30-40", ">40"], ["<=50K", ">50K"], ["1", "2", ">2"]])
def test_ranges_stay_categories(read_column, cells):
    assert list(read_column(cells * 4).X["x"]) == cells * 4


def test_a_column_that_is_mostly_undetected_is_no_category(read_column):
    with pytest.raises(UserError, match=r"line 2: '<LOD'.*as in <0.05"):
        read_column(["<LOD"] * 6 + ["0.3", "0.4"])


def test_a_question_mark_does_not_make_a_column_the_label(read):
    assert read("1,3,2\n2,?,4\n5,3,2\n7,1,4\n", target=None).y.tolist() == list("2424")


@pytest.mark.parametrize(
    ("trained", "tested", "taken"),
    [
        ("ash elm", "Ash. elm", "ash elm"),
        ("+1 -1", "1.0 -1", "+1 -1"),
        ("a b", "a A", "a A"),
        ("a b", "a c", "a c"),
    ],
)
def test_a_test_part_s_labels_get_training_s_spelling(read, tmp_path, trained, tested, taken):
    def rows(labels):
        return "x,kind\n" + "".join(f"{i}.5,{label}\n" for i, label in enumerate(labels.split() * 3))

    (test := tmp_path / "test.csv").write_text(rows(tested))
    assert read(rows(trained), test_path=test).y[6:].tolist() == taken.split() * 3
    test.write_text(rows("oak fir"))
    with pytest.raises(UserError, match=r"No label of test\.csv"):
        read(rows(trained), test_path=test)


@pytest.mark.parametrize("shape", [(4, 2), (4, 2, 3)])
def test_numbers_too_large_to_square_are_refused(shape):
    X = np.random.default_rng(0).normal(size=shape)
    X[2, 1] = -1.7e308
    with pytest.raises(UserError, match=r"'2' holds -1.7e\+308.*too large"):
        load("t", {"X": X, "y": list("abab")})


def test_a_huge_code_can_be_declared_missing(read_column):
    assert read_column(["1.5", "1.7E308", "2"], missing="1.7e+308").X["x"].isna().sum() == 1
