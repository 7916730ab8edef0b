"""Real classifiers, cheap enough for many studies: (X, class indicators, new cases) -> probabilities."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special
from sklearn.tree import DecisionTreeClassifier

from classlab.contract import Floats

Learner = Callable[[Floats, Floats, Floats], Floats]


def discriminant(X: Floats, Y: Floats, new: Floats, shrinkage: float) -> Floats:
    """LDA, with its covariance shrunk towards the identity. Full shrinkage takes the nearest mean."""
    sizes = Y.sum(axis=0)
    means = Y.T @ X / (sizes[:, None] + 1)
    residuals = X - Y @ means
    covariance = (1 - shrinkage) * residuals.T @ residuals / len(X) + shrinkage * np.eye(X.shape[1])
    weights = np.linalg.solve(covariance, means.T)
    return special.softmax(new @ weights - (means.T * weights).sum(axis=0) / 2 + np.log(sizes + 0.1), axis=1)


def neighbours(X: Floats, Y: Floats, new: Floats, k: int) -> Floats:
    """The votes of the k nearest cases, and one more that is shared out as the classes are."""
    distances = (X**2).sum(axis=1) - 2 * new @ X.T
    votes = np.zeros((len(new), Y.shape[1]))
    for _ in range(k):
        nearest = distances.argmin(axis=1)
        votes += Y[nearest]
        distances[np.arange(len(new)), nearest] = np.inf
    return (votes + _shares(Y)) / (k + 1)


def tree(X: Floats, Y: Floats, new: Floats, depth: int | None) -> Floats:
    """The classes in a case's leaf, and one more vote as in `neighbours`."""
    fitted = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, Y.argmax(axis=1)).tree_
    leaves = np.zeros((fitted.node_count, Y.shape[1]))
    np.add.at(leaves, fitted.apply(X.astype(np.float32)), Y)
    votes = leaves[fitted.apply(new.astype(np.float32))] + _shares(Y)
    return votes / votes.sum(axis=1, keepdims=True)


def majority(X: Floats, Y: Floats, new: Floats) -> Floats:
    """The classes' shares."""
    return np.tile(_shares(Y), (len(new), 1))


def _shares(Y: Floats) -> Floats:
    return (Y.sum(axis=0) + 0.1) / (len(Y) + 0.1 * Y.shape[1])


LEARNERS: dict[str, Learner] = {
    "means": partial(discriminant, shrinkage=1.0),
    "lda": partial(discriminant, shrinkage=0.2),
    "1nn": partial(neighbours, k=1),
    "7nn": partial(neighbours, k=7),
    "tree": partial(tree, depth=None),
    "majority": majority,
}
