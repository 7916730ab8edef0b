"""Do a saved model's threshold and probabilities hold on new cases? A simulation with known truths.

Each trial draws a training set, fits a method for a sensitivity of 90%, as `classlab fit` does, and scores it
on a large fresh sample. The targets: a mean sensitivity of 87 to 93%, and a calibration slope of 0.8 to 1.25.

    python benchmarks/decisions.py [--trials 50] [--method ensemble] [--cases 400]
"""

import argparse

import numpy as np
from scipy.special import expit

import classlab
from classlab.analysis.curves import calibration_slope

N_FRESH, N_FEATURES = 10_000, 12
WORLDS = {
    "linear, rare": lambda X: -3.0 + 1.5 * X[:, 0] + X[:, 1] - 0.7 * X[:, 2],
    "curved, common": lambda X: -2.0 + X[:, 0] ** 2 + 1.2 * X[:, 1] + X[:, 1] * X[:, 2],
}
"""The log odds of being sick. The other features are noise."""


def sample(world, n_cases, random):
    """Cases, and whether each is sick."""
    X = random.standard_normal((n_cases, N_FEATURES))
    return X, random.random(n_cases) < expit(WORLDS[world](X))


def trial(world, method, n_cases, seed):
    """The sensitivity and the calibration slope on fresh cases."""
    random = np.random.default_rng(seed)
    (X, is_sick), (fresh, truth) = (sample(world, n, random) for n in (n_cases, N_FRESH))
    model = classlab.method(method, positive="sick", decision={"sensitivity": 0.9}, seed=seed)
    model.fit(X, np.where(is_sick, "sick", "healthy"))
    found = model.predict(fresh[truth]) == "sick"
    return found.mean(), calibration_slope(model.predict_proba(fresh)[:, 1], truth)


def main():
    """Print a line for each world."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--method", default="ensemble")
    parser.add_argument("--cases", type=int, default=400)
    options = parser.parse_args()
    for world in WORLDS:
        trials = np.array([trial(world, options.method, options.cases, s) for s in range(options.trials)])
        means, errors = trials.mean(axis=0), trials.std(axis=0, ddof=1) / np.sqrt(len(trials))
        print(
            f"{world}: sensitivity {100 * means[0]:.1f} ± {100 * errors[0]:.1f}%, calibration slope "
            f"{means[1]:.2f} ± {errors[1]:.2f} (from {trials[:, 1].min():.2f} to {trials[:, 1].max():.2f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
