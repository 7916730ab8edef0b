"""The page, its figures and its tables."""

from html import escape
from pathlib import Path

from classlab.analysis import Analysis
from classlab.store.stored import StoredStudy


def write(study: StoredStudy, analysis: Analysis, folder: Path) -> None:
    """Write `report.html`."""
    verdict = "".join(f"<p>{escape(sentence)}</p>" for sentence in analysis.sentences)
    (folder / "report.html").write_text(f"<!doctype html><meta charset=utf-8>{verdict}", encoding="utf-8")
