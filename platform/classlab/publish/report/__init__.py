"""The page, its figures and its tables. Only this package imports Matplotlib and Jinja."""

from pathlib import Path

from classlab.analysis import Analysis
from classlab.publish import tables
from classlab.publish.report import charts, listings, markup, mistakes, page, sweeps, views
from classlab.publish.report.canvas import save_all
from classlab.publish.report.palette import Palette
from classlab.store.stored import StoredStudy


def write(study: StoredStudy, analysis: Analysis, folder: Path) -> None:
    """Write `report.html`, `figures/` and `tables/`."""
    palette, errors = Palette.of(study), mistakes.gather(analysis)
    drawings = [
        *charts.drawings(analysis, palette),
        *sweeps.drawings(study, analysis, palette),
        *mistakes.drawings(errors),
        *views.drawings(study, analysis),
    ]
    pictures = save_all(drawings, study, folder / "figures")
    for_papers = [
        *tables.results(analysis),
        *([tables.ranks(analysis.ranking)] if analysis.ranking else []),
        *([tables.claims(analysis.claims)] if analysis.claims else []),
        *listings.weights(analysis),
        *listings.diagnostics(analysis),
        *(mistakes.class_table(of_data.dataset, of_data.confusions[0]) for of_data in errors),
    ]
    markup.save_all(for_papers, folder / "tables")
    html = page.render(study, analysis, palette, errors, pictures)
    (folder / "report.html").write_text(html, encoding="utf-8")
