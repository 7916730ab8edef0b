"""The `gradient_boosting` classifier: scikit-learn grows the trees, and only their arrays are kept."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from classlab.contract import Facts, Floats, Integers, Shape, StrOptions
from classlab_trees.additive import AdditiveTrees, constant_tree
from classlab_trees.trees import WALKING, Trees


def _as_arrays(booster: Any) -> Iterator[Trees]:
    """The starting logits as a tree of one leaf, then each tree.

    scikit-learn has no public way to these trees. Its private attributes are read here alone, and only
    while fitting, so a saved model never depends on them.
    """
    n_features, n_classes = booster.n_features_in_, len(booster.classes_)
    columns = np.eye(n_classes)[-booster.n_trees_per_iteration_ :]
    yield constant_tree(n_features, booster._baseline_prediction @ columns)
    for predictors in booster._predictors:
        for column, predictor in zip(columns, predictors, strict=True):
            nodes = predictor.nodes
            children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.intp)
            scores = np.outer(nodes["value"][nodes["is_leaf"] == 1], column)
            yield Trees.of_one(n_features, children, nodes["feature_idx"], nodes["num_threshold"], scores)


@dataclass(eq=False, repr=False)
class GradientBoosting(AdditiveTrees):
    """Gradient-boosted trees, grown by scikit-learn.

    The parameters are those of its `HistGradientBoostingClassifier`. `warm_start` has no effect, and
    `categorical_features` can name none, since `encode` has made numbers of the categories.
    """

    loss: str = "log_loss"
    _: KW_ONLY
    learning_rate: float = 0.1
    max_iter: int = 100
    max_leaf_nodes: int | None = 31
    max_depth: int | None = None
    min_samples_leaf: int = 20
    l2_regularization: float = 0.0
    max_features: float = 1.0
    max_bins: int = 255
    categorical_features: str | None = "from_dtype"
    monotonic_cst: Any = None
    interaction_cst: Any = None
    warm_start: bool = False
    early_stopping: str | bool = "auto"
    scoring: str | None = "loss"
    validation_fraction: float | None = 0.1
    n_iter_no_change: int = 10
    tol: float = 1e-7
    verbose: int = 0
    random_state: int | None = None
    class_weight: Any = None

    facts = Facts(kernels=(WALKING,))

    @property
    def _parameter_constraints(self) -> dict[str, Any]:  # type: ignore[override]
        no_categories = {"categorical_features": [StrOptions({"from_dtype"}), None]}
        return dict(self._grower()._parameter_constraints) | no_categories

    def memory(self, shape: Shape) -> int:
        n_leaves = self.max_leaf_nodes or shape.n_cases // self.min_samples_leaf
        histograms = 20 * 256 * shape.n_features * n_leaves
        nodes = 200 * n_leaves * self.max_iter * shape.n_classes
        return histograms + nodes + shape.n_cases * (17 * shape.n_features + 32 * shape.n_classes)

    def _grower(self) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(**self.get_params())

    def _fit(self, X: Floats, y: Integers) -> None:
        booster = self._grower().fit(X, self.classes_[y])
        self.trees_, self.n_iter_ = Trees.joined(list(_as_arrays(booster))), booster.n_iter_
