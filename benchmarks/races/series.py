"""The strong methods for series, against aeon and sktime: fit and predict on every third archive set."""

import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from process import timed
from race import Race, create, data_folder

CONVOLUTIONS = "aeon.classification.convolution_based"


def archive_names():
    return sorted((path.name for path in (data_folder() / "series_benchmark").glob("*/")), key=str.lower)


def archive_entry(name, archive="series_benchmark"):
    folder = data_folder() / archive / name
    return {"path": str(*folder.glob("*_TRAIN.*")), "test_path": str(*folder.glob("*_TEST.*"))}


def archive_set(name):
    import classlab

    entry = archive_entry(name)
    return classlab.load(entry.pop("path"), **entry)


def spread_of_sets():
    sets = map(archive_set, archive_names()[2::3])
    return ([(*np.split(data.X, [data.n_train]), *np.split(data.y, [data.n_train])) for data in sets],)


def peer(module, name, **parameters):
    return lambda: getattr(import_module(module), name)(**parameters)


def method(name):
    import classlab

    return classlab.method(name)


def accuracy(make, sets):
    def mean_accuracy(sets):
        return np.mean([np.mean(make().fit(X, y).predict(Z) == z) for X, Z, y, z in sets])

    # A piece of a set with each number of channels, so that no side compiles anything while it is timed.
    kinds = {len(X[0]): (X, Z, y, z) for X, Z, y, z in sets}.values()
    mean_accuracy([(X[::5, :, :40].copy(), Z[:5, :, :40].copy(), y[::5], z[:5]) for X, Z, y, z in kinds])
    return partial(mean_accuracy, sets)


def features(make, sets):
    def both_sides(X, Z):
        transformer = make()
        return np.asarray(transformer.fit_transform(X)), np.asarray(transformer.transform(Z))

    def call():
        tables = [both_sides(X, Z)[1] for X, Z, _, _ in sets]
        return [table[0] for table in tables]

    return call


def same_features(ours, theirs):
    """In any order, since aeon repeats some short intervals. Ours end with the length."""
    near = (np.isclose(a[:-1, None], b, atol=1e-4, rtol=1e-4) for a, b in zip(ours, theirs, strict=True))
    return all(pairs.any(axis=0).all() and pairs.any(axis=1).all() for pairs in near)


def as_accurate(ours, theirs):
    """The features are random, so answers differ. A mean accuracy moves by a point with the seed."""
    return ours >= theirs - 0.015


def race(name, target, **peers):
    contestants = {library: partial(accuracy, make) for library, make in peers.items()}
    ours = partial(accuracy, partial(method, name))
    return Race(f"`{name}`, 9 sets", spread_of_sets, ours, contestants, as_accurate, target)


def pooled_with_splits(name):
    """A set's two parts as one, and the test rows of the splits that a default study makes."""
    import classlab

    data = archive_set(name)
    with tempfile.TemporaryDirectory() as out:
        results = classlab.run("method=majority", {"dataset": {name: {"X": data.X, "y": data.y}}}, out=out)
        tested = pd.read_csv(results.folder / "predictions.csv")
    return data.X, data.y, [rows.to_numpy() for _, rows in tested.groupby("split")["case"]]


def default_study(X, y, tests):
    """The whole command with its report, by the CPU time of all its processes."""

    def call():
        with tempfile.TemporaryDirectory() as folder:
            np.savez(Path(folder, "data"), X=X, y=y)
            before = sum(os.times()[2:4])
            result = timed([sys.executable, "-m", "classlab", "--data", "data.npz", "--jobs", "1"], folder)
            summary = pd.read_csv(*Path(folder).glob("results/*/summary.csv"), index_col="method")
        return replace(result, seconds=sum(os.times()[2:4]) - before, answer=summary.accuracy["ensemble"])

    return call


def cross_validation(X, y, tests):
    return accuracy(MULTIROCKET_HYDRA, [(np.delete(X, t, 0), X[t], np.delete(y, t), y[t]) for t in tests])


MULTIROCKET_HYDRA = peer(CONVOLUTIONS, "MultiRocketHydraClassifier", random_state=0)

RACES = [
    race(
        "minirocket",
        2,
        aeon=peer(CONVOLUTIONS, "MiniRocketClassifier", random_state=0),
        sktime=peer(
            "sktime.classification.kernel_based",
            "RocketClassifier",
            rocket_transform="minirocket",
            random_state=0,
        ),
    ),
    race("multirocket_hydra", 5, aeon=MULTIROCKET_HYDRA),
    race("shapelets", 3, aeon=peer("aeon.classification.shapelet_based", "RDSTClassifier", random_state=0)),
    Race(
        "`quant_features`, 9 sets",
        spread_of_sets,
        partial(features, partial(create, "quant_features")),
        {
            "aeon": partial(
                features, peer("aeon.transformations.collection.interval_based", "QUANTTransformer")
            )
        },
        same_features,
    ),
    race("ensemble", 3, aeon=MULTIROCKET_HYDRA),
    *(
        Race(
            f"The default study of {name}",
            partial(pooled_with_splits, name),
            default_study,
            {"aeon's MultiRocket-Hydra": cross_validation},
            as_accurate,
        )
        for name in ("RacketSports", "GunPoint", "Ham")
    ),
]
