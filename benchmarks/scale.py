"""Time and peak memory of whole studies at one size and at ten times that size.

python benchmarks/scale.py [PATTERN]
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
from process import timed
from sklearn.datasets import make_classification

ONE_SPLIT = "--data data.npz protocol.repeats=1"


def table(n_cases, n_features=50, n_classes=5):
    X, y = make_classification(n_cases, n_features, n_informative=12, n_classes=n_classes, random_state=0)
    return {"X": X, "y": y}


def waves(n_cases, length):
    rng, y = np.random.default_rng(0), np.arange(n_cases) % 4
    speeds = rng.uniform(0.2, 1.2, (4, 6, 1))[y]
    return {"X": np.sin(speeds * np.arange(length)) + rng.normal(size=(n_cases, 6, length)), "y": y}


# Each is a size, and a function from a size to the data and the command line.
STUDIES = {
    "`scrc` and `ssrc`, one split, cases x 50 features": (
        2000,
        lambda n: (table(n), f"{ONE_SPLIT} method=[scrc,ssrc]"),
    ),
    "`bag_of_systems`, one split, windows": (
        20_000,
        lambda n: (
            waves(n // 200, 406),
            f"{ONE_SPLIT} method=bag_of_systems method.bag_of_systems.codebook.window=8 "
            "method.bag_of_systems.codebook.stride=2",
        ),
    ),
    "Small fits, on Wine": (
        10_000,
        lambda n: ({}, f"method=[crc,majority] method.crc.crc.lam=0.01 protocol.repeats={n // 2}"),
    ),
    "The default suite, cases x 20 features": (5000, lambda n: (table(n, 20), "--data data.npz")),
    "The default suite, one split, series of 6 x 200": (1000, lambda n: (waves(n, 200), ONE_SPLIT)),
    "The default suite, one split, 200 series of 6 channels, steps": (
        2000,
        lambda n: (waves(200, n), ONE_SPLIT),
    ),
}


def main(pattern=""):
    print("| study | size | seconds | MB | size | seconds | MB |\n| --- |" + " --: |" * 6)
    for name, (size, make) in STUDIES.items():
        if re.search(pattern, name):
            cells = [name]
            for n in (size, 10 * size):
                arrays, line = make(n)
                with tempfile.TemporaryDirectory() as folder:
                    np.savez(Path(folder, "data"), **arrays)
                    run = timed([sys.executable, "-m", "classlab", *line.split()], folder)
                cells += [f"{n:,}", f"{run.seconds:.0f}", f"{run.megabytes:,.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
