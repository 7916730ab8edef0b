"""Every page's examples, in order, in a folder that holds a copy of `examples/`."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from classlab.cli.parser import parse
from classlab.cli.request import studies_of
from classlab.plan.planner import plan

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BUNDLED_ONLY = re.compile(r"leaf_scrc|robot_failures|track_groups|plants")


def blocks(page):
    return re.findall(
        r"^```(console|python|yaml|sh)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def plan_line(arguments):
    """A study that is too long to run here is checked up to its first fit."""
    command, options = parse(arguments)
    line = " ".join(arguments)
    has_data = "CLASSLAB_DATA" in os.environ or BUNDLED_ONLY.search(line)
    if command.name == "run" and has_data and "my_idea" not in line:  # `test_plugins.py` runs scaffolds.
        assert all(plan(study).keys() for study in studies_of(options))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, main):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            (tmp_path / "study.yaml").write_text(text, "utf-8")
            assert all(plan(study).keys() for study in studies_of(parse(["study.yaml"])[1]))
        elif language == "console":
            for script in re.findall(r"^\$ python (examples/\S+)", text, re.MULTILINE):
                runpy.run_path(script, run_name="__main__")
            for line in re.findall(r"^\$ classlab (.*)", text, re.MULTILINE):
                assert main(shlex.split(line)) == 0, line
        else:
            subprocess.run(["bash", "-n"], input=text, text=True, check=True)
            for line in re.findall(r"^classlab (.*)", text, re.MULTILINE):
                plan_line(shlex.split(line, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w-]", "", heading.replace(" ", "-")) for heading in headings}


def test_the_reference_is_up_to_date():
    generated = subprocess.check_output([sys.executable, ROOT / "docs/reference.py"], text=True)
    assert generated == (ROOT / "docs/reference.md").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "+experiment=polar_study protocol.train_fraction=0.8",
        "+experiment=robot_failures",
        "+experiment=tactile_grasp protocol.folds=2",
        "+experiment=svm_strategies protocol.train_fraction=0.4 inner_folds=2",
        "examples/ais_vessels.yaml method.track_svm.svm.C=10 method.track_svm.svm.gamma=scale",
    ],
    ids=lambda line: line.split()[0],
)
def test_each_long_study_runs_to_its_report_when_cut_short(line, data_folder, tmp_path, main, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert f"classlab {line.split()[0]}\n" in (ROOT / "docs/reproduction.md").read_text("utf-8")
    assert main([*line.split(), "protocol.repeats=1"]) == 0
    assert "leaves out the figure" not in capsys.readouterr().err
    assert len(list(tmp_path.glob("results/*/report.html"))) == 1
