"""Rows of unit length."""

import numpy as np

from classlab.contract import Facts, Floats, Transformer, squared_lengths


def unit_rows(X: Floats) -> Floats:
    """x / ‖x‖ for each row x of (n_cases, n_features). A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(X))
    return X / np.where(lengths > 0, lengths, 1.0)[:, None]


class UnitNorm(Transformer):
    """Scale each case to unit Euclidean length."""

    facts = Facts(learns=False)

    def _transform(self, X: Floats) -> Floats:
        return unit_rows(X)

    def _feature_names(self, names: list[str]) -> list[str]:
        return names
