import zipfile

import pytest

from classlab import UserError
from classlab.contract.reader import LIMITS
from classlab.data import load, read_new

ROWS = "x,kind\n1.5,a\n2.5,b\n4,a\n"


@pytest.fixture
def pack(tmp_path):
    def run(files, name="d.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in files.items():
                archive.writestr(member, content)
        return tmp_path / name

    return run


def test_the_one_file_of_data_is_found(pack, trees):
    papers = {"README.txt": "Trees", "__MACOSX/d/._t.parquet": "x", "d/t.names": "About"}
    data = load("t", {"path": (path := pack(papers | {"d/t.parquet": trees.to_parquet()}))})
    assert data.y.tolist() == trees["kind"].tolist()
    assert read_new(path, data.reading).X.tolist() == data.X.tolist()


def test_one_of_several_files_is_named(pack):
    path = pack({"d/train.csv": ROWS, "d/test.csv": ROWS.replace(".5", ".25")})
    with pytest.raises(UserError, match=r"as in d\.zip/d/train\.csv"):
        load("t", {"path": path})
    with pytest.raises(UserError, match=r"Did you mean 'd/test\.csv'"):
        load("t", {"path": path / "d/tests.csv"})
    data = load("t", {"path": path / "d/train.csv", "test_path": path / "d/test.csv"})
    assert data.X.ravel().tolist() == [1.5, 2.5, 4, 1.25, 2.25, 4]


@pytest.mark.parametrize("pattern", [None, "{label}/*.csv"])
def test_a_folder_of_series(pack, pattern):
    files = {f"all/{kind}/{i}.csv": f"x\n{i}\n{len(kind)}\n0.5\n" for kind in ("run", "walk") for i in (1, 2)}
    data = load("t", {"path": pack(files), "pattern": pattern})
    assert data.y.tolist() == ["run", "run", "walk", "walk"]
    new = pack({"1.csv": "x\n1\n3\n0.5\n", "2.csv": "x\n2\n3\n0.5\n"}, "new.zip")
    assert read_new(new, data.reading).X.tolist() == data.X[:2].tolist()
    assert read_new(new / "2.csv", data.reading).X.tolist() == data.X[1:2].tolist()


@pytest.mark.parametrize("name", ["../t.csv", "/t.csv", "a/../../t.csv", "..\\t.csv", "C:/t.csv"])
def test_a_path_that_leads_out_is_refused(pack, name):
    with pytest.raises(UserError, match="leads out"):
        load("t", {"path": pack({name: ROWS})})


def test_limits_hold_before_unpacking(pack, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    with pytest.raises(UserError, match=r"d\.zip is too large"):
        load("t", {"path": pack({"t.csv": ROWS * 1000})})


def test_a_damaged_zip(pack):
    (path := pack({"t.csv": ROWS})).write_bytes(path.read_bytes()[:40])
    with pytest.raises(UserError, match="Cannot read"):
        load("t", {"path": path})
