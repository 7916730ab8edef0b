"""A sweep's scores against the values that it tried: curves for one parameter, heat maps for two."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.results import Result
from classlab.metrics import METRICS
from classlab.publish.report import canvas
from classlab.publish.report.canvas import MOST_PANELS, Drawing, label, scaled
from classlab.publish.report.palette import Look, Palette
from classlab.publish.text import shortened
from classlab.store.stored import StoredStudy

_MOST_FIGURES = 3
"""Of each kind."""
_SMALLEST_TYPE = 4.5


@dataclass(frozen=True)
class _Sweep:
    """The combinations of one family."""

    family: str
    settings: Mapping[str, Mapping[str, Any]]
    """By method."""

    def values(self, key: str) -> dict[str, Any]:
        """What one parameter took, by its text."""
        return {wording.value(of[key]): of[key] for of in self.settings.values() if key in of}

    @property
    def keys(self) -> list[str]:
        """The parameters that vary, the one with most values first."""
        keys = dict.fromkeys(key for setting in self.settings.values() for key in setting)
        return sorted((key for key in keys if len(self.values(key)) > 1), key=lambda k: -len(self.values(k)))

    def best(self, comparison: Comparison, *keys: str) -> dict[tuple[str, ...], Result]:
        """The best result for each setting of these parameters, whatever the others are; best first."""
        found: dict[tuple[str, ...], Result] = {}
        for result in comparison.ranked:
            setting = self.settings.get(result.method, {})
            if all(key in setting for key in keys):
                found.setdefault(tuple(wording.value(setting[key]) for key in keys), result)
        return found


def drawings(study: StoredStudy, analysis: Analysis, palette: Palette) -> Iterator[Drawing]:
    """None for a study with no sweep."""
    comparisons = [comparison for comparison in analysis.leading if comparison.ranked][:MOST_PANELS]
    settings: dict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
    for name, method in study.methods.items():
        if method.swept:
            settings[method.family][name] = method.swept
    sweeps = [_Sweep(*family) for family in settings.items()]
    sweeps = [sweep for sweep in sweeps if any(sweep.settings.keys() & c.scores.keys() for c in comparisons)]
    scored = f"Mean {wording.METRIC_NAMES[study.metric]}"
    for key in list(dict.fromkeys(key for sweep in sweeps for key in sweep.keys))[:_MOST_FIGURES]:
        having = [sweep for sweep in sweeps if key in sweep.keys]
        rest = ", at the best of the other swept values" * any(len(sweep.keys) > 1 for sweep in having)
        caption = f"{scored} against {key}{rest}, with its 95% interval."
        yield Drawing(f"sweep-{key}", "sweep", caption, partial(_curves, key, having, comparisons, palette))
    for sweep in [sweep for sweep in sweeps if len(sweep.keys) > 1][:_MOST_FIGURES]:
        x, y, *others = sweep.keys
        rest = f", at the best {wording.listed(others)}" * bool(others)
        caption = f"{scored} of {sweep.family} by {x} and {y}{rest}. The best is framed."
        yield Drawing(f"heat-map-{sweep.family}", "sweep", caption, partial(_heat_map, sweep, comparisons))


def _are_numbers(values: Mapping[str, Any]) -> bool:
    return all(type(value) in (int, float) and math.isfinite(value) for value in values.values())


def _in_order(values: Mapping[str, Any]) -> list[str]:
    return sorted(values, key=values.__getitem__) if _are_numbers(values) else list(values)


def _name_places(axis: Axis, values: Mapping[str, Any], most: int, offset: float = 0.0) -> None:
    """Ticks for values that stand at 0, 1, 2, ..."""
    texts = _in_order(values)
    names = [f"{values[t]:.3g}" if type(values[t]) is float else shortened(t, 16) for t in texts]
    step = math.ceil(len(names) / most)
    axis.set_ticks(np.arange(len(names))[::step] + offset, names[::step])


def _x_positions(axes: Axes, values: Mapping[str, Any], most_ticks: int) -> dict[str, float]:
    """Set up the axis: linear, logarithmic, or a place for each value."""
    texts = _in_order(values)
    if not _are_numbers(values):
        _name_places(axes.xaxis, values, most_ticks)
        return {text: place for place, text in enumerate(texts)}
    numbers = np.array([values[text] for text in texts], dtype=np.float64)
    if numbers[0] > 0 and numbers[-1] >= 8 * numbers[0] and np.median(numbers) < 0.4 * numbers[-1]:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:.3g}")
    if len(numbers) <= most_ticks:
        axes.set_xticks(numbers, [f"{number:.4g}" for number in numbers])
    return dict(zip(texts, numbers.tolist(), strict=True))


def _curves(
    key: str, sweeps: Sequence[_Sweep], comparisons: Sequence[Comparison], palette: Palette, figure: Figure
) -> None:
    metric, values = comparisons[0].metric, {t: v for sweep in sweeps for t, v in sweep.values(key).items()}
    looks = [_family_look(sweep, palette) for sweep in sweeps]
    panels = canvas.panels(figure, [comparison.dataset for comparison in comparisons], 2.2)
    for axes, comparison in zip(panels, comparisons, strict=True):
        positions = _x_positions(axes, values, 9 if len(panels) == 1 else 5)
        for sweep, look in zip(sweeps, looks, strict=True):
            best = sweep.best(comparison, key)
            points = {x: best[text,] for text, x in positions.items() if (text,) in best}
            means = scaled(metric, (result.means[metric] for result in points.values()))
            low, high = (
                scaled(metric, (r.intervals[metric][end] for r in points.values())) for end in (0, 1)
            )
            axes.fill_between(list(points), low, high, color=look.colour, alpha=0.12, linewidth=0)
            axes.plot(list(points), means, **canvas.line_style(look), markersize=4 if len(means) < 40 else 0)
        axes.grid(axis="y")
    canvas.name_axes(figure, panels, label(key), wording.heading(metric))
    canvas.legend(figure, looks)


def _family_look(sweep: _Sweep, palette: Palette) -> Look:
    return replace(palette[next(iter(sweep.settings))], label=sweep.family)


def _heat_map(sweep: _Sweep, comparisons: Sequence[Comparison], figure: Figure) -> None:
    metric, (x, y, *_) = comparisons[0].metric, sweep.keys
    columns, rows = _in_order(sweep.values(x)), _in_order(sweep.values(y))
    comparisons = [comparison for comparison in comparisons if sweep.best(comparison, x, y)]
    panels = canvas.panels(
        figure, [c.dataset for c in comparisons], 3.0 if len(comparisons) == 1 else 2.3, across=2
    )
    for axes, comparison in zip(panels, comparisons, strict=True):
        best = {cell: result.means[metric] for cell, result in sweep.best(comparison, x, y).items()}
        grid = [scaled(metric, (best.get((column, row), math.nan) for column in columns)) for row in rows]
        mesh = axes.pcolormesh(grid, cmap="viridis" if METRICS[metric].sign > 0 else "viridis_r")
        column, row = next(iter(best))
        axes.add_patch(
            Rectangle((columns.index(column), rows.index(row)), 1, 1, fill=False, lw=1.5, clip_on=False)
        )
        _write_cells(axes, mesh, grid, 1 if wording.in_percent(metric) else 3, len(panels) == 1)
        _name_places(axes.xaxis, sweep.values(x), 7 if len(panels) == 1 else 4, offset=0.5)
        _name_places(axes.yaxis, sweep.values(y), 10, offset=0.5)
        figure.colorbar(mesh, label=wording.heading(metric), pad=0.02)
    canvas.name_axes(figure, panels, label(x), label(y))


def _write_cells(axes: Axes, mesh: QuadMesh, grid: list[list[float]], n_decimals: int, roomy: bool) -> None:
    """Each cell's score, unless the type would be too small to read."""
    values = np.array(grid)
    size = min(8.0, (130 if roomy else 55) / values.shape[1], 130 / values.shape[0])
    is_light = mesh.to_rgba(values)[..., 1] > 0.6
    for row, column in np.argwhere(np.isfinite(values)) if size >= _SMALLEST_TYPE else ():
        text, ink = f"{values[row, column]:.{n_decimals}f}", canvas.INK if is_light[row, column] else "white"
        axes.text(
            column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=size, in_layout=False
        )
