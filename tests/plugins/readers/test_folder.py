import pytest

from classlab import UserError
from classlab.data import read_new

SERIES = [[[5, 3], [2.5, 1]], [[4, 1, 2], [8, 7, 9]], [[9, 6], [3, 0]]]
TEXTS = ["t,x,y\n0,5,2.5\n1,3,1\n", "t,x,y\n0,4,8\n1,1,7\n2,2,9", "t,x,y\n0,9,3\n1,6,0\n\n"]
NAMES = ["run/2.csv", "run/10.csv", "walk/1.csv"]


@pytest.fixture
def save(tmp_path):
    def run(names, texts):
        for name, text in [*zip(names, texts, strict=True), ("README.txt", "Notes"), (".hidden/a.csv", "")]:
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "set" / name).write_text(text)

    return run


@pytest.mark.parametrize("names", [NAMES, ["run_2.csv", "run_10.csv", "walk (1).CSV"]])
@pytest.mark.parametrize("last", [TEXTS[2], "Title\n\nY;t;x\n3;0;9\n0;1;6\n", "t,x,y\n0,9,3\n\n1,6,0\n"])
def test_each_file_is_a_series(read, save, names, last):
    save(names, [*TEXTS[:2], last])
    data = read("set")
    assert [case.tolist() for case in data.X] == SERIES
    assert (data.columns, data.y.tolist()) == (("x", "y"), ["run", "run", "walk"])


def test_files_with_no_header(read, save):
    save(NAMES, ["5 2.5\n3 1\n", "4 8\n1 7\n2 9\n", "9 3\n6 0\n"])
    assert [case.tolist() for case in read("set").X] == SERIES


def test_labels_from_a_column(read, save):
    save(["1.csv", "2.csv"], ["x,kind\n2,a\n1,a\n", "x,kind\n4,b\n3,b\n"])
    data = read("set", target="kind")
    assert (data.X.tolist(), data.y.tolist()) == ([[[2, 1]], [[4, 3]]], ["a", "b"])


def test_new_cases_are_a_folder_or_one_file(read, save, tmp_path):
    save(NAMES, TEXTS)
    reading = read("set").reading
    assert read_new(tmp_path / "set", reading).about["case"].tolist() == NAMES
    assert read_new(tmp_path / "set" / NAMES[1], reading).X.tolist() == SERIES[1:2]


@pytest.mark.parametrize(
    ("last", "message"),
    [("t,x,y\n0,1,2\n1,bad,2\n", r"walk/1\.csv, line 3"), ("t,x\n0,1\n", r"1\.csv has the columns t, x,")],
)
def test_a_faulty_file_is_named(read, save, last, message):
    save(NAMES, [*TEXTS[:2], last])
    with pytest.raises(UserError, match=message):
        read("set")


def test_new_cases_know_their_lines(read, save, tmp_path):
    save(NAMES, [*TEXTS[:2], "Title\n\n" + TEXTS[2]])
    assert read_new(tmp_path / "set", read("set").reading).about["line"].tolist() == [2, 2, 4]


def test_links_to_folders_and_files_are_followed(read, save, tmp_path):
    save(NAMES, TEXTS)
    for moved in ("walk", "run/2.csv"):
        (tmp_path / "set" / moved).symlink_to((tmp_path / "set" / moved).rename(tmp_path / moved[-4:]))
    data = read("set")
    assert ([case.tolist() for case in data.X], data.y.tolist()) == (SERIES, ["run", "run", "walk"])


@pytest.mark.parametrize(("link", "to"), [("run/back", ".."), ("up", ".."), ("latest", "walk")])
def test_no_folder_is_read_twice(read, save, tmp_path, link, to):
    save(NAMES, TEXTS)
    (tmp_path / "set" / link).symlink_to(to, target_is_directory=True)
    data = read("set")
    assert data.y.tolist() == ["run", "run", "walk"]
    assert any(f"Passed over {link!r}" in note.text for note in data.notes)


@pytest.mark.parametrize("to", ["jump", "unplugged/jump"])
def test_a_link_that_leads_nowhere_is_refused(read, save, tmp_path, to):
    save(NAMES, TEXTS)
    (tmp_path / "set/jump").symlink_to(to)
    with pytest.raises(UserError, match="jump in set is a link that leads nowhere"):
        read("set")


def test_results_among_the_classes_are_passed_over(read, save):
    results = ["record.db", "record.work/a/scores.csv", "half/config.yaml", "half/predictions.csv"]
    results += ["copied/study/verdict.json", "copied/study/summary.csv", "run/labels.csv"]
    save([*NAMES, *results], [*TEXTS, *["a,b\n1,2\n"] * 6, "prediction,score_run\nrun,1\n"])
    assert read("set").y.tolist() == ["run", "run", "walk"]
