"""That `Facts(held_out=True)` is true. Calibration and blends take such scores on trust."""

import numpy as np

from classlab.checks.subject import Subject, require, same
from classlab.contract import Integers, Split

_N_SHUFFLES = 6
_MOST_STANDARD_ERRORS = 4.5


def fits_as_fit_does(subject: Subject) -> None:
    """`fit_held_out` must fit as `fit` does, and give a score for each training case and class."""
    if not subject.facts.held_out:
        return
    fitted, y = subject.fresh(), subject.y[subject.train]
    scores, expected = fitted.fit_held_out(subject.cases(subject.train), y), (len(y), len(np.unique(y)))
    require(
        scores is None or np.shape(scores) == expected,
        f"fit_held_out returns the shape {np.shape(scores)}. Return (n_cases, n_classes), here {expected}.",
    )
    require(
        same(subject.answer(fitted), subject.answer()),
        "It answers differently after fit_held_out than after fit. Make both fit the same model.",
    )


def holds_cases_out(subject: Subject) -> None:
    """Held-out scores must know nothing of a case's own label, nor of those that `splits` keep from it."""
    # The cases of a blend are held-out scores already.
    if not subject.facts.held_out or subject.facts.takes == "probabilities":
        return
    require(
        _knowledge_of_shuffled_labels(subject, subject.train, None) < _MOST_STANDARD_ERRORS,
        "Its held-out scores foresee shuffled labels, so they have seen them. Score each case from a fit "
        "without it, or remove Facts(held_out=True).",
    )
    twins = np.repeat(subject.train, 2)
    splits = [Split(np.flatnonzero(twins % 3 != k), np.flatnonzero(twins % 3 == k)) for k in range(3)]
    require(
        _knowledge_of_shuffled_labels(subject, twins, splits) < _MOST_STANDARD_ERRORS,
        "Its held-out scores ignore `splits`. Score each split's test cases from its training cases alone, "
        "or return None when splits are given.",
    )


def _knowledge_of_shuffled_labels(subject: Subject, rows: Integers, splits: list[Split] | None) -> float:
    """By how many standard errors cases score their own label above the others; about 0 if honest."""
    random, leads = np.random.default_rng(0), []
    _, codes = np.unique(subject.y[subject.train], return_inverse=True)
    _, firsts = np.unique(rows, return_index=True)
    for _ in range(_N_SHUFFLES):
        y = random.permutation(codes)[rows]
        if (scores := subject.fresh().fit_held_out(subject.cases(rows), y, splits)) is not None:
            scores = np.asarray(scores)[firsts]
            scores = scores - np.nanmean(scores, axis=0)  # Knowing that a class is common is no leak.
            leads += [*(scores[np.arange(len(firsts)), y[firsts]] - scores.mean(axis=1))]
    known = np.array([lead for lead in leads if np.isfinite(lead)])
    return float(known.sum() / np.linalg.norm(known)) if known.any() else 0.0


CHECKS = (fits_as_fit_does, holds_cases_out)
