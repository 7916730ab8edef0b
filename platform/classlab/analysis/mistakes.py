"""Where the methods go wrong: by class, and by case."""

from dataclasses import dataclass

import numpy as np

from classlab.analysis.comparison import Comparison
from classlab.analysis.results import Result
from classlab.contract import Floats, Integers
from classlab.metrics import formulas
from classlab.records import Fit

_MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Confusion:
    """One method's predictions on all splits, by class. Of very many classes, those with most mistakes."""

    method: str
    labels: list[str]
    counts: Floats
    """(true class, predicted class)."""
    totals: formulas.Tally
    """Of each class here, counted over all classes."""

    @property
    def shares(self) -> Floats:
        """`counts` as shares of each true class."""
        return self.counts / np.maximum(self.totals.actual, 1)[:, None]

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
    """By all methods that finished, on all splits."""
    best_says: str
    """The best method's commonest answer."""


def _predictions(result: Result) -> formulas.Codes:
    return np.concatenate([fit.predictions for fit in result.row.fits() if isinstance(fit, Fit)])


def _in_reading_order(labels: list[str], codes: Integers) -> Integers:
    """Whole numbers by value, so that 2 comes before 10."""
    if all(labels[code].isdecimal() for code in codes):
        return np.array(sorted(codes, key=lambda code: (len(labels[code]), labels[code])))
    return np.sort(codes)


def confusion(comparison: Comparison, result: Result) -> Confusion:
    """Of a method that finished."""
    truth, predicted = comparison.design.truth, _predictions(result)
    labels = [str(label) for label in comparison.design.data.classes]
    totals = formulas.tally(truth, predicted, len(labels))
    mistakes = totals.actual + totals.predicted - 2 * totals.correct
    kept = _in_reading_order(labels, np.argsort(-mistakes, kind="stable")[:_MOST_CLASSES])
    places = np.full(len(labels), len(kept))
    places[kept] = np.arange(len(kept))
    counts = formulas.confusion(places[truth], places[predicted], len(kept) + 1)[:-1, :-1]
    of_kept = formulas.Tally(totals.actual[kept], totals.predicted[kept], totals.correct[kept])
    return Confusion(result.method, [labels[code] for code in kept], counts, of_kept)


def hard_cases(comparison: Comparison, most: int) -> list[HardCase]:
    """The cases with the largest share of wrong predictions; of equals, those tested more often."""
    design, data = comparison.design, comparison.design.data
    outcomes = [result.correct for result in comparison.results.values() if result.correct is not None]
    n_predictions = len(outcomes) * np.bincount(design.cases)
    n_wrong = n_predictions - np.bincount(design.cases, np.sum(outcomes, axis=0))
    order = np.lexsort((-n_wrong, -n_wrong / np.maximum(n_predictions, 1)))[:most]
    answers = _predictions(comparison.ranked[0])
    return [
        HardCase(
            case,
            str(data.y[case]),
            int(n_wrong[case]),
            int(n_predictions[case]),
            str(data.classes[np.bincount(answers[design.cases == case]).argmax()]),
        )
        for case in order.tolist()
        if n_wrong[case]
    ]
