"""What a blend recalls of its training cases, where those repeat.

Splits keep copies together, so a blend's weights and calibration suit cases that it has never met. But a
table that is full of copies comes from a source that will send more, and their labels are known.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classlab.contract import Floats, Integers

_STRENGTHS = np.logspace(-2, 3, 21)


def _keys(X: Any) -> NDArray[np.uint64]:
    """A hash of each row of a table or frame, whatever types hold its numbers and categories."""
    columns = [
        column.astype(float) + 0.0 if column.dtype.kind in "fiub" else column.astype(object)
        for _, column in pd.DataFrame(X).items()
    ]
    return np.asarray(pd.util.hash_pandas_object(pd.concat(columns, axis=1), index=False), np.uint64)


def _likeliest_strength(n_equals: Integers, n_agreeing: Integers, own: Floats) -> float:
    """The strength that best predicts each case's class from its equals and its `own` probability."""
    strengths = _STRENGTHS[:, None]
    fit = np.log((n_agreeing + strengths * own) / (n_equals + strengths)).sum(axis=1)
    # As if one more pair disagreed, since a few copies that agree prove little.
    return float(_STRENGTHS[np.argmax(fit + np.log(_STRENGTHS / (1 + _STRENGTHS)))])


@dataclass(frozen=True, eq=False)
class Repeats:
    """The hashes of the distinct training cases, and their class probabilities.

    With n equal cases, c of them in a class, that class gets (c + strength · p) / (n + strength), where p is
    from a fit that saw none of them. That is the posterior mean under a Dirichlet prior.
    """

    keys: NDArray[np.uint64]
    probabilities: Floats

    @classmethod
    def of(cls, X: Any, codes: Integers, held_out: Floats) -> Self | None:
        """None if no case repeats."""
        own = held_out[np.arange(len(codes)), codes]
        rows = np.flatnonzero(own > 0)
        keys, firsts, which = np.unique(_keys(X)[rows], return_index=True, return_inverse=True)
        if len(keys) == len(rows):
            return None
        counts = np.zeros((len(keys), held_out.shape[1]), np.intp)
        np.add.at(counts, (which, codes[rows]), 1)
        sizes = counts.sum(axis=1, keepdims=True)
        strength = _likeliest_strength(sizes[which, 0] - 1, counts[which, codes[rows]] - 1, own[rows])
        return cls(keys, (counts + strength * held_out[rows[firsts]]) / (sizes + strength))

    def applied(self, X: Any, probabilities: Floats) -> Floats:
        """(n_cases, n_classes), changed only for cases that equal a training case."""
        places = pd.Index(self.keys).get_indexer(pd.Index(_keys(X)))
        return np.where(places[:, None] >= 0, self.probabilities[places], probabilities)
