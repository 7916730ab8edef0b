"""The figures that compare methods: scores, ranks and times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.mistakes import is_beaten_guess
from classlab.publish.report import canvas
from classlab.publish.report.canvas import MOST_METHODS, MOST_PANELS, Drawing, label, scaled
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
        time_axis(axes, min(seconds.values()) / 1.7, max(seconds.values()) * 1.7, roomy=len(panels) == 1)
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
            (seconds[method], scaled(comparison.metric, [comparison.scores[method]])[0]),
            (1.02, 0.9 - 0.2 * place),
            textcoords="axes fraction",
            size=7.5,
            va="center",
            arrowprops={"arrowstyle": "-", "color": "#888888", "linewidth": 0.5, "relpos": (0, 0.5)},
        )


def time_axis(axes: Axes, low: float, high: float, roomy: bool) -> None:
    """A logarithmic axis of durations."""
    axes.set(xscale="log", xlim=(low, high))
    steps = (1.0, 2.0, 5.0) if high / low < (1000 if roomy else 30) else (1.0,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=9 if roomy or len(steps) > 1 else 5))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(lambda seconds, _: wording.duration(seconds))
