"""Tuning an SVM, against `GridSearchCV` over scikit-learn's `SVC`, whose solver we share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from race import Race

GRID = {"C": [0.01, 0.1, 1, 10, 100, 1000, 10_000], "gamma": [0.0001, 0.001, 0.01, 0.1, 1, 10, 100]}


def shipped(name: str) -> tuple[Any, ...]:
    from sklearn.preprocessing import minmax_scale

    import classlab

    data = classlab.load(name)
    return minmax_scale(data.X), data.y


def with_folds(name: str) -> tuple[Any, ...]:
    from sklearn.model_selection import StratifiedKFold

    X, y = shipped(name)
    return X, y, list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))


def our_tuning(X: Any, y: Any, folds: Any) -> Callable[[], Any]:
    import classlab

    steps = {"svm": {name: {"tune": values} for name, values in GRID.items()}}

    def tune() -> Any:
        tuned = classlab.method(steps, cv=folds).fit(X, y).tuned_
        return {name: tuned[f"svm.{name}"] for name in GRID}

    return tune


def grid_search(X: Any, y: Any, folds: Any) -> Callable[[], Any]:
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC

    return lambda: GridSearchCV(SVC(), GRID, cv=folds).fit(X, y).cv_results_


def as_good(ours: Any, theirs: Any) -> bool:
    """Our choice is within two cases in a thousand of their best: the two break tied votes differently."""
    scores = theirs["mean_test_score"]
    return bool(scores[theirs["params"].index(ours)] >= scores.max() - 0.002)


RACES = [
    Race(
        f"svm tuning, 7 C x 7 γ x 5 folds, {name}",
        partial(with_folds, name),
        our_tuning,
        {"GridSearchCV": grid_search},
        agree=as_good,
    )
    for name in ("leaf", "segment")
]
