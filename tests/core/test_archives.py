"""Archives, their resamples, and published scores: everything up to the first fit."""

from dataclasses import replace

import numpy as np
import pytest

import classlab
from classlab.contract import Dataset
from classlab.errors import UserError
from classlab.plan.planner import plan
from classlab.splits import splits_of
from classlab.study.compose import Request
from classlab.study.protocol import Protocol
from classlab.study.study import studies

# Labels whose order differs as numbers, as text, and as lower-case text.
LABELS = ["2", "10", "b", "C", "2", "10", "b", "C", "2", "b"], ["C", "C", "10", "2", "b", "10", "2", "b"]
# The test rows of tsml-eval 0.6.0, from `load_experiment_data` and `stratified_resample_data`.
TSML_TESTS = {
    0: [10, 11, 12, 13, 14, 15, 16, 17],
    1: [1, 2, 4, 5, 7, 11, 13, 17],
    2: [1, 5, 6, 8, 9, 10, 11, 13],
    29: [0, 1, 2, 5, 6, 7, 8, 10],
}


def write_set(folder, name, labels=(["a", "b"] * 6,) * 2, n_channels=3):
    (folder / name).mkdir(parents=True)
    random = np.random.default_rng(0)
    for part, ys in zip(("TRAIN", "TEST"), labels, strict=True):
        cases = (random.normal(y == "a", 1, (n_channels, 12)).round(3).astype(str) for y in ys)
        rows = [":".join([*map(",".join, case), y]) for case, y in zip(cases, ys, strict=True)]
        head = [f"@problemName {name}", f"@classLabel true {' '.join(sorted(set(ys)))}", "@data"]
        (folder / name / f"{name}_{part}.ts").write_text("\n".join([*head, *rows]))


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Ash", "elm", "Oak"):
        write_set(tmp_path / "trees", name)
    return tmp_path / "trees"


def planned(path, *overrides):
    return plan(*studies(Request(None, ["method=dtw_knn", *overrides], {"path": str(path)})))


def test_an_archive_is_a_data_set_for_each_folder(archive):
    (archive / "Ash/Ash_TRAIN.arff").write_text("another format")
    (archive / "Ash/Ash_TEST.arff").write_text("another format")
    (archive / "README.md").write_text("about")
    whole = planned(archive)
    assert whole.study.name == "trees"
    assert [(d.name, d.splits[0].kind) for d in whole.datasets] == [
        (n, "fixed") for n in ("Ash", "elm", "Oak")
    ]
    assert list(planned(archive, "~dataset.elm").study.datasets) == ["Ash", "Oak"]
    assert planned(archive / "Oak").keys() == planned(archive, "~dataset.elm", "~dataset.Ash").keys()


def test_a_missing_test_file_is_named(archive):
    (archive / "elm/elm_TEST.ts").unlink()
    with pytest.raises(UserError, match="no elm_TEST file"):
        planned(archive)


def test_a_training_file_alone_mentions_its_test_file(archive):
    assert "Oak_TEST.ts lies beside" in planned(archive / "Oak/Oak_TRAIN.ts").notes[0]
    assert not planned(archive / "Oak").notes
    with pytest.raises(UserError, match=r"Oak_TEST\.ts as `test_path`"):
        classlab.load(archive / "Oak")


def test_resamples_have_the_rows_that_tsml_eval_draws(tmp_path):
    write_set(tmp_path, "Mixed", LABELS)
    [dataset] = planned(tmp_path, "protocol=resample", "seed=7").datasets
    tests = [split.test.tolist() for split in dataset.splits[0].splits]
    assert len(tests) == 30
    assert {number: tests[number] for number in TSML_TESTS} == TSML_TESTS


def test_copies_and_order_change_no_resample():
    plain = Dataset(np.zeros((18, 2)), np.concatenate(LABELS), n_train=10)
    audited = replace(plain, units=np.arange(18) % 3, order=np.arange(18))
    [block] = splits_of("x", audited, Protocol("resample", repeats=3), 0)
    assert [split.test.tolist() for split in block.splits] == [TSML_TESTS[number] for number in range(3)]


def test_a_method_is_left_out_where_it_cannot_run_and_refused_if_that_is_everywhere(archive):
    write_set(archive, "Thin", n_channels=1)
    two = "method.ssa_kl.ssa_kl.n_stationary=2"
    both = planned(archive, "method=[dtw_knn,ssa_kl]", two)
    assert [list(d.shown) for d in both.datasets] == [["dtw_knn", "ssa_kl"]] * 3 + [["dtw_knn"]]
    assert both.notes[0].startswith("ssa_kl was left out for Thin")
    assert [d.name for d in planned(archive, "method=ssa_kl", two).datasets] == ["Ash", "elm", "Oak"]
    with pytest.raises(UserError, match="ssa_kl"):
        planned(archive / "Thin", "method=[dtw_knn,ssa_kl]", two)


def scores(plan):
    return {m: {name: pytest.approx(q["score"]) for name, q in of.items()} for m, of in plan.quoted.items()}


@pytest.mark.parametrize(
    "text",
    [
        "dataset,A,B\nAsh,0.5,\nOAK,0.755,1.0\nFir,0.1,0.1\n",
        '\ufeff\r\n"data, set";A;B;\r\nAsh;50,0%;n/a\r\n\r\n Oak ;75,5;100;\r\n',
    ],
)
def test_published_scores_are_matched_by_name_and_refit_nothing(archive, text):
    (archive.parent / "theirs.csv").write_text(text, encoding="utf-8", newline="")
    beside = planned(archive, "published=theirs.csv")
    assert scores(beside) == {"A": {"Ash": 0.5, "Oak": 0.755}, "B": {"Oak": 1.0}}
    assert beside.keys() == planned(archive).keys()
    assert "other splits" in planned(archive, "published=theirs.csv", "protocol=cv").notes[0]
    assert "which splits" in planned(archive, "published=theirs.csv", "protocol=resample").notes[0]


def test_tsml_files_give_the_mean_of_the_same_resamples(archive):
    (archive.parent / "HC_2_accuracy.csv").write_text("Resamples:,0,1,2\nAsh,0.5,0.7,0.9\n")
    (raw := archive.parent / "runs/TSF/Predictions/Oak").mkdir(parents=True)
    for number, score in enumerate([0.25, 0.75]):
        lines = f"Oak,TSF,TEST,{number},MILLISECONDS,note\n{{'n': 1}}\n{score},4,1\n0,0,,1.0,0.0\n"
        (raw / f"testResample{number}.csv").write_text(lines)
    line = "published=[HC_2_accuracy.csv,runs]"
    assert scores(planned(archive, line)) == {"HC_2": {"Ash": 0.5}, "TSF": {"Oak": 0.25}}
    three = planned(archive, line, "protocol=resample", "protocol.repeats=3")
    assert scores(three) == {"HC_2": {"Ash": 0.7}, "TSF": {"Oak": 0.5}}
    assert three.notes == ["TSF is quoted from 2 resamples of the 3 here."]
    with pytest.raises(UserError, match="metric=accuracy"):
        planned(archive, line, "metric=log_loss")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dataset,A\nAsh,good\n", "line 2: 'good' is not a score"),
        ("dataset,A\nAsh,0.5,0.6\n", "line 2: a score has no method"),
        ("dataset,A\nAsh,0.5\nash,0.6\n", "two scores on Ash"),
        ("dataset,A,n\nAsh,0.5,240\n", "n 240 on Ash"),
        ("method,Ash\nA,0.5\n", "no score for this study's data sets"),
        ("", "holds no scores"),
    ],
)
def test_a_faulty_file_of_scores_is_refused(archive, text, words):
    (archive.parent / "theirs.csv").write_text(text)
    with pytest.raises(UserError, match=words):
        planned(archive, "published=theirs.csv")


def test_the_record_keeps_the_quoted_scores_and_a_left_out_method_stops_nothing(archive, cli):
    write_set(archive, "Thin", n_channels=1)
    (theirs := archive.parent / "theirs.csv").write_text(
        "dataset,Rival\nAsh,0.5\nelm,0.5\nOak,0.5\nThin,0.5\n"
    )
    line = ("method=[ssa_kl,majority]", "method.ssa_kl.ssa_kl.n_stationary=2", "protocol.repeats=2")
    results = classlab.run("protocol=resample", *line, data=archive, published=theirs, jobs=1)
    assert not results.failed
    assert "leave out 1 data set (Thin), where a score is missing for ssa_kl" in repr(results)
    theirs.unlink()
    (table := results.folder / "tables/results.md").unlink()
    cli("report", results.folder)
    assert "Rival†" in table.read_text("utf-8")
