"""A labelled data set, as read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from classlab.contract.facts import Shape
from classlab.contract.kinds import Integers, Labels


@dataclass(frozen=True)
class Note:
    """One sentence of the data audit.

    A `detail` is shown by `plan` and in the report, a `notice` also before every run, and a `caution`
    also beside the verdict.
    """

    text: str
    level: Literal["detail", "notice", "caution"] = "notice"


@dataclass(frozen=True, eq=False)
class Safeguard:
    """What the audit did by itself about cases that depend on each other, and how to overrule it.

    The verdict reads: "{action} 52% {careful_question}; 98% {careless_question}. If that is your
    question, add `{option}`."
    """

    action: str
    """A sentence: "Grouped the cases by 'subject', and left it out of the features."."""
    option: str
    """What to add to the command line to overrule it: "--keep subject"."""
    careless: "Dataset" = field(repr=False)
    """The same cases in the same order, as `option` would read them."""
    grouped_by: str | None = None
    """The column that the groups were taken from, if any."""
    careful_question: str = "on independent cases"
    """What the study's score measures: "on new values of 'subject'"."""
    careless_question: str = "without that"
    """What the score on `careless` measures: "on more cases from these 30"."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Cases and their labels."""

    X: Any = field(repr=False)
    """A table, series, or a frame whose columns are float64 or categories of text. Only frames have gaps."""
    y: Labels = field(repr=False)
    """Text, as written."""
    columns: tuple[str, ...] = field(default=(), repr=False)
    """The names of the features, or of the channels."""
    groups: Labels | None = field(default=None, repr=False)
    """Text that names each case's group, where the data has groups: a site, a subject, a recording."""
    units: Integers | None = field(default=None, repr=False)
    """Numbers from 0, equal for cases that no generated split may part: groups, joined with copies."""
    n_train: int | None = None
    """The size of the data's own training part, which comes first; None if it has no test part."""
    notes: tuple[Note, ...] = field(default=(), repr=False)
    reading: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """How to read new cases the same way, as data that JSON can hold. A saved model carries it."""
    files: tuple[str, ...] = field(default=(), repr=False)
    """The absolute paths of the files and folders that it was read from."""
    order: Integers | None = field(default=None, repr=False)
    """Each case's rank in time, from 0 with none skipped, and equal for equal times; None if unordered."""
    gap: int = field(default=0, repr=False)
    """The least number of ranks to skip between training and test cases, as overlapping windows need."""
    safeguard: Safeguard | None = field(default=None, repr=False)
    """What the audit did by itself about dependent cases, if anything."""
    ids: Labels | None = field(default=None, repr=False)
    """Text that names each case in every output, where the data names its cases."""

    def __repr__(self) -> str:
        return f"<Dataset: {self.kind}, {len(self.y)} cases, {len(self.classes)} classes>"

    @property
    def kind(self) -> str:
        """`frame`, `table` or `series`."""
        if isinstance(self.X, pd.DataFrame):
            return "frame"
        return "table" if getattr(self.X, "ndim", 3) == 2 else "series"

    @cached_property
    def classes(self) -> Labels:
        """The distinct labels, sorted as text."""
        return np.unique(self.y)

    @cached_property
    def codes(self) -> Integers:
        """Each case's position in `classes`."""
        return np.searchsorted(self.classes, self.y)

    @cached_property
    def shape(self) -> Shape:
        """The size of the whole data set."""
        return Shape.of(self.X, len(self.classes))
