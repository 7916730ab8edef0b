"""Made-up populations, from which a study's cases and any number of fresh ones can be drawn."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import signal

from classlab.contract import Dataset, Integers


@dataclass(frozen=True)
class Population:
    """Gaussian classes of unit variance. Each view is `n_features` columns, as telling as the others."""

    n_cases: int
    n_classes: int = 2
    distance: float = 1.5
    """Between the means of two classes, within one view."""
    rare_share: float | None = None
    """Of the last class; the others are equally common."""
    n_features: int = 10
    n_views: int = 1
    dependence: Literal["none", "subjects", "sites", "time"] = "none"
    """A subject has one class. A site has all, each shifted its own way. In time, class and noise persist."""
    n_groups: int = 0
    bent: bool = False
    """Whether a class also sets the spread of half of the features, which no straight boundary can use."""

    advantage: float = 0.0
    """How much further apart the classes are in the first view."""
    n_train: int | None = None

    def sample(self, rng: np.random.Generator) -> Dataset:
        """The cases of one study."""
        return replace(self._drawn(rng, self.n_cases, self.n_groups), n_train=self.n_train)

    def fresh(self, rng: np.random.Generator, n_cases: int = 4000) -> Dataset:
        """New cases, from new groups and other times."""
        return self._drawn(rng, n_cases, n_cases, persistence=0.0)

    def _drawn(self, rng: np.random.Generator, n: int, n_groups: int, persistence: float = 0.9) -> Dataset:
        codes, noise = self._classes(rng, n), rng.normal(size=(n, self.n_views * self.n_features))
        groups = order = None
        if self.dependence == "time":
            order, runs = np.arange(n), np.cumsum(rng.random(n) >= persistence)
            codes = self._classes(rng, runs[-1] + 1)[runs]
            noise[1:] *= np.sqrt(1 - persistence**2)
            slow = signal.lfilter([1], [1, -persistence], noise, axis=0)
            noise = (slow + rng.normal(size=noise.shape)) / np.sqrt(2)
        elif self.dependence != "none":
            sizes = rng.gamma(4, size=n_groups)
            groups = np.append(np.arange(n_groups), rng.choice(n_groups, n - n_groups, p=sizes / sizes.sum()))
            if self.dependence == "subjects":
                codes = self._classes(rng, n_groups)[groups]
            shifts = rng.normal(size=(n_groups, self.n_classes, noise.shape[1]))
            noise = 0.8 * noise + 0.6 * shifts[groups, codes]
        if self.bent:
            noise[:, 1::2] *= 1 + 0.6 * (codes[:, None] % 2)
        distances = self.distance + self.advantage * (np.arange(self.n_views) == 0)
        means = np.kron(distances, np.eye(self.n_classes, self.n_features)) / np.sqrt(2)
        X, y = noise + means[codes], np.char.zfill(codes.astype(str), 2)
        columns, names = (
            tuple(f"x{i}" for i in range(X.shape[1])),
            None if groups is None else groups.astype(str),
        )
        return Dataset(X, y, columns, names, units=groups, order=order)

    def _classes(self, rng: np.random.Generator, n: int) -> Integers:
        """In the population's shares, as nearly as n allows."""
        n_rare = 0 if self.rare_share is None else max(2, round(n * self.rare_share))
        common = np.arange(n - n_rare) % (self.n_classes - bool(n_rare))
        return rng.permutation(np.append(common, np.full(n_rare, self.n_classes - 1)))
