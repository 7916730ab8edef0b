import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.data import load
from classlab.data.amounts import amount

NAN = np.nan


def first_column(data):
    return np.asarray(data.X)[:, 0].astype(float)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", " 2 ", "+3e2", "-.5"], [1.5, 2, 300, -0.5]),
        (["1,5", "2", "-0,25", "3,125"], [1.5, 2, -0.25, 3.125]),
        (["1,234.5", "950", "12,000,000", "1,00,000"], [1234.5, 950, 12e6, 1e5]),
        (["1.234,5", "950", "1.000", "2,5"], [1234.5, 950, 1000, 2.5]),
        (["1 234,5", "2\u00a0000", "3\u202f000", "4,5"], [1234.5, 2000, 3000, 4.5]),
        (["1'234.5", "2", "3", "4"], [1234.5, 2, 3, 4]),
        (["12%", "7.5 %", "100%", "-3%"], [0.12, 0.075, 1, -0.03]),
        (["$1,200.50", "-$3", "($4.25)", "7-"], [1200.5, -3, -4.25, -7]),
        (["4.7cm", "5 cm", "6.25cm", "7cm"], [4.7, 5, 6.25, 7]),
        (["−1.5", "１２.５", "3", "4"], [-1.5, 12.5, 3, 4]),
        (["TRUE", "false", "True", ""], [1, 0, 1, NAN]),
        (["1.5", "?", "N/A", "#DIV/0!", "nUll", "-", "2"], [1.5, *5 * [NAN], 2]),
        (["1.5", "inf", "-Infinity", "1e999", "2"], [1.5, NAN, NAN, NAN, 2]),
    ],
)
def test_numbers_as_people_write_them(read_column, cells, values):
    np.testing.assert_allclose(first_column(read_column(cells)), values)


@given(st.floats(-1e12, 1e12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_digits_give_back_their_number(value, marks):
    written = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    assert amount(written, marks[1]).value == float(f"{value:.2f}")


def test_a_comma_that_could_be_either_is_pointed_out_and_can_be_overruled(read_column, said):
    cells = ["1,234", "950", "2,500", "7"]
    assert list(first_column(data := read_column(cells))) == [1234, 950, 2500, 7]
    assert "decimal" in said(data, "notice")
    assert list(first_column(read_column(cells, decimal=","))) == [1.234, 950, 2.5, 7]


def test_other_columns_settle_what_a_mark_means(read):
    data = read("a;b;c;kind\n1,234;0,5;1.200;x\n2,500;1,25;950;y\n")
    assert data.X.tolist() == [[1.234, 0.5, 1200], [2.5, 1.25, 950]]


@pytest.mark.parametrize("stray", ["4.7cm", "about 5", "4,7", "<0", "ND", "12%", "1.2.3", "unknown"])
@pytest.mark.parametrize("n", [9, 700])
def test_stray_text_among_numbers_is_refused_with_its_line(read_column, stray, n):
    with pytest.raises(UserError, match=rf"line {n + 2}: .* column 'x'"):
        read_column([*np.linspace(1, 2, n).round(4), stray, "3.5"])


def test_mixed_units_are_refused(read_column):
    with pytest.raises(UserError, match=r"line 4: '52mm'.*in cm"):
        read_column(["4.7cm", "5.1cm", "52mm", "3.3cm"])


@pytest.mark.parametrize(
    "cells",
    [["red", "blue", "None"], ["1", "2", "3+"], ["1st", "2nd", "3rd"], ["2WD", "4WD"], ["0-9", "10-19"]],
)
def test_categories(read_column, cells):
    column = read_column([*cells * 4, "", "N/A"]).X["x"]
    assert list(column.cat.categories) == sorted(cells)
    assert list(column[:-2]) == cells * 4
    assert column[-2:].isna().all()


def test_numbers_can_be_declared_categories(read_column):
    assert list(read_column(["01", "1", "01", "2"], categorical="x").X["x"]) == ["01", "1", "01", "2"]


@pytest.mark.parametrize(
    "cells",
    [
        ["1970-01-02", "1970-01-14T12:00:00"],
        ["02/01/1970", "14/01/1970 12:00"],
        ["1/2/1970", "1/14/1970 12:00 PM"],
        ["02.01.1970", "14.01.1970 12:00"],
        ["2 Jan 1970", "Jan 14, 1970 12:00"],
        ["1970-01-02T01:00:00+01:00", "1970-01-14T12:00:00Z"],
    ],
)
def test_dates_are_left_out_or_kept_as_days(read_column, said, cells):
    assert (data := read_column(cells)).columns == ("other",)
    assert "'x': dates" in said(data, "notice")
    assert list(first_column(read_column(cells, keep="x"))) == [1, 13.5]


def test_a_date_that_reads_two_ways_matters_only_if_it_is_kept(read_column):
    cells = ["01/02/2024", "03/04/2024"]
    assert read_column(cells).columns == ("other",)
    with pytest.raises(UserError, match="day or the month"):
        read_column(cells, keep="x")


def test_a_frame_keeps_its_types_and_is_left_as_it_was(trees):
    frame = trees.assign(
        flag=[True, False] * 30,
        count=pd.array([1, None, 3] * 20, dtype="Int64"),
        code=pd.Categorical([10, 20] * 30),
        mixed=[1, "two", None] * 20,
        day=pd.date_range("2020-01-01", periods=60),
    )
    before = frame.copy()
    X = load("t", {"data": frame, "target": "kind"}).X
    assert X.dtypes.astype(str).to_dict() == dict.fromkeys(["a", "b", "c", "flag", "count"], "float64") | {
        "code": "category",
        "mixed": "category",
    }
    assert X.iloc[1, 3:].fillna({"count": -1}).tolist() == [0, -1, "20", "two"]
    pd.testing.assert_frame_equal(frame, before)


def test_columns_that_share_a_name_are_all_read(read, said):
    data = read("x,x,kind\n1,2,a\n3,4,b\n")
    assert (data.columns, data.X.tolist()) == (("x", "x (2)"), [[1, 2], [3, 4]])
    assert "share a name" in said(data)
    with pytest.raises(UserError, match="several columns called 'kind'"):
        read("x,kind,kind\n1,a,a\n3,b,b\n")


@pytest.mark.parametrize("gap", [" ", "\xa0", "\u202f", "'"])
def test_a_gap_between_thousands_does_not_hide_the_decimal_comma(read, gap):
    data = read(f"x;mass;kind\n6,096;4{gap}355,5;a\n3,158;2{gap}748,4;b\n")
    assert data.X.tolist() == [[6.096, 4355.5], [3.158, 2748.4]]
