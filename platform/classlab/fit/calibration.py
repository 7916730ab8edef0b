"""Class scores -> probabilities, by a map learnt on scores of cases that the classifier had not seen."""

from dataclasses import dataclass

import numpy as np

from classlab.contract import Floats, Integers

_FLOORS = (1e-12, 0.02)
_LEAST_SLOPE = 1e-3  # For scores of unit spread. Above zero, so that calibration never reorders them.
_RIDGE = 1e-6
_MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class Calibration:
    """p = softmax(slope · z + offsets), where z is the scores, or log(scores + floor) if those are shares.

    With no offsets this is temperature scaling (Guo et al., 2017), and the largest score stays the largest.
    The offsets are a multiple of the log priors, which for two classes makes it Platt's scaling.
    """

    slope: float
    offsets: Floats
    floor: float | None = None

    def probabilities(self, scores: Floats) -> Floats:
        """(n_cases, n_classes). A score of −∞ gives 0, and a row of NaN stays so."""
        return _softmax(self.slope * _logits(scores, self.floor) + self.offsets)


def are_shares(scores: Floats) -> bool:
    """Whether each row is a probability distribution already, as votes are."""
    finite = np.where(np.isneginf(scores), 0, scores)
    return bool((finite >= 0).all() and (np.abs(finite.sum(axis=1) - 1) < 1e-4).all())


def calibrate(scores: Floats, truth: Integers, priors: Floats | None, example: Floats) -> Calibration:
    """The map of least log loss on held-out scores. Rows of NaN, or of an unseen class, teach nothing.

    `priors` allows offsets. `example` is scores of the same classifier, in case no held-out row is usable.
    """
    usable = scores[np.arange(len(truth)), truth] > -np.inf
    scores, truth, no_offsets = scores[usable], truth[usable], np.zeros(scores.shape[1])
    if not len(scores):
        return Calibration(1.0, no_offsets, _FLOORS[0] if are_shares(example) else None)
    log_priors = no_offsets if priors is None else np.log(np.where(priors > 0, priors, 1))
    # A vote of 0 means "rare", not "impossible": a floor lets the other votes keep their weight.
    floors = _FLOORS[: 1 + bool((scores == 0).any())] if are_shares(scores) else (None,)
    fits = [(*_newton(_logits(scores, floor), truth, log_priors), floor) for floor in floors]
    _, slope, weight, floor = min(fits, key=lambda fit: fit[0])
    return Calibration(slope, weight * log_priors, floor)


def _logits(scores: Floats, floor: float | None) -> Floats:
    if floor is None:
        return np.minimum(scores, 1e100)
    return np.where(np.isneginf(scores), -np.inf, np.log(np.maximum(scores, 1e-300) + floor))


def _softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=1, keepdims=True)
    return shares


def _newton(logits: Floats, truth: Integers, log_priors: Floats) -> tuple[float, float, float]:
    """The least loss, with the slope and the weight of the log priors that give it."""
    n, rows, barred = len(truth), np.arange(len(truth)), np.isneginf(logits)
    z = np.where(barred, 0, logits - logits.max(axis=1, keepdims=True))
    spread = float(np.abs(z).mean()) or 1.0
    features = np.stack([z / spread, np.where(barred, 0, log_priors)])
    rivals = logits.copy()
    rivals[rows, truth] = -np.inf
    rival = np.where(np.isneginf(rivals).all(axis=1), truth, rivals.argmax(axis=1))
    # As in Platt's method, n right answers vouch for (n + 1) / (n + 2), which keeps the slope finite.
    target = ((n + 1) * features[:, rows, truth] + features[:, rows, rival]).mean(axis=1) / (n + 2)
    mask = np.where(barred, -np.inf, 0)

    def at(w: Floats) -> tuple[float, Floats]:
        values = w[0] * features[0] + w[1] * features[1] + mask
        top = values.max(axis=1, keepdims=True)
        powers = np.exp(values - top)
        totals = powers.sum(axis=1, keepdims=True)
        return float((np.log(totals) + top).mean() - w @ target + _RIDGE * w @ w / 2), powers / totals

    w = np.array([2.0, 0.0])
    loss, p = at(w)
    for _ in range(_MOST_STEPS):
        weighted = features * p
        means = weighted.sum(axis=2)
        gradient = means.mean(axis=1) - target + _RIDGE * w
        hessian = (weighted.reshape(2, -1) @ features.reshape(2, -1).T - means @ means.T) / n
        step = np.linalg.solve(hessian + _RIDGE * np.eye(2), gradient)
        if w[0] - step[0] < _LEAST_SLOPE:  # Go to the bound, and take the best weight there.
            step[0] = w[0] - _LEAST_SLOPE
            step[1] = (gradient[1] - hessian[0, 1] * step[0]) / (hessian[1, 1] + _RIDGE)
        if step @ gradient < 1e-5:
            break
        while (trial := at(w - step))[0] > loss and np.abs(step).max() > 1e-9:
            step /= 2
        w, (loss, p) = w - step, trial
    return loss, float(w[0] / spread), float(w[1])
