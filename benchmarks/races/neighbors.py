"""DTW matrices and nearest neighbours, against aeon, dtaidistance and tslearn."""

from functools import partial

import numpy as np
from race import Race, create, mostly_equal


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


def by_step(X):
    """The (n_times, n_channels) layout of dtaidistance and tslearn."""
    return [np.ascontiguousarray(case.T) for case in X]


def our_matrix(X, y, X_new, window):
    distance = create("dtw", window=window)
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
    return Race(f"DTW matrix, {name}", inputs, partial(our_matrix, window=window), named, target=5)


def dtw_nearest(name, inputs, window=1.0):
    ours = partial(our_knn, distance={"dtw": {"window": window}})
    peers = {
        "aeon": partial(aeon_knn, window=window),
        "dtaidistance": partial(dtaidistance_knn, window=window),
    }
    return Race(f"DTW 1-NN, {name}", inputs, ours, peers, mostly_equal, target=3)


SERIES = {
    name: partial(shipped, name)
    for name in ("racket_sports", "basic_motions", "japanese_vowels", "natops", "icub", "lp5")
}
LONG = {
    "20 x 1 x 1,500": partial(walks, 20, 1, 1500),
    "60 x 200 x 40": partial(walks, 60, 200, 40),
    "3,000 x 2 x 12": partial(walks, 3000, 2, 12),
}
BANDED = "200 x 1 x 300, window 0.1", partial(walks, 200, 1, 300), 0.1

RACES = [
    *(dtw_matrix(*row, peers=(aeon_matrix, dtaidistance_matrix, tslearn_matrix)) for row in SERIES.items()),
    *(dtw_matrix(*row) for row in (*LONG.items(), BANDED)),
    *(dtw_nearest(*row) for row in (*SERIES.items(), *LONG.items(), BANDED)),
]
