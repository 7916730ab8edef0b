"""Features that predict the label almost perfectly: one alone, or a few together."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers
from classlab.data.dependence.likeness import at_edges

_MOST_ERRORS = 0.05
"""As a share of the errors that an unrelated feature makes."""
_LEAST_CHANCE_ERRORS = 8
_SAMPLED_CASES, _MOST_LEVELS, _MOST_COLUMNS, _SEARCHED_COLUMNS = 1000, 12, 4, 200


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


def joint_giveaway(values: Floats, classes: Integers, is_category: Sequence[bool]) -> list[int]:
    """A few columns of (n_cases, n_features) from which the label follows almost perfectly; or none."""
    rows = np.random.default_rng(0).choice(len(classes), min(len(classes), _SAMPLED_CASES), replace=False)
    columns = np.array(at_edges(list(range(values.shape[1])), _SEARCHED_COLUMNS))
    values, classes = values[np.ix_(rows, columns)], classes[rows]
    head = np.sort(values[:64], axis=0)
    few = (np.diff(head, axis=0) > 0).sum(axis=0) < _MOST_LEVELS
    plain, numbers = np.flatnonzero(few), np.flatnonzero(~np.array(is_category, dtype=bool)[columns])
    # A search of many columns finds something in few cases by chance.
    by_chance = len(classes) * (1 - (np.bincount(classes) ** 2).sum() / len(classes) ** 2)
    if by_chance < _LEAST_CHANCE_ERRORS + 4 * np.log2(values.shape[1]):
        return []
    found = plain[_looked_up(values[:, plain], classes, _MOST_ERRORS / 2 * by_chance)]
    if not len(found) and classes.max() == 1 and by_chance >= 10 * _LEAST_CHANCE_ERRORS:
        found = numbers[_summed(values[:, numbers], classes)]
    return sorted(columns[found].tolist()) if len(found) > 1 else []


def _looked_up(values: Floats, classes: Integers, most_errors: float) -> list[int]:
    """Columns whose combinations of values each have one label, as a label's one-hot columns do.

    Starts from the best pair, since neither of a pair need say anything alone, and adds the best next column.
    """
    n_classes = classes.max() + 1
    codes = dict(enumerate(pd.factorize(column, use_na_sentinel=False)[0] for column in values.T))
    codes = {j: column for j, column in codes.items() if 0 < column.max() < _MOST_LEVELS}

    def errors(columns: Sequence[int]) -> float:
        """Of naming the label of another case with the same values, taken at random."""
        cells = np.zeros_like(classes)
        for j in columns:
            cells = cells * _MOST_LEVELS + codes[j]
            cells = pd.factorize(cells)[0] if len(columns) > 2 else cells
        keys = cells * n_classes + classes
        return float((1 - (np.bincount(keys)[keys] - 1) / np.maximum(np.bincount(cells)[cells] - 1, 1)).sum())

    best = sorted(codes, key=lambda j: errors([j]))[: max(20, n_classes)]
    chosen = list(min(combinations(best[:20], 2), key=errors, default=()))
    while chosen and (now := errors(chosen)) > most_errors:
        longer = min(([*chosen, j] for j in best if j not in chosen), key=errors, default=chosen)
        chosen = longer if len(longer) <= max(_MOST_COLUMNS, n_classes) and errors(longer) < now else []
    return chosen


def _summed(values: Floats, classes: Integers) -> list[int]:
    """Columns whose weighted sum parts two classes with no error, as where the label is a total over a mark.

    They are chosen by forward selection on least squares, and weighed by Newton steps on the logistic loss.
    """
    complete = np.flatnonzero(np.ptp(values, axis=0) > 0)  # Not so where a cell is missing.
    left = values[:, complete] - values[:, complete].mean(axis=0)
    left /= np.linalg.norm(left, axis=0)
    table, target, chosen = left * np.sqrt(len(left)), classes - classes.mean(), list[int]()
    for _ in range(min(_MOST_COLUMNS, len(complete))):
        lengths = np.maximum(np.einsum("ij,ij->j", left, left), 1e-9)
        chosen.append(j := int(np.argmax((target @ left) ** 2 / lengths)))
        left -= np.outer(left[:, j], left[:, j] @ left / lengths[j])
        design = np.column_stack([np.ones(len(table)), table[:, chosen]])
        weights = np.zeros(len(chosen) + 1)
        for _ in range(20):
            p = (1 + np.tanh(design @ weights / 2)) / 2
            if ((p > 0.5) == classes).all():
                return list(complete[chosen])
            weights += np.linalg.solve(
                (design.T * p * (1 - p)) @ design + 1e-9 * np.eye(len(weights)), design.T @ (classes - p)
            )
    return []
