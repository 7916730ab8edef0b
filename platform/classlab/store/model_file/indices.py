"""scikit-learn's compiled loops follow a tree's indices unchecked, so they are checked as it is loaded."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LEAF = -1


def require(condition: object, what: str) -> None:
    """Refuse the file unless the condition holds."""
    if not condition:
        raise ValueError(f"{what} in it points outside its data")


def check_tree(state: Mapping[str, Any], n_features: int) -> None:
    """Of the state of a `sklearn.tree._tree.Tree`."""
    nodes = state["nodes"]
    require(state["node_count"] == len(nodes) and 0 <= state["max_depth"] < len(nodes), "a tree")
    left, right = nodes["left_child"], nodes["right_child"]
    require(np.array_equal(left == _LEAF, right == _LEAF), "a tree")
    _check_branches(left != _LEAF, left, right, nodes["feature"], n_features)


def check_estimator(estimator: Any) -> None:
    """Its trees may read only the features that it demands of new data."""
    if not type(estimator).__module__.startswith("sklearn."):
        return
    state = getattr(estimator, "__dict__", {})
    members = state.get("estimators_", ())
    members = [*members.flat] if isinstance(members, np.ndarray) else [*members]
    widths = map(len, state.get("estimators_features_", ()))  # A member of a bag gets its own columns.
    for member, width in [(estimator, None), *zip_longest(members, widths)]:
        if hasattr(getattr(member, "tree_", None), "n_features"):
            require(
                member.tree_.n_features <= (estimator.n_features_in_ if width is None else width), "a tree"
            )
    for predictor in (tree for trees in state.get("_predictors", ()) for tree in trees):
        nodes = predictor.nodes
        inner = nodes["is_leaf"] == 0
        _check_branches(inner, nodes["left"], nodes["right"], nodes["feature_idx"], estimator.n_features_in_)
        sets = nodes["bitset_idx"][inner & (nodes["is_categorical"] != 0)]
        require((sets < len(predictor.raw_left_cat_bitsets)).all(), "a tree")


def _check_branches(
    inner: NDArray[np.bool], left: NDArray[Any], right: NDArray[Any], features: NDArray[Any], n_features: int
) -> None:
    """Children come after their parent, so that every descent ends."""
    parents, children = np.flatnonzero(inner), np.stack([left[inner], right[inner]])
    require(len(inner) and ((parents < children) & (children < len(inner))).all(), "a tree")
    require(((features[inner] >= 0) & (features[inner] < n_features)).all(), "a tree")
