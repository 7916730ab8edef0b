"""How a data set's files become cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

ROLES = ("target", "group", "case", "time", "id")


@dataclass(frozen=True)
class Reading:
    """Steers the pipeline. Training data fills it in; new cases follow it.

    `vars(reading)` is the JSON in records and models. A new field needs a default, for those that lack it.
    """

    window: int | None = None
    """With `stride`: in steps, which training works out once it knows the rate."""
    stride: int | None = None
    windows: Mapping[str, int] = field(default_factory=dict)
    """Those of a sweep, as written and in steps. `window` is the longest."""
    rate: float | None = None
    """What series are resampled to, in Hz."""
    usual_rate: float | None = None
    """That of the training cases, resampled or not, if they share one."""
    time_unit: str | None = None
    max_gap: float | None = None
    """In seconds."""
    heeds_time: bool = False
    """Whether recordings are cut at gaps. Those of version 0.2.0 were not."""
    suffix: str | None = None
    """Files with this suffix get the same `reader` and `options`."""
    reader: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    layout: Sequence[str] = ()
    """All the training file's columns. They are merely numbered unless it is `named`."""
    named: bool = True
    cases_in_columns: bool = False
    decimal: str | None = None
    missing: Sequence[str] = field(default_factory=list)
    """The user's own words for a missing value."""
    target: str | None = None
    group: str | None = None
    case: str | None = None
    time: str | None = None
    id: str | None = None
    channel: str | None = None
    """The column that names each row's channel; `values` are those that hold its values."""
    values: Sequence[str] = field(default_factory=list)

    kind: str | None = None
    """`table`, `frame` or `series`; None until the training data has been read."""
    columns: Sequence[str] = ()
    """The features; or the channels, and then the `fixed` columns."""
    offered: Sequence[str] = field(default_factory=list)
    """All the features, where `columns` are the few that a model selected."""
    fixed: Mapping[str, float] = field(default_factory=dict)
    """The columns that are fixed for a series, each with the value that fills its gaps."""
    types: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Each numeric column's lowest and highest value, by which a change of unit shows."""

    def narrowed(self, columns: Sequence[str]) -> Self:
        """For a model that needs only these columns."""
        each: dict[str, Any] = {
            key: {name: value for name, value in getattr(self, key).items() if name in columns}
            for key in ("types", "categories", "ranges")
        }
        return replace(self, columns=list(columns), offered=list(self.columns), **each)

    @property
    def is_training(self) -> bool:
        return self.kind is None

    @property
    def n_fixed(self) -> int:
        """How many constant channels carry the fixed columns: one for a number, and one for each category."""
        return sum(len(self.categories.get(name, ())) or 1 for name in self.fixed)

    @property
    def is_series(self) -> bool:
        """Whether a table's rows are time steps, not cases."""
        return self.kind == "series" or bool(self.case or self.window)
