"""LDS fits, Martin distances and the bag of systems, beside the NumPy that a user would write."""

from functools import partial

import numpy as np
from race import Race, create, mostly_equal


def walks(n, n_channels, length, seed=0):
    return np.random.default_rng(seed).normal(size=(n, n_channels, length)).cumsum(axis=2)


def random_systems(n, n_channels, order, seed=0):
    """At the radius that `lds` caps at, where our iteration is at its longest."""
    random = np.random.default_rng(seed)
    A = random.normal(size=(n, order, order))
    A *= 0.9 / np.abs(np.linalg.eigvals(A)).max(axis=1)[:, None, None]
    return A, np.linalg.qr(random.normal(size=(n, n_channels, order))).Q


def hums(n, n_channels, length, n_classes):
    """Noisy oscillations whose frequency gives the class: training series, their labels, and as many new."""
    random = np.random.default_rng(0)
    y = np.arange(2 * n) % n_classes
    phases = np.linspace(0.3, 2.5, n_classes)[y, None] * np.arange(length) + random.uniform(0, 7, (2 * n, 1))
    X = random.normal(size=(n_channels, 2)) @ np.stack([np.sin(phases), np.cos(phases)], axis=1)
    X += random.normal(scale=0.3, size=X.shape)
    return X[:n], y[:n].astype(str), X[n:]


def shipped(name):
    import classlab

    data = classlab.load(name)
    return data.X[::2], data.y[::2], data.X[1::2]


# The peers.


def numpy_lds(Y, order):
    """Of one series, or of a batch."""
    U, singular, Vt = np.linalg.svd(Y, full_matrices=False)
    X = singular[..., :order, None] * Vt[..., :order, :]
    A = X[..., 1:] @ np.linalg.pinv(X[..., :-1], rtol=1e-10)
    radius = np.abs(np.linalg.eigvals(A)).max(axis=-1)
    return A * (0.9 / np.maximum(radius, 0.9))[..., None, None], U[..., :order]


def looped_lds(X, order):
    return tuple(np.stack(part) for part in zip(*(numpy_lds(Y, order) for Y in X), strict=True))


def log_det_gramians(A1, C1, A2, C2):
    """log |det P| for A₁ᵀPA₂ − P = −C₁ᵀC₂, by Kronecker solves. The arguments broadcast."""
    order = A1.shape[-1]
    kronecker = (A1.mT[..., :, None, :, None] * A2.mT[..., None, :, None, :]).reshape(-1, order**2, order**2)
    P = np.linalg.solve(np.eye(order**2) - kronecker, (C1.mT @ C2).reshape(-1, order**2, 1))
    return np.linalg.slogdet(P.reshape(-1, order, order))[1]


def with_own_terms(A, C):
    return A, C, log_det_gramians(A, C, A, C)


def numpy_martin(first, second=None):
    """Squared distances between the results of `with_own_terms`, a row at a time; a triangle will do."""
    A, C, own = first if second is None else second
    squared = np.zeros((len(first[0]), len(A)))
    for row, (a, c, term) in enumerate(zip(*first, strict=True)):
        rest = slice(row + 1 if second is None else 0, None)
        squared[row, rest] = term + own[rest] - 2 * log_det_gramians(a, c, A[rest], C[rest])
    return np.maximum(squared + squared.T if second is None else squared, 0)


def numpy_windows(X, window, order):
    view = np.lib.stride_tricks.sliding_window_view
    cut = [view(Y, window, axis=1)[:, :: window // 4].swapaxes(0, 1) for Y in X]
    cases = np.repeat(np.arange(len(X)), [len(windows) for windows in cut])
    return cases, with_own_terms(*numpy_lds(np.concatenate(cut), order))


def numpy_histograms(cases, systems, words):
    counts = np.zeros((cases[-1] + 1, len(words[0])))
    np.add.at(counts, (cases, numpy_martin(words, systems).argmin(axis=0)), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def numpy_bag(X, y, window, order, n_words):
    """Fits, and returns the function that predicts. It draws the same sample and first medoids as ours."""
    from kmedoids import fasterpam
    from sklearn.metrics.pairwise import chi2_kernel
    from sklearn.svm import SVC

    cases, systems = numpy_windows(X, window, order)
    random = np.random.RandomState(0)
    sample = np.sort(random.permutation(len(cases))[:1000])
    costs = numpy_martin([part[sample] for part in systems])
    chosen = fasterpam(costs, random.choice(len(sample), n_words, replace=False), n_cpu=1).medoids
    words = [part[sample[np.sort(chosen)]] for part in systems]
    histograms = numpy_histograms(cases, systems, words)
    svc = SVC(C=10, kernel="precomputed").fit(chi2_kernel(histograms), y)
    return lambda new: svc.predict(
        chi2_kernel(numpy_histograms(*numpy_windows(new, window, order), words), histograms)
    )


def numpy_knn(X, y, order):
    references = with_own_terms(*numpy_lds(X, order))
    return lambda new: y[numpy_martin(with_own_terms(*numpy_lds(new, order)), references).argmin(axis=1)]


# Ours.


def our_lds(X, order):

    lds = create("lds", order=order)
    return lambda: tuple(vars(lds.transform(X)).values())


def our_martin(first, second):

    return partial(create("martin").pairwise, first, second)


def our_bag(X, y, window, order, n_words):
    from sklearn.pipeline import make_pipeline

    describe = {"lds": {"order": order}}
    return (
        make_pipeline(
            create("codebook", window=window, describe=describe, n_words=n_words, max_windows=1000),
            create("svm", kernel="chi2", C=10, gamma=1.0),
        )
        .fit(X, y)
        .predict
    )


def our_knn(X, y, order):

    lds = create("lds", order=order)
    knn = create("knn", distance="martin").fit(lds.transform(X), y)
    return lambda new: knn.predict(lds.transform(new))


# The races.


def same_systems(ours, theirs):
    """CACᵀ, which the signs of the singular vectors leave alone."""
    return np.allclose(*(C[:500] @ A[:500] @ C[:500].mT for A, C in (ours, theirs)), atol=1e-7)


def lds_race(n, n_channels, length, order, target=None):
    return Race(
        f"lds, {n:,} x {n_channels} channels x {length:,} steps, order {order}",
        lambda: (walks(n, n_channels, length), order),
        our_lds,
        {
            "looped NumPy": lambda *inputs: partial(looped_lds, *inputs),
            "batched NumPy": lambda *inputs: partial(numpy_lds, *inputs),
        },
        same_systems,
        targets={"looped NumPy": target} if target else {},
    )


def martin_race(n, n_channels, order, n_other=None, target=2.0):
    def peer(first, second):
        return lambda: numpy_martin(with_own_terms(*first), second and with_own_terms(*second)) ** 0.5

    return Race(
        f"martin, {n:,} x {n_other or n:,} systems, {n_channels} channels, order {order}",
        lambda: (
            random_systems(n, n_channels, order),
            n_other and random_systems(n_other, n_channels, order, seed=1),
        ),
        our_martin,
        {"NumPy Kronecker solves": peer},
        partial(np.allclose, rtol=1e-5, atol=1e-6),
        target,
    )


def method_race(name, inputs, ours, peer, *parameters, n_new=None):
    """Fitting; or with `n_new`, predicting that many cases."""

    def contestant(fit, X, y, new):
        if n_new:
            return partial(fit(X, y, *parameters), new[:n_new])
        return lambda: fit(X, y, *parameters)(new[:20])

    return Race(name, inputs, partial(contestant, ours), {"NumPy": partial(contestant, peer)}, mostly_equal)


def bag_race(work, inputs, window=8, order=2, n_words=64, n_new=None):
    name = f"bag_of_systems, {work}"
    return method_race(name, inputs, our_bag, numpy_bag, window, order, n_words, n_new=n_new)


def knn_race(work, inputs, order=3, n_new=None):
    return method_race(f"martin_knn, {work}", inputs, our_knn, numpy_knn, order, n_new=n_new)


MOTIONS, NATOPS = partial(shipped, "basic_motions"), partial(shipped, "natops")

RACES = [
    lds_race(20_000, 6, 20, 3, target=5),
    lds_race(20_000, 60, 8, 2, target=5),
    lds_race(1, 6, 100, 3),
    lds_race(1000, 24, 51, 4),
    lds_race(200, 100, 200, 5),
    lds_race(100, 6, 10_000, 3),
    martin_race(2000, 6, 2, target=8),
    martin_race(2000, 60, 2, target=8),
    martin_race(2000, 6, 3, target=8),
    martin_race(2000, 60, 3, target=8),
    martin_race(2000, 6, 4, target=8),
    martin_race(2000, 60, 5, target=8),
    martin_race(20, 6, 3),
    martin_race(100, 24, 10),
    martin_race(500, 600, 3),
    martin_race(1, 6, 3, n_other=2000),
    martin_race(64, 6, 2, n_other=20_000),
    bag_race("fit, BasicMotions", MOTIONS, 20, 3, 32),
    bag_race("predict 40, BasicMotions", MOTIONS, 20, 3, 32, n_new=40),
    bag_race("predict 1, BasicMotions", MOTIONS, 20, 3, 32, n_new=1),
    bag_race("fit, NATOPS", NATOPS),
    bag_race("fit, 1,000 series of 20 classes", partial(hums, 1000, 6, 50, 20)),
    bag_race("fit, 20 series of 5,000 steps", partial(hums, 20, 3, 5000, 4), window=16),
    knn_race("fit and predict 20, NATOPS", NATOPS),
    knn_race("predict 180, NATOPS", NATOPS, n_new=180),
    knn_race("predict 1, NATOPS", NATOPS, n_new=1),
    knn_race("predict 200 from 3,000", partial(hums, 3000, 6, 50, 20), n_new=200),
]
