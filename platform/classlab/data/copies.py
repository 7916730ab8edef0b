"""Equal cases: copies, which no split may part, or the repeats that chance gives a few plain answers."""

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Series

_SCREENED_COLUMNS, _SHUFFLES = 8, 5


def first_equals(X: Series) -> Integers:
    """For each case, the first that has the same values. Missing cells equal each other."""
    firsts, seen = np.arange(len(X)), dict[bytes, int]()
    for index in range(len(X)) if isinstance(X, list) else _suspects(X).tolist():
        firsts[index] = seen.setdefault(_canonical(X[index]).tobytes(), index)
    return firsts


def _canonical(values: Floats) -> Floats:
    """With one bit pattern for 0 and -0, and one for every NaN."""
    return np.where(np.isnan(values), np.nan, values + 0.0)


def _suspects(X: Floats) -> Integers:
    """The cases that share a hash with another: first of a few columns, which clears most, then of all."""
    table = X.reshape(len(X), -1)
    few = table[:, :: max(1, table.shape[1] // _SCREENED_COLUMNS)]
    rows = _sharing_a_hash(few)
    return rows[_sharing_a_hash(table[rows])]


def _sharing_a_hash(table: Floats) -> Integers:
    return np.flatnonzero(pd.Index(_hashes(table)).duplicated(keep=False))


def _hashes(table: Floats) -> Integers:
    bits = _canonical(table).view(np.uint64)
    bits ^= bits >> np.uint64(32)  # Round numbers differ in their high bits only.
    weights = np.random.default_rng(0).integers(2**63, size=table.shape[1], dtype=np.uint64) * 2 + 1
    hashes: Integers = np.einsum("ij,j->i", bits, weights).view(np.intp)
    return hashes


def chance_repeats(table: Floats, classes: Integers) -> float:
    """How many rows would repeat an earlier one if, within a class, the columns varied independently."""
    rng, by_class = np.random.default_rng(0), np.argsort(classes, kind="stable")
    answers, n = _answers(table[by_class]), len(table)
    blocks = np.split(answers, np.flatnonzero(np.diff(classes[by_class])) + 1)
    n_shuffles = _SHUFFLES if answers.size < 10**5 else 1
    shuffled = (np.concatenate([rng.permuted(block, axis=0) for block in blocks]) for _ in range(n_shuffles))
    return float(np.mean([n - len(pd.unique(_hashes(rows))) for rows in shuffled]))


def _answers(table: Floats) -> Floats:
    """With neighbouring columns that say one thing, as a category's one-hot columns do, merged into one."""
    if table.shape[1] > 500:
        return table
    n_distinct = len(pd.unique(_hashes(table)))
    merged: list[Integers] = []
    for column in table.T:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        if merged and codes.max() < max(2, min(n_distinct // 2, 12)):
            joint = pd.factorize(merged[-1] * (codes.max() + 1) + codes)[0]
            if joint.max() <= merged[-1].max() + 1:
                merged[-1] = joint
                continue
        merged.append(codes)
    return np.array(merged, dtype=np.float64).T


def joined(groups: Integers, firsts: Integers) -> Integers:
    """Units from 0: each group, together with every group that holds a copy of one of its cases."""
    return pd.factorize(components(groups, groups[firsts], groups.max() + 1)[groups])[0]


def components(first: Integers, second: Integers, size: int) -> Integers:
    """For each of `size` nodes, the number of its connected component under these links."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)
