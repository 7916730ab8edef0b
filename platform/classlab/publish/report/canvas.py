"""What every figure shares: the style, the fonts, the panels, and saving as PDF and PNG."""

import logging
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from classlab.analysis import wording
from classlab.forks import side_by_side
from classlab.publish.report.palette import Look
from classlab.publish.text import file_stems, shortened
from classlab.store.stored import StoredStudy

WIDTH = 7.0
"""Inches: the text width of a two-column paper."""
DPI = 200
MOST_PANELS, MOST_METHODS = 12, 21
INK, FAINT = "#222222", "#e3e3e3"
_FONT = "DejaVu Sans"
_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # Spares a search for the title's place on every draw.
    "axes.edgecolor": "#888888",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.labelsize": 8.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}
_log = logging.getLogger("classlab")


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn."""

    name: str
    section: str
    """Of the page."""
    caption: str
    draw: Callable[[Figure], None]
    text: str = ""
    """What it may write besides the study's own names and labels."""


@dataclass(frozen=True)
class Picture:
    """A figure that was saved."""

    section: str
    caption: str
    png: Path
    inches: float


def save_all(drawings: Sequence[Drawing], study: StoredStudy, folder: Path) -> list[Picture]:
    """Draw and save each figure. One that cannot be drawn is left out, with a warning."""
    folder.mkdir(exist_ok=True)
    labels = (str(label) for data in study.datasets.values() for label in data.classes)
    fallbacks = _fonts_for("".join([*study.datasets, *study.methods, *labels, *(d.text for d in drawings)]))
    # Publishers ask for TrueType fonts, but the fonts of other scripts may have no such outlines.
    fonts = {"font.family": [_FONT, *fallbacks], "pdf.fonttype": 3 if fallbacks else 42}
    jobs = [
        (d, folder / stem) for d, stem in zip(drawings, file_stems(d.name for d in drawings), strict=True)
    ]
    with matplotlib.style.context(["default", _STYLE | fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        saved = side_by_side([partial(_try_saving, *job) for job in jobs])
    for drawing, outcome in zip(drawings, saved, strict=True):
        if isinstance(outcome, str):
            warn_lost(drawing.name, outcome)
    return [outcome for outcome in saved if isinstance(outcome, Picture)]


def warn_lost(name: str, reason: object) -> None:
    """Say that the report goes without a figure."""
    _log.warning("The report leaves out the figure %r. %s", name, reason)


def _try_saving(drawing: Drawing, stem: Path) -> Picture | str:
    try:
        return _save(drawing, stem)
    except OSError:
        raise
    except Exception as error:  # A plugin's view may raise anything.
        return f"{type(error).__name__}: {error}"


def _save(drawing: Drawing, stem: Path) -> Picture:
    layout = ConstrainedLayoutEngine()
    figure = Figure(figsize=(WIDTH, 4.5), dpi=DPI, layout=layout)
    FigureCanvasAgg(figure)
    drawing.draw(figure)
    # Left in place, the layout would be worked out again, with one more draw, for each file.
    if figure.get_layout_engine() is layout:
        layout.execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(stem.with_suffix(".png"), pil_kwargs={"compress_level": 3})
    figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    return Picture(drawing.section, drawing.caption, stem.with_suffix(".png"), figure.get_figwidth())


def _fonts_for(text: str) -> list[str]:
    """The installed fonts that supply the characters of `text` that Matplotlib's own font lacks."""
    missing = {character for character in text if not character.isascii() and character.isprintable()}
    regular = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal")
        if not any(word in font.name for word in ("Last Resort", "Emoji", "Mono", "STIX"))
    }
    chosen = []
    for name in sorted(regular, key=lambda name: (name != _FONT, "Sans" not in name, name)):
        if missing and Path(regular[name]).exists():
            font = FT2Font(regular[name])
            if found := {character for character in missing if font.get_char_index(ord(character))}:
                missing -= found
                chosen.append(name)
    if missing:
        _log.warning(
            "No installed font has %s, so the figures show boxes instead. Install one, such as Noto Sans, "
            "delete Matplotlib's font list in %s, and run `classlab report`.",
            wording.listed(sorted(missing)),
            matplotlib.get_cachedir(),
        )
    return [name for name in chosen if name != _FONT]


def label(text: str) -> str:
    """A name, at a length that a figure has room for."""
    return shortened(text, 40)


def scaled(metric: str, values: Iterable[float]) -> list[float]:
    """Scores in the unit that `wording.heading` names."""
    return [value * (100 if wording.in_percent(metric) else 1) for value in values]


def panels(
    figure: Figure, titles: Sequence[str], height: float, across: int = 3, **shared: Any
) -> list[Axes]:
    """A titled panel for each data set. `height` is that of one row, in inches."""
    n_rows = math.ceil(len(titles) / across)
    figure.set_size_inches(WIDTH, height * n_rows + 0.3)
    grid = figure.subplots(n_rows, math.ceil(len(titles) / n_rows), squeeze=False, **shared)
    for spare in grid.flat[len(titles) :]:
        spare.remove()
    for axes, title in zip(grid.flat, titles, strict=False):
        axes.set_title(shortened(title, 60 // grid.shape[1]), loc="left")
        axes.locator_params("x", nbins=8 if len(titles) == 1 else 4)
        axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
    return list(grid.flat[: len(titles)])


def name_axes(figure: Figure, axes: Sequence[Axes], x: str, y: str) -> None:
    """Label the axes once for all panels."""
    if len(axes) == 1:
        axes[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x)
        figure.supylabel(y)


def line_style(look: Look) -> dict[str, Any]:
    """The arguments of `plot` that draw a method."""
    return {"color": look.colour, "marker": look.marker, "linestyle": look.dashes}


def legend(figure: Figure, looks: Iterable[Look], **style: Any) -> None:
    """One legend above all panels, with as many columns as its names leave room for."""
    distinct = list(dict.fromkeys(looks))
    names = [label(look.label) for look in distinct]
    n_columns = min(len(names), max(1, 95 // (max(map(len, names)) + 7)))
    handles = [Line2D([], [], **(line_style(look) | style)) for look in distinct]
    figure.set_figheight(figure.get_figheight() + 0.19 * math.ceil(len(names) / n_columns))
    figure.legend(handles, names, loc="outside upper center", ncols=n_columns, columnspacing=1.2)
