import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from classlab import UserError
from classlab.contract.reader import LIMITS
from classlab.data import read_new

X = np.array([[1.5, 2], [3, 4.25], [5, 6]])
Y = ["oak", "ash", "oak"]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_sheet_as_people_lay_it_out(read, tmp_path):
    day = datetime.date(2024, 1, 2)
    rows = [[], [None, "Survey"], [], [None, "x", 2020, "day", "kind"], [None, 1.5, 2, day, 1], []]
    rows += [[None, "3", 4.25, day, "01"], [None, 5, 6, day, 1]]
    save_workbook(tmp_path / "t.xlsx", first=rows, second=[["z", "kind"], [1, "a"], [2, "b"]])
    data = read("t.xlsx", target="kind")
    assert (data.columns, data.X.tolist(), data.y.tolist()) == (("x", "2020"), X.tolist(), ["1", "01", "1"])
    assert read("t.xlsx", sheet="Second").columns == read("t.xlsx", sheet=3).columns == ("z",)
    with pytest.raises(UserError, match="Did you mean 'second'"):
        read("t.xlsx", sheet="secnd")


def test_a_label_merged_down_several_rows_is_theirs_all(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "x", "kind"], [None, 1.5, "a"], [None, 2.5], [None, 3.5, "b"], [None, 4.5]]:
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(tmp_path / "t.xlsx")
    assert read("t.xlsx").y.tolist() == ["a", "a", "b"]


def test_a_stray_cell_is_found_by_its_row(read, tmp_path):
    save_workbook(tmp_path / "t.xlsx", s=[[], ["x", "kind"], [1.5, "a"], [], [2.5, "b"], ["3 cm", "a"]])
    with pytest.raises(UserError, match="row 6: '3 cm'"):
        read("t.xlsx")


def test_a_far_off_cell_is_refused_before_the_sheet_is_laid_out(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="last used cell"):
        read("t.xlsx")


def test_parquet(read, tmp_path):
    frame = pd.DataFrame(X, columns=["a", "b"], index=[7, 3, 4]).astype({"a": "float32"})
    frame.assign(tags=[[1], [], [2]], kind=pd.Categorical(Y)).to_parquet(tmp_path / "t.parquet")
    data = read("t.parquet", target="kind")
    assert (data.columns, data.X.tolist(), data.y.tolist()) == (("a", "b"), X.tolist(), Y)


@pytest.mark.parametrize(
    "variables",
    [
        {"fea": X, "gnd": np.array(Y, dtype=object)},
        {"m": X.T, "names": Y},
        {"X": sparse.csc_array(X), "Y": Y, "other": X, "about": {"a": 1}},
    ],
)
def test_mat(read, tmp_path, variables):
    savemat(tmp_path / "t.mat", variables)
    assert (read("t.mat").X.tolist(), read("t.mat").y.tolist()) == (X.tolist(), Y)


def test_a_cell_array_holds_series(read, tmp_path):
    cells = np.empty(2, dtype=object)
    cells[:] = [X, X[:2] + 1]
    savemat(tmp_path / "t.mat", {"X": cells, "y": [1, 2]})
    assert [case.tolist() for case in read("t.mat").X] == [X.T.tolist(), (X[:2] + 1).T.tolist()]


def test_npz(read, tmp_path):
    series = np.arange(24, dtype=np.uint8).reshape(3, 2, 4)
    np.savez(tmp_path / "t.npz", series, np.array(Y, dtype=bytes))
    data = read("t.npz")
    assert (data.X.dtype, data.X.tolist(), data.y.tolist()) == (float, series.tolist(), Y)
    np.save(tmp_path / "new.npy", series[:1])
    assert read_new(tmp_path / "new.npy", data.reading).X.tolist() == series[:1].tolist()


def test_arrays_with_unusual_names(read, tmp_path):
    np.savez(tmp_path / "t.npz", raw=X * 2, clean=X, tree=Y, site=[1, 1, 2])
    with pytest.raises(UserError, match="features: NAME"):
        read("t.npz")
    data = read("t.npz", target="tree", options={"features": "clean", "groups": "site"})
    assert (data.X.tolist(), data.y.tolist(), data.groups.tolist()) == (X.tolist(), Y, ["1", "1", "2"])


def test_pickled_arrays_are_refused(read, tmp_path):
    np.savez(tmp_path / "t.npz", X=X, y=np.array(Y, dtype=object))
    with pytest.raises(UserError, match="could run code"):
        read("t.npz")


SAVERS = {
    "t.npz": lambda path, X: np.savez_compressed(path, X=X),
    "t.mat": lambda path, X: savemat(path, {"X": np.array([X, 0], dtype=object)}, do_compression=True),
    "t.xlsx": lambda path, X: save_workbook(path, s=X[:200].tolist()),
    "t.parquet": lambda path, X: pd.DataFrame(X).rename(columns=str).to_parquet(path),
}


@pytest.mark.parametrize("name", SAVERS)
def test_limits_hold_for_what_a_file_unpacks_to(read, tmp_path, monkeypatch, name):
    SAVERS[name](tmp_path / name, np.zeros((10_000, 10)))
    monkeypatch.setitem(LIMITS, "values" if name == "t.parquet" else "bytes", 30_000)
    with pytest.raises(UserError, match="too large"):
        read(name)


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
def test_a_file_that_is_cut_short(read, tmp_path, name, share):
    SAVERS[name](tmp_path / name, X)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(UserError, match="Cannot read"):
        read(name, content[: int(share * len(content))])
