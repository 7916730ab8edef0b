"""Partial least squares discriminant analysis."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Facts, Floats, Integers, Interval, Shape
from classlab_baselines.linear import LinearClassifier

_COUNTS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 40)


def pls_components(X: Floats, Y: Floats, n_components: int) -> tuple[Floats, Floats]:
    """R (n_features, k) and Q (n_targets, k), such that X R Qᵀ predicts Y. Both are given centred.

    Each component is the direction that covaries most with what is left of Y. Only XᵀY is deflated (Dayal
    and MacGregor, 1997). Components beyond what the data holds are 0.
    """
    cross = X.T @ Y
    R, P = np.zeros((2, X.shape[1], n_components))
    Q, least = np.zeros((Y.shape[1], n_components)), 1e-10 * np.linalg.norm(cross)
    for k in range(n_components):
        w = cross @ np.linalg.eigh(cross.T @ cross)[1][:, -1]
        if np.linalg.norm(w) <= least:
            break
        r = w - R @ (P.T @ w)
        R[:, k] = r / np.linalg.norm(X @ r)
        P[:, k], Q[:, k] = X.T @ (X @ R[:, k]), cross.T @ R[:, k]
        cross -= np.outer(P[:, k], Q[:, k])
    return R, Q


class PLSDA(LinearClassifier):
    """PLS-DA: regress the classes' indicators on a few directions that covary with them.

    It suits many correlated features, such as a spectrum's. It centres them and does not scale them. The
    scores are those of scikit-learn's `PLSRegression(scale=False)`.

    n_components: the number of directions. With c classes, fewer than c − 1 cannot tell them all apart.
    """

    facts = Facts(path=("n_components",))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")]
    }

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        most = max(1, min(shape.n_features, shape.n_cases // 2))
        return {"n_components": sorted({min(count, most) for count in (*_COUNTS, 2 * shape.n_classes)})}

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        Y = np.eye(len(self.classes_))[y]
        shares = Y.mean(axis=0)
        R, Q = pls_components(X, Y - shares, min(max(values), *X.shape))
        yield from ((R[:, :count] @ Q[:, :count].T, shares) for count in values)
