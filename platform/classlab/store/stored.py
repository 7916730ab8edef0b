"""A study as the record holds it: all that analysis and publishing start from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from classlab.contract import Dataset, Integers, Split
from classlab.records import Failure, Fit
from classlab.study.study import Tuning


@dataclass(frozen=True)
class StoredMethod:
    """A method, described in plain data."""

    parameters: Mapping[str, Any]
    """Flat, with defaults filled in: `{"spherical.alpha": 1.0, "crc.lam": "tune"}`."""
    steps: tuple[str, ...]
    family: str
    """The method that a sweep made this one from; its own name if it was not swept."""
    swept: Mapping[str, Any] = field(default_factory=dict)
    """The values that the sweep gave it: `{"crc.lam": 0.01}`."""
    members: tuple[str, ...] = ()
    """The methods that it blends, on any of the data sets."""


@dataclass(frozen=True, eq=False)
class Row:
    """One method on the splits of a block: a row of `summary.csv`, and a run in MLflow."""

    method: str
    key: str
    """Changes whenever anything that bears on its predictions does."""
    fits: Callable[[], Sequence[Fit | Failure]]
    """Reads them, one per split. A study's class scores may not all fit in memory: keep none."""
    fit_keys: Sequence[str] = ()
    """Of a study that is about to be stored."""


@dataclass(frozen=True, eq=False)
class Block:
    """The methods that met the same splits: one data set at one training fraction."""

    dataset: str
    train_fraction: float
    splits: Sequence[Split]
    rows: Sequence[Row]
    protocol: str = "holdout"
    """Its kind."""

    @property
    def tests(self) -> list[Integers]:
        """The test cases of each split."""
        return [split.test for split in self.splits]


@dataclass(frozen=True)
class Explanation:
    """What a method relies on, in plain data. Empty if that could not be found."""

    importances: Sequence[Mapping[str, Any]] = ()
    """For each bundle, the largest first: `kind`, `names`, `span`, `importance`, `low` and `high`."""
    effects: Sequence[Mapping[str, Any]] = ()
    """For the leading bundles: `names`, the first's `values`, and the `probabilities` at each."""
    odds_ratios: Sequence[Mapping[str, Any]] = ()
    """The rows of `odds_ratios.csv`."""
    brier: float = 0.0
    n_cases: int = 0


@dataclass(frozen=True, eq=False)
class StoredStudy:
    """A study whose fits have all been tried."""

    name: str
    metric: str
    seed: int
    datasets: Mapping[str, Dataset]
    methods: Mapping[str, StoredMethod]
    blocks: Sequence[Block]
    claims: Sequence[Mapping[str, Any]] = ()
    """As written in the config, and checked."""
    notes: Sequence[str] = ()
    """Sentences about the study as a whole, such as the methods that were left out for cost."""
    config: str = ""
    """The text of `config.yaml`."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """The content of `provenance.json`."""
    careless: Mapping[str, Block] = field(default_factory=dict)
    """For a data set with a safeguard: the methods on its careless reading."""
    metric_is_automatic: bool = False
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each data set, all that `fit` needs to make its methods again. Format 1 has none."""
    quoted: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)
    """Others' figures, by method and data set: `score`, `sd` over resamples or None, and their `rounding`."""
    explanations: Mapping[tuple[str, str], Explanation] = field(default_factory=dict)
    """By data set and method. They are read for publishing alone."""
    learning: Mapping[str, Sequence[Block]] = field(default_factory=dict)
    """For a data set: one method on ever more of its training cases. These too are read for publishing."""

    def tuning(self, dataset: str) -> Tuning:
        """The metric, the positive class and the decision that a data set was scored with."""
        if dataset in self.recipes:
            return Tuning(**self.recipes[dataset]["tuning"])
        data = self.datasets[dataset]
        return Tuning(self.metric, 5, 30).on(dataset, data.classes.tolist(), np.bincount(data.codes).tolist())
