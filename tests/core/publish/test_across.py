import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

from classlab.analysis import analyse
from classlab.analysis.ranking import remarks
from classlab.publish import across, files, report, tables
from classlab.publish.report import markup
from classlab.publish.tables import Cell, Table

NAMES = ("age ≥ 65", "[α] 50%_a&b", "葉 Łódź ąę", "*x² ± 3 °C", "\\input{x}$", "Nguyễn 😀", "e", "f")


def quote(score):
    return {"score": score, "sd": None, "rounding": 5e-4}


@pytest.fixture(scope="module")
def study(made):
    """`twin` repeats `good`. `Same` quotes it, rounded, and `Lead` is better, but lacks the last data set."""
    rng, data, blocks, quoted = np.random.default_rng(0), made.data(), [], {"Same": {}, "Lead ≥": {}}
    tests = made.holdout(rng, repeats=3)
    for name in NAMES:
        good, poor = made.guesses(rng, data, 0.8), made.guesses(rng, data, 0.5)
        blocks.append(made.block(tests, {"good": good, "twin": good, "poor λ≤1": poor}, name))
        score = np.mean([np.mean((good == data.codes)[test]) for test in tests])
        quoted["Same"][name] = quote(round(score, 3))
        quoted["Lead ≥"] |= {name: quote(score + 0.05)} if name != NAMES[-1] else {}
    return made.study(data, *blocks, quoted=quoted)


@pytest.fixture(scope="module")
def folder(study, tmp_path_factory):
    folder, analysis = tmp_path_factory.mktemp("across"), analyse(study)
    files.write(study, analysis, folder)
    report.write(study, analysis, folder)
    return folder


def test_quoted_scores_are_ranked_on_the_data_sets_that_all_have(study):
    ranking = analyse(study).ranking
    assert ranking.mean_ranks == {
        "Lead ≥ (quoted)": 1,
        "good": 3,
        "twin": 3,
        "Same (quoted)": 3,
        "poor λ≤1": 5,
    }
    assert ranking.datasets == list(NAMES[:-1])
    assert "leave out 1 data set (f)" in remarks(ranking)[-1]


def test_a_method_with_few_scores_does_not_cost_the_others_their_data_sets(made, study):
    rare = {"Rare": {NAMES[0]: quote(0.5)}, **study.quoted}
    ranking = analyse(made.study(made.data(), *study.blocks, quoted=rare)).ranking
    assert (ranking.n_datasets, len(ranking.mean_ranks)) == (7, 5)
    assert any("Not ranked" in remark and "Rare" in remark for remark in remarks(ranking))


def test_verdict_json_keeps_an_entry_for_each_data_set_and_gains_the_pairs(study, folder):
    verdicts = json.loads((folder / "verdict.json").read_text("utf-8"))
    assert [verdict["dataset"] for verdict in verdicts] == list(NAMES)
    pairs = {(pair["method"], pair["rival"]): pair for pair in verdicts[0]["across_datasets"]["pairs"]}
    scores = analyse(study).summary.pivot_table("accuracy", "dataset", "method")
    gaps, pair = scores["good"] - scores["poor λ≤1"], pairs["good", "poor λ≤1"]
    assert pair["mean_difference"] == pytest.approx(gaps.mean())
    assert pair["p_value"] == pytest.approx(stats.wilcoxon(gaps).pvalue)
    assert [pairs["good", "Same (quoted)"][key] for key in ("wins", "ties", "losses")] == [0, 8, 0]
    assert [pairs["Lead ≥ (quoted)", "good"][key] for key in ("wins", "ties", "losses")] == [7, 0, 0]


def test_a_papers_table_has_data_sets_as_rows_and_marks_equal_scores_alike(made, study):
    [table] = across.for_paper(analyse(study))
    assert table.header == ["data set", "Lead ≥†", "good", "twin", "Same†", "poor λ≤1"]
    assert [row[0].text for row in table.rows] == [*NAMES, "mean", "mean rank"]
    assert [cell.mark for cell in table.rows[7][1:]] == ["", "best", "best", "best", ""]
    assert re.fullmatch(r"\d+\.\d ± \d+\.\d", table.rows[0][2].text)
    [alone] = tables.results(analyse(made.study(made.data(), study.blocks[0])))
    assert [row[1].mark == "best" for row in alone.rows] == [True, True, False]


def test_the_figures_are_drawn(folder):
    drawn = {path.stem for path in (folder / "figures").glob("*.pdf")}
    assert {"critical-difference", "pairs-matrix", "pairs-scatter"} <= drawn


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX: install texlive-latex-recommended")
def test_the_tables_compile_and_fit_the_page(folder, tmp_path):
    every = [chr(code) for code in (*range(0x250), *range(0x370, 0x460), *range(0x2000, 0x2300))]
    rows = [[Cell("".join(every[start : start + 4]))] for start in range(0, len(every), 4)]
    wide = Table("wide", "Wide", ["a long heading"] * 12, [[Cell("1.0")] * 12])
    markup.save_all([Table("signs", "≥ 葉", ["sign"], rows), wide], tmp_path / "tables")
    shutil.copytree(folder / "tables", tmp_path / "tables", dirs_exist_ok=True)
    inputs = "".join(rf"\input{{tables/{path.stem}}}\clearpage" for path in tmp_path.glob("tables/*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs,longtable,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + inputs + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    assert r"age $\geq$ 65" in (tmp_path / "tables/results.tex").read_text("utf-8")
