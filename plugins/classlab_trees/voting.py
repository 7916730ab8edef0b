"""What the forests share: features in single precision, and probabilities that are the trees' mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classlab.contract import Classifier, Floats, Shape
from classlab_trees.trees import BYTES_A_NODE, Trees

_SAMPLED_CASES = 128
_FINEST, _LARGEST = 1e-4, 1e30


def origins_and_units(X: Floats) -> tuple[Floats, Floats]:
    """For each feature, an o and a u for which (x − o) / u keeps its detail in single precision.

    They are 0 and 1 unless the feature is tiny, huge, or far from zero for its spread. Then they are its
    median and that spread.
    """
    sample = np.sort(X[:: 1 + len(X) // _SAMPLED_CASES], axis=0)
    low, middle, high = sample[np.arange(1, 4) * len(sample) // 4]
    spreads = np.where(high > low, high - low, np.ptp(X, axis=0))
    is_lost = (spreads < _FINEST * np.maximum(1, np.abs(middle))) | (spreads > _FINEST * _LARGEST)
    return np.where(is_lost, middle, 0.0), np.where(is_lost & (spreads > 0), spreads, 1.0)


def forest_bytes(shape: Shape, n_trees: int, n_leaves: int) -> int:
    """A fit's peak: copies of the table, and the nodes and leaves twice over while they are joined."""
    return 16 * shape.n_cases * shape.n_features + 2 * n_trees * 3 * n_leaves * BYTES_A_NODE


class VotingTrees(Classifier):
    """A subclass grows `trees_`, whose leaves hold class shares, on what `_measure` returns."""

    trees_: Trees

    def _measure(self, X: Floats) -> NDArray[np.float32]:
        self.origins_, self.units_ = origins_and_units(X)
        return self._single(X)

    def _single(self, X: Floats) -> NDArray[np.float32]:
        moved = X - self.origins_
        with np.errstate(over="ignore"):
            moved /= self.units_
        single: NDArray[np.float32] = moved.clip(-_LARGEST, _LARGEST, out=moved).astype(np.float32)
        return single

    def _class_scores(self, X: Floats) -> Floats:
        return self.trees_.sums(self._single(X)) / len(self.trees_.roots)

    predict_proba: Any = Classifier.class_scores
