"""The `forest` classifier."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from classlab.contract import Facts, Floats, Integers, Interval, Shape, Split, StrOptions
from classlab_trees.trees import WALKING, Trees
from classlab_trees.voting import VotingTrees, forest_bytes

_TREES_A_BATCH = 25
_N_SHARES = 2**13


class Forest(VotingTrees):
    """Extremely randomised trees (Geurts et al., 2006), compiled for small tables.

    Each split is the best of a few features, each cut at a random point of its range in the node. The
    features' units do not matter. `feature_importances_` holds their shares of the fall in impurity.

    n_estimators: how many trees.
    criterion: the impurity, `entropy` or `gini`.
    max_features: how many features a split tries: `sqrt` of their number, a share, or a count.
    min_samples_leaf: the fewest cases in a leaf.
    subsample: the share of the cases that each tree sees. Under 1, the trees that did not see a case
        score it, so calibration and blending need no inner folds.
    max_cases: about the most cases that a tree sees, which bounds the time and the model's size.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "criterion": [StrOptions({"entropy", "gini"})],
        "max_features": [
            StrOptions({"sqrt"}),
            Interval(Integral, 1, None, closed="left"),
            Interval(Real, 0, 1, closed="right"),
        ],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "subsample": [Interval(Real, 0, 1, closed="right")],
        "max_cases": [Interval(Integral, 1, 2**24, closed="both")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_estimators: int = 200,
        criterion: str = "entropy",
        max_features: str | float = "sqrt",
        min_samples_leaf: int = 1,
        subsample: float = 1.0,
        max_cases: int = 20_000,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.subsample = subsample
        self.max_cases = max_cases
        self.random_state = random_state

    @property
    def facts(self) -> Facts:
        return Facts(held_out=self.subsample != 1, kernels=("classlab_trees.growing", WALKING))

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"max_features": ["sqrt", 0.3, 0.6, 1.0], "min_samples_leaf": [1, 3, 8]}

    def memory(self, shape: Shape) -> int:
        n_leaves = int(shape.n_cases * self._share(shape.n_cases)) // self.min_samples_leaf
        return forest_bytes(shape, self.n_estimators, n_leaves)

    def thinning(self, shape: Shape) -> str | None:
        is_thinned = self._share(shape.n_cases) < self.subsample
        return f"each tree sees about {self.max_cases:,} of the cases" if is_thinned else None

    def _share(self, n_cases: int) -> float:
        return min(self.subsample, self.max_cases / n_cases)

    def _fit(self, X: Floats, y: Integers) -> None:
        self.trees_ = Trees.joined([trees for trees, _ in self._batches(self._measure(X), y)])

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats | None:
        if splits is not None:  # A tree that left out a case may have seen others of its group.
            self._fit(X, y)
            return None
        single = self._measure(X)
        batches, bags = zip(*self._batches(single, y), strict=True)
        self.trees_ = Trees.joined(batches)
        votes = self.trees_.sums(single, skipped=np.concatenate(bags))
        with np.errstate(invalid="ignore"):
            shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _n_candidates(self, n_features: int) -> int:
        if isinstance(self.max_features, str):
            return int(np.sqrt(n_features))
        is_count = isinstance(self.max_features, Integral)
        return max(1, int(self.max_features * (1 if is_count else n_features)))

    def _batches(self, X: NDArray[np.float32], y: Integers) -> Iterator[tuple[Trees, NDArray[np.bool_]]]:
        """A few trees at a time, with the (n_trees, n_cases) marks of the cases that each saw."""
        random, gains = np.random.default_rng(self.random_state), np.zeros(X.shape[1])
        for n_grown in range(0, self.n_estimators, _TREES_A_BATCH):
            n_trees = min(_TREES_A_BATCH, self.n_estimators - n_grown)
            bags = random.random((n_trees, len(y)), np.float32) < self._share(len(y))
            bags[np.arange(n_trees), random.integers(len(y), size=n_trees)] = True
            yield self._grown(X, y, bags, random, gains), bags
        self.feature_importances_ = gains / (gains.sum() or 1)

    def _grown(
        self,
        X: NDArray[np.float32],
        y: Integers,
        bags: NDArray[np.bool_],
        random: np.random.Generator,
        gains: Floats,
    ) -> Trees:
        from classlab_trees.growing import WIDTH, grow

        # Features are tried in blocks, so each batch deals them anew. Constant columns fill the last block.
        n_features, n_classes, n_seen = X.shape[1], len(self.classes_), int(bags.sum())
        order = random.permutation(n_features)
        dealt = np.zeros((len(X), n_features + -n_features % WIDTH), np.float32)
        dealt[:, :n_features] = X.take(order, axis=1)
        counts, is_gini = np.arange(len(y) + 1.0), self.criterion == "gini"
        roots, dealt_gains = np.empty(len(bags), np.int32), np.zeros(dealt.shape[1])
        features, thresholds, links = (np.empty(2 * n_seen, dtype) for dtype in ("i4", "f8", "i4"))
        columns, values = np.arange(n_classes + n_seen, dtype=np.int32), np.ones(n_classes + n_seen)
        n_nodes, n_entries = grow(
            *(dealt, y, np.argsort(y, kind="stable"), bags),
            *(self._n_candidates(n_features), self.min_samples_leaf, is_gini),
            counts**2 if is_gini else xlogy(counts, counts),
            random.random(_N_SHARES, np.float32),
            random.integers(2**63, size=1, dtype=np.uint64),
            *(roots, features, thresholds, links, columns, values, dealt_gains),
        )
        gains[order] += dealt_gains[:n_features]
        features = features[:n_nodes]
        nodes = (
            np.where(features < 0, features, order[features.clip(0)]),
            thresholds[:n_nodes],
            links[:n_nodes],
        )
        arrays: list[Any] = [part.copy() for part in (*nodes, columns[:n_entries], values[:n_entries])]
        return Trees(n_features, n_classes, roots, *arrays)
