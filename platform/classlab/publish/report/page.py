"""`report.html`: one file that needs nothing beside it."""

import base64
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from classlab.analysis import sentences, wording
from classlab.publish import across, tables
from classlab.publish.report import learning, listings, mistakes, paper
from classlab.publish.report.canvas import Picture
from classlab.publish.report.palette import Palette
from classlab.store.stored import StoredStudy


def write(
    template: str,
    study: StoredStudy,
    palette: Palette,
    pictures: Sequence[Picture],
    folder: Path,
    **content: Any,
) -> None:
    """Every value is escaped, so users' text stays text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # The page is rendered once, so this only saves compiling.
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_url"] = _data_url
    environment.tests["finite"] = lambda value: value is not None and math.isfinite(value)
    environment.globals |= {"palette": palette, "wording": wording}
    by_section = defaultdict(list)
    for picture in pictures:
        by_section[picture.section].append(picture)
    html = environment.get_template(template).render(
        study=study,
        pictures=by_section,
        across_datasets=sentences.across_datasets,
        across=across,
        tables=tables,
        learning=learning,
        listings=listings,
        mistakes=mistakes,
        paper=paper,
        **content,
    )
    (folder / "report.html").write_text(html, encoding="utf-8")


def _data_url(png: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"
