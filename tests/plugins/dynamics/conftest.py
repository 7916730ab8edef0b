import numpy as np
import pytest


@pytest.fixture(scope="session")
def hums():
    """Makes series and labels: noisy oscillations whose frequency alone gives the class."""

    def make(n_cases=24, n_channels=3, lengths=(40,)):
        random = np.random.default_rng(0)
        mixing, X = random.normal(size=(n_channels, 2)), []
        for case in range(n_cases):
            phases = (0.4, 1.3)[case % 2] * np.arange(lengths[case % len(lengths)]) + random.uniform(0, 7)
            clean = mixing @ [np.sin(phases), np.cos(phases)]
            X.append(clean + random.normal(scale=0.05, size=clean.shape))
        return np.stack(X) if len(lengths) == 1 else X, np.resize(["slow", "fast"], n_cases)

    return make
