"""Gaussians, KL, SSA and the two SSA classifiers, against pyRiemann and NumPy scripts."""

from functools import partial

import numpy as np
from race import Race, close, create, mostly_equal
from races import _stationary_scripts as script
from scipy.linalg import subspace_angles


def mixtures(n_cases, n_channels, length, n_classes=4):
    """Mixed sources, of which the last third drift from series to series; and labels."""
    rng, n_drifting = np.random.default_rng(0), n_channels // 3
    sources, y = rng.normal(size=(n_cases, n_channels, length)), np.arange(n_cases) % n_classes
    sources[:, -n_drifting:] *= np.exp(rng.normal(scale=0.5, size=(n_cases, n_drifting, 1)))
    sources[:, -n_drifting:] += rng.normal(size=(n_cases, n_drifting, 1))
    sources += rng.normal(scale=0.2, size=(n_classes, n_channels, 1))[y]
    return np.linalg.qr(rng.normal(size=(n_channels, n_channels))).Q @ sources, y.astype(str)


def shipped(name):
    import classlab

    data = classlab.load(name)
    return data.X, data.y


def kl_race(n_a, n_b, d, symmetric=False, with_pyriemann=False):
    def inputs():
        means, covariances = script.moments(mixtures(n_b, d, 3 * d)[0])
        b = (0 * means if with_pyriemann else means, covariances)  # pyRiemann's KL knows no means.
        return (b, None) if n_a == n_b else ((b[0][:n_a], b[1][:n_a]), b)

    def ours(a, b):
        return partial(create("kl", symmetric=symmetric).pairwise, a, b)

    def numpy(a, b):
        return partial(script.symmetric_kl, a, b) if symmetric else partial(script.kl, *a, *(b or a))

    def pyriemann(a, b):
        from pyriemann.geometry.distance import distance_kullback

        return lambda: np.array([distance_kullback(row, a[1]) for row in a[1]])

    return Race(
        f"KL matrix, {n_a:,} x {n_b:,}, d = {d}{', symmetric' * symmetric}",
        inputs,
        ours,
        {"NumPy": numpy} | ({"pyRiemann": pyriemann} if with_pyriemann else {}),
        targets={"pyRiemann": 100} if with_pyriemann else {},
    )


def gaussian_race(name, inputs):
    def ours(X, y):
        step = create("gaussian")
        return lambda: step.fit_transform(X).covariances

    return Race(f"gaussian, {name}", inputs, ours, {"NumPy": lambda X, y: lambda: script.gaussians(X)[1]})


def ssa_race(name, inputs, d, solver="analytic"):
    def ours(X, y):
        step = create("ssa", n_stationary=d, solver=solver)
        return lambda: step.fit(X).components_

    def numpy(X, y):
        if solver == "analytic":
            return lambda: script.analytic_ssa(*script.gaussians(X)[:2])[:d]
        return lambda: script.optimised_ssa(*script.gaussians(X)[:2], d)

    def same_subspace(a, b):
        return subspace_angles(a.T, b.T).max() < (1e-6 if solver == "analytic" else 0.02)

    return Race(f"ssa fit, {solver}, {name}", inputs, ours, {"NumPy": numpy}, same_subspace)


def projection_race(name, inputs, n_new):
    def ours(X, y):
        return partial(create("ssa", n_stationary=4).fit(X).transform, X[:n_new])

    def numpy(X, y):
        B, centre = script.analytic_ssa(*script.gaussians(X)[:2])[:4], X.mean(axis=(0, 2))[:, None]
        return lambda: B @ (X[:n_new] - centre)

    return Race(f"ssa transform, {name}", inputs, ours, {"NumPy": numpy}, lambda a, b: close(abs(a), abs(b)))


def classifier_races(method, name, inputs, *, d=None, one_case=False):
    """Even cases train and odd ones test."""
    values = {} if d is None else {"n_stationary": d}

    def ours(X, y):
        return create(method, **values).fit(X, y).predict

    def numpy(X, y):
        return getattr(script, method)(X, y, *values.values())

    def halves():
        X, y = inputs()
        train = np.argsort(y, kind="stable")
        return X[train[::2]], y[train[::2]], X[train[1::2]]

    def whole(fit):
        return lambda X, y, X_new: lambda: fit(X, y)(X_new)

    def predicting(n_new, fit):
        return lambda X, y, X_new: partial(fit(X, y), X_new[:n_new])

    jobs = {"fit and predict": whole, "predict": partial(predicting, None)}
    jobs |= {"predict one": partial(predicting, 1)} if one_case else {}
    return [
        Race(f"{method} {job}, {name}", halves, timed(ours), {"NumPy": timed(numpy)}, mostly_equal)
        for job, timed in jobs.items()
    ]


def shaped(*shape):
    return " x ".join(f"{size:,}" for size in shape[:3]), partial(mixtures, *shape)


SMALL, TALL, LONG, WIDE = (
    shaped(120, 6, 15),
    shaped(20_000, 6, 20),
    shaped(120, 6, 5000),
    shaped(120, 60, 200),
)
MANY_CLASSES = "50 classes", partial(mixtures, 1000, 6, 30, 50)
NATOPS = "NATOPS", partial(shipped, "natops")

RACES = [
    kl_race(2000, 2000, 4, with_pyriemann=True),
    kl_race(2000, 2000, 24, with_pyriemann=True),
    kl_race(2000, 2000, 4, symmetric=True),
    kl_race(40, 80, 4, symmetric=True),
    kl_race(1, 2000, 6),
    kl_race(64, 20_000, 6, symmetric=True),
    kl_race(200, 200, 100),
    *(gaussian_race(*data) for data in (SMALL, TALL, LONG, WIDE, shaped(200_000, 3, 8), shaped(2000, 60, 8))),
    gaussian_race("Japanese Vowels (unequal)", partial(shipped, "japanese_vowels")),
    *(ssa_race(*data, 4) for data in (SMALL, TALL, LONG)),
    ssa_race(*WIDE, 40),
    ssa_race(*SMALL, 4, "optimised"),
    ssa_race(*shaped(400, 24, 100), 16, "optimised"),
    projection_race("one case", SMALL[1], 1),
    projection_race(*TALL, None),
    *classifier_races("ssa_kl", *SMALL, d=4, one_case=True),
    *classifier_races("ssa_kl", *TALL, d=4),
    *classifier_races("ssa_kl", *MANY_CLASSES, d=4),
    *classifier_races("ssa_kl", *NATOPS, d=16),
    *classifier_races("ssa_kernel", *SMALL, one_case=True),
    *classifier_races("ssa_kernel", *NATOPS),
    *classifier_races("ssa_kernel", *LONG),
    *classifier_races("ssa_kernel", *shaped(2000, 6, 30)),
]
