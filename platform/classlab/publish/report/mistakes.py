"""Confusion matrices, scores by class and the cases most often wrong, as the report shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.mistakes import Confusion, HardCase, confusion, hard_cases
from classlab.analysis.results import Result
from classlab.publish.report.canvas import INK, MOST_PANELS, WIDTH, Drawing
from classlab.publish.tables import Cell, Table
from classlab.publish.text import shortened

_MOST_MATRICES = 6
_MOST_CASES = 10
_MOST_NUMBERED = 15
"""A figure with more classes has no room for counts."""


@dataclass(frozen=True)
class Mistakes:
    """Of one data set, at its largest training fraction."""

    dataset: str
    best: str
    n_classes: int
    confusions: Sequence[Confusion]
    """Of the leading methods; first, the one that `fit` saves."""
    cases: Sequence[HardCase]


def gather(analysis: Analysis) -> list[Mistakes]:
    """The fewer the data sets, the more methods each shows."""
    comparisons = [comparison for comparison in analysis.leading if comparison.ranked][:MOST_PANELS]
    return [
        Mistakes(
            comparison.dataset,
            comparison.ranked[0].method,
            len(comparison.design.data.classes),
            [
                confusion(comparison, r)
                for r in _chosen_first(comparison)[: max(1, _MOST_MATRICES // len(comparisons))]
            ],
            hard_cases(comparison, _MOST_CASES),
        )
        for comparison in comparisons
    ]


def _chosen_first(comparison: Comparison) -> list[Result]:
    return sorted(comparison.ranked, key=lambda result: result.method != comparison.verdict.chosen)


def drawings(gathered: Sequence[Mistakes]) -> Iterator[Drawing]:
    """The first matrix, for a paper. The page sets its own, in text."""
    for mistakes in gathered[:_MOST_MATRICES]:
        yield Drawing(f"confusion-{mistakes.dataset}", "", "", partial(_matrix, mistakes))


def cells(matrix: Confusion) -> list[tuple[int, int, int, float]]:
    """The row, column, count and share of each cell that is not empty."""
    rows, columns = np.nonzero(matrix.counts)
    parts = rows, columns, matrix.counts[rows, columns].astype(np.intp), matrix.shares[rows, columns]
    return list(zip(*(part.tolist() for part in parts), strict=True))


def _matrix(mistakes: Mistakes, figure: Figure) -> None:
    matrix = mistakes.confusions[0]
    n, names, filled = len(matrix.labels), [shortened(name, 20) for name in matrix.labels], cells(matrix)
    side, longest = min(2.0 + 0.25 * n, WIDTH - 1.5), max(map(len, names))
    size = min(8.5, 60 * side / n)
    upright, margin = longest * size * 0.65 < 72 * side / n, longest * size * 0.65 / 72
    figure.set_size_inches(side + margin + 0.45, side + 0.65 + (size / 72 if upright else margin))
    axes = figure.subplots()
    squares = np.array([(column, row) for row, column, *_ in filled]).reshape(-1, 1, 2)
    corners = squares + np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    shades = [0.08 + 0.92 * share for *_, share in filled]
    axes.add_collection(PolyCollection(list(corners), array=shades, cmap="Blues", clim=(0, 1), linewidth=0))
    for row, column, count, share in filled if n <= _MOST_NUMBERED else []:
        ink = "white" if share > 0.5 else INK
        axes.text(column, row, str(count), ha="center", va="center", color=ink, size=7.5, in_layout=False)
    # Plain text costs a fraction of what a tick does.
    for place, name in enumerate(names):
        axes.text(-0.5 - 0.012 * n, place, name, ha="right", va="center", size=size)
        axes.text(
            place, 1.012 * n - 0.5, name, ha="center", va="top", size=size, rotation=0 if upright else 90
        )
    axes.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5), xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    axes.set_title(shortened(f"{matrix.method} on {mistakes.dataset}", int(12 * side)), loc="left")
    figure.supxlabel("predicted class")
    figure.supylabel("true class")


def class_table(dataset: str, matrix: Confusion) -> Table:
    """Precision, recall and F1 of each class, over all splits."""
    wrong = matrix.counts * (1 - np.eye(len(matrix.labels)))
    rows = [
        [
            Cell(name),
            Cell(matrix.labels[others.argmax()] if others.any() else wording.ABSENT),
            Cell(f"{n_tested:,.0f}", order=n_tested),
            *(Cell(wording.number("accuracy", share), order=share) for share in shares),
        ]
        for name, others, n_tested, shares in zip(
            matrix.labels, wrong, matrix.totals.actual.tolist(), matrix.class_scores.tolist(), strict=True
        )
    ]
    header = ["class", "most often taken for", "predictions", "precision (%)", "recall (%)", "F1 (%)"]
    return Table(f"classes-{dataset}", f"{matrix.method} on {dataset}, by class", header, rows, n_words=2)


def case_table(mistakes: Mistakes) -> Table:
    """The cases that the methods get wrong most often."""
    rows = [
        [
            Cell(str(hard.case), order=hard.case),
            Cell(hard.label),
            Cell(hard.best_says),
            Cell(f"{hard.n_wrong:,} of {hard.n_predictions:,}", order=hard.n_wrong / hard.n_predictions),
        ]
        for hard in mistakes.cases
    ]
    caption = "The cases that the methods get wrong most often, counted from 0. Check their labels"
    return Table("cases", caption, ["case", "label", f"{mistakes.best} says", "wrong"], rows, n_words=3)
