import bz2
import csv
import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.contract.reader import LIMITS, Source
from classlab_readers.delimited import Delimited

HEADER = "length,width,kind\n"
ROWS = "9.5,5.25,oak\n6.75,3.5,ash\n8.5,6.5,oak\n7.25,2.75,ash\n"
CLEAN = HEADER + ROWS
X = [[9.5, 5.25], [6.75, 3.5], [8.5, 6.5], [7.25, 2.75]]

SAME = {
    "crlf and a mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned": CLEAN.replace(",", "   ").replace("\n", "\n  "),
    "padded": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quoted": '"' + CLEAN.rstrip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "declared": "sep=;\n" + CLEAN.replace(",", ";"),
    "margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing separators": HEADER + ROWS.replace("\n", ",\n"),
    "trailing separator in the header": HEADER.replace("\n", ",\n") + ROWS,
    "title": "Leaf survey, spring; north\n\n" + CLEAN,
    "padded title": "Survey,,\n,,\nCount,4,\n" + CLEAN,
    "comments": "# made by a logger\n" + CLEAN.replace("8.5", "# paused\n8.5"),
    "units": HEADER + "(cm),cm,\n" + ROWS,
    "groups above": "size,,tree\n" + CLEAN,
    "full groups above": "size,size,tree\n" + CLEAN,
    "blank rows": CLEAN.replace("8.5", "\n  \n,,\n8.5") + ",,\n\n",
    "footer": CLEAN + "\nSource: the survey\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "repeated header": CLEAN.replace("8.5", HEADER + "8.5"),
}


@pytest.mark.parametrize("name", SAME)
def test_one_table_saved_many_ways(read, name):
    data = read("t.csv", SAME[name], target="kind")
    assert (data.columns, data.X.tolist(), data.y.tolist()) == (("length", "width"), X, ["oak", "ash"] * 2)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(read, monkeypatch, suffix, module):
    packed = module.compress((HEADER + ROWS * 100).encode())
    assert read(f"t.CSV.{suffix}", packed).X.tolist() == X * 100
    with pytest.raises(UserError, match="Cannot read"):
        read(f"t.csv.{suffix}", packed[:-9])
    monkeypatch.setitem(LIMITS, "bytes", 2 * len(packed))
    with pytest.raises(UserError, match="too large"):
        read(f"t.csv.{suffix}", packed)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(read, encoding):
    content = CLEAN.replace("oak", "chêne").encode(encoding)
    with pytest.raises(UserError, match="--encoding"):
        read("t.csv", content)
    assert read("t.csv", content, encoding=encoding).y[0] == "chêne"


@pytest.mark.parametrize(
    "rows", [ROWS, ROWS.replace("oak", "1").replace("ash", "2"), ROWS.replace("9.5", "?")]
)
def test_a_first_row_of_data_is_not_taken_for_a_header(read, rows):
    data = read("t.data", rows, target=3)
    assert (data.columns, len(data.y)) == (("1", "2"), 4)


@pytest.mark.parametrize("header", ["400.5,401,kind\n", "0,1,2\n"])
def test_a_header_may_hold_numbers(read, header):
    assert read("t.csv", header + ROWS).X.tolist() == X


@pytest.mark.parametrize("corner", ["", ","])
def test_row_names_are_no_feature(read, corner):
    rows = "".join(f"{i + 1},{row}\n" for i, row in enumerate(ROWS.splitlines()))
    assert read("t.csv", corner + HEADER + rows).X.tolist() == X


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2,oak,4", "line 8 has 4 fields"),
        ("1,oak", "line 8 has 2 fields"),
        ("lost", "line 8 has 1 field"),
        ('1,2,"oak', "line 8: a quote"),
        ("1,x2,oak", "line 8: 'x2'"),
    ],
)
def test_a_faulty_row_is_found_by_its_line(read, row, message):
    with pytest.raises(UserError, match=message):
        read("t.csv", f'Title\n\n{HEADER}1,2,"two\nlines"\n,,\n\n{row}\n{ROWS}', target="kind")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (b"\x00\x01", "No reader"),
    ],
)
def test_files_that_hold_no_table(read, content, message):
    with pytest.raises(UserError, match=message):
        read("t", content)


@given(st.lists(st.text('ab,;"\n\t é', min_size=1).map("x{}y".format), min_size=3), st.sampled_from(",;\t"))
def test_quoted_text_comes_back_as_written(tmp_path_factory, texts, separator):
    csv.writer(file := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [("n", "text"), *enumerate(texts)]
    )
    table = Delimited().parse(Source(tmp_path_factory.getbasetemp()), file.getvalue().encode())
    assert table.cells["text"].to_pylist() == texts
