"""The main job where users have other libraries, no forks, another code page, or nowhere to write.

CLASSLAB_OLDEST and CLASSLAB_NEWEST name Pythons with classlab and the oldest and the newest libraries that it
allows. `.ci/run` makes both.
"""

import io
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[2]
LABELS = {"oak": "дуб", "elm": "φτελιά", "ash": "frêne"}


def python_named(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    return os.environ[variable]


def do_the_main_job(python, folder, **variables):
    """From a workbook with labels in three scripts to a study, its report, a model and new labels."""

    def classlab(*arguments):
        command, env = [python, "-m", "classlab", *arguments], os.environ | variables
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        assert "warning" not in done.stderr.lower(), done.stderr
        return done.stdout

    plants = pd.read_csv(ROOT / "examples/plants.csv").dropna(ignore_index=True)
    plants["species"] = plants.species.map(LABELS)
    plants.to_excel(folder / "деревья.xlsx", index=False)
    study = ["--data", "деревья.xlsx", "--target", "species", "method=[lda,src,extra_trees]", "--jobs", "2"]
    assert "On деревья, " in classlab(*study, "protocol.repeats=1")
    assert "φτελιά" in (folder / "results/деревья/report.html").read_text("utf-8")
    classlab("fit", "results/деревья", "--method", "src", "--to", "plants.model")
    labelled = pd.read_csv(io.StringIO(classlab("predict", "plants.model", "деревья.xlsx")))
    assert (labelled.prediction == plants.species).mean() > 0.9


def test_the_main_job_with_the_oldest_libraries(tmp_path):
    python = python_named("CLASSLAB_OLDEST")
    for text in tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]:
        needed = Requirement(text)
        [floor] = [bound.version for bound in needed.specifier if bound.operator == ">="]
        ask = f"from importlib.metadata import version; print(version({needed.name!r}))"
        assert Version(subprocess.check_output([python, "-c", ask], text=True)) == Version(floor), text
    do_the_main_job(python, tmp_path)


def test_the_main_job_without_forks_and_with_a_windows_code_page(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\ndel os.fork\n")
    do_the_main_job(
        sys.executable, tmp_path, CLASSLAB_FORK="0", PYTHONIOENCODING="cp1252", PYTHONPATH=str(tmp_path)
    )


def test_every_model_from_the_oldest_libraries_predicts_the_same_with_the_newest(tmp_path):
    def answers(variable):
        script = Path(__file__).with_name("every_model.py")
        subprocess.run([python_named(variable), "-P", script, "answers.csv"], cwd=tmp_path, check=True)
        return pd.read_csv(tmp_path / "answers.csv", dtype={"prediction": str})

    then, now = answers("CLASSLAB_OLDEST"), answers("CLASSLAB_NEWEST")
    assert set(then.method) == {path.stem for path in (ROOT / "conf/method").glob("*.yaml")}
    assert Version(then.pop("sklearn")[0]).release[:2] < Version(now.pop("sklearn")[0]).release[:2]
    for (dataset, method), rows in then.groupby(["dataset", "method"]):
        pd.testing.assert_frame_equal(now.loc[rows.index], rows, atol=1e-5, obj=f"{method} on {dataset}")


def test_a_study_runs_from_a_read_only_install_with_no_home_folder(cli, tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    plugin = shutil.copytree(
        ROOT / "plugins/classlab_stationary", tmp_path / "classlab_stationary", ignore=ignored
    )
    blocked = plugin / "__pycache__"
    blocked.touch()  # Unlike a permission, a file in a folder's place stops root too.
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    done = cli("dataset=lp3", "method=ssa_kl", "protocol.repeats=1", env=nowhere)
    assert "set NUMBA_CACHE_DIR" in done.stderr
    assert (tmp_path / "results/lp3/report.html").is_file()


def test_running_a_commented_config_keeps_it_and_an_edited_report(main, tmp_path):
    assert main(["method=lda", "protocol.repeats=1"]) == 0
    config, report = tmp_path / "results/wine/config.yaml", tmp_path / "results/wine/report.html"
    edited = "# For the appendix.\n" + config.read_text("utf-8").replace("seed: 0", "seed: 7")
    config.write_text(edited, "utf-8")
    report.write_text("My notes")
    assert main([str(config)]) == 0
    assert config.read_text("utf-8") == edited
    assert [path.read_text() for path in config.parent.glob("set-aside-*/*")] == ["My notes"]
    assert "<html" in report.read_text("utf-8")
