import json

import numpy as np
import pandas as pd
import pytest

from classlab import UserError
from classlab.data import load, read_new


@pytest.fixture
def new(tmp_path):
    """Reads text as a file of new cases, with a reading that went through JSON as a saved model's does."""

    def run(text, data, **options):
        (tmp_path / "new.csv").write_text(text)
        return read_new(tmp_path / "new.csv", json.loads(json.dumps(data.reading)), **options)

    return run


@pytest.fixture
def data(trees):
    return load("t", {"data": trees, "target": "kind"})


@pytest.mark.parametrize(
    "text",
    ["note,C,a,b\nx,3.5,1.5,2\n", "a;b;c;kind\n1,5;2;3,5;\n", "1.5,2,3.5\n", "Title\n\na,b,c\n1.5,2,3.5\n"],
)
def test_columns_are_matched_by_name(new, data, text):
    cases = new(text, data)
    assert (cases.X.tolist(), list(cases.about)) == ([[1.5, 2, 3.5]], ["line", "warning"])


@pytest.mark.parametrize(
    "source",
    [
        pd.DataFrame({"c": [3], "b": [2], "a": [1]}),
        pd.Series({"c": 3, "b": 2, "a": 1}),
        np.array([[1, 2, 3]]),
        [1, 2, 3],
    ],
)
def test_cases_from_python(data, source):
    assert read_new(source, data.reading).X.tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,z\n1,2\n", "lacks the columns 'b', 'c'"),
        ("1.5,2\n", "has 2 columns"),
        ("a,b,c\n1,2,3mm\n", "line 2: '3mm'"),
    ],
)
def test_new_cases_that_do_not_fit(new, data, text, message):
    with pytest.raises(UserError, match=message):
        new(text, data)


def test_gaps_turn_a_table_into_a_frame_and_lose_no_row(new, data):
    X = new("a,b,c,kind\n1,?,3,\n4,5,inf,oak\n", data).X
    pd.testing.assert_frame_equal(X, pd.DataFrame({"a": [1.0, 4], "b": [np.nan, 5], "c": [3, np.nan]}))


def test_columns_keep_their_training_types(read, new, said):
    data = read(
        "code,share,day,kind\n01,5%,1970-01-02,a\nx,7.5%,1970-01-03,b\ny,9%,1970-01-04,b\n", keep="day"
    )
    cases = new("code,share,day\n01,8%,1970-01-11\n7,9%,\n", data)
    assert cases.X.fillna({"day": -1}).to_dict("list") == {
        "code": ["01", "7"],
        "share": [0.08, 0.09],
        "day": [10, -1],
    }
    assert "never saw '7'" in said(cases)
    from_pandas = pd.DataFrame({"code": [1], "share": [0.08], "day": pd.to_datetime(["1970-01-11"])})
    assert read_new(from_pandas, data.reading).X.iloc[0].tolist() == ["01", 0.08, 10]


def test_the_training_decimal_mark_settles_an_ambiguous_row(read, new):
    assert new("x;z\n1,234;2\n", read("x;z;kind\n1,5;1;a\n2,5;2;b\n")).X.tolist() == [[1.234, 2]]


@pytest.mark.parametrize("text", ["a,9,1.5,2.5\n", "9,1.5,2.5\n", "1.5,2.5\n"])
def test_files_with_no_header_are_matched_by_position(read, new, text):
    data = read("a,1,0.5,0.7\nb,2,0.6,0.8\n", header=False, target=1, drop=2)
    assert new(text, data, header=False).X.tolist() == [[1.5, 2.5]]


@pytest.fixture
def steps():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 2)), columns=["x", "y"])
    return frame.assign(trial=np.repeat(list("pqrs"), 4), t=[0, 1, 2, 3] * 4, kind=np.repeat(list("abab"), 4))


def test_long_tables(steps):
    data = load("t", {"data": steps, "target": "kind", "case": "trial", "time": "t"})
    cases = read_new(steps[["t", "y", "x", "trial"]][::-1], data.reading)
    np.testing.assert_array_equal(cases.X, data.X[::-1])
    assert list(cases.about["case"]) == list("srqp")
    np.testing.assert_array_equal(
        read_new(steps.rename(columns={"trial": "id"}), data.reading, case="id").X, data.X
    )
    np.testing.assert_array_equal(read_new(list(data.X), data.reading).X, data.X)
    with pytest.raises(UserError, match="--case"):
        read_new(steps.drop(columns="trial"), data.reading)
    with pytest.raises(UserError, match="has 1 channel"):
        read_new(data.X[:, :1], data.reading)


def test_a_model_of_unnamed_channels_takes_a_long_table(steps):
    X = steps[["x", "y"]].to_numpy().reshape(4, 4, 2).swapaxes(1, 2)
    reading = load("t", {"X": X, "y": list("abab")}).reading
    np.testing.assert_array_equal(read_new(steps, reading, case="trial", time="t").X, X)


def test_new_recordings_are_cut_into_named_windows(steps):
    data = load("t", {"data": steps, "target": "kind", "case": "trial", "time": "t", "window": 2})
    cases = read_new(steps.drop(columns="kind"), data.reading)
    np.testing.assert_array_equal(cases.X, data.X)
    assert list(cases.about["case"][:3]) == ["p[0:2]", "p[2:4]", "q[0:2]"]


def test_a_model_of_release_0_2_is_read_without_the_newer_fields():
    reading = {"layout": ["a", "b"], "named": True, "kind": "table", "columns": ["b"], "categories": {}}
    reading |= {"types": {"b": "number in %"}, "window": None, "stride": None, "suffix": None, "options": {}}
    assert read_new(pd.DataFrame({"b": [20.5]}), reading).X.tolist() == [[0.205]]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n\n", [2, 3]),
        ("a,b,c\r\n1,2,3\r\n,,\r\n4,5,6", [2, 4]),
        ("Title\n\na,b,c\n1,2,3\n\na,b,c\n4,5,6\n", [4, 7]),
        ('a,b,c,note\n1,2,3,"two\nlines"\n4,5,6,x\n', [2, 4]),
        ("a b c\n1 2 3\n# remark\n4 5 6\n", [2, 4]),
    ],
)
def test_each_case_knows_its_line(new, data, said, text, lines):
    cases = new(text, data)
    assert cases.about.to_dict("list") == {"line": lines, "warning": ["", ""]}
    assert ("match the rows by `line`" in said(cases)) == (lines[1] > lines[0] + 1)


def test_each_doubtful_case_has_a_warning(read, new, said):
    data = read("x,soil,kind\n1.5,clay,a\n2.5,sand,b\n")
    cases = new("x,soil\n2,SAND.\n2,peat\n,clay\n-,-\n2000,peat\n", data)
    assert list(cases.about["warning"]) == [
        "",
        "unseen category in 'soil'",
        "filled in 'x'",
        "no values at all, so the prediction is a guess",
        "unseen category in 'soil'; far outside training in 'x'",
    ]
    assert all(part in said(cases) for part in ("3 cells", "never saw 'peat'", "unit", "4 of 5 cases"))


@pytest.mark.parametrize(
    ("trained", "written", "value"),
    [
        (["17.5%", "62%"], "20.5", 0.205),
        (["17.5%", "62%"], "0.205", 0.205),
        (["17.5%", "62%"], "20,5 %", 0.205),
        (["0%", "62%"], "0", 0),
        (["$1,200.50", "$900"], "1,100", 1100),
        (["4.5 cm", "7 cm"], "5.5", 5.5),
        (["1,5", "2,25"], "1.875", 1.875),
        (["1.5", "2.25"], "1,875", 1.875),
        (["1.200,5", "2.250"], "1.875", 1875),
        (["1200", "2250"], "1,875", 1875),
    ],
)
def test_a_number_keeps_the_scale_it_had_in_training(read_column, new, trained, written, value):
    cases = new(f"x;other\n{written};3\n", read_column(trained))
    assert (cases.X[0, 0], cases.about["warning"][0]) == (pytest.approx(value), "")


@pytest.mark.parametrize(
    ("trained", "written"),
    [
        (["0%", "62%"], ["0.5"]),
        (["17.5%", "62%"], ["0.3", "30"]),
        (["17.5%", "62%"], ["20%", "30"]),
        (["17.5", "62"], ["20%"]),
        (["$12.50", "$9"], ["€10"]),
        (["4.5 cm", "7 cm"], ["55 mm"]),
    ],
)
def test_a_number_of_unknown_scale_is_refused(read_column, new, trained, written):
    with pytest.raises(UserError, match="column 'x'"):
        new("x;other\n" + "".join(f"{cell};3\n" for cell in written), read_column(trained))


def test_a_lone_date_that_reads_two_ways_is_refused(read_column, new):
    with pytest.raises(UserError, match="day or the month"):
        new("x;other\n01/02/2024;3\n", read_column(["01/13/2024", "02/20/2024"], keep="x"))


def test_the_id_column_follows_the_cases(trees):
    trees = trees.assign(row=range(60), tag=[f"T{i:02}" for i in range(60)], line=np.arange(60) % 7)
    guessed = load("t", {"data": trees.drop(columns="row"), "target": "kind"})
    assert list(guessed.ids) == list(read_new(trees, guessed.reading).about["tag"]) == list(trees.tag)
    assert list(read_new(trees.drop(columns="tag"), guessed.reading).about) == ["line", "warning"]
    assert list(read_new(trees, guessed.reading, id="row").about["row"][:2]) == ["0", "1"]
    named = load("t", {"data": trees, "target": "kind", "id": "line"})
    assert named.columns == ("a", "b", "c")
    assert list(read_new(trees, named.reading).about) == ["id (line)", "line", "warning"]


def test_windows_have_lines_and_warnings_and_a_short_recording_is_named(steps, new, said):
    data = load("t", {"data": steps, "target": "kind", "case": "trial", "time": "t", "window": 2})
    cases = new("trial,t,x,y\nu,3,1,1\nv,0,1,1\nu,2,,1\nu,0,0,0\nu,1,1,0\n", data)
    assert cases.about.to_dict("list") == {
        "start": [0, 2],
        "end": [2, 4],
        "case": ["u[0:2]", "u[2:4]"],
        "line": [5, 4],
        "warning": ["", "filled in 'x'"],
    }
    assert "shorter than a window of 2 steps: 'v'" in said(cases)
    with pytest.raises(UserError, match="longer recordings than 'v'"):
        new("trial,t,x,y\nv,0,1,1\n", data)
