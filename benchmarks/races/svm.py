"""Multi-class SVMs against scikit-learn's `SVC`, whose solver they share. A lone fit can only match it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from race import Race, create, mostly_equal

GRID = {"C": [0.01, 0.1, 1, 10, 100, 1000, 10_000], "gamma": [0.0001, 0.001, 0.01, 0.1, 1, 10, 100]}


def shipped(name: str) -> tuple[Any, ...]:
    from sklearn.preprocessing import minmax_scale

    import classlab

    data = classlab.load(name)
    return minmax_scale(data.X), data.y


def blobs(n_cases: int, n_features: int, n_classes: int, spread: float) -> tuple[Any, ...]:
    rng, codes = np.random.default_rng(0), np.arange(n_cases) % n_classes
    return np.abs(rng.normal(rng.random((n_classes, n_features))[codes], spread)), codes.astype(str)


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


def ours(strategy: str, kernel: str) -> Any:

    return create("svm", strategy=strategy, kernel=kernel, C=10, gamma=1 if kernel == "chi2" else "scale")


def svc(strategy: str, kernel: str) -> Any:
    from sklearn.metrics.pairwise import chi2_kernel
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    binary = SVC(C=10, kernel=chi2_kernel if kernel == "chi2" else kernel, break_ties=True)
    if strategy in ("chain", "tree"):
        return TreeOfSVCs(strategy)
    return {"ovo": binary, "ovr": OneVsRestClassifier(binary), "dag": DagOfSVCs()}[strategy]


class TreeOfSVCs:
    """The chain or tree that a user would write: a case meets only the machines on its way."""

    def __init__(self, strategy: str, gamma: float | None = None) -> None:
        self.strategy, self.gamma = strategy, gamma

    def fit(self, X: Any, y: Any) -> Any:
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import cdist
        from sklearn.svm import SVC

        self.classes, gamma = np.unique(y), self.gamma or 1 / (X.shape[1] * X.var())
        if len(self.classes) > 1:
            centroids = np.array([X[y == label].mean(axis=0) for label in self.classes])
            if self.strategy == "chain":
                right = y == self.classes[cdist(centroids, centroids).sum(axis=1).argmax()]
            else:
                right = np.isin(y, self.classes[fcluster(linkage(centroids, "ward"), 2, "maxclust") == 1])
            self.machine = SVC(C=10, gamma=gamma).fit(X, right)
            self.children = [TreeOfSVCs(self.strategy, gamma).fit(X[s], y[s]) for s in (~right, right)]
        return self

    def predict(self, X: Any) -> Any:
        labels = np.full(len(X), self.classes[0], dtype=self.classes.dtype)
        if len(self.classes) > 1 and len(X):
            right = self.machine.predict(X)
            for child, side in zip(self.children, (~right, right), strict=True):
                labels[side] = child.predict(X[side])
        return labels


class DagOfSVCs:
    """The decision DAG over one `SVC`'s pairwise margins."""

    def fit(self, X: Any, y: Any) -> Any:
        from sklearn.svm import SVC

        self.machines = SVC(C=10, decision_function_shape="ovo").fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        margins, n = self.machines.decision_function(X), len(self.machines.classes_)
        first = np.zeros(len(X), dtype=int)
        for gap in range(n - 1, 0, -1):
            first += margins[np.arange(len(X)), first * (2 * n - first - 1) // 2 + gap - 1] < 0
        return self.machines.classes_[first]


def fitting(make: Callable[[], Any], X: Any, y: Any) -> Callable[[], Any]:
    model = make()
    # One prediction for each of a few cases is the answer to compare.
    return lambda: model.fit(X, y).predict(X[:: len(X) // 5])


def predicting(make: Callable[[], Any], n_new: int, X: Any, y: Any) -> Callable[[], Any]:
    model = make().fit(X, y)
    new = X[:n_new]
    return lambda: model.predict(new)


def races(name: str, inputs: Callable[[], Any], strategy: str = "ovo", kernel: str = "rbf") -> list[Race]:
    mine, theirs = partial(ours, strategy, kernel), partial(svc, strategy, kernel)
    name = f"svm {strategy} {kernel}, {name}"
    # LIBSVM does the work of a fit on both sides, and scikit-learn that of the χ² kernel.
    jobs = [("fit", fitting, (), 1), ("predict 1", predicting, (1,), 2)]
    jobs.append(("predict up to 1,000", predicting, (1000,), 1 if kernel == "chi2" else 2))
    return [
        Race(
            f"{name}: {work}",
            inputs,
            partial(job, mine, *n),
            {"SVC": partial(job, theirs, *n)},
            mostly_equal,
            goal,
        )
        for work, job, n, goal in jobs
    ]


LEAF, SEGMENT = partial(shipped, "leaf"), partial(shipped, "segment")
RACES = [
    *(
        Race(
            f"svm tuning, 7 C x 7 γ x 5 folds, {name}",
            partial(with_folds, name),
            our_tuning,
            {"GridSearchCV": grid_search},
            agree=as_good,
        )
        for name in ("leaf", "segment")
    ),
    *(race for strategy in ("ovo", "chain", "tree", "dag", "ovr") for race in races("leaf", LEAF, strategy)),
    *(race for kernel in ("linear", "poly", "chi2") for race in races("leaf", LEAF, kernel=kernel)),
    *races("segment", SEGMENT),
    *races("segment", SEGMENT, "chain"),
    *races("wide, 300 x 10,000", partial(blobs, 300, 10_000, 5, 3.0)),
    *races("100 classes, 2,000 x 20", partial(blobs, 2000, 20, 100, 0.25)),
    *races("well apart, 4,000 x 5", partial(blobs, 4000, 5, 3, 0.05)),
    *races("tall, 20,000 x 19", partial(blobs, 20_000, 19, 7, 0.25)),
]
