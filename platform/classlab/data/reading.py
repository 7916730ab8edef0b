"""How a data set's files become cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

ROLES = ("target", "group", "case", "time", "id")


@dataclass(frozen=True)
class Reading:
    """Steers the pipeline. Training data fills it in; new cases follow it.

    `vars(reading)` is the JSON in records and models. A new field needs a default, for those that lack it.
    """

    window: int | None = None
    stride: int | None = None
    suffix: str | None = None
    """Files with this suffix get the same `reader` and `options`."""
    reader: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    layout: Sequence[str] = ()
    """All the training file's columns. They are merely numbered unless it is `named`."""
    named: bool = True
    decimal: str | None = None
    target: str | None = None
    group: str | None = None
    case: str | None = None
    time: str | None = None
    id: str | None = None

    kind: str | None = None
    """`table`, `frame` or `series`; None until the training data has been read."""
    columns: Sequence[str] = ()
    """The features, or the channels."""
    types: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Each numeric column's lowest and highest value, by which a change of unit shows."""

    @property
    def is_training(self) -> bool:
        return self.kind is None

    @property
    def is_series(self) -> bool:
        """Whether a table's rows are time steps, not cases."""
        return self.kind == "series" or bool(self.case or self.window)
