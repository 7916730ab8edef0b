"""Where the methods go wrong: by class, and by case."""

from dataclasses import dataclass

import numpy as np

from classlab.analysis import cases
from classlab.analysis.comparison import Comparison
from classlab.analysis.results import Result
from classlab.contract import Floats, Integers
from classlab.metrics import formulas

_MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Confusion:
    """One method's answers by class. Of very many classes, those with most mistakes.

    Each case counts once: a class's cases are shared out as its predictions on all splits were.
    """

    method: str
    labels: list[str]
    n_cases: Integers
    """Of each class, that were tested."""
    shares: Floats
    """(true class, predicted class), of each true class."""
    totals: formulas.Tally
    """The predictions for each class here, counted over all classes."""

    @property
    def counts(self) -> Integers:
        """`shares` in whole cases. The largest remainders are rounded up, so that each row keeps its sum."""
        exact = np.round(self.shares * self.n_cases[:, None], 9)
        counts: Integers = exact.astype(np.intp)
        places = np.argsort(counts - exact, axis=1, kind="stable").argsort(axis=1)
        counts += places < np.rint((exact - counts).sum(axis=1, keepdims=True))
        return counts

    @property
    def class_scores(self) -> Floats:
        """(n_classes, 3): precision, recall and F1; NaN where there is nothing to divide by."""
        totals = self.totals
        wholes = np.stack([totals.predicted, totals.actual, (totals.predicted + totals.actual) / 2], axis=1)
        return totals.correct[:, None] / np.where(wholes > 0, wholes, np.nan)


@dataclass(frozen=True)
class HardCase:
    """A case that is often predicted wrongly, which may mean that its label is wrong."""

    case: int
    label: str
    n_wrong: int
    n_predictions: int
    """By the methods that are not significantly worse than the best, on all splits."""
    chosen_says: str
    """The chosen method's commonest answer."""


def _in_reading_order(labels: list[str], codes: Integers) -> Integers:
    """Whole numbers by value, so that 2 comes before 10."""
    if all(labels[code].isdecimal() for code in codes):
        return np.array(sorted(codes, key=lambda code: (len(labels[code]), labels[code])))
    return np.sort(codes)


def confusion(comparison: Comparison, result: Result) -> Confusion:
    """Of a method that finished."""
    data, truth, predicted = (
        comparison.design.data,
        comparison.design.truth,
        cases.answers(comparison.design, result.row)[1],
    )
    labels = [str(label) for label in data.classes]
    totals = formulas.tally(truth, predicted, len(labels))
    mistakes = totals.actual + totals.predicted - 2 * totals.correct
    kept = _in_reading_order(labels, np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
    places = np.full(len(labels), len(kept))
    places[kept] = np.arange(len(kept))
    counts = formulas.confusion(places[truth], places[predicted], len(kept) + 1)[:-1, :-1]
    of_kept = formulas.Tally(totals.actual[kept], totals.predicted[kept], totals.correct[kept])
    n_cases = np.bincount(data.codes[np.unique(comparison.design.cases)], minlength=len(labels))[kept]
    shares = counts / np.maximum(of_kept.actual, 1)[:, None]
    return Confusion(result.method, [labels[code] for code in kept], n_cases, shares, of_kept)


def _is_guess(comparison: Comparison, method: str) -> bool:
    return "majority" in comparison.study.methods[method].steps


def is_beaten_guess(comparison: Comparison, method: str) -> bool:
    """Whether it only guesses the commonest class, and is clearly worse. It would stretch any scale."""
    return _is_guess(comparison, method) and comparison.standing(method) == "worse"


def hard_cases(comparison: Comparison, most: int) -> list[HardCase]:
    """The cases that are wrong at least half the time, the worst first.

    Of equals, those tested more often come first, and then those whose label the chosen method believes
    least. A worse method's mistake says little about a case, and a guess says nothing.
    """
    design, data = comparison.design, comparison.design.data
    leaders = [result for result in comparison.ranked if comparison.standing(result.method) != "worse"]
    looking = [result for result in leaders if not _is_guess(comparison, result.method)]
    if not (outcomes := [result.correct for result in looking if result.correct is not None]):
        return []
    n_predictions = len(outcomes) * np.bincount(design.cases)
    n_wrong = n_predictions - np.bincount(design.cases, np.sum(outcomes, axis=0))
    _, answers, scores = cases.answers(design, comparison.candidates[0].row)
    belief = np.bincount(design.cases, np.nan_to_num(scores[np.arange(len(scores)), design.truth]))
    order = np.lexsort((belief, -n_wrong, -n_wrong / np.maximum(n_predictions, 1)))[:most]
    return [
        HardCase(
            case,
            str(data.y[case]),
            int(n_wrong[case]),
            int(n_predictions[case]),
            str(data.classes[np.bincount(answers[design.cases == case]).argmax()]),
        )
        for case in order.tolist()
        if 2 * n_wrong[case] >= n_predictions[case] > 0
    ]
