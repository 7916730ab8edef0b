"""The levels of one categorical column, and what each says of the class."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlab.contract import Floats, Integers

UNSEEN = -1

_PRIOR_CASES = 5
_N_FOLDS = 10


def _as_categories(column: "pd.Series[Any]") -> tuple[NDArray[np.signedinteger], list[str]]:
    """Each cell's position among the column's values, −1 for a gap, and those values as text."""
    values = column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)
    # A gap turns a column of whole numbers into floats, which must not rename its categories.
    names = [
        str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values.categories.tolist()
    ]
    return values.codes, names


def level_counts(column: "pd.Series[Any]") -> dict[str, int]:
    """How many cases each category has: the commonest first, then by name."""
    codes, names = _as_categories(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(names)).tolist()
    # A category's type lists the test part's levels too: only those that occur here count.
    ranked = sorted((-count, name) for count, name in zip(counts, names, strict=True) if count)
    return {name: -count for count, name in ranked}


def positions(column: "pd.Series[Any]", names: tuple[str, ...], gap: int = UNSEEN) -> Integers:
    """Each cell's position in `names`; `gap` for a gap, and −1 for any other category."""
    codes, found = _as_categories(column)
    known = {name: number for number, name in enumerate(names)}
    numbers: Integers = np.array([*(known.get(name, UNSEEN) for name in found), gap])
    return numbers.take(codes)


def level_features(levels: Integers, targets: Floats, n_levels: int) -> Floats:
    """(n_levels + 1, n_targets + 1): what each level says of `targets` (n_cases, n_targets), and its rate.

    For a level with n cases, that is Σ(target − mean target) / (n + 5), which shrinks a rare level towards
    0 (Micci-Barreca, 2001). The last row is for level −1, an unseen one or a gap, and is 0.
    """
    known = levels != UNSEEN
    features = np.zeros((n_levels + 1, targets.shape[1] + 1))
    np.add.at(features[:, :-1], levels[known], (targets - targets.mean(axis=0))[known])
    counts = np.bincount(levels[known], minlength=n_levels + 1)
    features /= (counts + _PRIOR_CASES)[:, None]
    features[:, -1] = counts / len(levels)
    return features


def out_of_fold_features(levels: Integers, targets: Floats, n_levels: int) -> Floats:
    """(n_cases, n_targets + 1): each case's `level_features`, from the cases outside its fold."""
    # Fixed, so that the step needs no seed; shuffled, so that no pattern in the rows fills one fold.
    folds = np.random.default_rng(0).permutation(len(levels)) % _N_FOLDS
    features = np.empty((len(levels), targets.shape[1] + 1))
    for fold in np.unique(folds):
        inside = folds == fold
        features[inside] = level_features(levels[~inside], targets[~inside], n_levels)[levels[inside]]
    return features
