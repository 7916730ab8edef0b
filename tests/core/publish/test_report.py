import csv
import io

import numpy as np
import pytest
from rich.console import Console

from classlab.analysis import analyse
from classlab.publish import console, files, report
from classlab.store.stored import StoredMethod

AWKWARD = ("<script>alert(1)</script>", "=1+1", "50%_a&b", "$x$", "葉", "[red]\x1b[2J", "-1")


def published(study, folder):
    analysis = analyse(study)
    files.write(study, analysis, folder)
    report.write(study, analysis, folder)
    return folder


@pytest.fixture(scope="module")
def awkward(made):
    accuracies = dict(zip(AWKWARD, np.linspace(0.4, 0.9, len(AWKWARD)), strict=True))
    return made.simple(accuracies, data=made.data(140, AWKWARD), name="<b>trial")


@pytest.fixture(scope="module")
def folder(awkward, tmp_path_factory):
    return published(awkward, tmp_path_factory.mktemp("report"))


def test_a_browser_opens_it_offline_with_no_error_and_sorts_the_table(folder, page):
    requests, alerts = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: alerts.append(dialog.dismiss()))
    page.goto((folder / "report.html").as_uri())
    table = page.locator("#results table").first

    def scores():
        return [float(text) for text in table.locator("tbody tr > :nth-child(2)").all_inner_texts()]

    table.locator("thead th").nth(1).click()
    assert scores() == sorted(scores(), reverse=True)
    table.locator("thead th").nth(1).click()
    assert scores() == sorted(set(scores()))
    assert page.locator("section").first.get_attribute("id") == "verdict"
    assert page.locator("h1").inner_text() == "<b>trial"
    assert all(name in table.inner_text() for name in AWKWARD[:5])
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert (page.errors, alerts, [url for url in requests if url.startswith("http")]) == ([], [], [])


def test_only_the_sections_that_apply_appear(folder):
    html = (folder / "report.html").read_text()
    assert 'id="mistakes"' in html
    assert not any(f'id="{section}"' in html for section in ("ranks", "claims", "sweep", "tuned", "views"))


def test_the_report_shows_a_blends_weights(made, rng, tmp_path):
    data, tests = made.data(), made.holdout(rng)
    weights = {"ensemble.weight.a": 0.25, "ensemble.weight.svm C=0.1": 0.75}
    methods = {"a": data.codes, "blend": made.fits(made.guesses(rng, data, 0.9), tests, diagnostics=weights)}
    published(made.study(data, made.block(tests, methods)), tmp_path)
    rows = (tmp_path / "tables/weights.md").read_text().replace(" ", "").splitlines()[2:4]
    assert rows == ["|plants|blend|svmC=0.1|75|–|", "|plants|blend|a|25|**100.0**|"]
    assert 'id="weights"' in (tmp_path / "report.html").read_text()


def test_a_spreadsheet_would_run_no_cell_and_numbers_stay_as_written(folder):
    with (folder / "predictions.csv").open(newline="") as file:
        labels = {row["label"] for row in csv.DictReader(file)}
    assert labels == {*AWKWARD, "'=1+1"} - {"=1+1"}


def test_latex_and_markdown_keep_names_as_text_and_mark_the_best(folder):
    latex, markdown = ((folder / f"tables/results.{suffix}").read_text() for suffix in ("tex", "md"))
    assert all(
        text in latex for text in (r"50\%\_a\&b", r"\$x\$", r"\textless{}script", r"\toprule", r"\textbf{")
    )
    assert all(text in markdown for text in ("&lt;script>", r"\$x\$", "**"))
    assert "\x1b" not in latex + markdown


def test_the_console_shows_markup_and_control_characters_as_text(awkward):
    terminal = Console(file=io.StringIO(), width=200)
    terminal.print(console.renderable(awkward, analyse(awkward)))
    assert r"[red]\x1b[2J" in terminal.file.getvalue()


def test_every_figure_is_a_pdf_and_a_png(folder):
    assert {path.name for path in (folder / "figures").iterdir()} == {
        f"{stem}.{suffix}" for stem in ("scores", "confusion-plants") for suffix in ("pdf", "png")
    }


def sweep_of_200(made, rng):
    data, tests = made.data(), made.holdout(rng)
    swept = {
        f"m a={a} b={b}": {"s.a": a, "s.b": b} for a in range(20) for b in (10.0 ** np.arange(-9, 1)).tolist()
    }
    answers = {name: made.guesses(rng, data, 0.5 + values["s.a"] / 50) for name, values in swept.items()}
    methods = {name: StoredMethod(values, ("s",), "m", values) for name, values in swept.items()}
    return made.study(data, made.block(tests, answers), methods=methods)


@pytest.mark.parametrize(
    "make",
    [
        lambda made, rng: made.simple({"only": 0.8}),
        sweep_of_200,
        lambda made, rng: made.simple(
            {"a": 0.8, "b": 0.7}, data=made.data(1000, [f"class {n}" for n in range(100)])
        ),
    ],
    ids=["1 method", "200 combinations", "100 classes"],
)
def test_the_page_keeps_its_shape_at_the_extremes(made, rng, tmp_path, page, caplog, make):
    page.goto((published(make(made, rng), tmp_path) / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("document.documentElement.scrollHeight") < 8000
    assert (page.errors, caplog.messages) == ([], [])
