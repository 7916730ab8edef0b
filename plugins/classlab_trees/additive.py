"""What the boosted methods share: probabilities that are the softmax of a sum of trees."""

from typing import Any

import numpy as np
from scipy.special import softmax

from classlab.contract import Classifier, Floats
from classlab_trees.trees import Trees


def constant_tree(n_features: int, logits: Floats) -> Trees:
    """A tree of one leaf, which adds these logits for every case."""
    leaf = np.zeros((1, 2), np.intp)
    return Trees.of_one(n_features, leaf, leaf[:, 0], np.zeros(1), logits.reshape(1, -1))


class AdditiveTrees(Classifier):
    """A subclass grows `trees_`, whose leaves sum to logits."""

    trees_: Trees

    def _class_scores(self, X: Floats) -> Floats:
        return softmax(self.trees_.sums(X), axis=1)

    predict_proba: Any = Classifier.class_scores
