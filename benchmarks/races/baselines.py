"""Preprocessing and the linear baselines, against scikit-learn and the NumPy that a user would write."""

from functools import partial

import numpy as np
from race import Race, close, create, mostly_equal
from races.neighbors import blobs, fit_and_predict, one_case, predict, shipped, walks
from scipy.special import softmax

CS = [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]


def standardised(inputs):
    X, y, X_new = inputs()
    return (X - X.mean(axis=0)) / X.std(axis=0), y, (X_new - X.mean(axis=0)) / X.std(axis=0)


def scaled_within_classes(name):
    """The scaling under which scikit-learn's shrinkage is the same as ours."""
    X, y, X_new = shipped(name)
    residuals = np.vstack([X[y == label] - X[y == label].mean(axis=0) for label in np.unique(y)])
    return X / residuals.std(axis=0), y, X_new / residuals.std(axis=0)


def fit_and_transform(make, X, y, X_new):
    model = make()
    return lambda: model.fit(X).transform(X_new)


def transform(make, X, y, X_new):
    model = make().fit(X)
    return lambda: model.transform(X_new)


def races(name, ours, peer_name, peer, inputs, jobs=(fit_and_transform, transform), agree=close):
    """For each input: a fit followed by a batch, and one case with a fitted model."""
    for size, whole in inputs.items():
        for job, suffix, cases in zip(
            jobs, ("", ", one case"), (whole, partial(one_case, whole)), strict=True
        ):
            title = f"{name} {job.__name__.replace('_', ' ')}{suffix}, {size}"
            yield Race(title, cases, partial(job, ours), {peer_name: partial(job, peer)}, agree)


def sklearn_lda(**parameters):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    return LinearDiscriminantAnalysis(**parameters)


def sklearn_logistic(**parameters):
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=2000, **parameters)


def sklearn_pca(n_components):
    from sklearn.decomposition import PCA

    return PCA(n_components)


def nearly_equal(ours, theirs):
    """The same labels but for 10%: scikit-learn's solver stops short of the optimum."""
    return np.mean(np.asarray(ours) == np.asarray(theirs)) >= 0.9


def our_path(name, parameter, values, X, y, X_new):
    model, settings = create(name), [{parameter: value} for value in values]
    return lambda: np.unique(y)[model.path_scores(X, y, X_new, settings).argmax(axis=2)]


def warm_started_path(X, y, X_new):
    sklearn_logistic()

    def call():
        model = sklearn_logistic(warm_start=True)
        return [model.set_params(C=C).fit(X, y).predict(X_new) for C in CS]

    return call


def with_optimum(inputs, Cs):
    X, y, X_new = inputs()
    exact = (sklearn_logistic(C=C, solver="newton-cg", tol=1e-12).fit(X, y) for C in Cs)
    return X, y, X_new, Cs, np.array([model.predict_proba(X_new) for model in exact])


def near(probabilities, others):
    return np.abs(np.subtract(probabilities, others)).max() <= 0.02


def our_optimum(X, y, X_new, Cs, optimum):
    model, settings = create("logistic"), [{"C": C} for C in Cs]
    return lambda: softmax(model.path_scores(X, y, X_new, settings), axis=2)


def sklearn_optimum(solver, X, y, X_new, Cs, optimum):
    """With warm starts, at the loosest tolerance that comes near the optimum."""

    def call(tol):
        model = sklearn_logistic(solver=solver, tol=tol, warm_start=True)
        return [model.set_params(C=C).fit(X, y).predict_proba(X_new) for C in Cs]

    tolerances = [10.0**-power for power in range(4, 13)]
    return partial(call, next((tol for tol in tolerances if near(call(tol), optimum)), tolerances[-1]))


def mixed_frame(n_cases, n_numeric, n_text):
    import pandas as pd

    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=n_cases) for i in range(n_numeric)}
    columns |= {f"w{i}": pd.Categorical(rng.choice(list("abcdefgh"), n_cases)) for i in range(n_text)}
    frame = pd.DataFrame(columns)
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    return frame[::2], None, frame[1::2]


def sklearn_encoder():
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
        (
            make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot),
            make_column_selector(dtype_exclude="number"),
        ),
    )


class PerStep:
    """A scikit-learn transformer of tables, applied to every time step."""

    def __init__(self, name):
        from sklearn.preprocessing import StandardScaler

        self.model = StandardScaler() if name == "channel_scale" else sklearn_pca(0.9)

    def fit(self, X):
        self.model.fit(np.hstack(X).T)
        return self

    def transform(self, X):
        steps = self.model.transform(np.hstack(X).T).T
        if isinstance(X, list):
            return np.split(steps, np.cumsum([case.shape[1] for case in X[:-1]]), axis=1)
        return steps.reshape(len(steps), len(X), -1).swapaxes(0, 1)


class Resample:
    def fit(self, X):
        self.times = np.linspace(0, 1, sorted(case.shape[1] for case in X)[len(X) // 2])
        return self

    def transform(self, X):
        def row(case):
            own = np.linspace(0, 1, case.shape[1])
            return np.concatenate([np.interp(self.times, own, channel) for channel in case])

        return np.array([row(case) for case in X])


class Statistics:
    def fit(self, X):
        return self

    def transform(self, X):
        if isinstance(X, list):
            return np.concatenate([self.transform(case[None]) for case in X])
        mean, sd, time = X.mean(axis=2), X.std(axis=2), np.linspace(-0.5, 0.5, X.shape[2])
        z = (X - mean[..., None]) / np.where(sd > 0, sd, 1)[..., None]
        squares = z * z
        columns = [
            *np.percentile(X, [0, 25, 50, 75, 100], axis=2),
            *(mean, sd, (squares * z).mean(axis=2), (squares * squares).mean(axis=2)),
            *(X[..., 0], X[..., -1], X @ time / (time @ time), abs(np.diff(X)).mean(axis=2)),
            (z[..., 1:] * z[..., :-1]).sum(axis=2) / X.shape[2],
        ]
        return np.stack(columns, axis=2).reshape(len(X), -1)


def same_series(ours, theirs):
    return close(np.hstack(ours), np.hstack(theirs))


TALL = {
    "leaf": partial(standardised, partial(shipped, "leaf")),
    "40,000 x 50": partial(blobs, 40_000, 50, 5),
    "4,000 x 20, 100 classes": partial(blobs, 4000, 20, 100),
}
WIDE = {
    "yale": partial(standardised, partial(shipped, "yale")),
    "400 x 10,000": partial(blobs, 400, 10_000, 5),
}
SQUARE = {"3,000 x 1,000": partial(blobs, 3000, 1000, 5)}
FRAMES = {
    "340 x 7": partial(mixed_frame, 340, 4, 3),
    "50,000 x 20": partial(mixed_frame, 50_000, 10, 10),
    "200 x 2,000": partial(mixed_frame, 200, 1995, 5),
}
UNEQUAL = {name: partial(shipped, name) for name in ("japanese_vowels", "icub")}
SERIES = UNEQUAL | {
    "lp5": partial(shipped, "lp5"),
    "4,000 x 24 x 50": partial(walks, 4000, 24, 50),
    "100 x 3 x 20,000": partial(walks, 100, 3, 20_000),
}
CLASSIFY = fit_and_predict, predict

RACES = [
    *races(
        "shrunk lda",
        partial(create, "lda", shrinkage=0.5),
        "scikit-learn",
        partial(sklearn_lda, solver="lsqr", shrinkage=0.5),
        {"yale": partial(scaled_within_classes, "yale")},
        CLASSIFY,
        mostly_equal,
    ),
    *races(
        "lda",
        partial(create, "lda", shrinkage=0.0),
        "scikit-learn",
        partial(sklearn_lda, solver="lsqr"),
        TALL | SQUARE,
        CLASSIFY,
        mostly_equal,
    ),
    *races(
        "logistic",
        partial(create, "logistic"),
        "scikit-learn",
        sklearn_logistic,
        TALL | WIDE | SQUARE,
        CLASSIFY,
        nearly_equal,
    ),
    *(
        Race(
            f"logistic along 7 values of C, {size}",
            inputs,
            partial(our_path, "logistic", "C", CS),
            {"scikit-learn, warm start": warm_started_path},
            nearly_equal,
        )
        for size, inputs in (TALL | WIDE).items()
    ),
    *(
        Race(
            f"logistic to its optimum, {values}, {size}",
            partial(with_optimum, inputs, Cs),
            our_optimum,
            {
                f"scikit-learn, {solver}": partial(sklearn_optimum, solver)
                for solver in ("lbfgs", "newton-cg")
            },
            near,
        )
        for size, inputs in (TALL | WIDE | SQUARE).items()
        for values, Cs in {"C = 1": [1.0], "7 values of C": CS}.items()
    ),
    *races("pca", partial(create, "pca"), "scikit-learn", partial(sklearn_pca, 0.95), TALL | WIDE | SQUARE),
    *races("encode", partial(create, "encode"), "scikit-learn", sklearn_encoder, FRAMES),
    *races("flatten", partial(create, "flatten"), "NumPy", Resample, UNEQUAL),
    *races("channel_stats", partial(create, "channel_stats"), "NumPy", Statistics, SERIES),
    *(
        race
        for name in ("channel_scale", "channel_pca")
        for race in races(
            name, partial(create, name), "scikit-learn", partial(PerStep, name), SERIES, agree=same_series
        )
    ),
]
