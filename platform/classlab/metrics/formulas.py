"""The metrics' formulas, batched so that a whole grid or study costs one call."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
Scores = NDArray[np.floating]
Flags = NDArray[np.bool_]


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


def tally_parts(truth: Codes, predicted: Codes, n_classes: int, parts: Codes) -> Tally:
    """A tally (n_parts, n_classes) of each part of the cases. The arguments are all (n,)."""
    offsets, size = parts * n_classes, (int(parts.max()) + 1) * n_classes

    def count(classes: Codes, amounts: Flags | None = None) -> Floats:
        return np.asarray(np.bincount(offsets + classes, amounts, size), np.float64).reshape(-1, n_classes)

    return Tally(count(truth), count(predicted), count(truth, truth == predicted))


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
    """The mean F1 of the classes that occur."""
    return _mean_ratio(2 * counts.correct, (counts.actual + counts.predicted) * (counts.actual > 0))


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
    if columns.min() >= 0 and np.abs(columns.sum(axis=0) - 1).max() < 1e-5:
        # Probabilities near 1 are rounded to 1, but the other class's keep their order.
        columns = np.log(np.maximum(columns, np.finfo(np.float64).tiny))
    return columns - columns[::-1]


def keyed(parts: Codes, values: Floats) -> NDArray[np.complex128]:
    """Complex numbers sort by their real part first, so that one search of these serves all parts."""
    keys = np.empty(values.shape, np.complex128)
    keys.real, keys.imag = parts, values
    return keys


def _ranks(truth: Codes, scores: Scores) -> tuple[Codes, Codes, Codes]:
    """By the evidence for a case's class, how many are below it, no higher, and below it in that class."""
    columns = evidence(scores)
    own = keyed(truth, columns[truth, np.arange(len(truth))])
    everyone, peers = keyed(np.arange(len(columns))[:, None], np.sort(columns)).ravel(), np.sort(own)
    start = truth.astype(np.intp) * len(truth)
    return (
        everyone.searchsorted(own, "left") - start,
        everyone.searchsorted(own, "right") - start,
        peers.searchsorted(own) - peers.real.searchsorted(truth),
    )


def roc_auc(truth: Codes, scores: Scores) -> float:
    """The mean one-against-rest area of the classes that occur, with ties as halves; NaN with one."""
    sizes = np.bincount(truth)
    if (n_present := np.count_nonzero(sizes)) < 2:
        return float("nan")
    (below, no_higher, _), size = _ranks(truth, scores), sizes[truth]
    # On average a case is placed above half of its own class, which is no win.
    wins = np.bincount(truth, (below + no_higher - size) / 2)
    return float((wins / np.maximum(sizes * (len(truth) - sizes), 1)).sum() / n_present)


def average_precision(truth: Codes, scores: Scores, positive: int | None = None) -> float:
    """The mean, over a class's cases, of the precision at their own score; NaN with one class.

    Of two classes it speaks of `positive`, by default the rarer. Of more, it is the mean of those that occur.
    """
    sizes = np.bincount(truth)
    if (n_present := np.count_nonzero(sizes)) < 2:
        return float("nan")
    (below, _, peers_below), size = _ranks(truth, scores), sizes[truth]
    precisions = (size - peers_below) / (len(truth) - below)
    if scores.shape[1] == 2:
        return float(precisions[truth == ((sizes[1] <= sizes[0]) if positive is None else positive)].mean())
    return float((np.bincount(truth, precisions) / np.maximum(sizes, 1)).sum() / n_present)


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
