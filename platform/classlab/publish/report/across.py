"""The figures of a study on many data sets: ranks, pairs of methods, and scores against time."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classlab.analysis import wording
from classlab.analysis.inference import ALPHA
from classlab.analysis.ranking import Ranking
from classlab.publish.across import difference
from classlab.publish.report import canvas
from classlab.publish.report.canvas import INK, MOST_METHODS, MOST_PANELS, Drawing, label, scaled
from classlab.publish.report.charts import time_axis
from classlab.publish.report.palette import Look, Palette
from classlab.publish.text import shortened

_QUOTED = Look("quoted", "#777777", "o", "●", "-")
_LEAST_DATASETS = 3
"""For a figure with a point or a count for each."""
_MOST_IN_MATRIX = 12


def drawings(ranking: Ranking | None, palette: Palette) -> Iterator[Drawing]:
    """Those that apply to this study."""
    if not ranking:
        return
    scored, n = wording.METRIC_NAMES[ranking.board.metric], ranking.n_datasets
    key, names = ranking.board.key(list(ranking.mean_ranks)), "".join(ranking.board.quoted)
    cut = f". Only {MOST_METHODS} methods are drawn" * (len(ranking.mean_ranks) > MOST_METHODS)
    captions = {
        "critical-difference": f"Mean ranks over {n} data sets. A bar joins methods that Wilcoxon's test, "
        f"with Holm's correction, cannot tell apart{cut}",
        "pairs-matrix": f"The row against the column, on the data sets that both have: the mean difference "
        f"in {scored}; wins, ties and losses; and Wilcoxon's p for that pair alone, bold at 0.05 or less",
        "pairs-scatter": f"A point for each data set. Above the diagonal, {ranking.focus} wins",
        "score-against-time": f"Mean {scored} over {n} data sets, against the time to tune, fit and predict "
        "on one split of them all",
    }
    painters = (_ranks, _matrix, _scatters, _times)[: 1 if n < _LEAST_DATASETS else None]
    for (name, caption), paint in zip(captions.items(), painters, strict=False):
        if paint is not _times or any(ranking.total_seconds.values()):
            yield Drawing(name, "ranks", f"{caption}{key}.", partial(paint, ranking, palette), names)


def _look(ranking: Ranking, palette: Palette, method: str) -> Look:
    return _QUOTED if method in ranking.board.quoted else palette[method]


def _ranks(ranking: Ranking, palette: Palette, figure: Figure) -> None:
    """Demšar's diagram: the better half of the methods is named on the left."""
    methods = ranking.leading(MOST_METHODS)
    ranks, cliques = [ranking.mean_ranks[method] for method in methods], ranking.cliques(methods)
    last = len(ranking.mean_ranks) if len(methods) == len(ranking.mean_ranks) else math.ceil(ranks[-1]) + 1
    n_left, first_name = math.ceil(len(methods) / 2), 0.9 + 0.45 * len(cliques)
    depth = first_name + n_left - 0.4
    figure.set_size_inches(canvas.WIDTH, 0.6 + 0.2 * depth)
    axes = figure.subplots()
    for place, (method, rank) in enumerate(zip(methods, ranks, strict=True)):
        left, look = place < n_left, _look(ranking, palette, method)
        x, y = (1 if left else last), first_name + (place if left else len(methods) - 1 - place)
        axes.plot([rank, rank, x], [0, y, y], color=look.colour, linewidth=1, clip_on=False)
        axes.plot(rank, 0, look.marker, color=look.colour, clip_on=False, zorder=4)
        axes.annotate(
            f"{label(ranking.board.short(method))} ({rank:.2f})",
            (x, y),
            xytext=(-5 if left else 5, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
        )
    for level, (start, end) in enumerate(cliques):
        axes.plot([ranks[start], ranks[end]], [0.6 + 0.45 * level] * 2, color=INK, linewidth=3, clip_on=False)
    remark = ", too few for any pair to differ significantly" * (ranking.n_datasets < ranking.n_needed)
    remark += " († quoted)" * bool(ranking.board.key(methods))
    axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[])
    axes.set_xlabel(f"mean rank over {ranking.n_datasets} data sets{remark}")
    axes.locator_params(axis="x", integer=True)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def _matrix(ranking: Ranking, palette: Palette, figure: Figure) -> None:
    """The multiple comparison matrix of Ismail-Fawaz et al. (2023). Blue is better than the column."""
    board = ranking.board
    methods = sorted(ranking.leading(_MOST_IN_MATRIX), key=lambda m: -board.sign * ranking.mean_scores[m])
    n, leads = len(methods), np.zeros((len(methods),) * 2)
    figure.set_size_inches(min(canvas.WIDTH, 1.6 + 0.8 * n), 0.9 + 0.42 * n)
    axes = figure.subplots()
    for row, column in permutations(range(n), 2):
        pair = ranking.pair(methods[row], methods[column])
        leads[row, column] = board.sign * pair.mean_difference
        gap, p = difference(board.metric, pair.mean_difference), wording.p_value(pair.p_value)
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{gap.replace('-', '−')}\n{pair.wins}/{pair.ties}/{pair.losses}\n{p}",
            ha="center",
            va="center",
            size=7 if n < 9 else 6,
            weight="bold" if pair.p_value <= ALPHA else "normal",
            in_layout=False,
        )
    reach = 2 * np.abs(leads).max() or 1  # The pale half of the colours, on which black text can be read.
    axes.pcolormesh(leads, cmap="RdBu", vmin=-reach, vmax=reach, edgecolors="white", linewidth=1)
    places, names = np.arange(n) + 0.5, [shortened(board.short(method), 24) for method in methods]
    means = (wording.score(board.metric, ranking.mean_scores[method]) for method in methods)
    axes.set_yticks(places, [f"{name}\n{mean}" for name, mean in zip(names, means, strict=True)])
    axes.set_xticks(places, names, rotation=30, ha="left", rotation_mode="anchor")
    axes.xaxis.set_ticks_position("top")
    axes.set(ylim=(n, 0), xlabel="row less column: mean difference, wins/ties/losses, p")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _scatters(ranking: Ranking, palette: Palette, figure: Figure) -> None:
    board, ours = ranking.board, ranking.focus
    rivals = [method for method in ranking.leading(MOST_PANELS + 1) if method != ours]
    panels = canvas.panels(figure, [""] * len(rivals), 2.3 if len(rivals) > 2 else 3.2)
    for axes, rival in zip(panels, rivals, strict=True):
        both, pair = board.scores[[rival, ours]].dropna(), ranking.pair(ours, rival)
        x, y = (scaled(board.metric, both[method]) for method in (rival, ours))
        low, high = min(*x, *y), max(*x, *y)
        margin = (high - low) / 20 or 1
        ends = (low - margin, high + margin)
        axes.plot(ends, ends, color="#888888", linewidth=0.6)
        axes.plot(x, y, "o", color=_look(ranking, palette, ours).colour, alpha=0.7, markersize=4)
        axes.set(xlim=ends, ylim=ends, box_aspect=1)
        axes.set(xlabel=shortened(board.short(rival), 26), ylabel=shortened(ours, 26))
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.set_title(f"wins {pair.wins}, ties {pair.ties}, loses {pair.losses}", loc="left", size=8.5)
    figure.supxlabel(wording.heading(board.metric))


def _times(ranking: Ranking, palette: Palette, figure: Figure) -> None:
    metric, methods = ranking.board.metric, ranking.leading(MOST_METHODS)
    seconds = {method: time for method in methods if (time := ranking.total_seconds.get(method))}
    figure.set_size_inches(canvas.WIDTH, 2.8)
    axes = figure.subplots()
    for method, time in seconds.items():
        look = palette[method]
        axes.plot(time, scaled(metric, [ranking.mean_scores[method]]), look.marker, color=look.colour, ms=7)
    _levels(axes, ranking, [method for method in methods if method in ranking.board.quoted])
    time_axis(axes, min(seconds.values()) / 1.7, max(seconds.values()) * 1.7, roomy=True)
    axes.set(
        xlabel=f"total time for {ranking.n_datasets} data sets", ylabel=f"mean {wording.heading(metric)}"
    )
    axes.margins(y=0.12)
    axes.grid(axis="x")
    canvas.legend(figure, (palette[method] for method in seconds), linestyle="", markersize=6)


def _levels(axes: Axes, ranking: Ranking, quoted: Sequence[str]) -> None:
    """Quoted scores have no time, so the best of them is a line."""
    if quoted:
        best = max(quoted, key=lambda method: ranking.board.sign * ranking.mean_scores[method])
        [level] = scaled(ranking.board.metric, [ranking.mean_scores[best]])
        axes.axhline(level, color=_QUOTED.colour, linestyle="--", linewidth=0.8)
        axes.annotate(label(best), (0.005, level), (0, 3), ("axes fraction", "data"), "offset points")
