"""The files beside the public data: one small table, saved as people save it."""

import numpy as np
import pytest

from classlab import UserError
from classlab.data import load, read_new


@pytest.fixture
def read(inputs):
    return lambda name, **spec: load("t", {"path": inputs / name, "target": "species"} | spec)


@pytest.mark.parametrize(
    "name", ["decimal_comma.csv", "title_rows.csv", "spreadsheet_export.csv", "padded.csv", "tabs.txt"]
)
def test_the_same_table(read, name):
    np.testing.assert_array_equal(read(name).X, read("clean.csv").X)
    np.testing.assert_array_equal(read(name).y, read("clean.csv").y)


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("labels_windows_1252.csv", "species", "--encoding"),
        ("stray_text.csv", "species", "line 14.*'width'"),
        ("extra_field.csv", "species", "line 11"),
        ("clean.csv", "weight", "continuous"),
    ],
)
def test_refusals(read, name, target, message):
    with pytest.raises(UserError, match=message):
        read(name, target=target)


def test_the_audit(read):
    assert read("missing_cells.csv").X.shape == (44, 3)
    assert read("row_numbers.csv").columns == ("length", "width", "weight")
    assert set(np.bincount(read("repeated_rows.csv").units)) == {3}
    assert read("yes_no_answers.csv").units is None


def test_new_rows(read, inputs):
    data = read("clean.csv")
    np.testing.assert_array_equal(read_new(inputs / "new_rows.csv", data.reading).X, data.X[:6])


def test_a_long_table_equals_its_ts_file(read):
    ts, table = (
        read("labels_case.ts", target=None),
        read("long_table.csv", target="gesture", case="trial", time="step"),
    )
    assert [case.tolist() for case in table.X] == [case.tolist() for case in ts.X]
    assert table.y.tolist() == ts.y.tolist()


def test_new_cases_say_what_was_assumed(read, inputs, said):
    def new(trained, name, **spec):
        return read_new(inputs / f"predict/{name}.csv", read(f"predict/{trained}_train.csv", **spec).reading)

    soil = new("soil", "soil_new")
    assert list(soil.about["warning"] != "") == [False, True, True, True]
    assert "'Sandy'" in said(soil)
    assert list(new("soil", "soil_blank_row").about["line"]) == [2, 4]
    assert new("percent", "percent_new").X[:, 2].tolist() == [0.205, 0.19, 0.61]
    assert "'b'" in said(new("windows", "windows_new", target="label", case="rec", time="t", window=20))
