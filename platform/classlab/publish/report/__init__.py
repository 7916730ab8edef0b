"""The page, its figures and its tables. Only this package imports Matplotlib and Jinja."""

from collections.abc import Sequence
from pathlib import Path

from classlab.analysis import Analysis
from classlab.analysis.comparison import Comparison
from classlab.publish import tables
from classlab.publish.across import for_paper, of_ranking
from classlab.publish.report import (
    across,
    charts,
    importance,
    learning,
    listings,
    markup,
    mistakes,
    page,
    paper,
    sweeps,
    views,
)
from classlab.publish.report.canvas import MOST_PANELS, Drawing, save_all
from classlab.publish.report.palette import Palette
from classlab.store.stored import StoredStudy


def write(study: StoredStudy, analysis: Analysis, folder: Path) -> None:
    """Write `report.html`, `figures/` and `tables/`."""
    palette, errors = Palette.of(study), mistakes.gather(analysis.leading)
    matters, curves = importance.gather(study, analysis), learning.gather(study, analysis)
    drawings = [
        *mistakes.drawings(errors),
        *charts.drawings(analysis, palette),
        *across.drawings(analysis.ranking, palette),
        *sweeps.drawings(study, analysis, palette),
        *importance.drawings(study),
        *learning.drawings(curves, palette),
        *views.drawings(study, analysis),
    ]
    pictures = save_all(drawings, study, folder / "figures")
    cohorts = {name: paper.cohort(name, data) for name, data in list(study.datasets.items())[:MOST_PANELS]}
    for_papers = [
        *for_paper(analysis),
        *of_ranking(analysis.ranking),
        *([tables.claims(analysis.claims)] if analysis.claims else []),
        *listings.weights(analysis),
        *listings.diagnostics(analysis),
        *(table for of_data in errors for table in of_data.tables),
        *matters.tables,
        *cohorts.values(),
    ]
    markup.save_all(for_papers, folder / "tables")
    content = {
        "analysis": analysis,
        "errors": errors,
        "matters": matters,
        "cohorts": cohorts,
        "curves": curves,
    }
    page.write("study.html", study, palette, pictures, folder, **content)


def write_evaluation(
    comparison: Comparison,
    threshold: float | None,
    others: Sequence[Drawing],
    folder: Path,
    **words: Sequence[str],
) -> None:
    """The same, of a saved model on new cases. `words` are its `sentences`, `cautions` and `paragraph`."""
    study, errors = comparison.study, mistakes.gather([comparison], threshold)
    pictures = save_all([*mistakes.drawings(errors), *others], study, folder / "figures")
    cohort = paper.cohort(comparison.dataset, comparison.design.data)
    markup.save_all([*errors[0].tables, cohort], folder / "tables")
    content = {"comparison": comparison, "errors": errors, "cohort": cohort}
    page.write("evaluation.html", study, Palette.of(study), pictures, folder, **content, **words)
