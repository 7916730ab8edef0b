"""The `boosting` classifier."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from classlab.contract import Facts, Floats, Integers, Interval, Shape, Split
from classlab_trees.additive import AdditiveTrees, constant_tree
from classlab_trees.trees import WALKING, Trees

_N_BINS = 256
_ROUNDS_A_STAGE = 10
_LEAST_PATIENCE = 3
_MOST_TRIED = 200


def binned(X: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Each value's bin, and (n_features, 256) upper edges: midway between values, at about equal counts."""
    ordered = np.sort(X.T, axis=1)
    bins, edges = np.empty(X.shape, np.uint8), np.full((X.shape[1], _N_BINS), np.inf)
    for feature, values in enumerate(ordered):
        rises = np.flatnonzero(values[1:] > values[:-1])
        if len(rises) >= _N_BINS:
            wanted = np.linspace(rises[0], rises[-1], _N_BINS - 1)
            rises = np.unique(rises[np.searchsorted(rises, wanted)])
        low, high = values[rises], values[rises + 1]
        edges[feature, : len(rises)] = np.minimum(low / 2 + high / 2, np.nextafter(high, low))
        bins[:, feature] = np.searchsorted(edges[feature], X[:, feature])
    return bins, edges


def _as_arrays(heaps: Sequence[Any], edges: Floats, n_classes: int) -> Trees:
    """From the features, cuts and steps of `boost`."""
    features, cuts, steps = heaps
    is_split = cuts != _N_BINS - 1
    exists = is_split[:, :, np.arange(cuts.shape[2]) // 2]
    exists[:, :, 1] = True
    places = np.cumsum(exists).reshape(exists.shape) - 1
    turn, tree, node = np.nonzero(exists)
    splits, tested = is_split[exists], features[exists]
    links = np.cumsum(~splits) - 1
    links[splits] = places[turn[splits], tree[splits], 2 * node[splits]]
    nodes = np.where(splits, tested, -1), edges[tested, cuts[exists]], links
    leaves = tree[~splits] + n_classes - cuts.shape[1], steps[exists][~splits]
    arrays: list[Any] = [places[:, :, 1].ravel(), *nodes, *leaves]
    return Trees(len(edges), n_classes, *arrays)


def dealt_folds(y: Integers, n_folds: int, random: np.random.Generator) -> list[Split]:
    """Stratified folds. A class's only case trains in all of them."""
    folds = np.empty(len(y), np.intp)
    folds[np.lexsort((random.random(len(y)), y))] = np.arange(len(y)) % n_folds
    folds[np.bincount(y)[y] == 1] = -1
    return [Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(n_folds)]


class Boosting(AdditiveTrees):
    """Gradient-boosted trees that find their own number of rounds, compiled for small tables.

    One model grows on each of `n_folds` training folds, by Newton steps on the log loss (Friedman, 2001;
    Chen and Guestrin, 2016). All stop at the round that is best on the cases that they left out, and their
    logits are averaged. Only the order of a feature's values matters.

    max_depth: of a tree. 1 gives a sum of one function for each feature.
    learning_rate: the share of each Newton step that is taken.
    max_rounds: the most rounds. A round adds a tree for each class, or one tree with two classes.
    l2: the penalty on a leaf's squared step.
    max_features: the share of the features that a round draws, up to 200 of them.
    subsample: the share of its cases that a round draws.
    max_cases: the most cases that a round draws.
    """

    facts = Facts(held_out=True, kernels=("classlab_trees.newton_trees", WALKING))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_depth": [Interval(Integral, 1, 10, closed="both")],
        "learning_rate": [Interval(Real, 0, 1, closed="right")],
        "max_rounds": [Interval(Integral, 1, None, closed="left")],
        "l2": [Interval(Real, 0, None, closed="neither")],
        "max_features": [Interval(Real, 0, 1, closed="right")],
        "subsample": [Interval(Real, 0, 1, closed="right")],
        "max_cases": [Interval(Integral, 1, None, closed="left")],
        "n_folds": [Interval(Integral, 2, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        max_depth: int = 4,
        learning_rate: float = 0.1,
        max_rounds: int = 500,
        l2: float = 1.0,
        max_features: float = 0.5,
        subsample: float = 0.7,
        max_cases: int = 10_000,
        n_folds: int = 5,
        random_state: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.max_rounds = max_rounds
        self.l2 = l2
        self.max_features = max_features
        self.subsample = subsample
        self.max_cases = max_cases
        self.n_folds = n_folds
        self.random_state = random_state

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"max_depth": [1, 2, 4, 6], "l2": [10.0, 1.0, 0.1], "max_features": [0.2, 0.5, 1.0]}

    def memory(self, shape: Shape) -> int:
        nodes = (
            self.n_folds * self.max_rounds * shape.n_classes * min(2 ** (self.max_depth + 1), shape.n_cases)
        )
        tables = shape.n_cases * (9 * shape.n_features + 8 * (self.n_folds + 4) * shape.n_classes)
        return 60 * nodes + tables + 8 * _N_BINS * shape.n_features

    def thinning(self, shape: Shape) -> str | None:
        is_thinned = shape.n_cases * (1 - 1 / self.n_folds) * self.subsample > self.max_cases
        return f"draws {self.max_cases:,} of the cases for each round" if is_thinned else None

    def diagnostics(self) -> Mapping[str, float]:
        return {"rounds": self.n_rounds_}

    def _fit(self, X: Floats, y: Integers) -> None:
        self._fit_held_out(X, y, None)

    def _fit_held_out(self, X: Floats, y: Integers, splits: Sequence[Split] | None) -> Floats | None:
        random, (bins, edges) = np.random.default_rng(self.random_state), binned(X)
        folds = splits or dealt_folds(y, self.n_folds, random)
        trains = [fold.train.astype(np.int64) for fold in folds]
        if len(np.unique(np.concatenate(trains))) < len(y):  # As the latest cases are, in time order.
            trains.append(np.arange(len(y)))
        start = np.log(np.bincount(y) / len(y))
        logits, n_bins = np.tile(start, (len(trains), len(y), 1)), np.isfinite(edges).sum(axis=1) + 1
        tested = np.concatenate([fold.test for fold in folds])
        stages, n_kept, least = [], 0, np.inf
        held_out = np.full(logits[0].shape, np.nan)
        for n_done in range(0, self.max_rounds, _ROUNDS_A_STAGE):
            n_rounds = min(_ROUNDS_A_STAGE, self.max_rounds - n_done)
            heaps = self._stage(bins, n_bins, y, trains, logits, n_rounds, random)
            stages.append(_as_arrays(heaps, edges, len(start)))
            scores = np.concatenate([model[fold.test] for model, fold in zip(logits, folds, strict=False)])
            loss = -log_softmax(scores, axis=1)[np.arange(len(tested)), y[tested]].sum()
            if loss < least:
                least, n_kept, self.n_rounds_, held_out[tested] = loss, len(stages), n_done + n_rounds, scores
            elif len(stages) - n_kept >= max(_LEAST_PATIENCE, n_kept // 4):
                break
        self.trees_ = Trees.joined([constant_tree(X.shape[1], start), *stages[:n_kept]])
        return None if splits == [] else softmax(held_out, axis=1)

    def _stage(
        self,
        bins: NDArray[np.uint8],
        n_bins: Integers,
        y: Integers,
        trains: Sequence[Integers],
        logits: Floats,
        n_rounds: int,
        random: np.random.Generator,
    ) -> list[Any]:
        """Advance each fold's `logits`, and give the heaps of all, with steps scaled for their average."""
        from classlab_trees.newton_trees import NO_CUT, boost

        n_classes = len(self.classes_)
        shape = (len(trains), n_rounds, n_classes if n_classes > 2 else 1, 2 ** (self.max_depth + 1))
        features, cuts, steps = np.zeros(shape, np.int32), np.full(shape, NO_CUT, np.uint8), np.zeros(shape)
        n_tried = min(int(np.ceil(self.max_features * len(n_bins))), _MOST_TRIED)
        state = random.integers(2**63, size=1, dtype=np.uint64)
        for train, *outputs in zip(trains, logits, features, cuts, steps, strict=True):
            n_rows = min(int(np.ceil(self.subsample * len(train))), self.max_cases)
            most_cells = min(max(n_rows // 32, 8), 64)
            sizes = n_rows, n_tried, most_cells
            boost(bins, n_bins, y, train, *sizes, self.learning_rate, self.l2, state, *outputs)
        return [heap.reshape(-1, *shape[2:]) for heap in (features, cuts, steps / len(trains))]
