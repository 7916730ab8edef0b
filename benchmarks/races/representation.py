"""SRC's codes beside SPAMS and LARS, and CRC's tuning beside `GridSearchCV` over a NumPy script."""

from functools import partial

import numpy as np
from race import Race, create
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import lars_path_gram
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.preprocessing import minmax_scale, normalize

LAMS = np.logspace(1, -5, 20).tolist()


def table(name):
    """Rows of unit length, without the duplicates on which SPAMS and LARS miss the optimum."""
    import classlab

    data = classlab.load(name)
    X, y = np.asarray(data.X, dtype=np.float64), data.y
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    return normalize(minmax_scale(X[distinct])), y[distinct].astype(str)


def split(name):
    X, y = table(name)
    A, Y, y, _ = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    return A, y, Y


def ridge_projection(A, lam):
    """P with x = Py, solved in the smaller dimension."""
    n, d = A.shape
    if n > d:
        return A @ np.linalg.inv(A.T @ A + lam * np.eye(d))
    return np.linalg.inv(A @ A.T + lam * np.eye(n)) @ A


class NumpyCRC(ClassifierMixin, BaseEstimator):
    def __init__(self, lam=0.01):
        self.lam = lam

    def fit(self, A, y):
        order = y.argsort(kind="stable")
        self.classes_, starts, counts = np.unique(y[order], return_index=True, return_counts=True)
        self.A, self.members = A[order], [slice(s, s + n) for s, n in zip(starts, counts, strict=True)]
        self.P = ridge_projection(self.A, self.lam)
        return self

    def predict(self, Y):
        codes, norm = Y @ self.P.T, partial(np.linalg.norm, axis=1)
        misfits = [norm(Y - codes[:, i] @ self.A[i]) / norm(codes[:, i]) for i in self.members]
        return self.classes_[np.argmin(misfits, axis=0)]


def our_codes(A, y, Y, lam):
    model = create("src", lam=lam)
    return lambda: model.fit(A, y).encode(Y)


def spams_codes(A, y, Y, lam):
    import spams

    return lambda: spams.lasso(Y.T, D=A.T, lambda1=lam, mode=2, numThreads=1).T.toarray()


def lars_codes(A, y, Y, lam):
    def codes():
        """Scaled up, since LARS stops within single precision of its penalty."""
        d = A.shape[1]
        options = {"n_samples": d, "alpha_min": 1e4 * lam / d, "method": "lasso", "return_path": False}
        gram = A @ A.T
        return np.array([lars_path_gram(b, gram, **options)[2] for b in 1e4 * Y @ A.T]) / 1e4

    return codes


def same_codes(ours, theirs):
    return np.mean(np.abs(ours - theirs).max(axis=1) < 1e-4) >= 0.99


def with_folds(name):
    X, y = table(name)
    return X, y, list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))


def our_tuning(X, y, folds):
    import classlab

    return lambda: classlab.method({"crc": {"lam": {"tune": LAMS}}}, cv=folds).fit(X, y).tuned_["crc.lam"]


def grid_search(X, y, folds):
    return lambda: GridSearchCV(NumpyCRC(), {"lam": LAMS}, cv=folds).fit(X, y).best_params_["lam"]


RACES = [
    *(
        Race(
            f"SRC codes, {name}, λ = {lam}",
            partial(split, name),
            partial(our_codes, lam=lam),
            {"SPAMS": partial(spams_codes, lam=lam), "LARS": partial(lars_codes, lam=lam)},
            same_codes,
            target=2 if (name, lam) == ("yale", 0.01) else 3,  # There BLAS takes most of both times.
            targets={"LARS": 50},
        )
        for name in ("leaf", "yale", "segment")
        for lam in (0.001, 0.01)
    ),
    *(
        Race(
            f"CRC tuning, 20 λ x 5 folds, {name}",
            partial(with_folds, name),
            our_tuning,
            {"GridSearchCV": grid_search},
            target=10,
        )
        for name in ("leaf", "yale")
    ),
]
