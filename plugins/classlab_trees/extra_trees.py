"""The `extra_trees` classifier: scikit-learn grows the trees, and only their arrays are kept."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from classlab.contract import Facts, Floats, Integers, Shape
from classlab_trees.trees import WALKING, Trees
from classlab_trees.voting import VotingTrees, forest_bytes

_BYTES_A_BATCH = 2**26


def _dense_bytes(n_cases: int, n_classes: int) -> int:
    """The most that one of scikit-learn's trees takes. It has a score for every class in every node."""
    return 2 * n_cases * (64 + 8 * n_classes)


def _as_arrays(tree: Any) -> Trees:
    children = np.column_stack([tree.children_left, tree.children_right])
    return Trees.of_one(
        tree.n_features, children, tree.feature, tree.threshold, tree.value[children[:, 0] < 0, 0]
    )


@dataclass(eq=False, repr=False)
class ExtraTrees(VotingTrees):
    """Extremely randomised trees, grown by scikit-learn. `forest` is much faster.

    The parameters are those of its `ExtraTreesClassifier`; `oob_score` and `warm_start` have no effect.
    Features that single precision would blur are shifted and scaled first.
    """

    n_estimators: int = 100
    _: KW_ONLY
    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: str | float | None = "sqrt"
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    bootstrap: bool = False
    oob_score: bool = False
    n_jobs: int | None = None
    random_state: int | None = None
    verbose: int = 0
    warm_start: bool = False
    class_weight: Any = None
    ccp_alpha: float = 0.0
    max_samples: float | None = None
    monotonic_cst: Any = None

    facts = Facts(kernels=(WALKING,))

    @property
    def _parameter_constraints(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(self._grower()._parameter_constraints)

    def memory(self, shape: Shape) -> int:
        batch = max(_BYTES_A_BATCH, 2 * _dense_bytes(shape.n_cases, shape.n_classes))
        return batch + forest_bytes(shape, self.n_estimators, self.max_leaf_nodes or shape.n_cases)

    def _grower(self, **changes: Any) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier

        return ExtraTreesClassifier(**self.get_params() | {"oob_score": False} | changes)

    def _fit(self, X: Floats, y: Integers) -> None:
        # The batches draw their trees' seeds from one stream, as a single forest would.
        single, random = self._measure(X), check_random_state(self.random_state)
        step = max(1, _BYTES_A_BATCH // _dense_bytes(len(y), len(self.classes_)))
        trees, importances = [], np.zeros(X.shape[1])
        for n_grown in range(0, self.n_estimators, step):
            grower = self._grower(n_estimators=min(step, self.n_estimators - n_grown), random_state=random)
            for estimator in grower.fit(single, self.classes_[y]).estimators_:
                trees.append(_as_arrays(estimator.tree_))
                importances += estimator.feature_importances_
        self.trees_ = Trees.joined(trees)
        self.feature_importances_ = importances / (importances.sum() or 1)
