"""What a component may declare, so that the core can check and speed up a study without knowing it."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from classlab.contract.kinds import Gaussians, Systems

Law = Literal["symmetry", "identity", "triangle"]


@dataclass(frozen=True)
class Facts:
    """A component's `facts`: a class attribute, or a property where they depend on its parameters."""

    takes: str = "table"
    """A kind of data; `any` for a classifier that never looks at it."""
    gives: str = "table"
    """Of a transformer."""
    learns: bool = True
    """False for a transformer whose output for a case depends on that case alone."""
    supervised: bool = True
    """False for a transformer that learns from the cases alone, and never from their labels."""
    held_out: bool = False
    """True for a classifier whose `fit_held_out` scores its training cases without cross-validation."""
    single_precision: bool = False
    """True if a table of float32 is taken as it is, and not copied into float64."""
    path: tuple[str, ...] = ()
    """Parameters of a classifier whose values `path_scores` tries together, for less than a fit each."""
    precompute: tuple[str, ...] | None = None
    """Set if `precompute` exists: the parameters that its result depends on."""
    laws: tuple[Law, ...] = ()
    """Of a distance: d(a, b) = d(b, a); d(a, a) = 0; d(a, c) ≤ d(a, b) + d(b, c)."""
    kernels: tuple[str, ...] = ()
    """Modules that compile code on import. They are imported before any fit is timed."""


_DEFAULT = Facts()


def facts_of(component: object) -> Facts:
    """A component's facts. A plain scikit-learn estimator learns from tables."""
    facts: Facts = component.facts if hasattr(type(component), "facts") else _DEFAULT  # type: ignore[attr-defined]
    return facts


@dataclass(frozen=True)
class Shape:
    """The size of some training data.

    `n_features` counts the numbers in a case (in the longest, for series). `n_channels` is the dimension
    of series, Gaussians and systems, and 1 for a table. The lengths are those of series, and 1 otherwise.
    """

    n_cases: int
    n_classes: int
    n_features: int
    n_channels: int = 1
    min_length: int = 1
    max_length: int = 1
    n_levels: tuple[int, ...] = ()
    """Of each categorical column of a frame."""

    @classmethod
    def of(cls, X: Any, n_classes: int) -> Self:
        """Measure data of any kind."""
        if isinstance(X, Gaussians | Systems):
            n_channels = (X.means if isinstance(X, Gaussians) else X.C).shape[1]
            return cls(len(X), n_classes, n_channels**2, n_channels)
        if isinstance(X, list) or getattr(X, "ndim", 0) == 3:
            n_channels, lengths = len(X[0]), [np.shape(case)[-1] for case in X]
            return cls(len(X), n_classes, n_channels * max(lengths), n_channels, min(lengths), max(lengths))
        if isinstance(X, pd.DataFrame):
            levels = X.select_dtypes(exclude=["number", "bool"]).nunique()
            return cls(len(X), n_classes, X.shape[1], n_levels=tuple(map(int, levels)))
        return cls(len(X), n_classes, X.shape[1] if getattr(X, "ndim", 0) == 2 else 1)
