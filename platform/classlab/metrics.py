"""The scores that tuning and the verdict use, batched so that a whole grid or study costs one call."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]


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


def roc_auc(truth: Codes, scores: NDArray[np.floating]) -> float:
    """The mean one-against-rest area of the classes that occur, from scores (n, n_classes); NaN with one.

    With two classes, cases are ranked by the second's lead, as `decision_function` ranks them.
    """
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return float("nan")
    if scores.shape[1] == 2:
        scores = scores - scores[:, ::-1]
    columns = scores.T[present]
    order = columns.argsort(axis=1)
    ranked = np.take_along_axis(columns, order, axis=1)
    # Tied scores share the mean of the first and last place of their run.
    places = np.arange(len(truth))
    starts = np.ones(ranked.shape, dtype=bool)
    starts[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    first = np.maximum.accumulate(np.where(starts, places, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.roll(starts, -1, 1), places, len(truth))[:, ::-1], 1)[:, ::-1]
    positive = truth[order] == present[:, None]
    n_positive = positive.sum(1)
    wins = ((first + last) * positive).sum(1) / 2 - n_positive * (n_positive - 1) / 2
    return float(np.mean(wins / (n_positive * (len(truth) - n_positive))))


def log_loss(truth: Codes, probabilities: NDArray[np.floating]) -> float:
    """The mean of −ln p(true class), with p no less than 1e-15."""
    of_truth = probabilities[np.arange(len(truth)), truth].astype(np.float64)
    return float(-np.log(np.maximum(of_truth, 1e-15)).mean())


OF_PREDICTIONS: dict[str, Callable[[Tally], Floats]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "f1_macro": f1_macro,
    "kappa": kappa,
}
OF_SCORES: dict[str, Callable[[Codes, NDArray[np.floating]], float]] = {
    "roc_auc": roc_auc,
    "log_loss": log_loss,
}
NAMES = (*OF_PREDICTIONS, *OF_SCORES)


def direction(metric: str) -> int:
    """1 if more is better, −1 if less is."""
    return -1 if metric == "log_loss" else 1
