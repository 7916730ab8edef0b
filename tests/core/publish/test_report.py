import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect
from rich.console import Console
from scipy.special import softmax

from classlab.analysis import analyse
from classlab.publish import console, files, report
from classlab.publish.report import views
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


@pytest.mark.parametrize("n_classes", [2, 30])
def test_a_narrow_window_opens_each_section_keeps_the_names_and_enlarges_figures(
    made, rng, tmp_path, page, caplog, n_classes
):
    labels = [
        f"Isolate of the eastern ward, strain {n} of the long and careful survey" for n in range(n_classes)
    ]
    data = made.data(300, labels, ids=np.array([f"P-{n}" for n in range(300)]))

    def block(fraction):
        tests = made.holdout(rng, 300, 3, fraction)
        scores = softmax(
            rng.normal(size=(300, n_classes)) + 3 * fraction * np.eye(n_classes)[data.codes], axis=1
        )
        fits = made.fits(scores.argmax(axis=1), tests, scores, probabilistic=True)
        return made.block(tests, {"only": fits}, train_fraction=fraction)

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((published(made.study(data, block(0.4), block(0.8)), tmp_path) / "report.html").as_uri())
    titles = page.locator("nav a").all_inner_texts()
    assert titles[:5] == [
        "The answer",
        "Can I trust it?",
        "How it errs",
        "What matters",
        "Would more data help?",
    ]
    for title in titles:
        page.get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_in_viewport()
    assert "from 120 to 240 training cases" in page.locator("#learning").inner_text()
    assert "We assessed 1 method" in page.locator("#paper").inner_text()
    assert page.locator("[data-name=cases] td").first.inner_text().startswith("P-")
    assert len(set(page.locator(".true span").all_inner_texts())) == n_classes
    assert "significan" not in page.locator("main").inner_text()

    page.locator("[data-name=all] .scroll").evaluate("box => { box.scrollIntoView(); box.scrollLeft = 999 }")
    expect(page.locator("[data-name=all] td").first).to_be_in_viewport(ratio=0.9)
    curves = page.locator("#mistakes img")
    curves.click()
    assert curves.bounding_box()["width"] > 1000
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert (page.errors, caplog.messages) == ([], [])


@pytest.mark.parametrize(("is_default_suite", "shown"), [(True, ["good"]), (False, ["good", "poor"])])
def test_a_view_is_shown_for_the_best_methods_and_those_asked_for(made, rng, is_default_suite, shown):
    data, tests, seen = made.data(), made.holdout(rng), {"euler.circle": {}}
    methods = {
        m: made.fits(made.guesses(rng, data, p), tests, views=seen) for m, p in (("good", 1), ("poor", 0.4))
    }
    recipe = {
        "tuning": {"metric": "accuracy", "inner_folds": 2, "trials": 1},
        "is_default_suite": is_default_suite,
    }
    study = made.study(data, made.block(tests, methods), recipes={"plants": recipe})
    assert [drawing.name.split("-")[-1] for drawing in views.drawings(study, analyse(study))] == shown
