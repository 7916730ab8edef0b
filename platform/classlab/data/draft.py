"""Cases on their way through the pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from classlab.contract import Batch, Floats, Integers, Labels, Series, take
from classlab.data.arrays import stacked
from classlab.data.categorical import Categorical
from classlab.data.clock import Clock
from classlab.data.features import Features
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Cuts(Batch):
    """For each window: the stretch with no gap that it is from, its start and end, and its last row."""

    stretches: Integers
    spans: Floats
    last_rows: Integers


@dataclass(frozen=True, eq=False)
class Draft:
    """Cases, and where each came from."""

    reading: Reading
    features: Features
    """The table; for series, just the channels' names and types."""
    series: Series | None
    labels: Categorical
    groups: Categorical | None
    table: Sheet
    """Every column of the source. A long table's rows are sorted into series."""
    rows: Integers
    """The row of `table` at which each case starts."""
    origin: Integers
    """The recording that each case is, or was cut from."""
    offsets: Integers
    """The step at which each case starts, among the steps that have its name."""
    names: Sequence[str] | None = None
    """Of the cases of a long table or a folder, and of windows."""
    filled: Series | None = None
    """Shaped as `series`, and true where a gap was filled; None if none was."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The columns that were found to be no features, and why."""
    times: Floats | None = None
    """Of each row of a long table, in seconds."""
    clock: Clock = field(default_factory=Clock)
    cuts: Cuts | None = None
    fixed: Features | None = None
    """Of each row of a long table: the columns that are fixed for a series."""

    @property
    def part(self) -> Integers:
        """For each case: 0 in the training part, 1 in the test part."""
        return self.table.part[self.rows]

    @property
    def cases(self) -> Sheet:
        """Every column of the source, with a row for each case."""
        return self.table.take(self.rows)

    @property
    def is_long(self) -> bool:
        """Whether the rows of `table` are time steps."""
        return self.series is not None and len(self.features.values) > 0

    def name(self, case: int) -> str:
        """What messages call a case."""
        return str(case) if self.names is None else self.names[case]

    def ids(self) -> Labels | None:
        """What the results call each case: its cell of the id column, or else its name."""
        if self.reading.id:
            return self.cases.text(self.reading.id).texts()
        return None if self.names is None else np.array(self.names)

    def take(self, cases: Integers) -> Self:
        """These cases."""
        each: dict[str, Any] = {"labels": self.labels[cases], "groups": self.groups and self.groups[cases]}
        each |= {key: getattr(self, key)[cases] for key in ("rows", "origin", "offsets")}
        for key in ("series", "filled", "names", "cuts"):
            each[key] = None if (values := getattr(self, key)) is None else take(values, cases)
        if self.series is None:
            return replace(self, **each, features=replace(self.features, values=self.features.values[cases]))
        each["series"] = stacked(each["series"])
        return replace(self, **each)

    def select(self, names: Sequence[str]) -> Self:
        """With these features or channels, in this order."""
        features, series = self.features.select(names), self.series
        if series is not None and features is not self.features:
            channels = [list(self.features.names).index(name) for name in names]
            series = stacked([case[channels] for case in series])
        return replace(self, features=features, series=series)

    def extremes(self) -> tuple[Floats, Floats]:
        """Each case's lowest and highest value in each column, (n_cases, n_columns)."""
        if (X := self.series) is None:
            return self.features.values, self.features.values
        if isinstance(X, np.ndarray):
            return X.min(axis=2), X.max(axis=2)
        return np.array([case.min(axis=1) for case in X]), np.array([case.max(axis=1) for case in X])

    def laid_out(self) -> Any:
        """The cases, as estimators take them."""
        return self.features.laid_out(self.reading.kind == "frame") if self.series is None else self.series

    def learnt(self, kind: str) -> Reading:
        """The reading that these training cases teach."""
        features, X = self.features, self.series
        if isinstance(X, np.ndarray):  # Across the cases first, which is several times quicker.
            X = np.array([np.fmin.reduce(X), np.fmax.reduce(X)])
        lows, highs = replace(self, series=X).extremes()
        ranges = zip(
            features.names, np.fmin.reduce(lows).tolist(), np.fmax.reduce(highs).tolist(), strict=True
        )
        both = [features, self.fixed] if self.fixed else [features]
        return replace(
            self.reading,
            kind=kind,
            columns=[name for each in both for name in each.names],
            types={name: type for each in both for name, type in each.types.items()},
            categories={name: list(words) for each in both for name, words in each.categories.items()},
            ranges={name: [a, b] for name, a, b in ranges if a <= b and name not in features.categories},
        )
