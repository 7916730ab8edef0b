"""The `forest` classifier."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from classlab.contract import Facts, Floats, Integers, Interval, Shape, Split, StrOptions
from classlab_trees.trees import WALKING, Trees
from classlab_trees.voting import VotingTrees, forest_bytes

_TREES_A_BATCH = 25
_LEAST_USE = 0.85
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
    max_cases: the most cases that a tree sees, which bounds the time and the model's size.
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
        n_leaves = self._n_seen(shape.n_cases) // self.min_samples_leaf
        return (
            forest_bytes(shape, self.n_estimators + _TREES_A_BATCH, n_leaves)
            + self.n_estimators * shape.n_cases
        )

    def thinning(self, shape: Shape) -> str | None:
        is_thinned = self.subsample * shape.n_cases > self.max_cases
        return f"grows each tree on {self.max_cases:,} of the cases" if is_thinned else None

    def _n_seen(self, n_cases: int) -> int:
        return min(max(1, round(self.subsample * n_cases)), self.max_cases)

    def _fit(self, X: Floats, y: Integers) -> None:
        self._grow(self._measure(X), y, [np.arange(len(y))])

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats | None:
        """With splits, the trees take their training sides in turn, unless those would waste many cases."""
        trains = [split.train for split in splits] if splits else [np.arange(len(y))]
        is_wasteful = np.mean([len(train) for train in trains]) < _LEAST_USE * self._n_seen(len(y))
        if splits == [] or is_wasteful or len(np.unique(np.concatenate(trains))) < len(y):
            self._fit(X, y)
            return None
        single = self._measure(X)
        skipped = self._grow(single, y, trains)
        for turn, split in enumerate(splits or ()):
            skipped[turn :: len(trains)] = ~np.isin(np.arange(len(y)), split.test)
        votes = self.trees_.sums(single, skipped)
        with np.errstate(invalid="ignore"):
            shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _grow(self, X: NDArray[np.float32], y: Integers, trains: Sequence[Integers]) -> NDArray[np.bool_]:
        """Grow each tree on a draw from the next of `trains`, and mark those draws: (n_trees, n_cases)."""
        random, gains = np.random.default_rng(self.random_state), np.zeros(X.shape[1])
        bags = np.zeros((self.n_estimators, len(y)), bool)
        n_seen = self._n_seen(len(y))
        for bag, train in zip(bags, cycle(trains)):
            bag[train if n_seen >= len(train) else random.choice(train, n_seen, replace=False)] = True
        batches = np.array_split(bags, -(-len(bags) // _TREES_A_BATCH))
        self.trees_ = Trees.joined([self._grown(X, y, batch, random, gains) for batch in batches])
        self.feature_importances_ = gains / (gains.sum() or 1)
        return bags

    def _n_candidates(self, n_features: int) -> int:
        if isinstance(self.max_features, str):
            return int(np.sqrt(n_features))
        is_count = isinstance(self.max_features, Integral)
        return max(1, int(self.max_features * (1 if is_count else n_features)))

    def _grown(
        self,
        X: NDArray[np.float32],
        y: Integers,
        bags: NDArray[np.bool_],
        random: np.random.Generator,
        gains: Floats,
    ) -> Trees:
        from classlab_trees.growing import WIDTH, grow

        # Features are tried in blocks, so each batch deals them anew. Constant columns fill the blocks up.
        n_features, n_classes, n_seen = X.shape[1], len(self.classes_), int(bags.sum())
        order = np.append(random.permutation(n_features), [n_features] * (-n_features % WIDTH))
        order = order.astype(np.intp).reshape(WIDTH, -1).T.ravel()
        dealt = np.pad(X, ((0, 0), (0, 1))).take(order, axis=1)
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
        gains += np.bincount(order, dealt_gains)[:n_features]
        features = features[:n_nodes]
        nodes = (
            np.where(features < 0, features, order[features.clip(0)]),
            thresholds[:n_nodes],
            links[:n_nodes],
        )
        arrays: list[Any] = [part.copy() for part in (*nodes, columns[:n_entries], values[:n_entries])]
        return Trees(n_features, n_classes, roots, *arrays)
