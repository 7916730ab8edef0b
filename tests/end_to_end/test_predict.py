"""`predict` says what it assumed, harms no file, and passes no control character to a terminal."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import classlab
from classlab.publish.text import printable

WINE = Path(__file__).parents[1] / "samples/model-1/wine.lda.model"
RED = "\x1b[31m\x9b\u202e"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("classlab.store.outputs.user_cache_path", folder.joinpath)
    return folder


@pytest.fixture
def wines(tmp_path):
    data = classlab.load("wine")
    frame = pd.DataFrame(data.X[::30], columns=data.columns)
    frame.to_csv(tmp_path / "new.csv", index=False)
    shutil.copy(WINE, tmp_path / "wine.model")
    return frame


@pytest.fixture
def predict(main, wines):
    return lambda *options: main(["predict", "wine.model", "new.csv", *options])


def test_the_command_and_python_both_warn(predict, wines, capsys):
    wines.assign(hue=[None, *wines.hue[1:]], cask=list("uvwxyz")).to_csv("new.csv", index=False)
    assert predict("--id", "cask") == 0
    out, err = capsys.readouterr()
    assert [line.split(",")[4:] for line in out.splitlines()[:3]] == [
        ["cask", "line", "warning"],
        ["u", "2", "filled in 'hue'"],
        ["v", "3", ""],
    ]
    assert "warning: Missing, and filled in: 1 cell (1 in 'hue')" in err
    with pytest.warns(UserWarning, match="1 in 'hue'"):
        classlab.load_model(WINE).predict("new.csv")


def test_predict_replaces_its_own_output_until_that_is_edited(predict, wines, tmp_path):
    labels = tmp_path / "labels.csv"
    assert [predict("--to", "labels.csv") for _ in range(2)] == [0, 0]
    wines[:2].to_csv("new.csv", index=False)
    assert (predict("--to", "labels.csv"), len(pd.read_csv(labels))) == (0, 2)
    labels.write_text(edited := labels.read_text().replace(",2,", ",2,checked"))
    assert (predict("--to", "labels.csv"), labels.read_text()) == (2, edited)


def test_the_same_line_runs_twice_with_no_cache(predict, cache):
    (cache / "classlab").write_text("not a folder")
    assert [predict("--to", "labels.csv") for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["train.csv", "record.db", "wine.model", "new.csv", "link.csv", "."])
def test_predict_replaces_no_other_file(predict, tmp_path, name):
    for other in ("train.csv", "record.db"):
        (tmp_path / other).write_text("mine")
    (tmp_path / "link.csv").symlink_to("train.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert predict("--to", name) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_results_inside_a_data_folder_are_not_data(main, tmp_path, capsys):
    for i, steps in enumerate(np.random.default_rng(0).normal(size=(12, 8, 2))):
        (folder := tmp_path / ["run", "walk"][i % 2]).mkdir(exist_ok=True)
        pd.DataFrame(steps, columns=["x", "y"]).to_csv(folder / f"{i}.csv", index=False)
    study = ["--data", ".", "method=dtw_knn", "name=gait", "--jobs", "1"]
    assert main(study) == main(["fit", "results/gait", "--to", "gait.model"]) == 0
    for target, status in [("labels.csv", 0), ("labels.csv", 0), ("run/0.csv", 2)]:
        assert main(["predict", "gait.model", ".", "--to", target]) == status
    assert len(pd.read_csv("labels.csv")) == 12
    capsys.readouterr()
    assert main(["plan", *study]) == 0
    assert ", 0 to run" in capsys.readouterr().out


def test_no_command_prints_a_control_character_of_the_data(main, capfd):
    columns = {"x": np.arange(24) % 5 / 2, "soil": [RED, "clay", "clay"] * 8, "kind": [f"a{RED}", "b"] * 12}
    frame = pd.DataFrame(columns | {"id": [f"{RED}{i}" for i in range(24)]}).add_suffix(RED)
    frame.to_csv(f"{RED}.csv", index=False)
    study = ["--data", f"{RED}.csv", "--target", f"kind{RED}", "name=s", "method=lda", "--jobs", "1"]
    predict = ["predict", "m", f"{RED}.csv"]
    for line in ([*study, "--cfg"], ["plan", *study], study, ["fit", "results/s", "--to", "m"], predict):
        assert main(line) == 0
        text = "".join(capfd.readouterr())
        assert not set(text) & {"\x1b", "\x9b", "\u202e"}, line
    assert f"score_a{printable(RED)}" in text
    assert main([*predict, "--to", "labels.csv"]) == 0
    assert f"score_a{RED}" in pd.read_csv("labels.csv")
