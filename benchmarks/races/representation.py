"""The polar maps and the representation classifiers.

SPAMS and scikit-learn solve the lasso. No package has the classifiers, so their peers are NumPy scripts.
"""

from functools import partial

import numpy as np
from race import Race, create, data_folder, mostly_equal
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.linear_model import lars_path_gram
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.preprocessing import minmax_scale, normalize

LAMS = np.logspace(1, -5, 20).tolist()
SHAPES = {  # Cases, features and classes.
    "2,000 x 50": (2_000, 50, 5),
    "20,000 x 50": (20_000, 50, 5),
    "200 classes": (2_000, 100, 200),
    "300 x 10,000": (300, 10_000, 4),
}


def table(name):
    """Rows of unit length, without the duplicates on which SPAMS and LARS miss the optimum."""
    import classlab

    if name in SHAPES:
        n, d, k = SHAPES[name]
        X, y = make_classification(n, d, n_informative=20, n_redundant=0, n_classes=k, random_state=0)
    else:
        data = classlab.load(data_folder() / "segment/segment.arff" if name == "segment" else name)
        X, y = np.asarray(data.X, dtype=np.float64), data.y
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    return normalize(minmax_scale(X[distinct])), y[distinct].astype(str)


def split(name, n_test=None):
    X, y = table(name)
    A, Y, y, _ = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    return A, y, Y[:n_test]


def ridge_projection(A, lam):
    """P with x = Py, solved in the smaller dimension."""
    n, d = A.shape
    if n > d:
        return A @ np.linalg.inv(A.T @ A + lam * np.eye(d))
    return np.linalg.inv(A @ A.T + lam * np.eye(n)) @ A


class Script(ClassifierMixin, BaseEstimator):
    def __init__(self, lam=0.01):
        self.lam = lam

    def fit(self, A, y):
        order = y.argsort(kind="stable")
        self.classes_, starts, counts = np.unique(y[order], return_index=True, return_counts=True)
        self.A, self.members = A[order], [slice(s, s + n) for s, n in zip(starts, counts, strict=True)]
        self.prepare(self.A)
        return self

    def predict(self, Y):
        return self.classes_[np.argmin(self.misfits(Y), axis=0)]

    def residuals(self, Y, codes):
        return np.array([np.linalg.norm(Y - codes[:, i] @ self.A[i], axis=1) for i in self.members])

    def shares(self, codes):
        return np.array([np.linalg.norm(codes[:, i], axis=1) for i in self.members])


class NumpyCRC(Script):
    def prepare(self, A):
        self.P = ridge_projection(A, self.lam)

    def misfits(self, Y):
        codes = Y @ self.P.T
        return self.residuals(Y, codes) / self.shares(codes)


class NumpyKCRC(Script):
    def prepare(self, A):
        self.gamma = 0.5 / A.var(axis=0).sum()
        self.G = rbf_kernel(A, gamma=self.gamma)
        self.factor = cho_factor(self.G + self.lam * np.eye(len(A)), check_finite=False)

    def misfits(self, Y):
        B = rbf_kernel(Y, self.A, gamma=self.gamma)
        codes = cho_solve(self.factor, B.T, check_finite=False).T
        squares = [
            1 + ((codes[:, i] @ self.G[i, i] - 2 * B[:, i]) * codes[:, i]).sum(1) for i in self.members
        ]
        return np.sqrt(squares) / self.shares(codes)


class NumpyLRC(Script):
    def prepare(self, A):
        self.P = np.concatenate([ridge_projection(A[i], self.lam) for i in self.members])

    def misfits(self, Y):
        return self.residuals(Y, Y @ self.P.T)


class NumpyProCRC(Script):
    def prepare(self, A):
        G, K = A @ A.T, len(self.members)
        system = (1 + 0.1 * (K - 2) / K) * G + self.lam * np.eye(len(A))
        for i in self.members:
            system[i, i] += 0.1 / K * G[i, i]
        self.P = cho_solve(cho_factor(system, check_finite=False), A, check_finite=False)

    def misfits(self, Y):
        codes = Y @ self.P.T
        return self.residuals(codes @ self.A, codes)


class SpamsSRC(Script):
    def prepare(self, A):
        pass

    def misfits(self, Y):
        return self.residuals(Y, spams_codes(self.A, None, Y, self.lam)())


class ScipyNRC(Script):
    def prepare(self, A):
        self.columns = np.ascontiguousarray(A.T)

    def misfits(self, Y):
        return self.residuals(Y, np.array([nnls(self.columns, case)[0] for case in Y]))


def fit(make, A, y, Y):
    model = make()
    return lambda: model.fit(A, y).classes_


def predict(make, A, y, Y):
    model = make().fit(A, y)
    return lambda: model.predict(Y)


def fit_and_predict(make, A, y, Y):
    model = make()
    return lambda: model.fit(A, y).predict(Y)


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


def our_map(name, X):
    step = create(name).fit(X)
    return lambda: step.transform(X)


def numpy_map(name, X):
    def transform():
        angles = np.pi * np.clip(X, 0, 1)
        cos, sin = np.cos(angles), np.sin(angles)
        return np.hstack([cos, sin] if name == "euler" else [sin * cos, sin * sin, cos])

    return transform


def uniform(shape):
    return (np.random.default_rng(0).random(shape),)


def classifier_races(title, ours, peers, data, whole):
    """A fit with a batch of predictions, and one prediction alone; or, unless `whole`, all three apart."""
    jobs = (
        [("fit and predict", fit_and_predict, 200)]
        if whole
        else [("fit", fit, 1), ("predict", predict, None)]
    )
    return [
        Race(
            f"{title} {job}, {name}",
            partial(split, name, n_test),
            partial(work, ours),
            {peer: partial(work, make) for peer, make in peers.items()},
            mostly_equal,
        )
        for name in data
        for job, work, n_test in [*jobs, ("one case", predict, 1)]
    ]


USUAL = ("leaf", "yale", "200 classes")
RACES = [
    *(
        Race(
            f"SRC codes, {name}, λ = {lam}",
            partial(split, name),
            partial(our_codes, lam=lam),
            {"SPAMS": partial(spams_codes, lam=lam), "LARS": partial(lars_codes, lam=lam)},
            same_codes,
            target=3,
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
    *(
        Race(
            f"{name} map, {shape[0]:,} x {shape[1]:,}",
            partial(uniform, shape),
            partial(our_map, name),
            {"NumPy": partial(numpy_map, name)},
        )
        for name in ("euler", "spherical")
        for shape in ((1, 14), (340, 14), (20_000, 50))
    ),
    *classifier_races(
        "crc", partial(create, "crc"), {"NumPy": NumpyCRC}, (*USUAL, "20,000 x 50", "300 x 10,000"), False
    ),
    *classifier_races("lrc", partial(create, "lrc"), {"NumPy": NumpyLRC}, (*USUAL, "20,000 x 50"), False),
    *classifier_races(
        "procrc", partial(create, "procrc"), {"NumPy": NumpyProCRC}, (*USUAL, "2,000 x 50"), False
    ),
    *classifier_races(
        "RBF crc", partial(create, "crc", kernel="rbf"), {"NumPy": NumpyKCRC}, ("leaf", "2,000 x 50"), False
    ),
    *classifier_races(
        "src", partial(create, "src", lam=0.01), {"SPAMS": SpamsSRC}, (*USUAL, "20,000 x 50"), True
    ),
    *classifier_races("nrc", partial(create, "nrc"), {"SciPy nnls": ScipyNRC}, (*USUAL, "20,000 x 50"), True),
]
