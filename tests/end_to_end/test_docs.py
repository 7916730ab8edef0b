"""Every page's examples, in order, in a folder that holds a copy of `examples/`.

What a page shows under a command, or in a `text` block right after a `python` one, must be what is printed.
A picture whose title names a result file is a copy of that file. `pytest --write-docs` makes both anew.
"""

import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from PIL import Image

from classlab.cli.parser import parse
from classlab.cli.request import studies_of
from classlab.plan.planner import plan

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(
    r"^```(?P<language>console|python|yaml|sh)\n(?P<text>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```\n)?"
    r'|^!\[[^\n]*\]\((?P<picture>\S+) "(?P<source>[^"]+)"\)',
    re.MULTILINE | re.DOTALL,
)
BUNDLED_ONLY = re.compile(r"leaf_scrc|robot_failures|track_groups|plants")
transcripts = runpy.run_path(str(Path(__file__).with_name("transcripts.py")))


def plan_line(arguments):
    """A study that is too long to run here is checked up to its first fit."""
    command, options = parse(arguments)
    line = " ".join(arguments)
    has_data = "CLASSLAB_DATA" in os.environ or BUNDLED_ONLY.search(line)
    if command.name != "run" or "my_idea" in line:  # `test_plugins.py` runs scaffolds.
        return
    if not has_data:
        pytest.skip(f"CLASSLAB_DATA is not set, and this needs it: classlab {line}")
    assert all(plan(study).keys() for study in studies_of(options))


class Reader:
    """Follows one page. Each method returns its block as it should read."""

    def __init__(self, page, main, request):
        self.page, self.main, self.request, self.names = page, main, request, {}
        self.writes = request.config.getoption("--write-docs")

    def block(self, match):
        whole, language, text = match[0], match["language"], match["text"]
        if language == "console":
            steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
            return whole.replace(
                text, "".join(f"$ {line}\n{self.command(line, shown)}" for line, shown in steps)
            )
        if language == "python":
            shown = self.checked(match["output"] or "", lambda: exec(text, self.names), io.StringIO())
            return f"```python\n{text}```\n" + (f"\n```text\n{shown}```\n" if shown else "")
        if language == "yaml":
            Path("study.yaml").write_text(text, "utf-8")
            assert all(plan(study).keys() for study in studies_of(parse(["study.yaml"])[1]))
        elif language == "sh":
            subprocess.run(["bash", "-n"], input=text, text=True, check=True)
            for line in re.findall(r"^classlab (.*)", text, re.MULTILINE):
                plan_line([os.path.expandvars(word) for word in shlex.split(line, comments=True)])
        else:
            self.picture(Path(match["source"]).absolute(), self.page.parent / match["picture"])
        return whole

    def command(self, line, shown):
        program, *arguments = map(os.path.expandvars, shlex.split(line, comments=True))

        def run():
            if program == "classlab":
                assert self.main(arguments) == (2 if shown.startswith("error:") else 0), line
            elif program == "python":
                runpy.run_path(arguments[0], run_name="__main__")
            else:
                print(subprocess.check_output(line, shell=True, encoding="utf-8"), end="")

        return self.checked(shown, run)

    def checked(self, shown, run, errors=None):
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(errors or printed):
            try:
                run()
            except AssertionError as error:
                raise AssertionError(printed.getvalue()) from error
        printed = re.sub(r"^Compiling .*\n", "", printed.getvalue(), flags=re.MULTILINE)
        printed = printed.replace(f"{Path.cwd()}{os.sep}", "").replace("\r\n", "\n")
        if not shown or transcripts["agrees"](shown, printed):
            return shown
        assert self.writes, f"The page shows\n{shown}\nbut this was printed:\n{printed}"
        return transcripts["mended"](shown, printed)

    def picture(self, source, target):
        assert source.exists(), source
        if self.writes and source.suffix == ".html":
            browser = self.request.getfixturevalue("page")
            browser.set_viewport_size({"width": 1100, "height": 820})
            browser.goto(source.as_uri())
            source = source.with_suffix(".png")
            browser.screenshot(path=source)
        if self.writes:
            with Image.open(source) as image:
                image.thumbnail((1100, 1100))
                image.convert("RGB").quantize(96).save(target, optimize=True)


@pytest.mark.parametrize(
    "path", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_work_and_print_what_the_page_shows(path, tmp_path, main, request, monkeypatch):
    text = path.read_text("utf-8")
    if any("CLASSLAB_DATA" in block[0] and block["language"] != "sh" for block in BLOCK.finditer(text)):
        request.getfixturevalue("data_folder")
    monkeypatch.setenv("COLUMNS", "110")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    reader = Reader(path, main, request)
    followed = BLOCK.sub(reader.block, text)
    if reader.writes:
        path.write_text(followed, "utf-8")


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        ("lda 85.0 in 3 ms\nknn 70.0\n", True),
        ("...\nknn 70.0\n", True),
        ("knn 70.0\n", False),
        ("...\nknn 75.0\n", False),
        ("...\nknn 70.0\n...\nlda 85.0\n...\n", False),
    ],
)
def test_a_page_that_shows_something_else_is_noticed(shown, agrees):
    assert transcripts["agrees"](shown, "lda  85.0 in 12 ms\nknn  70.0\n") == agrees


def test_the_manual_builds_as_a_site_with_search_and_no_broken_link(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path], cwd=ROOT, check=True
    )
    assert "calibrat" in (tmp_path / "search/search_index.json").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)[ )]", page.read_text("utf-8")):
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
