"""DTW, the plain distances and k-NN, against aeon, dtaidistance, tslearn, SciPy and scikit-learn."""

from functools import partial

import numpy as np
from race import Race, create, mostly_equal

KS = [1, 3, 5, 7, 11, 15, 21]


def halves(X, y):
    return X[::2], y[::2], X[1::2]


def shipped(name):
    import classlab

    data = classlab.load(name)
    return halves(data.X, data.y)


def walks(n_cases, n_channels, n_times):
    rng = np.random.default_rng(0)
    return halves(
        rng.normal(size=(n_cases, n_channels, n_times)).cumsum(axis=2), rng.integers(4, size=n_cases)
    )


def blobs(n_cases, n_features, n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n_cases)
    return halves(rng.normal(size=(n_classes, n_features))[y] + rng.normal(size=(n_cases, n_features)), y)


def one_case(inputs):
    X, y, X_new = inputs()
    return X, y, X_new[:1]


def by_step(X):
    """The (n_times, n_channels) layout of dtaidistance and tslearn."""
    return [np.ascontiguousarray(case.T) for case in X]


def our_matrix(name, X, y, X_new, **parameters):
    distance = create(name, **parameters)
    return lambda: distance.pairwise(X_new, X)


def aeon_matrix(X, y, X_new, window):
    from aeon.distances import dtw_pairwise_distance

    return lambda: dtw_pairwise_distance(X_new, X, window=window)


def dtaidistance_matrix(X, y, X_new, window):
    from dtaidistance import dtw, dtw_ndim

    cases, n = by_step(X_new) + by_step(X), len(X_new)
    options = {"block": ((0, n), (n, len(cases))), "compact": True, "parallel": False}
    if window < 1:
        options["window"] = int(window * len(cases[0])) + 1
    if len(X[0]) == 1:
        cases = [case.ravel() for case in cases]
    module = dtw if len(X[0]) == 1 else dtw_ndim
    return lambda: np.reshape(module.distance_matrix_fast(cases, **options), (n, -1)) ** 2


def tslearn_matrix(X, y, X_new, window):
    from tslearn.metrics import cdist_dtw
    from tslearn.utils import to_time_series_dataset

    A, B = to_time_series_dataset(by_step(X_new)), to_time_series_dataset(by_step(X))
    band = {"sakoe_chiba_radius": int(window * A.shape[1])} if window < 1 else {}
    return lambda: cdist_dtw(A, B, **band) ** 2


def our_knn(X, y, X_new, **parameters):
    model = create("knn", **parameters).fit(X, y)
    return lambda: model.predict(X_new)


def aeon_knn(X, y, X_new, window):
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    model = KNeighborsTimeSeriesClassifier(distance="dtw", distance_params={"window": window}).fit(X, y)
    return lambda: model.predict(X_new)


def dtaidistance_knn(X, y, X_new, window):
    from dtaidistance import dtw_cc

    references, queries = by_step(X), by_step(X_new)
    band = int(window * len(references[0])) + 1 if window < 1 else 0
    distance = dtw_cc.distance_ndim
    if len(X[0]) == 1:
        distance = dtw_cc.distance
        references, queries = [r.ravel() for r in references], [q.ravel() for q in queries]

    def label(query):
        least, best = np.inf, 0
        for position, reference in enumerate(references):
            found = distance(query, reference, window=band, max_dist=least if position else 0)
            if found < least:
                least, best = found, position
        return y[best]

    return lambda: [label(query) for query in queries]


def dtw_matrix(name, inputs, window=1.0, peers=(aeon_matrix, dtaidistance_matrix)):
    named = {peer.__name__.split("_")[0]: partial(peer, window=window) for peer in peers}
    return Race(f"DTW matrix, {name}", inputs, partial(our_matrix, "dtw", window=window), named, target=5)


def dtw_nearest(name, inputs, window=1.0):
    ours = partial(our_knn, distance={"dtw": {"window": window}})
    peers = {
        "aeon": partial(aeon_knn, window=window),
        "dtaidistance": partial(dtaidistance_knn, window=window),
    }
    return Race(f"DTW 1-NN, {name}", inputs, ours, peers, mostly_equal, target=3)


def scipy_matrix(metric, X, y, X_new):
    from scipy.spatial.distance import cdist

    return lambda: cdist(X_new, X, metric)


def sklearn_matrix(metric, X, y, X_new):
    from sklearn.metrics import pairwise_distances

    return lambda: pairwise_distances(X_new, X, metric)


def plain_matrix(metric, name, inputs):
    peers = {"SciPy": partial(scipy_matrix, metric), "scikit-learn": partial(sklearn_matrix, metric)}
    return Race(f"{metric} matrix, {name}", inputs, partial(our_matrix, metric), peers)


def our_classifier(metric):
    return create("knn", k=5, distance=metric, weights="distance")


def sklearn_classifier(metric, algorithm="auto"):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(5, metric=metric, weights="distance", algorithm=algorithm)


def fit_and_predict(make, X, y, X_new):
    model = make()
    return lambda: model.fit(X, y).predict(X_new)


def predict(make, X, y, X_new):
    model = make().fit(X, y)
    return lambda: model.predict(X_new)


def table_knn(job, name, inputs, metric="euclidean"):
    peers = {
        "scikit-learn": partial(job, partial(sklearn_classifier, metric)),
        "scikit-learn, brute": partial(job, partial(sklearn_classifier, metric, "brute")),
    }
    ours = partial(job, partial(our_classifier, metric))
    return Race(f"{metric} 5-NN {job.__name__.replace('_', ' ')}, {name}", inputs, ours, peers, mostly_equal)


def our_path(X, y, X_new):
    model, settings = our_classifier("euclidean"), [{"k": k} for k in KS]
    return lambda: np.unique(y)[model.path_scores(X, y, X_new, settings).argmax(axis=2)]


def sklearn_path(X, y, X_new):
    model = sklearn_classifier("euclidean")
    return lambda: (
        [model.fit(X, y).set_params(n_neighbors=KS[0]).predict(X_new)]
        + [model.set_params(n_neighbors=k).predict(X_new) for k in KS[1:]]
    )


SERIES = {
    name: partial(shipped, name)
    for name in ("racket_sports", "basic_motions", "japanese_vowels", "natops", "icub", "lp5")
}
LONG = {
    "20 x 1 x 1,500": partial(walks, 20, 1, 1500),
    "60 x 200 x 40": partial(walks, 60, 200, 40),
    "3,000 x 2 x 12": partial(walks, 3000, 2, 12),
}
TABLES = {
    "leaf": partial(shipped, "leaf"),
    "yale": partial(shipped, "yale"),
    "400 x 10,000": partial(blobs, 400, 10_000, 5),
    "4,000 x 20, 200 classes": partial(blobs, 4000, 20, 200),
}
TALL = {"20,000 x 50": partial(blobs, 20_000, 50, 5), "40,000 x 3": partial(blobs, 40_000, 3, 5)}
BANDED = "200 x 1 x 300, window 0.1", partial(walks, 200, 1, 300), 0.1

RACES = [
    *(dtw_matrix(*row, peers=(aeon_matrix, dtaidistance_matrix, tslearn_matrix)) for row in SERIES.items()),
    *(dtw_matrix(*row) for row in (*LONG.items(), BANDED)),
    *(dtw_nearest(*row) for row in (*SERIES.items(), *LONG.items(), BANDED)),
    *(dtw_nearest(f"one case, {name}", partial(one_case, SERIES[name])) for name in ("natops", "lp5")),
    *(plain_matrix(metric, *row) for metric in ("euclidean", "cosine") for row in TABLES.items()),
    *(table_knn(fit_and_predict, *row) for row in (TABLES | TALL).items()),
    *(table_knn(fit_and_predict, *row, "cosine") for row in TABLES.items()),
    *(table_knn(predict, f"one case, {name}", partial(one_case, f)) for name, f in (TABLES | TALL).items()),
    Race(
        "k-NN along 7 values of k, leaf",
        TABLES["leaf"],
        our_path,
        {"scikit-learn": sklearn_path},
        mostly_equal,
    ),
]
