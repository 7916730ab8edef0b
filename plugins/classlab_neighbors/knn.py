"""k nearest neighbours, under any distance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from classlab.contract import (
    Classifier,
    Facts,
    Floats,
    Integers,
    Interval,
    Precomputed,
    Shape,
    StrOptions,
    checked,
    facts_of,
    resolve,
    smallest,
)

_MOST_PRECOMPUTED = 3000
_TIE_BREAK = 1e-6


def vote_shares(labels: Integers, distances: Floats, n_classes: int, weights: str) -> Floats:
    """(n_cases, n_classes) shares of the vote, from the (n_cases, k) neighbours, nearest first.

    Each class gains up to a millionth of a vote by the rank of its nearest member, which decides ties.
    """
    n_cases, k = labels.shape
    cells = labels + np.arange(0, n_cases * n_classes, n_classes)[:, None]
    votes = np.ones(labels.shape)
    if weights == "distance":
        # Relative to the nearest, so that neighbours at 0, or all at ∞, share the vote equally.
        np.divide(distances[:, :1], distances, out=votes, where=distances > np.maximum(distances[:, :1], 0))
        np.maximum(votes, 0, out=votes)
    totals = np.zeros(n_cases * n_classes)
    for rank in reversed(range(k)):
        totals[cells[:, rank]] = (k - rank) * (_TIE_BREAK / k)
    totals += np.bincount(cells.ravel(), votes.ravel(), len(totals))
    shares = totals.reshape(n_cases, n_classes)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


@dataclass(frozen=True, eq=False)
class Distances(Precomputed):
    """Some cases of a data set, as positions in the matrix of all its distances."""

    matrix: Floats
    cases: Integers

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.matrix, self.cases[rows])


class KNN(Classifier):
    """Give each case the label that most of its k nearest training cases have.

    It takes whatever its distance compares: table rows, series, Gaussians or systems. Distances run from
    the new case to the training case. Of equally distant cases the earliest is the nearer, and of classes
    with equal votes the one with the nearest member wins.

    k: how many neighbours vote; all the training cases, if there are fewer.
    distance: any registered distance, as a name or as {name: {parameters}}.
    weights: `uniform` for one vote each, or `distance` for votes in proportion to 1 / distance.
    """

    parts: ClassVar[Mapping[str, str]] = {"distance": "distance"}
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "k": [Interval(Integral, 1, None, closed="left")],
        "weights": [StrOptions({"uniform", "distance"})],
    }

    def __init__(self, k: int = 1, distance: Any = "euclidean", weights: str = "uniform") -> None:
        self.k = k
        self.distance = distance
        self.weights = weights

    @property
    def facts(self) -> Facts:
        of_distance = facts_of(resolve("distance", self.distance))
        return Facts(
            takes=of_distance.takes,
            path=("k", "weights"),
            precompute=("distance",),
            kernels=of_distance.kernels,
        )

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        most = max(5, shape.n_cases // shape.n_classes)
        ks = [k for k in (51, 31, 21, 15, 11, 7, 5, 3, 1) if k <= min(most, shape.n_cases)]
        return {"k": ks, "weights": ["uniform", "distance"]}

    def precompute(self, X: Any) -> Distances | None:
        """All the distances, unless they take too much room or, as in a table, cost less than a look-up."""
        takes = self.facts.takes
        if takes == "table" or len(X) > _MOST_PRECOMPUTED:
            return None
        return Distances(resolve("distance", self.distance).pairwise(checked(takes, X)), np.arange(len(X)))

    predict_proba = Classifier.class_scores
    """Each class's share of the vote."""

    def _fit(self, X: Any, y: Integers) -> None:
        self.distance_ = clone(resolve("distance", self.distance))
        self.codes_ = y
        indexed = hasattr(self.distance_, "index") and not isinstance(X, Distances)
        self.references_ = self.distance_.index(X) if indexed else X

    def _class_scores(self, X: Any) -> Floats:
        return vote_shares(*self._neighbours(X, self.k), len(self.classes_), self.weights)

    def _path_scores(self, X: Any, y: Integers, X_new: Any, settings: Sequence[Mapping[str, Any]]) -> Floats:
        self._fit(X, y)
        path = [(setting.get("k", self.k), setting.get("weights", self.weights)) for setting in settings]
        labels, distances = self._neighbours(X_new, max(k for k, _ in path))
        n_classes = len(self.classes_)
        return np.stack([vote_shares(labels[:, :k], distances[:, :k], n_classes, w) for k, w in path])

    def _neighbours(self, X: Any, k: int) -> tuple[Integers, Floats]:
        """The classes of each case's nearest training cases, and their distances."""
        k = min(k, len(self.codes_))
        if isinstance(X, Distances):
            positions, distances = smallest(X.matrix[np.ix_(X.cases, self.references_.cases)], k)
        elif hasattr(self.distance_, "nearest"):
            positions, distances = self.distance_.nearest(X, self.references_, k)
        else:
            positions, distances = smallest(self.distance_.pairwise(X, self.references_), k)
        return self.codes_[positions], distances
