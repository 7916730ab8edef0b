"""Fitted trees as plain arrays: what every method of this plugin stores and predicts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from classlab.contract import Floats, Integers

WALKING = "classlab_trees.walking"
BYTES_A_NODE = 16

_TYPES = {
    "roots": np.int32,
    "features": np.int32,
    "thresholds": np.float64,
    "links": np.int32,
    "columns": np.int32,
    "values": np.float64,
}


@dataclass(eq=False)
class Trees:
    """Trees that map a case to the sum of the leaves that it reaches, a row of `n_columns` scores.

    Each tree starts at one of the nodes in `roots`. Node i is a split if `features[i]` ≥ 0: a case goes on
    to node `links[i]` if that feature is at most `thresholds[i]`, and else to the node after that one.
    Otherwise it is a leaf, with −`features[i]` entries from `links[i]` on. Entry j adds `values[j]` to
    the score `columns[j]`, so a leaf takes no room for the classes that it lacks.
    """

    n_features: int
    n_columns: int
    roots: NDArray[np.int32]
    features: NDArray[np.int32]
    thresholds: Floats
    links: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Floats

    def __post_init__(self) -> None:
        for name, dtype in _TYPES.items():
            setattr(self, name, np.require(getattr(self, name), dtype, ["C", "W", "A", "E"]))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Compiled code follows the indices unchecked, so those from a file are checked first."""
        Trees.__init__(self, **state)
        if not self._is_sound():
            raise ValueError("its trees have an index that is out of range, or that leads in a circle")

    def _is_sound(self) -> bool:
        n_nodes, n_entries = self.features.size, self.values.size
        shapes = [getattr(self, name).shape for name in _TYPES]
        if shapes != [(self.roots.size,), *[(n_nodes,)] * 3, *[(n_entries,)] * 2]:
            return False
        links = self.links.astype(np.int64)
        splits = (self.features < self.n_features) & (np.arange(n_nodes) < links) & (links + 1 < n_nodes)
        leaves = (links >= 0) & (links - self.features <= n_entries)
        return bool(
            type(self.n_features) is type(self.n_columns) is int
            and np.where(self.features >= 0, splits, leaves).all()
            and ((self.roots >= 0) & (self.roots < n_nodes)).all()
            and ((self.columns >= 0) & (self.columns < self.n_columns)).all()
        )

    def sums(self, X: NDArray[np.floating], skipped: NDArray[np.bool_] | None = None) -> Floats:
        """(n_cases, n_columns), leaving out the trees that `skipped` (n_trees, n_cases) marks for a case."""
        from classlab_trees.walking import add_leaves

        if X.shape[1] != self.n_features:
            raise ValueError(f"The trees were grown on {self.n_features} features, not {X.shape[1]}.")
        scores = np.zeros((len(X), self.n_columns))
        X = np.require(X, np.float64, ["C", "W", "A"])
        skipped = np.zeros((0, 0), bool) if skipped is None else skipped
        nodes = self.features, self.thresholds, self.links
        add_leaves(self.roots, *nodes, self.columns, self.values, X, skipped, scores)
        return scores

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """All the trees of `parts`, in order."""
        roots, links, n_nodes, n_entries = [], [], 0, 0
        for part in parts:
            roots.append(part.roots + n_nodes)
            links.append(part.links + np.where(part.features >= 0, np.int32(n_nodes), np.int32(n_entries)))
            n_nodes, n_entries = n_nodes + len(part.links), n_entries + len(part.values)
        moved: dict[str, list[Any]] = {"roots": roots, "links": links}
        arrays = (np.concatenate(moved.get(name) or [getattr(p, name) for p in parts]) for name in _TYPES)
        return cls(parts[0].n_features, parts[0].n_columns, *arrays)

    @classmethod
    def of_one(
        cls, n_features: int, children: Integers, features: Integers, thresholds: Floats, scores: Floats
    ) -> Self:
        """One tree, from nodes that come after their parents.

        `children` is (n_nodes, 2), and not positive for a leaf. `scores` is (n_leaves, n_columns).
        """
        is_split = children[:, 0] > 0
        leaves, columns = np.nonzero(
            (scores != 0) | (np.arange(scores.shape[1]) == scores.argmax(1)[:, None])
        )
        sizes = np.bincount(leaves)
        features, links = features.copy(), 2 * np.cumsum(is_split) - 1
        features[~is_split], links[~is_split] = -sizes, np.cumsum(sizes) - sizes
        order = np.append(0, children[is_split])
        nodes = features[order], thresholds[order], links[order]
        arrays: list[Any] = [[0], *nodes, columns, scores[leaves, columns]]
        return cls(n_features, scores.shape[1], *arrays)
