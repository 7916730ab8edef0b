"""`explain`'s shuffles, against scikit-learn's `permutation_importance` on the same fitted model and rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from race import Race


def table(n_cases: int, n_features: int, model: str) -> tuple[Any, ...]:
    """The last fifth of the cases is held out, as in one split of a study."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_cases, n_features))
    y = (X[:, :4] @ [3, 2, 1, 1] + random.logistic(size=n_cases) > 0).astype(int)
    return X, y, 4 * n_cases // 5, model


def fitted(X: Any, y: Any, model: str) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    return (RandomForestClassifier(random_state=0) if model == "forest" else LogisticRegression()).fit(X, y)


def n_shuffles(n_tested: int) -> int:
    """What `explain` takes for this many held-out cases."""
    return min(10, -(-3000 // n_tested))


def ours(X: Any, y: Any, n_train: int, model: str) -> Callable[[], Any]:
    from classlab.analysis.design import Design
    from classlab.analysis.importance.bundles import bundles_of
    from classlab.analysis.importance.explaining import Inquiry
    from classlab.contract import Dataset, Split
    from classlab.store.stored import Block

    predict, names = fitted(X[:n_train], y[:n_train], model).predict_proba, tuple(map(str, range(X.shape[1])))
    split = Split(np.arange(n_train), np.arange(n_train, len(y)))

    def explain() -> Any:
        data = Dataset(X, y.astype(str), names)
        inquiry = Inquiry(Design(Block("table", 0.8, [split], [], "fixed"), data), bundles_of(data))
        assert inquiry.n_shuffles == n_shuffles(len(split.test))
        rows = inquiry.explanation([inquiry.examine(predict, split, is_linear=False)]).importances
        return np.array([row["importance"] for row in sorted(rows, key=lambda row: int(row["names"][0]))])

    return explain


def theirs(X: Any, y: Any, n_train: int, model: str) -> Callable[[], Any]:
    from sklearn.inspection import permutation_importance

    held_out = fitted(X[:n_train], y[:n_train], model), X[n_train:], y[n_train:]
    options = {"scoring": "neg_brier_score", "n_repeats": n_shuffles(len(y) - n_train), "random_state": 0}
    return lambda: permutation_importance(*held_out, **options).importances_mean


RACES = [
    Race(
        f"permutation importance, {model}, {n_cases:,} x {n_features}",
        partial(table, n_cases, n_features, model),
        ours,
        {"permutation_importance": theirs},
        agree=partial(np.allclose, rtol=0.2, atol=0.02),  # The two draw different shuffles.
    )
    for n_cases, n_features in ((300, 30), (5000, 30))
    for model in ("logistic", "forest")
]
