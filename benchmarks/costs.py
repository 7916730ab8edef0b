"""Times the default methods, for `budget`: python benchmarks/costs.py table > conf/cost/table.yaml"""

import sys
import time
import warnings
from math import log

import numpy as np
import yaml
from threadpoolctl import threadpool_limits

import classlab
from classlab.study.library import shipped_folder

CASES = {"table": (100, 800, 4000), "series": (40, 160, 640)}
FEATURES = {"table": 15, "series": 150}
WIDER, MORE_CLASSES = 8, 4
# Pretrained models need weights to be downloaded, so theirs is a cautious guess, not a measurement.
PRETRAINED = {"seconds": (4.0, 30.0, 400.0), "features": 0.7, "classes": 0.0}


def cases(kind, n_cases, n_features, n_classes):
    """Classes that overlap, so that no learner stops early."""
    random = np.random.default_rng(0)
    y = np.arange(n_cases) % n_classes
    X = random.normal(size=(n_cases, n_features)) + random.normal(size=(n_classes, n_features))[y] / 4
    return (X if kind == "table" else X.cumsum(axis=1)[:, None]), y


def seconds(name, kind, n_cases, n_features, n_classes=2):
    """The CPU time of one fit, with its tuning, and of predicting a quarter as many cases."""
    X, y = cases(kind, n_cases, n_features, n_classes)
    start = time.process_time()
    classlab.method(name).fit(X, y).predict(X[: n_cases // 4])
    return time.process_time() - start


def cost(name, kind):
    (few, some, _), width = CASES[kind], FEATURES[kind]
    seconds(name, kind, few, width)  # Compiles.
    times = [seconds(name, kind, n_cases, width) for n_cases in CASES[kind]]
    least = min(times) / 2

    def power(factor, *shape):
        ratio = max(1, (seconds(name, kind, some, *shape) - least) / (times[1] - least))
        return round(log(ratio) / log(factor), 2)

    return {
        "seconds": [float(f"{value:.2g}") for value in times],
        "features": power(WIDER, WIDER * width),
        "classes": power(MORE_CLASSES, width, 2 * MORE_CLASSES),
    }


def main(kind):
    suite = yaml.safe_load((shipped_folder() / "suite" / f"{kind}.yaml").read_text())
    members = [member for entry in suite.values() for member in entry.get("members", ())]
    names = [name for name in {**suite, **dict.fromkeys(members)} if name not in ("majority", "ensemble")]
    costs = {name: dict(PRETRAINED) if "needs" in suite.get(name, ()) else cost(name, kind) for name in names}
    base = {"n_cases": list(CASES[kind]), "n_features": FEATURES[kind]}
    print("# Made by benchmarks/costs.py: a fit's seconds at each number of cases, and the powers of the")
    print("# numbers of features and classes by which they grow.")
    print(yaml.safe_dump({"base": base, "methods": costs}, sort_keys=False, default_flow_style=None), end="")


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1])
