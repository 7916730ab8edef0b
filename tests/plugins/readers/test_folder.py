import re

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


def crossed(template):
    return [
        template.format(label=label, who=who, n=n) for label in ("run", "sit") for who in "AB" for n in "12"
    ]


@pytest.mark.parametrize(
    "template",
    ["{label}/{who}/{n}.csv", "{who}/{label}/{n}.csv", "{who}/{label}_{n}.csv", "{who}_{label}_{n}.csv"],
)
def test_paths_that_could_mean_two_things_are_refused_with_a_pattern_that_works(read, save, template):
    save(crossed(template), [f"x\n{i}\n{-i}\n3\n" for i in range(8)])
    with pytest.raises(UserError, match="two places") as refusal:
        read("set")
    [pattern] = re.findall(r"--pattern '(\S+)' for the classes run, sit", str(refusal.value))
    data = read("set", pattern=pattern)
    assert sorted(zip(data.y, data.groups, strict=True)) == [(k, w) for k in ("run", "sit") for w in "AABB"]


def test_a_pattern_makes_columns_and_counts_the_other_files(read, save, tmp_path):
    save(["run_31_1.csv", "run_31_2.csv", "walk_45_1.csv", "index.csv"], [*TEXTS, "a\n1\n"])
    data = read("set", pattern="{label}_{age}_*.csv", keep="age")
    assert [case[-1, 0] for case in data.X] == [31, 31, 45]
    assert any("Left out 1 of 4 files" in note.text for note in data.notes)
    assert read_new(tmp_path / "set", data.reading).X[2][-1, 0] == 45
    with pytest.raises(UserError, match="No file in set matches"):
        read("set", pattern="{label}/*.csv")


def test_new_cases_need_not_follow_the_pattern(read, save, tmp_path):
    save(NAMES, TEXTS)
    reading = read("set", pattern="{label}/*.csv").reading
    assert len(read_new(tmp_path / "set" / "run", reading).X) == 2


@pytest.mark.parametrize(("folder", "groups"), [("{who}", list("AAAABBBB")), ("{label}", None)])
def test_with_labels_in_a_column_folders_that_are_not_classes_are_subjects(read, save, folder, groups):
    names = crossed(folder + "/{label}{who}{n}.csv")
    save(names, [f"x,kind\n{i},{'run' in name}\n-1,{'run' in name}\n" for i, name in enumerate(names)])
    data = read("set", target="kind")
    assert (data.groups if groups is None else data.groups.tolist()) == groups


def test_prose_among_the_data_is_passed_over_but_data_in_an_odd_file_is_not(read, save):
    save([*NAMES[:2], "walk/1.txt", "how.txt"], [*TEXTS, "Worn on the wrist, at 32 Hz.\nOne trial a file.\n"])
    data = read("set")
    assert [case.tolist() for case in data.X] == SERIES
    assert any("'how.txt'" in note.text for note in data.notes)
