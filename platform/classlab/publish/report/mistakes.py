"""Confusion matrices, scores by class and the cases most often wrong, as the report shows them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from classlab.analysis import cases, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.curves import Curves, calibration_slope
from classlab.analysis.mistakes import Confusion, confusion, hard_cases
from classlab.analysis.results import Result
from classlab.publish.measures import measure_table
from classlab.publish.report import curves
from classlab.publish.report.canvas import INK, MOST_PANELS, WIDTH, Drawing
from classlab.publish.tables import Cell, Table
from classlab.publish.text import printable, shortened

_MOST_MATRICES = 6
_MOST_CURVES = 3
_LEAST_FOR_A_SLOPE = 20
_MOST_CASES = 10
_MOST_NUMBERED = 15
"""A figure with more classes has no room for counts."""


@dataclass(frozen=True)
class Mistakes:
    """Of one data set, at its largest training fraction. All but the matrices are of the chosen method."""

    dataset: str
    n_classes: int
    repeats: bool
    """Whether some case is tested more than once."""
    confusions: Sequence[Confusion]
    """Of the leading methods; first, the one that `fit` saves."""
    cases: Table
    groups: Table
    measures: Table | None
    curves: Curves | None
    threshold: float | None
    """That of a saved model."""

    @property
    def tables(self) -> list[Table]:
        """Those for a paper."""
        return [class_table(self.dataset, self.confusions[0]), *filter(None, [self.measures])]

    @cached_property
    def calibration(self) -> str:
        """Whether the probabilities can be believed, in words."""
        if self.curves is None:
            return ""
        chances, happened, design = self.curves.chances, self.curves.happened, self.curves.design
        positive = repr(str(design.data.classes[design.positive]))
        event, outcome = (positive, positive) if self.n_classes == 2 else ("its labels", "right")
        mean, actual = (wording.score("accuracy", float(values.mean())) for values in (chances, happened))
        said = f"{self.curves.result.method} gives {event} a probability of {mean} on average"
        said += f", and {actual} are {outcome}."
        if self.curves.n_rarer < _LEAST_FOR_A_SLOPE or math.isnan(
            slope := calibration_slope(chances, happened)
        ):
            return said
        return f"{said} The calibration slope is {slope:.2f}: under 1 is too sure, and over 1 too unsure."


def gather(leading: Sequence[Comparison], threshold: float | None = None) -> list[Mistakes]:
    """The fewer the data sets, the more methods each shows."""
    comparisons = [comparison for comparison in leading if comparison.ranked][:MOST_PANELS]
    n_matrices = max(1, _MOST_MATRICES // max(1, len(comparisons)))
    return [
        Mistakes(
            c.dataset,
            len(c.design.data.classes),
            len(c.design.cases) > c.design.n_tested,
            [confusion(c, result) for result in _chosen_first(c)[:n_matrices]],
            _case_table(c),
            _group_table(c),
            measure_table(c) if len(c.design.data.classes) == 2 or len(c.design.sizes) == 1 else None,
            Curves.of(c.design, c.candidates[0]),
            threshold,
        )
        for c in comparisons
    ]


def _chosen_first(comparison: Comparison) -> list[Result]:
    return sorted(comparison.ranked, key=lambda result: result.method != comparison.verdict.chosen)


def drawings(gathered: Sequence[Mistakes]) -> Iterator[Drawing]:
    """The curves, and the first matrix for a paper. The page sets its own, in text."""
    for mistakes in gathered[:_MOST_CURVES]:
        if mistakes.curves:
            yield from curves.drawings(mistakes.dataset, mistakes.curves, mistakes.threshold)
    for mistakes in gathered[:_MOST_MATRICES]:
        yield Drawing(f"confusion-{mistakes.dataset}", "", "", partial(_matrix, mistakes))


def told_apart(labels: Sequence[str], most: int) -> list[str]:
    """Labels cut to `most` characters. Those that would read the same show where they differ, or a number."""
    names = [shortened(label, most) for label in labels]
    for name in [name for name, count in Counter(names).items() if count > 1]:
        places = [place for place, other in enumerate(names) if other == name]
        columns = zip(*(labels[place] for place in places), strict=False)
        start = max(0, len(list(takewhile(lambda letters: len(set(letters)) == 1, columns))) - most // 4)
        for place in places:
            names[place] = printable(f"{name[: most // 4]}…{labels[place][start:]}")[: most - 1] + "…"
    return [f"{name[:-4]}… {n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def cells(matrix: Confusion) -> list[tuple[int, int, int, float]]:
    """The row, column, count and share of each cell that is not empty."""
    rows, columns = np.nonzero(counts := matrix.counts)
    parts = rows, columns, counts[rows, columns], matrix.shares[rows, columns]
    return list(zip(*(part.tolist() for part in parts), strict=True))


def _matrix(mistakes: Mistakes, figure: Figure) -> None:
    matrix = mistakes.confusions[0]
    n, names, filled = len(matrix.labels), told_apart(matrix.labels, 20), cells(matrix)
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
    wrong = matrix.shares * (1 - np.eye(len(matrix.labels)))
    rows = [
        [
            Cell(name),
            Cell(matrix.labels[others.argmax()] if others.any() else wording.ABSENT),
            Cell(f"{n_tested:,}", order=n_tested),
            *(Cell(wording.number("accuracy", share), order=share) for share in shares),
        ]
        for name, others, n_tested, shares in zip(
            matrix.labels, wrong, matrix.n_cases.tolist(), matrix.class_scores.tolist(), strict=True
        )
    ]
    header = ["class", "most often taken for", "cases", "precision (%)", "recall (%)", "F1 (%)"]
    return Table(f"classes-{dataset}", f"{matrix.method} on {dataset}, by class", header, rows, n_words=2)


def _case_table(comparison: Comparison) -> Table:
    data = comparison.design.data
    names = {title: texts for title, texts in (("id", data.ids), ("group", data.groups)) if texts is not None}
    rows = [
        [
            *(Cell(str(texts[hard.case])) for texts in names.values()),
            Cell(str(hard.case), order=hard.case),
            Cell(hard.label),
            Cell(hard.chosen_says),
            Cell(f"{hard.n_wrong:,} of {hard.n_predictions:,}", order=hard.n_wrong / hard.n_predictions),
        ]
        for hard in hard_cases(comparison, _MOST_CASES)
    ]
    words = [*names, "case (from 0)", "label", f"{comparison.verdict.chosen} says"]
    who = "the best methods get" if comparison.verdict.tied_with_best else f"{comparison.verdict.best} gets"
    caption = f"The cases that {who} wrong most often. Check their labels"
    return Table("cases", caption, [*words, "wrong"], rows, n_words=len(words))


def _group_table(comparison: Comparison) -> Table:
    scores = cases.groups([comparison], comparison.verdict.chosen)
    worst = scores[scores["accuracy"] < 1].sort_values(["accuracy", "n_cases"], ascending=[True, False])
    rows = [
        [Cell(group), Cell(f"{n:,}", order=n), Cell(wording.number("accuracy", accuracy), order=accuracy)]
        for group, n, accuracy in worst[["group", "n_cases", "accuracy"]].to_numpy()[:_MOST_CASES]
    ]
    return Table(
        "groups", f"Where {comparison.verdict.chosen} does worst", ["group", "cases", "accuracy (%)"], rows
    )
