"""The metrics' formulas, batched so that a whole grid or study costs one call."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
Scores = NDArray[np.floating]


def confusion(truth: Codes, predicted: Codes, n_classes: int) -> Floats:
    """Counts (..., true class, predicted class), from class positions (n,) and (..., n)."""
    cells = (truth.astype(np.intp) * n_classes + predicted).reshape(-1, len(truth))
    offsets = np.arange(len(cells))[:, None] * n_classes**2
    counts = np.bincount((cells + offsets).ravel(), minlength=len(cells) * n_classes**2)
    return counts.reshape(*predicted.shape[:-1], n_classes, n_classes).astype(np.float64)


@dataclass(frozen=True)
class Tally:
    """Per class (..., n_classes): the cases it has, those predicted as it, and those both."""

    actual: Floats
    predicted: Floats
    correct: Floats


def tally(truth: Codes, predicted: Codes, n_classes: int) -> Tally:
    """The margins and diagonal of `confusion`, in memory linear in the number of classes."""
    rows = predicted.reshape(-1, len(truth))
    cells = (rows + np.arange(len(rows))[:, None] * n_classes).ravel()
    shape, size = (*predicted.shape[:-1], n_classes), len(rows) * n_classes
    return Tally(
        actual=np.broadcast_to(np.bincount(truth, minlength=n_classes).astype(np.float64), shape),
        predicted=np.bincount(cells, minlength=size).reshape(shape).astype(np.float64),
        correct=np.bincount(cells, (rows == truth).ravel(), size).reshape(shape).astype(np.float64),
    )


def tally_parts(
    truth: Codes, predicted: Codes, n_classes: int, parts: Codes, weights: Floats | None = None
) -> Tally:
    """A tally (n_parts, n_classes) of each part of the cases. The arguments are all (n,)."""
    offsets, size = parts * n_classes, (int(parts.max()) + 1) * n_classes
    weights = np.ones(len(truth)) if weights is None else weights

    def count(classes: Codes, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(offsets + classes, amounts, size), np.float64).reshape(-1, n_classes)

    return Tally(
        count(truth, weights), count(predicted, weights), count(truth, weights * (truth == predicted))
    )


def _mean_ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The mean over the classes whose denominator is not zero."""
    present = denominator > 0
    mean: Floats = (numerator / np.where(present, denominator, 1)).sum(-1) / present.sum(-1)
    return mean


def accuracy(counts: Tally) -> Floats:
    """The share of cases predicted correctly."""
    share: Floats = counts.correct.sum(-1) / counts.actual.sum(-1)
    return share


def balanced_accuracy(counts: Tally) -> Floats:
    """The mean recall of the classes that occur."""
    return _mean_ratio(counts.correct, counts.actual)


def f1_macro(counts: Tally) -> Floats:
    """The mean F1 of the classes that occur or are predicted."""
    return _mean_ratio(2 * counts.correct, counts.actual + counts.predicted)


def kappa(counts: Tally) -> Floats:
    """Cohen's κ = (accuracy − chance) / (1 − chance); 0 where chance alone is always right."""
    chance = (counts.actual * counts.predicted).sum(-1) / counts.actual.sum(-1) ** 2
    agreement: Floats = (accuracy(counts) - chance) / np.where(chance < 1, 1 - chance, 1)
    return agreement


def mcc(counts: Tally) -> Floats:
    """Matthews' correlation, in Gorodkin's (2004) form for any number of classes; 0 for a constant."""
    n = counts.actual.sum(-1)
    covariance = counts.correct.sum(-1) * n - (counts.actual * counts.predicted).sum(-1)
    variances = (n**2 - (counts.actual**2).sum(-1)) * (n**2 - (counts.predicted**2).sum(-1))
    correlation: Floats = covariance / np.sqrt(np.where(variances > 0, variances, np.inf))
    return correlation


def evidence(scores: Scores) -> Floats:
    """(n_classes, n): what ranks the cases for each class. Of two classes, one's lead over the other."""
    columns = scores.T.astype(np.float64)
    if len(columns) != 2:
        return columns
    if columns.min() >= 0 and np.allclose(columns.sum(axis=0), 1):
        # Probabilities near 1 are rounded to 1, but the other class's keep their order.
        columns = np.log(np.maximum(columns, np.finfo(np.float64).tiny))
    return columns - columns[::-1]


def _ranks(values: Floats, among: Floats) -> tuple[Codes, Codes]:
    """For each value, how many of `among` are lower, and how many are no higher."""
    ordered = np.sort(among)
    return ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right")


def placements(values: Floats, rivals: Floats) -> Floats:
    """The share of the rivals that each value exceeds, with ties as halves (DeLong et al., 1988)."""
    shares: Floats = np.add(*_ranks(values, rivals)) / (2 * len(rivals))
    return shares


def roc_auc(truth: Codes, scores: Scores) -> float:
    """The mean one-against-rest area of the classes that occur; NaN with one."""
    present, columns = np.flatnonzero(np.bincount(truth)), evidence(scores)
    if len(present) < 2:
        return float("nan")
    areas = [placements(columns[c, truth == c], columns[c, truth != c]).mean() for c in present]
    return float(np.mean(areas))


def average_precision(truth: Codes, scores: Scores, positive: int | None = None) -> float:
    """The mean, over a class's cases, of the precision at their own score; NaN with one class.

    Of two classes it speaks of `positive`, by default the rarer. Of more, it is the mean of those that occur.
    """
    sizes, columns = np.bincount(truth), evidence(scores)
    present = np.flatnonzero(sizes).tolist()
    if len(present) < 2:
        return float("nan")
    if len(columns) == 2:
        present = [rarer(sizes) if positive is None else positive]

    def of_class(code: int) -> float:
        own = -columns[code, truth == code]
        return float((_ranks(own, own)[1] / _ranks(own, -columns[code])[1]).mean())

    return float(np.mean([of_class(code) for code in present]))


def rarer(sizes: Codes) -> int:
    """The smaller of two classes; of equals, the second."""
    return int(sizes[1] <= sizes[0])


def log_losses(truth: Codes, probabilities: Scores) -> Floats:
    """Each case's −ln p(true class), with p no less than 1e-15."""
    of_truth = probabilities[np.arange(len(truth)), truth].astype(np.float64)
    losses: Floats = -np.log(np.maximum(of_truth, 1e-15))
    return losses


def log_loss(truth: Codes, probabilities: Scores) -> float:
    """The mean of `log_losses`."""
    return float(log_losses(truth, probabilities).mean())


def squared_errors(truth: Codes, probabilities: Scores) -> Floats:
    """Each case's Σ (p(class) − [class is true])², halved for two classes as is the custom."""
    errors = probabilities.astype(np.float64)
    errors[np.arange(len(truth)), truth] -= 1
    squares: Floats = (errors**2).sum(axis=1) / (2 if errors.shape[1] == 2 else 1)
    return squares


def brier(truth: Codes, probabilities: Scores) -> float:
    """The mean of `squared_errors`."""
    return float(squared_errors(truth, probabilities).mean())
