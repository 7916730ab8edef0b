"""The figures of one method's probabilities: what each threshold gives, and whether they can be believed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classlab.analysis.curves import Curves
from classlab.analysis.rates import rates
from classlab.publish.report.canvas import INK, WIDTH, Drawing
from classlab.publish.text import shortened

_COLOUR, _MARK = "#0072B2", "#D55E00"
_GUIDE: dict[str, Any] = {"color": "#888888", "linewidth": 0.8, "linestyle": "--"}
_EDGES = (-0.02, 1.02)


def drawings(dataset: str, curves: Curves, threshold: float | None) -> Iterator[Drawing]:
    """Four panels for two classes, and two for more. `threshold` is that of a saved model."""
    design, subject = curves.design, f"{curves.result.method} on {dataset}"
    name = f"curves-{dataset}"
    pooled = ", with the splits pooled" * (len(design.sizes) > 1)
    if len(design.data.classes) > 2:
        caption = (
            f"{subject}{pooled}. Left: how often a label is right, against the probability that it was "
            "given, with 95% intervals. Right: the accuracy if only the surest cases are answered."
        )
        yield Drawing(name, name, caption, partial(_of_many, curves))
    elif design.n_classes == 2:
        own = "Each split learnt its own threshold. " * (threshold is None and curves.threshold != 0.5)
        caption = (
            f"{subject}{pooled}; {str(design.data.classes[design.positive])!r} is positive. {own}The diamond "
            "marks the labels that were given, and bars are 95% intervals. Net benefit is the cases found "
            "less the false alarms, which count p / (1 − p) each if you would act from a probability p up."
        )
        draw = partial(_of_two, curves, curves.threshold if threshold is None else threshold, bool(own))
        yield Drawing(name, name, caption, draw)


def _panels(figure: Figure, n_rows: int) -> list[Axes]:
    """Their margins are known, which spares the layout a whole draw."""
    figure.set_layout_engine(None)
    figure.set_size_inches(WIDTH, height := 2.5 * n_rows)
    margins = {"left": 0.075, "right": 0.985, "bottom": 0.45 / height, "top": 1 - 0.25 / height}
    return list(figure.subplots(n_rows, 2, gridspec_kw=margins | {"wspace": 0.28, "hspace": 0.4}).flat)


def _titled(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set_title(title, loc="left")
    axes.set(xlabel=x, ylabel=y)
    axes.locator_params(nbins=3 if axes.get_xlim() == _EDGES else 4, steps=[1, 2, 2.5, 5, 10])


def _of_two(curves: Curves, threshold: float, varies: bool, figure: Figure) -> None:
    roc, precision, calibration, benefit = _panels(figure, n_rows=2)
    design = curves.design
    found = {name: share.value for name, share in rates(design, curves.result).items()}
    mark = f"threshold {'about ' * varies}{threshold:.2g}"
    roc.plot([0, 1], [0, 1], **_GUIDE, label="chance")
    roc.plot(*curves.roc(), color=_COLOUR)
    roc.plot(1 - found["specificity"], found["sensitivity"], "D", color=_MARK, label=mark)
    roc.legend(loc="lower right")
    recalls, precisions = curves.precision_recall()
    precision.axhline(curves.happened.mean(), **_GUIDE)
    precision.step([0, *recalls], [precisions[0], *precisions], color=_COLOUR)
    precision.plot(found["sensitivity"], found["precision"], "D", color=_MARK)
    for axes in (roc, precision):
        axes.set(xlim=_EDGES, ylim=_EDGES)
    _titled(roc, "ROC", "1 − specificity", "sensitivity")
    _titled(precision, "Precision and recall", "sensitivity", "precision")
    name = shortened(str(design.data.classes[design.positive]), 20)
    _calibration(calibration, curves, f"probability of {name}", f"share that are {name}")
    _benefit(benefit, curves, threshold)


def _calibration(axes: Axes, curves: Curves, x: str, y: str) -> None:
    means, shares = zip(*curves.calibration(), strict=True)
    axes.plot([0, 1], [0, 1], **_GUIDE)
    axes.vlines(means, [s.low for s in shares], [s.high for s in shares], color=_COLOUR, alpha=0.35)
    axes.plot(means, [share.value for share in shares], "o-", color=_COLOUR)
    axes.set(xlim=_EDGES, ylim=_EDGES)
    _titled(axes, "Calibration", x, y)


def _benefit(axes: Axes, curves: Curves, threshold: float) -> None:
    thresholds, prevalence = np.linspace(0.005, 0.995, 199), curves.happened.mean()
    own, on_all = curves.net_benefit(thresholds)
    axes.axhline(0, color=INK, linewidth=0.6)
    axes.plot(thresholds, on_all, **_GUIDE, label="acting on all")
    axes.plot(thresholds, own, color=_COLOUR)
    axes.plot(threshold, np.interp(threshold, thresholds, own), "D", color=_MARK)
    axes.set(xlim=_EDGES, ylim=(-0.15 * prevalence, 1.25 * prevalence))
    axes.legend(loc="upper right", borderaxespad=0)
    _titled(axes, "Net benefit", "threshold", "net benefit for each case")


def _of_many(curves: Curves, figure: Figure) -> None:
    calibration, coverage = _panels(figure, n_rows=1)
    _calibration(calibration, curves, "probability of the label given", "share that are right")
    answered, accuracy = (100 * values for values in curves.coverage())
    coverage.step([0, *answered], [accuracy[0], *accuracy], color=_COLOUR)
    lowest = accuracy[answered >= 5].min()  # The first few cases would set the scale by luck.
    margin = 0.05 * max(100 - lowest, 2)
    coverage.set(xlim=(-2, 102), ylim=(lowest - margin, 100 + margin))
    coverage.grid(axis="y")
    _titled(coverage, "Leaving out the unsure", "cases answered (%)", "accuracy (%)")
