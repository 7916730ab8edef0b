"""What a component may declare, so that the core can check and speed up a study without knowing it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from classlab.contract.kinds import Gaussians, Systems

Law = Literal["symmetry", "identity", "triangle"]
_UNSUPERVISED = tuple(
    f"sklearn.{module}" for module in ("preprocessing", "decomposition", "impute", "kernel_approximation")
)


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


def facts_of(component: Any) -> Facts:
    """A component's facts: as it declares them, or else as its own library's tags give them."""
    if hasattr(type(component), "facts") and isinstance(facts := component.facts, Facts):
        return facts
    tags = own_tags(component)
    if {"X_inner_type", "X_inner_mtype"} & tags.keys():  # aeon's and sktime's.
        output = tags.get("output_data_type") or tags.get("scitype:transform-output")
        return Facts("series", "table" if output in (None, "Tabular", "Primitives") else "series")
    if type(component).__name__ == "ColumnTransformer":
        columns = [column for *_, chosen in component.transformers for column in np.ravel(chosen)]
        return Facts("frame" if any(isinstance(c, str) or callable(c) for c in columns) else "table")
    if inner := [facts_of(estimator) for estimator in _inside(component)]:
        takes = next((facts.takes for facts in inner if facts.takes != "any"), "any")
        return Facts(takes, inner[-1].gives if isinstance(component, Pipeline) else "table")
    if not isinstance(component, BaseEstimator):
        return Facts()
    usual = get_tags(component)
    takes = "series" if usual.input_tags.three_d_array and not usual.input_tags.two_d_array else "table"
    # Many a transformer learns from labels and does not say that it needs them, SelectKBest among them.
    is_vouched_for = type(component).__module__.startswith(_UNSUPERVISED)
    return Facts(takes, supervised=usual.target_tags.required or not is_vouched_for)


def own_tags(component: Any) -> Mapping[str, Any]:
    """The tags of an estimator from aeon or sktime; none for another."""
    return component.get_tags() if hasattr(type(component), "get_tags") else {}


def _inside(value: Any) -> list[Any]:
    """The estimators that a pipeline, a search or a vote holds, in order."""
    items = value.get_params(deep=False).values() if hasattr(value, "get_params") else value
    found = []
    for item in items if hasattr(value, "get_params") or isinstance(value, list | tuple) else ():
        is_estimator = hasattr(item, "fit") and not isinstance(item, type)
        found += [item] if is_estimator else _inside(item) if isinstance(item, list | tuple) else []
    return found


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
    n_gapped: int = 0
    """The columns of a frame that have a gap."""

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
            return cls(
                len(X),
                n_classes,
                X.shape[1],
                n_levels=tuple(map(int, levels)),
                n_gapped=int(X.isna().any().sum()),
            )
        return cls(len(X), n_classes, X.shape[1] if getattr(X, "ndim", 0) == 2 else 1)
