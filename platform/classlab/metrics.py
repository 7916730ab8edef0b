"""The scores that tuning and the verdict use, batched so that a whole grid or study costs one call."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
Scores = NDArray[np.floating]

_PAIRS_A_CLASS = 800
"""Comparing this many pairs of cases costs about as much as ranking the cases for one class."""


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


def _leads(scores: Scores) -> Scores:
    """With two classes, cases are ranked by one's lead over the other, as `decision_function` ranks them."""
    return scores - scores[:, ::-1] if scores.shape[1] == 2 else scores


def placements(truth: Codes, scores: Scores) -> tuple[NDArray[np.bool_], Floats]:
    """For each class that occurs, against the rest: its cases, and how well each case is ranked.

    Both are (n_present, n). A case's placement is the share of the other side that it is on the right
    side of, with ties as halves (DeLong et al., 1988). Its mean over either side is the area under the curve.
    """
    present = np.flatnonzero(np.bincount(truth))
    columns = _leads(scores).T[present]
    rows, order = np.arange(len(present))[:, None], columns.argsort(axis=1)
    ranked, positive = columns[rows, order], truth[order] == present[:, None]
    # Tied scores form a run, from the place `first` up to but not including `last`.
    starts = np.ones(ranked.shape, dtype=bool)
    starts[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    bounds = np.append(np.flatnonzero(starts), starts.size)
    first, last = bounds[:-1], bounds[1:]
    seen, lengths = np.append(0, positive.cumsum()), last - first
    n_positive = positive.sum(axis=1, keepdims=True)
    below = np.repeat((first + last) / 2, lengths).reshape(ranked.shape) - rows * len(truth)
    positives_below = np.repeat((seen[first] + seen[last]) / 2, lengths).reshape(ranked.shape)
    positives_below -= n_positive.cumsum(axis=0) - n_positive
    shares = np.empty(ranked.shape)
    shares[rows, order] = np.where(
        positive, (below - positives_below) / (len(truth) - n_positive), 1 - positives_below / n_positive
    )
    return truth == present[:, None], shares


def _places_by_pairs(truth: Codes, columns: Scores) -> Floats:
    """For each case, how many score less for its class, with ties (itself among them) as halves."""
    rivals = columns[truth]
    own = rivals.diagonal()[:, None]
    places: Floats = np.add(rivals < own, rivals <= own, dtype=np.uint8).sum(axis=1) / 2
    return places


def _places_by_sorting(truth: Codes, columns: Scores) -> Floats:
    places = np.empty(len(truth))
    for code in np.flatnonzero(np.bincount(truth)):
        ranked, members = np.sort(columns[code]), truth == code
        own = columns[code][members]
        places[members] = (ranked.searchsorted(own, "left") + ranked.searchsorted(own, "right")) / 2
    return places


def roc_auc(truth: Codes, scores: Scores) -> float:
    """The mean one-against-rest area of the classes that occur, from scores (n, n_classes); NaN with one."""
    n, sizes = len(truth), np.bincount(truth)
    n_present = np.count_nonzero(sizes)
    if n_present < 2:
        return float("nan")
    places = _places_by_pairs if n * n < _PAIRS_A_CLASS * n_present else _places_by_sorting
    size = sizes[truth]
    # On average a case is placed above half of its own class, which is no win.
    wins = places(truth, _leads(scores).T) - size / 2
    return float((wins / (size * (n - size))).sum() / n_present)


def losses(truth: Codes, probabilities: Scores) -> Floats:
    """Each case's −ln p(true class), with p no less than 1e-15."""
    of_truth = probabilities[np.arange(len(truth)), truth].astype(np.float64)
    loss: Floats = -np.log(np.maximum(of_truth, 1e-15))
    return loss


def log_loss(truth: Codes, probabilities: Scores) -> float:
    """The mean of `losses`."""
    return float(losses(truth, probabilities).mean())


OF_PREDICTIONS: dict[str, Callable[[Tally], Floats]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "f1_macro": f1_macro,
    "kappa": kappa,
}
OF_SCORES: dict[str, Callable[[Codes, Scores], float]] = {
    "roc_auc": roc_auc,
    "log_loss": log_loss,
}
NAMES = (*OF_PREDICTIONS, *OF_SCORES)


def direction(metric: str) -> int:
    """1 if more is better, −1 if less is."""
    return -1 if metric == "log_loss" else 1
