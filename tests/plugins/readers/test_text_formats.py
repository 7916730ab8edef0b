import numpy as np
import pytest
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import classlab
from classlab import UserError
from classlab.data import load, read_new

TS = "# A comment\n@problemName p\n@classLabel true A a banana\n@data\n"
ARFF = """% A comment
@RELATION r
@attribute 'leaf size' REAL
@attribute code {1, 2}
@attribute t {a, 'b, c'}
@DATA
"""
RELATIONAL = (
    "@relation r\n@attribute s relational\n@attribute t0 numeric\n@end s\n@attribute c {a,b}\n@data\n"
)


def lists(X):
    return [case.tolist() for case in X]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_ts(read, newline):
    data = read("t.ts", (TS + "1,2,3:4,?,6:A\n\n1, 2:3, 4: a\n5:6:banana\n").replace("\n", newline))
    assert lists(data.X) == [[[1, 2, 3], [4, 5, 6]], [[1, 2], [3, 4]], [[5], [6]]]
    assert data.y.tolist() == ["A", "a", "banana"]


def test_ts_with_time_stamps(read):
    data = read(
        "t.ts",
        "@timeStamps true\n" + TS + "(2020-01-01 10:00:00,1.5),(2020-01-01 11:00:00,2):A\n(0,3),(5,4):a",
    )
    assert lists(data.X) == [[[1.5, 2]], [[3, 4]]]


def test_new_series_need_no_labels(read, tmp_path):
    reading = read("t.ts", TS + "1,2:3,4:A\n5,6:7,8:a\n").reading
    (tmp_path / "new.ts").write_text("@classLabel false\n@data\n1,2,3:4,5,6\n")
    assert lists(read_new(tmp_path / "new.ts", reading).X) == [[[1, 2, 3], [4, 5, 6]]]


@pytest.mark.parametrize("rows", ["1.5,2,a\n0,1,'b, c'\n?,?,a\n", "1.5, 2, a, {3}\n{2 'b, c'}\n{0 ?, 1 ?}\n"])
def test_arff(read, rows):
    data = read("t.arff", ARFF + rows)
    np.testing.assert_array_equal(data.X["leaf size"], [1.5, 0, np.nan])
    assert data.X["code"].cat.codes.tolist() == [1, 0, -1]
    assert data.y.tolist() == ["a", "b, c", "a"]


def test_relational_arff(read):
    data = read("t.arff", RELATIONAL + "'1,2,3\\n4,5,6',a\n\"1,2,?\\n3,4,?\",'b'\n'1\\n2',?\n")
    assert (lists(data.X), data.y.tolist()) == ([[[1, 2, 3], [4, 5, 6]], [[1, 2], [3, 4]]], ["a", "b"])


@pytest.mark.parametrize("zero_based", [False, True])
def test_svmlight_agrees_with_its_writer(read, tmp_path, zero_based):
    X = np.random.default_rng(0).normal(size=(12, 5)).round(2).clip(0)
    X[3] = 0
    dump_svmlight_file(
        X, [-1, 1] * 6, str(tmp_path / "t"), zero_based=zero_based, query_id=np.arange(12) // 4, comment="c"
    )
    data = read("t")
    np.testing.assert_array_equal(data.X, X)
    assert (data.y[:2].tolist(), data.groups[::4].tolist()) == (["-1", "1"], ["0", "1", "2"])


@pytest.mark.parametrize("first", [0, 1])
def test_svmlight_files_line_up_whichever_indices_they_mention(read, tmp_path, first):
    (other := tmp_path / "other.svm").write_text("+1 2:7 # note\n")
    train = f"+1 {first}:5 3:1\n-1 2:2\n"
    data = read("t.svm", train, test_path=other)
    expected = [[*[0] * (2 - first), 7, 0]]
    assert data.X[2:].tolist() == expected
    assert read_new(other, read("t.svm", train).reading).X.tolist() == expected


def test_ucr_files_are_series_and_other_tsv_files_are_tables(read):
    text = "1\t0.5\t0.25\t2\n2\t1.5\t3\tNaN\n"
    assert lists(read("Set_TRAIN.tsv", text).X) == [[[0.5, 0.25, 2]], [[1.5, 3]]]
    assert read("set.tsv", text, target=1).kind == "frame"


@pytest.mark.parametrize("separator", [",", "\t"])
def test_transposed(read, separator):
    data = read("t.txt", "genes,a,a,b\ng1,1.5,2,3\ng2,4,5,6\n".replace(",", separator), reader="transposed")
    assert (data.columns, data.X.tolist(), data.y.tolist()) == (
        ("g1", "g2"),
        [[1.5, 4], [2, 5], [3, 6]],
        list("aab"),
    )


def test_robot_failures(read):
    data = read("t.data", "ok\n" + "\t1\t2\t3\t4\t5\t6\n" * 3 + "\n\nlost\n" + "\t-1\t0\t0\t0\t0\t9\n" * 3)
    assert (data.X[:, :, 0].tolist(), data.y.tolist()) == (
        [[1, 2, 3, 4, 5, 6], [-1, 0, 0, 0, 0, 9]],
        ["ok", "lost"],
    )


def test_icub(read, tmp_path):
    step = "1 " * 9 + "\n" + "9 " * 5 + "\n" + ("250 " * 12 + "\n") * 5
    for name, n_steps in {"blue_bear_1": 2, "none_2": 3, "none_21": 4, "full_coke_1": 5}.items():
        (tmp_path / f"{name}.txt").write_text(" -10000\n" + step * n_steps)
    assert lists(read(".").X) == [[[5] * 2] * 60, [[5] * 3] * 60]
    assert read(".", options={"joints": True}).X[0][59:, 0].tolist() == [5] + [1] * 9


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.ts", "1,2:A\n", "no @data line"),
        ("t.ts", TS, "no cases"),
        ("t.ts", TS + "1,2:A\n1,x:a\n", "line 6: 'x' is not a number"),
        ("t.ts", TS + "1,2:3,4:A\n1,2:a\n", "line 6 has 1 channel"),
        ("t.ts", TS + "1,2:3:A\n", "line 5 has channels of 1 and 2 steps"),
        ("t.ts", TS + "1,2:A\n1,2:3,4\n", "line 6 ends in '3,4'"),
        ("t.arff", "1,2\n", "needs @attribute"),
        ("t.arff", ARFF + "1,1,a\n1,a\n", "line 8 has 2 values"),
        ("t.arff", ARFF + "1,1,a\nx,1,a\n", "line 8, attribute 'leaf size'"),
        ("t.arff", RELATIONAL + "1,2,a\n", "line 7 must start"),
        ("t.svm", "1 1:2\n1 1:2 3\n", "line 2: after the label"),
        ("t.svm", "1 1:2\n1 -1:2\n", "line 2: after the label"),
        ("t.svm", "1 99999999999:2\n", "too large"),
    ],
)
def test_faults_are_located(read, name, text, message):
    with pytest.raises(UserError, match=message):
        read(name, text)


def test_public_files_agree_with_other_readers_and_formats(data_folder):
    def read(name):
        return load("t", {"path": data_folder / name})

    for one, other in [("RacketSports/RacketSports_TRAIN", ".arff"), ("GunPoint/GunPoint_TRAIN", ".tsv")]:
        np.testing.assert_allclose(read(one + other).X, read(one + ".ts").X, atol=1e-6)
        assert read(one + other).y.tolist() == read(one + ".ts").y.tolist()
    X, _ = load_svmlight_file(str(data_folder / "heart_scale/heart_scale"))
    np.testing.assert_array_equal(read("heart_scale/heart_scale").X, X.toarray())
    rows, _ = arff.loadarff(data_folder / "sonar/sonar.arff")
    assert read("sonar/sonar.arff").X.tolist() == [list(row)[:-1] for row in rows.tolist()]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "Exported series\n\n" + text,
        lambda text: text.replace("\t", ";").replace("-", "−"),
        lambda text: "".join('"' + line.replace("\t", '"\t"') + '"\n' for line in text.splitlines()),
    ],
)
def test_a_ucr_file_that_went_through_a_spreadsheet_is_still_series(tmp_path, resave):
    (path := tmp_path / "A_TRAIN.tsv").write_text(resave("1\t-0.5\t2\t3\n2\t4\t5\t6e0\n"), encoding="utf-8")
    assert classlab.load(path).X.tolist() == [[[-0.5, 2, 3]], [[4, 5, 6]]]
