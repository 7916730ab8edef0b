"""The section "Would more data help?": scores against the number of training cases."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

from matplotlib.figure import Figure

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison, by_dataset
from classlab.metrics import METRICS
from classlab.publish.report import canvas
from classlab.publish.report.canvas import MOST_METHODS, MOST_PANELS, Drawing, scaled
from classlab.publish.report.palette import Palette
from classlab.publish.tables import in_order
from classlab.store.stored import StoredStudy

_MOST_BANDS = 3

Curve = Sequence[Comparison]


def gather(study: StoredStudy, analysis: Analysis) -> list[Curve]:
    """Of each data set: the study's own training fractions, or else the fits on fewer cases."""
    own = by_dataset([comparison for comparison in analysis.comparisons if comparison.ranked])
    curves = [group if len(group) > 1 else _on_fewer(study, group[0].dataset) for group in own.values()]
    return [curve for curve in curves if curve and curve[-1].ranked][:MOST_PANELS]


def _on_fewer(study: StoredStudy, dataset: str) -> Curve:
    return [Comparison.of(study, block, study.metric) for block in study.learning.get(dataset, ())]


def _n_cases(comparison: Comparison) -> int:
    return round(fmean(len(split.train) for split in comparison.design.block.splits))


def sentences(curves: Sequence[Curve]) -> Iterator[str]:
    """What the last doubling of the training cases gained, or the step nearest to that."""
    for *earlier, last in curves:
        method, metric, n = last.candidates[0].method, last.metric, _n_cases(last)
        if not (scored := [comparison for comparison in earlier if method in comparison.scores]):
            continue
        half = min(scored, key=lambda comparison: abs(math.log(2 * _n_cases(comparison) / n)))
        before, after = (comparison.scores[method] for comparison in (half, last))
        low, high = half.results[method].intervals[metric]
        if METRICS[metric].sign * (after - before) <= 0:
            outlook = "That is no gain, so better features may help more than more cases."
        elif low <= after <= high or math.isnan(low):
            outlook = "That is within its interval, so the gain from more cases is unsure."
        else:
            outlook = "It is still improving, so more cases are likely to help."
        yield (
            f"On {last.dataset}, going from {_n_cases(half):,} to {n:,} training cases took {method} from "
            f"{wording.score(metric, before)} to {wording.score(metric, after)} "
            f"{wording.METRIC_NAMES[metric]}, on {wording.counted(len(last.design.sizes), 'split')}. "
            f"{outlook}"
        )


def drawings(curves: Sequence[Curve], palette: Palette) -> Iterator[Drawing]:
    """One figure, with a panel for each data set that has a curve."""
    if curves:
        methods = in_order([comparison for curve in curves for comparison in curve])
        whose = "of the best at the end" if len(methods) > _MOST_BANDS else "of each"
        caption = (
            f"Mean {wording.METRIC_NAMES[curves[0][0].metric]} against the number of training cases, with "
            f"the 95% interval {whose if len(methods) > 1 else 'as a band'}."
        ) + f" Only the best {MOST_METHODS} methods are drawn." * (len(methods) > MOST_METHODS)
        draw = partial(_draw, curves, methods[:MOST_METHODS], palette)
        yield Drawing("training-fraction", "learning", caption, draw)


def _draw(curves: Sequence[Curve], methods: Sequence[str], palette: Palette, figure: Figure) -> None:
    metric, nothing = curves[0][0].metric, (math.nan, math.nan)
    panels = canvas.panels(figure, [curve[0].dataset for curve in curves], 2.6 if len(curves) == 1 else 2.5)
    for axes, curve in zip(panels, curves, strict=True):
        sizes = list(map(_n_cases, curve))
        for method in reversed(methods):
            scores = scaled(metric, (comparison.scores.get(method, math.nan) for comparison in curve))
            axes.plot(sizes, scores, **canvas.line_style(palette[method]), markersize=3.5, linewidth=1)
        for result in curve[-1].ranked[: 1 if len(methods) > _MOST_BANDS else None]:
            ends = [c.results[result.method].intervals.get(metric, nothing) for c in curve]
            low, high = (scaled(metric, end) for end in zip(*ends, strict=True))
            axes.fill_between(sizes, low, high, color=palette[result.method].colour, alpha=0.12, linewidth=0)
        axes.locator_params("x", integer=True)
        axes.grid(axis="y")
    canvas.name_axes(figure, panels, "training cases", wording.heading(metric))
    canvas.legend(figure, (palette[method] for method in methods))
