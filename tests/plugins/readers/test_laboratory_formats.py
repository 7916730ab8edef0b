import json
import sys
import zipfile
from types import SimpleNamespace

import edfio
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy.io import savemat

from classlab import UserError
from classlab.data import read_new

X, Y = [[1.5, 2], [3, 4.25], [5, 6], [0.5, 1]], ["oak", "ash", "oak", "ash"]
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(kind=Y)
ROWS = FRAME.to_csv(index=False, header=False, lineterminator="\n")
ARFF = "@relation r\n@attribute a real\n@attribute b real\n@attribute kind {oak, ash}\n@data\n"
TEXTS = {
    "comments.arff": ARFF.replace("}", "} % {sic}") + ROWS.replace("\n", " % it's, checked\n"),
    "tabs.arff": ARFF.replace(", ", " ") + ROWS.replace(",", "\t"),
    "keel.dat": "@relation r\n@attribute kind{oak,ash}\n@attribute n integer[0,9]\n"
    "@attribute a real [0.5, 5]\n@attribute b real\n@inputs a, b\n@output kind\n@data\n"
    + FRAME.assign(n="<null>")[["kind", "n", "a", "b"]].to_csv(index=False, header=False),
    "orange.tab": "a\tb\tkind\tw\nc\tcontinuous\toak ash\tc\n\t\tclass\tmeta\n"
    + ROWS.replace(",", "\t").replace("\n", "\t7\n"),
    "titled.tab": "Survey\n\na\tb\tkind\n\nc\tc\td\n\t\tclass\n" + ROWS.replace(",", "\t"),
    "list.jsonl": FRAME.to_json(orient="records"),
    "flags.csv": "C#a,b,cD#kind,i#w\n" + ROWS.replace("\n", ",7\n"),
    "groups.csv": "size,size,kind\na,b,\n" + ROWS,
    "merged.csv": "size,,kind\na,b,\n" + ROWS,
    "totals.csv": "a,b,kind\n" + ROWS + ",,\n10,13.25,Total\n,,\n",
    "endings.txt": "a,b,kind;\n" + ROWS.replace("\n", ";\n"),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "wrapped.json": json.dumps({"n": 4, "rows": FRAME.to_dict("records")}),
    **{
        f"{o}.json": FRAME.to_json(orient=o, indent=1)
        for o in ("records", "columns", "index", "split", "table")
    },
}


def table(data):
    return data.columns, data.X.tolist(), data.y.tolist()


@pytest.mark.parametrize("name", TEXTS)
def test_one_table_in_many_layouts(read, tmp_path, name):
    assert table(data := read(name, TEXTS[name])) == (("a", "b"), X, Y)
    assert read_new(tmp_path / name, data.reading).X.tolist() == X


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.arff", ARFF + ROWS + "1,2,oaks\n", "line 10: 'oaks' is not among"),
        ("t.arff", ARFF.replace("ash", "5%") + ROWS, "line 4: the list of values never ends"),
        ("t.tab", TEXTS["orange.tab"] + "1 cm\t2\toak\t7\n", "line 8: '1 cm'"),
        ("t.jsonl", TEXTS["lines.jsonl"] + '\n{"a": 1,\n', "line 6 is not JSON"),
        ("t.json", '{"x": [{"a": 1}], "y": [{"a": 2}]}', "one list of records"),
        ("t.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_faults_are_located(read, name, text, message):
    with pytest.raises(UserError, match=message):
        read(name, text)


def test_a_percent_sign_in_quotes_is_no_comment(read):
    assert read("t.arff", (ARFF + ROWS).replace("oak", "'5% oak'")).y[0] == "5% oak"


def test_a_class_called_total_stays(read):
    assert read("t.csv", "a,b,kind\n" + ROWS + "1,2,total\n").y[-1] == "total"


def test_rows_of_letters_are_not_orange_s_header(read):
    assert len(read("t.csv", "x,y,kind\nc,d,s\nc,m,i\nd,d,s\nc,m,i\n", target="kind").y) == 4


def test_one_number_is_one_class_in_svmlight(read):
    assert read("t.svm", "+1 1:2\n-1 1:3\n1 1:4\n-1.0 1:7\n").y.tolist() == ["+1", "-1"] * 2


def test_names_that_two_groups_share(read, tmp_path):
    data = read("t.csv", "Sepal,,Petal,,\nlength,width,length,width,kind\n1,2,3,4,a\n5,6,7,9,b\n2,1,4,3,a\n")
    assert data.columns == ("Sepal length", "Sepal width", "Petal length", "Petal width")


def test_a_model_keeps_the_names_that_it_took_from_the_upper_row(read, tmp_path):
    trained = read("t.csv", "size,size,kind\n" + ROWS)
    (tmp_path / "new.csv").write_text(TEXTS["groups.csv"])
    assert read_new(tmp_path / "new.csv", trained.reading).X.tolist() == X


def test_nested_json(read):
    records = [
        {"leaf": {"size": x}, "tags": y.split("a") * i, "kind": y}
        for i, (x, y) in enumerate(zip(X, Y, strict=True))
    ]
    assert table(read("t.json", json.dumps(records))) == (("leaf.size.1", "leaf.size.2"), X, Y)


def test_a_parquet_index_is_no_feature(read, tmp_path):
    FRAME.set_axis(pd.Index([0.5, 9, 2, 7], name="tube")).to_parquet(tmp_path / "t.parquet")
    assert table(data := read("t.parquet")) == (("a", "b"), X, Y)
    assert data.ids.tolist() == ["0.5", "9", "2", "7"]
    assert read("t.parquet", keep="tube").columns == ("a", "b", "tube")


@pytest.mark.parametrize("target", ["kind", None])
def test_a_workbook_that_starts_with_notes(read, tmp_path, target):
    book = openpyxl.Workbook()
    for row in [["column", "meaning"], ["kind", "the tree"], ["a", "length"]]:
        book.active.append(row)
    sheet = book.create_sheet("data")
    for row in [list(FRAME), *FRAME.to_numpy().tolist()]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert table(data := read("t.xlsx", target=target)) == (("a", "b"), X, Y)
    assert read_new(tmp_path / "t.xlsx", data.reading).X.tolist() == X


def test_merged_cells_in_opendocument(read, tmp_path):
    def cell(text, more=""):
        return (
            f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'
        )

    rows = [cell("x") + cell("kind"), cell(1.5) + cell("a", 'table:number-rows-spanned="2"')]
    rows += [cell(2.5) + "<table:covered-table-cell/>", cell(3.5) + cell("b"), cell(4.5)]
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    body = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    body += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="s">{body}</table:table>'
        book.writestr("content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>")
    assert read("t.ods").y.tolist() == ["a", "a", "b"]


def test_matlab_structs(read, tmp_path):
    savemat(tmp_path / "one.mat", {"s": {"X": X, "y": np.array(Y, dtype=object), "rate": 50}})
    each = np.array(list(zip(np.array(X), Y, strict=True)), dtype=[("data", object), ("label", object)])
    savemat(tmp_path / "many.mat", {"trials": each})
    assert table(read("one.mat"))[1:] == (X, Y)
    assert table(read("many.mat"))[1:] == ([[x] for x in X], Y)


def save_hdf5(path, change=lambda file: None):
    """As MATLAB does: the axes reversed, text in UTF-16, and a cell array as references."""
    with h5py.File(path, "w", userblock_size=512) as file:
        file["s/X"] = np.transpose(X)
        for i, label in enumerate(Y):
            file[f"#refs#/{i}"] = np.array([[ord(letter)] for letter in label], np.uint16)
            file[f"#refs#/{i}"].attrs["MATLAB_class"] = np.bytes_("char")
        file["y"] = np.array([[file[f"#refs#/{i}"].ref for i in range(4)]], h5py.ref_dtype)
        change(file)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def test_matlab_7_3(read, tmp_path):
    save_hdf5(tmp_path / "t.mat")
    assert table(read("t.mat"))[1:] == (X, Y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file["y"].attrs.create("MATLAB_object_decode", 3), r"cellstr\(y\)"),
        (lambda file: file.update(z=h5py.ExternalLink("other.mat", "X")), "only a link"),
        (lambda file: file.create_dataset("z", (10**6, 10**6), float, chunks=True), "too large"),
    ],
)
def test_what_a_7_3_file_may_not_hold(read, tmp_path, change, message):
    save_hdf5(tmp_path / "t.mat", change)
    with pytest.raises(UserError, match=message):
        read("t.mat")


SURVEY = pd.DataFrame({"age": [31, 99, 45, 27], "soil": [1, 2, 2, 1], "kind": [1, 2, 1, 3]})
WORDS = {"age": {99: "refused"}, "soil": {1: "clay", 2: "sand"}, "kind": {1: "oak", 2: "ash"}}
WRITERS = {"t.sav": pyreadstat.write_sav, "t.dta": pyreadstat.write_dta}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("unused", [{}, {3: "sand"}])
def test_value_labels(read, tmp_path, name, unused):
    words = WORDS | {"soil": WORDS["soil"] | unused}
    WRITERS[name](SURVEY, tmp_path / name, variable_value_labels=words)
    data = read(name, target="kind")
    assert data.X.to_dict("list") == {"age": [31, 99, 45, 27], "soil": ["clay", "sand", "sand", "clay"]}
    assert data.y.tolist() == ["oak", "ash", "oak", "3"]
    assert any("99 is 'refused'" in note.text for note in data.notes)
    assert read(name, target="kind", missing="refused").X["age"].isna().sum() == 1
    WRITERS[name](SURVEY[:2].assign(age=99, soil=[1, 7]), tmp_path / name, variable_value_labels=words)
    assert read_new(tmp_path / name, data.reading).X.to_dict("list") == {
        "age": [99, 99],
        "soil": ["clay", "7"],
    }


def test_spss_s_own_missing_values(read, tmp_path):
    pyreadstat.write_sav(SURVEY, tmp_path / "t.sav", missing_ranges={"age": [99]})
    assert read("t.sav", target="kind").X["age"].isna().tolist() == [False, True, False, False]


@pytest.mark.parametrize(("name", "write"), [("t.xpt", "write_xport"), ("t.sas7bdat", "write_sas7bdat")])
def test_sas(read, tmp_path, name, write):
    getattr(pyreadstat, write)(FRAME, tmp_path / name)
    assert table(read(name)) == (("a", "b"), X, Y)


def test_sas_takes_value_labels_from_its_catalogue(read, tmp_path, monkeypatch):
    pyreadstat.write_sas7bdat(SURVEY, tmp_path / "t.sas7bdat", variable_format={"soil": "SOIL"})
    (tmp_path / "formats.sas7bcat").write_bytes(b"damaged")
    with pytest.raises(UserError, match="Cannot read"):
        read("t.sas7bdat", target="kind")
    catalogue = SimpleNamespace(value_labels={"SOIL": WORDS["soil"]})  # Only SAS can write one.
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda file: (None, catalogue))
    assert list(read("t.sas7bdat", target="kind").X["soil"]) == ["clay", "sand", "sand", "clay"]


def save_edf(path, annotations=((0, 2, "wake"), (2, 2, "sleep"))):
    ramp = np.arange(40) / 10
    signals = [
        edfio.EdfSignal(np.sin(9 * ramp), 10, label="EEG", physical_range=(-1, 1)),
        edfio.EdfSignal(np.abs(ramp[::2] - 2), 5, label="Pulse", physical_range=(0, 2)),
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(*each) for each in annotations]).write(path)
    return np.array([np.sin(9 * ramp), np.abs(np.minimum(ramp, 3.8) - 2)])


@pytest.mark.parametrize("duration", [2, None])
def test_edf(read, tmp_path, duration):
    channels = save_edf(tmp_path / "t.edf", [(0, duration, "wake"), (2, duration, "sleep")])
    data = read("t.edf", window="1s")
    assert (data.columns, data.y.tolist()) == (("EEG", "Pulse"), ["wake", "wake", "sleep", "sleep"])
    np.testing.assert_allclose(np.hstack(data.X), channels, atol=1e-4)
    save_edf(tmp_path / "new.edf", [])
    new = read_new(tmp_path / "new.edf", data.reading)
    assert (new.X.tolist(), list(new.about["start"])) == (data.X.tolist(), [0, 1, 2, 3])


def test_a_folder_of_edf_recordings(read, tmp_path):
    (tmp_path / "nights").mkdir()
    for name in ("ann", "bob"):
        save_edf(tmp_path / f"nights/{name}.edf")
    data = read("nights", window="2s")
    assert (data.y.tolist(), data.groups.tolist()) == (
        ["wake", "sleep"] * 2,
        ["ann.edf"] * 2 + ["bob.edf"] * 2,
    )
    assert read_new(tmp_path / "nights/ann.edf", data.reading).X.tolist() == data.X[:2].tolist()
    assert read("nights", pattern="{label}.edf").y.tolist() == ["ann", "bob"]


SAVERS = {
    "t.sav": (lambda path: pyreadstat.write_sav(FRAME, path), "pyreadstat", "spss"),
    "t.xpt": (lambda path: pyreadstat.write_xport(FRAME, path), "pyreadstat", "sas"),
    "t.edf": (save_edf, "edfio", "edf"),
    "t.mat": (save_hdf5, "h5py", "matlab"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_missing_library_names_its_extra(read, tmp_path, monkeypatch, name):
    save, library, extra = SAVERS[name]
    save(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(UserError, match=rf"pip install 'classlab\[{extra}\]'"):
        read(name)


@pytest.mark.parametrize("name", [*SAVERS, "t.dta"])
@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_a_file_that_is_cut_short(read, tmp_path, name, share):
    (SAVERS[name][0] if name in SAVERS else FRAME.to_stata)(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(UserError, match="Cannot read"):
        read(name, content[: int(share * len(content))])
