"""The predicted and the true labels of recordings, one above the other along time."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from classlab.contract import Labels
from classlab.data.timeline import Timeline
from classlab.publish.report import canvas
from classlab.publish.report.canvas import MOST_PANELS, Drawing, label


def drawing(timeline: Timeline, predictions: Labels) -> Drawing:
    """`predictions` has a label for each window. Of many recordings, those with most mistakes are shown."""
    is_wrong = (timeline.truth != "") & (timeline.truth != predictions)
    mistakes = pd.Series(is_wrong).groupby(timeline.recordings, sort=False).sum()
    shown = list(mistakes.index[mistakes.rank(method="first", ascending=False) <= MOST_PANELS])
    caption = "Each window's true and predicted label. Blank: a gap, or a window with no single true label."
    if len(shown) < len(mistakes):
        caption += f" These are the {len(shown)} of {len(mistakes):,} recordings with the most mistakes."
    text = "".join([*shown, *np.unique(timeline.truth)])
    return Drawing("timeline", "timeline", caption, partial(_draw, timeline, predictions, shown), text)


def _draw(timeline: Timeline, predictions: Labels, shown: list[str], figure: Figure) -> None:
    classes = [str(name) for name in np.union1d(timeline.truth, predictions) if name]
    palette = colormaps["tab10"] if len(classes) <= 10 else colormaps["turbo"].resampled(len(classes))
    colours = {name: palette(place) for place, name in enumerate(classes)}
    panels = canvas.panels(figure, shown, 0.95, across=1)
    for row, labels in enumerate((predictions, timeline.truth)):
        firsts, spans = timeline.runs(labels)
        for axes, name in zip(panels, shown, strict=True):
            start = timeline.spans[timeline.recordings == name].min()
            own = (timeline.recordings[firsts] == name) & (labels[firsts] != "")
            bars = [(a - start, b - a) for a, b in spans[own].tolist()]
            axes.broken_barh(bars, (row - 0.4, 0.8), facecolors=[colours[k] for k in labels[firsts][own]])
    for axes in panels:
        _tidy(axes)
    panels[-1].set_xlabel(f"{'Seconds' if timeline.is_timed else 'Steps'} from the recording's start")
    handles = [Patch(color=colour) for colour in colours.values()]
    figure.set_figheight(figure.get_figheight() + 0.3 + 0.19 * (len(classes) // 5))
    figure.legend(handles, list(map(label, classes)), loc="outside upper center", ncols=5)


def _tidy(axes: Axes) -> None:
    axes.set_yticks([0, 1], ["predicted", "true"])
    axes.tick_params("y", length=0)
    axes.locator_params("x", nbins=8)
    axes.spines["left"].set_visible(False)
    axes.margins(x=0)
