"""The compiled parser of long files gives what the general one does, or leaves the file to it."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classlab import UserError
from classlab.data.categorical import Categorical
from classlab_readers import delimited, scanning
from classlab_readers.fields import text_columns

SPEC = {"target": "dose", "group": "who", "time": "t", "window": "0.5s"}
ROWS = [
    f"{i // 100:02},{i % 100 / 20},{np.sin(i):.4f},{i * 37 % 101 - 50},{('0.10', '0.1')[i // 50 % 2]}\n"
    for i in range(400)
]
CLEAN = "who,t,x,y,dose\n" + "".join(ROWS)


def with_row(row):
    return CLEAN.replace(ROWS[210], row + "\n")


PLAIN = {
    "clean": CLEAN,
    "crlf and no last end": CLEAN.replace("\n", "\r\n").rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "title": "Trial 7\n\n" + CLEAN,
    "gaps": with_row("02,0.5,,1e-05,0.10"),
    "blank rows": with_row("\n,,,,\n"),
    "no label": with_row("02,0.5,1,2,"),
    "no time": with_row("\n02,,1,2,0.10"),
    "word for a gap": with_row("02,0.5,-999.0,2,0.10"),
}
OTHER = {
    "NA": with_row("02,0.5,NA,2,0.10"),
    "word": with_row("02,0.5,broken,2,0.10"),
    "many digits": with_row("02,0.5,0.30000000000000004,2,0.10"),
    "short row": with_row("02,0.5,1"),
    "long row": with_row("02,0.5,1,2,0.10,7"),
    "quotes": with_row('"02",0.5,1,2,0.10'),
    "header again": with_row("who,t,x,y,dose"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
}


@pytest.mark.parametrize("name", [*PLAIN, *OTHER])
def test_a_long_file_is_read_as_a_short_one_is(read, monkeypatch, name):
    def outcome():
        try:
            data = read("a.csv", (PLAIN | OTHER)[name], **SPEC, missing=["-999"] * ("gap" in name))
        except UserError as error:
            return str(error)
        return data.X.tobytes(), *map(list, (data.y, data.groups, data.ids)), data.notes, data.reading

    expected, answers, scanned = outcome(), [], scanning.scanned
    monkeypatch.setattr(delimited, "_LONG_BYTES", 0)
    monkeypatch.setattr(scanning, "scanned", lambda *given: answers.append(scanned(*given)) or answers[-1])
    assert outcome() == expected
    assert any(answers) == (name in PLAIN)


def test_labels_that_look_like_measurements_stay_as_written(read, monkeypatch):
    monkeypatch.setattr(delimited, "_LONG_BYTES", 0)
    rows = (f"{i // 2}.10,{np.sin(i):.4f},{i // 2 % 20}.50\n" for i in range(400))
    data = read("a.csv", "Run,x,Dose\n" + "".join(rows), case="run", target="dose", independent=True)
    assert (data.ids[0], data.y[0]) == ("0.10", "0.50")


@given(st.from_regex(r"-?(0|[1-9][0-9]{0,6})(\.[0-9]{0,8})?([eE][-+]?(0?[0-9]|1[0-4]))?", fullmatch=True))
def test_numbers_are_rounded_as_python_rounds_them(text):
    [column] = scanning.scanned(text.encode(), 0, 0, ",", [True], 0)
    assert column[0].as_py().hex() == float(text).hex()


@given(st.lists(st.tuples(*[st.text("019.-e,\r é", max_size=4)] * 2).map(",".join), min_size=1, max_size=3))
def test_any_text_is_parsed_as_arrow_parses_it_or_not_at_all(lines):
    content = "\n".join(lines).encode()
    if columns := scanning.scanned(content, 0, len(lines) - 1, ",", [True, False], 4):
        numbers, texts = text_columns(content, 2)
        assert [each.to_pylist() for each in columns] == [
            numbers.cast("double").to_pylist(),
            texts.to_pylist(),
        ]


def test_text_in_long_runs_is_encoded_as_any_other():
    words = np.repeat(np.array(["b", None, " a", "b", "a", ""], object), 20_000)
    column = Categorical.of(pa.chunked_array([words[:50_000], words[50_000:]], pa.string()))
    assert column.values == ["b", "a"]
    assert np.array_equal(column.codes, np.repeat([0, -1, 1, 0, 1, -1], 20_000))
