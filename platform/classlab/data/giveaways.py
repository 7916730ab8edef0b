"""Single features that predict the label almost perfectly."""

from collections.abc import Sequence

import numpy as np

from classlab.contract import Floats, Integers

_MOST_ERRORS = 0.05
"""As a share of the errors that an unrelated feature makes."""
_LEAST_CHANCE_ERRORS = 8


def giveaways(values: Floats, classes: Integers, is_category: Sequence[bool]) -> Integers:
    """The columns of (n_cases, n_features) in whose order neighbouring cases nearly always share a class.

    A few cases of each of two classes clear most columns, so that wide and tall tables cost little.
    """
    rng, sizes = np.random.default_rng(0), np.bincount(classes)
    category = np.array(is_category, dtype=bool)
    pair = [
        rng.choice(np.flatnonzero(classes == k), min(sizes[k], 16), False) for k in np.argsort(-sizes)[:2]
    ]
    rows = rng.permutation(np.concatenate(pair))
    errors, by_chance = _errors(values[rows], classes[rows], category)
    columns = np.flatnonzero(errors <= np.maximum(0.35 * by_chance, 1))
    rows = rng.choice(len(classes), min(len(classes), 5000), replace=False)
    errors, by_chance = _errors(values[np.ix_(rows, columns)], classes[rows], category[columns])
    return columns[(errors <= _MOST_ERRORS * by_chance) & (by_chance >= _LEAST_CHANCE_ERRORS)]


def _errors(values: Floats, classes: Integers, category: Integers) -> tuple[Floats, Floats]:
    """For each column: the changes of class along its order that were avoidable, and as many by chance.

    The rows must come shuffled, so that ties are broken at random. Categories have no order, so only
    neighbours within one category count.
    """
    order = np.argsort(values.T, axis=1, kind="stable")
    changes = np.diff(classes[order], axis=1) != 0
    counted = np.ones(changes.shape, dtype=bool)
    counted[category] = np.diff(np.take_along_axis(values.T[category], order[category], axis=1), axis=1) == 0
    shares = np.bincount(classes) / len(classes)
    needed = np.where(category, 0, np.count_nonzero(shares) - 1)
    return (changes & counted).sum(axis=1) - needed, counted.sum(axis=1) * (1 - shares @ shares) - needed
