"""The figures that compare methods: scores, ranks and times."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.mistakes import is_beaten_guess
from classlab.analysis.ranking import Ranking
from classlab.publish.report import canvas
from classlab.publish.report.canvas import INK, MOST_METHODS, MOST_PANELS, Drawing, label, scaled
from classlab.publish.report.palette import Look, Palette
from classlab.publish.tables import in_order

_MOST_NAMED = 4


def drawings(analysis: Analysis, palette: Palette) -> Iterator[Drawing]:
    """Those that apply to this study."""
    leading = [comparison for comparison in analysis.leading if comparison.ranked][:MOST_PANELS]
    if not leading:
        return
    scored = wording.METRIC_NAMES[leading[0].metric]
    cut = f" Only the best {MOST_METHODS} methods are drawn." * (len(in_order(leading)) > MOST_METHODS)
    if len(analysis.leading) == len(analysis.comparisons) and not _is_large_sweep(leading, palette):
        hollow = " Hollow marks are significantly worse than the best." * (len(_best(leading)) > 1)
        caption = f"Mean {scored} with its 95% interval.{hollow}{cut}"
        yield Drawing("scores", "results", caption, partial(_scores, leading, palette))
    if ranking := analysis.ranking:
        caption = (
            f"Mean ranks over {ranking.n_datasets} data sets. A bar joins methods that Wilcoxon's test, "
            f"with Holm's correction, cannot tell apart.{cut}"
        )
        yield Drawing("critical-difference", "ranks", caption, partial(_ranks, ranking, palette))
    if timed := [comparison for comparison in leading if len(_seconds(comparison)) > 1]:
        caption = f"Mean {scored} against the time to tune, fit and predict on one split."
        yield Drawing("time", "time", caption, partial(_times, timed, palette))


def _is_large_sweep(comparisons: Sequence[Comparison], palette: Palette) -> bool:
    """Its curves and heat maps show more than a list of its best combinations would."""
    methods = in_order(comparisons)
    return len(methods) > MOST_METHODS and len({palette[method] for method in methods}) < len(methods)


def _best(comparisons: Sequence[Comparison]) -> list[str]:
    scored = [
        method
        for method in in_order(comparisons)
        if any(method in c.scores and not is_beaten_guess(c, method) for c in comparisons)
    ]
    return scored[:MOST_METHODS]


def _scores(comparisons: Sequence[Comparison], palette: Palette, figure: Figure) -> None:
    methods, metric = _best(comparisons), comparisons[0].metric
    across = 3 if max(map(len, methods)) < 20 else 2
    panels = canvas.panels(
        figure, [c.dataset for c in comparisons], 0.6 + 0.2 * len(methods), across, sharey=True
    )
    for axes, comparison in zip(panels, comparisons, strict=True):
        for place, method in enumerate(methods):
            if method in comparison.scores:
                look = palette[method]
                *ends, mean = scaled(
                    metric, [*comparison.results[method].intervals[metric], comparison.scores[method]]
                )
                fill = "white" if comparison.standing(method) == "worse" else look.colour
                axes.plot(ends, [place, place], color=look.colour)
                axes.plot(mean, place, look.marker, color=look.colour, markerfacecolor=fill, markersize=6)
        axes.grid(axis="x")
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(methods)), [label(method) for method in methods])
    panels[0].set_ylim(len(methods) - 0.4, -0.6)
    canvas.name_axes(figure, panels, wording.heading(metric), "")


def _seconds(comparison: Comparison) -> dict[str, float]:
    totals = {r.method: r.means["fit_seconds"] + r.means["predict_seconds"] for r in comparison.ranked}
    return {m: seconds for m, seconds in totals.items() if seconds > 0 and not is_beaten_guess(comparison, m)}


def _times(comparisons: Sequence[Comparison], palette: Palette, figure: Figure) -> None:
    metric = comparisons[0].metric
    looks = list(dict.fromkeys(palette[method] for method in in_order(comparisons)))[:MOST_METHODS]
    panels = canvas.panels(figure, [comparison.dataset for comparison in comparisons], 2.2)
    drawn: set[Look] = set()
    for axes, comparison in zip(panels, comparisons, strict=True):
        seconds, points = _seconds(comparison), defaultdict(list)
        for method, time in seconds.items():
            points[palette[method]].append((time, *scaled(metric, [comparison.scores[method]])))
        for look in reversed([look for look in looks if look in points]):
            size = 6 if len(points[look]) < 10 else 3
            axes.plot(*zip(*points[look], strict=True), look.marker, color=look.colour, markersize=size)
            drawn.add(look)
        _time_axis(axes, min(seconds.values()) / 1.7, max(seconds.values()) * 1.7, roomy=len(panels) == 1)
        if len(points) < len(seconds) and len(panels) == 1:
            _name_front(axes, comparison, seconds)
        axes.margins(y=0.1)
        axes.grid()
    canvas.name_axes(figure, panels, "time for one split", wording.heading(metric))
    canvas.legend(figure, (look for look in looks if look in drawn), linestyle="", markersize=6)


def _name_front(axes: Axes, comparison: Comparison, seconds: dict[str, float]) -> None:
    """The legend cannot tell a sweep's combinations apart, so name those that none beats on both counts."""
    front: list[str] = []
    for method in seconds:
        if not front or seconds[method] < seconds[front[-1]]:
            front.append(method)
    named = front if len(front) <= _MOST_NAMED else [*front[: _MOST_NAMED - 1], front[-1]]
    for place, method in enumerate(named):
        axes.annotate(
            label(method),
            (seconds[method], *scaled(comparison.metric, [comparison.scores[method]])),
            (1.02, 0.9 - 0.2 * place),
            textcoords="axes fraction",
            size=7.5,
            va="center",
            arrowprops={"arrowstyle": "-", "color": "#888888", "linewidth": 0.5, "relpos": (0, 0.5)},
        )


def _time_axis(axes: Axes, low: float, high: float, roomy: bool) -> None:
    axes.set(xscale="log", xlim=(low, high))
    steps = (1.0, 2.0, 5.0) if high / low < (1000 if roomy else 30) else (1.0,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=9 if roomy or len(steps) > 1 else 5))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(lambda seconds, _: wording.duration(seconds))


def _ranks(ranking: Ranking, palette: Palette, figure: Figure) -> None:
    """Demšar's diagram: the better half of the methods is named on the left."""
    methods = list(ranking.mean_ranks)[:MOST_METHODS]
    ranks, cliques = [ranking.mean_ranks[method] for method in methods], ranking.cliques(methods)
    last = len(ranking.mean_ranks) if len(methods) == len(ranking.mean_ranks) else math.ceil(ranks[-1]) + 1
    n_left, first_name = math.ceil(len(methods) / 2), 0.9 + 0.45 * len(cliques)
    depth = first_name + n_left - 0.4
    figure.set_size_inches(canvas.WIDTH, 0.6 + 0.2 * depth)
    axes = figure.subplots()
    for place, (method, rank) in enumerate(zip(methods, ranks, strict=True)):
        left, look = place < n_left, palette[method]
        x, y = (1 if left else last), first_name + (place if left else len(methods) - 1 - place)
        axes.plot([rank, rank, x], [0, y, y], color=look.colour, linewidth=1, clip_on=False)
        axes.plot(rank, 0, look.marker, color=look.colour, clip_on=False, zorder=4)
        axes.annotate(
            f"{label(method)} ({rank:.2f})",
            (x, y),
            xytext=(-5 if left else 5, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
        )
    for level, (start, end) in enumerate(cliques):
        axes.plot([ranks[start], ranks[end]], [0.6 + 0.45 * level] * 2, color=INK, linewidth=3, clip_on=False)
    too_few = f" ({ranking.n_datasets} data sets are too few for any pair to differ significantly)"
    title = "mean rank" + too_few * (ranking.n_datasets < ranking.n_needed)
    axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[], xlabel=title)
    axes.locator_params(axis="x", integer=True)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
