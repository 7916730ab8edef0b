"""Frames with categories and gaps -> tables of finite numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from classlab.contract import Facts, Floats, Integers, Interval, Labels, Shape, Transformer, UserError
from classlab_baselines.categories import (
    UNSEEN,
    level_counts,
    level_features,
    out_of_fold_features,
    positions,
)
from classlab_baselines.scalers import medians


@dataclass(frozen=True)
class Levels:
    """The categories of one column that get a feature each, sorted, and the one that fills its gaps."""

    column: int
    names: tuple[str, ...]
    commonest: int


@dataclass(frozen=True, eq=False)
class Tally:
    """Every category of one column, and its `level_features` (n_levels + 1, n_features)."""

    column: int
    names: tuple[str, ...]
    features: Floats


def _numbers(frame: pd.DataFrame, columns: Integers) -> Floats:
    part = frame if len(columns) == frame.shape[1] else frame.take(columns, axis=1)
    if all(dtype.kind in "fiub" for dtype in set(part.dtypes.tolist())):
        numbers = part.to_numpy(np.float64, na_value=np.nan)
    else:
        numbers = np.column_stack([_column_numbers(column) for _, column in part.items()])
    if np.isinf(numbers).any():
        case, column = np.argwhere(np.isinf(numbers))[0]
        raise UserError(
            f"Column {part.columns[column]!r} is infinite in case {case}: give a number, or leave it empty."
        )
    return numbers


def _column_numbers(column: "pd.Series[Any]") -> Floats:
    if column.dtype.kind == "M":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return pd.to_numeric(column.astype(object)).to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"Column {column.name!r} held numbers in training, so give it a number or a gap: {error}."
        ) from error


def _target_classes(y: Any) -> Labels:
    """The classes whose shares become features. Of two, the first would only mirror the second."""
    classes: Labels = np.unique([] if y is None else y)
    return classes[1:] if len(classes) == 2 else classes


def _targets(y: Any, n_cases: int) -> Floats:
    """(n_cases, n_target_classes) of 0 and 1."""
    labels = np.zeros(n_cases) if y is None else np.asarray(y)
    targets: Floats = (labels[:, None] == _target_classes(y)).astype(np.float64)
    return targets


def _columns_to_mark(frame: pd.DataFrame, min_gaps: int | None) -> list[int]:
    n_gaps = frame.isna().to_numpy().sum(axis=0)
    columns: list[int] = np.flatnonzero((n_gaps >= (min_gaps or np.inf)) & (n_gaps < len(frame))).tolist()
    return columns if len(columns) <= len(frame) else []


class Encode(Transformer):
    """Turn a frame's categories, gaps and times into numbers.

    Each category gets a column of 0 and 1. A category that training lacked is 0 in all its column's
    features. A gap gets the training cases' median, or their commonest category. Times and durations count
    as seconds. The numeric columns come first, then the categories in sorted order, then what follows.

    max_levels: a column with more categories than this is target-encoded: it gets a feature for each class,
        which says how much more of that class a category has than all cases do, and one for the category's
        frequency. Only its categories with at least 1 / max_levels of the cases also get a column of 0 and
        1. `fit_transform` encodes each training case from other cases' labels, never its own.
    min_gaps: a column with at least this many gaps in training also gets a feature that marks them, and its
        gaps belong to no category. With null, no column does. Nor does any if such columns outnumber the
        cases, where the marks would drown the values in noise.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_levels": [Interval(Integral, 1, None, closed="left")],
        "min_gaps": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(self, max_levels: int = 100, min_gaps: int | None = 5) -> None:
        self.max_levels = max_levels
        self.min_gaps = min_gaps

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "levels_" in state:  # Models of format 1 have neither.
            state = {"tallies_": [], "marked_": []} | state
        super().__setstate__(state)

    @property
    def facts(self) -> Facts:
        """Whether it uses the labels is known only once it has seen the frame."""
        return Facts(takes="frame", supervised=bool(getattr(self, "tallies_", True)))

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"max_levels": [10, 30, 100, 300]}

    def output_shape(self, shape: Shape) -> Shape:
        widths = [
            n if n <= self.max_levels else self.max_levels + shape.n_classes + 1 for n in shape.n_levels
        ]
        n_marks = min(shape.n_gapped, shape.n_cases) if self.min_gaps else 0
        return Shape(shape.n_cases, shape.n_classes, shape.n_features - len(widths) + sum(widths) + n_marks)

    def memory(self, shape: Shape) -> int:
        return 8 * shape.n_cases * (self.output_shape(shape).n_features + 2 * shape.n_features)

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """As `fit` then `transform`, but target encoding is out of fold."""
        X = self._training_data(X)
        self._fit(X, y)
        if not self.tallies_:
            return self._transform(X)
        targets = _targets(y, len(X))
        encoded = [
            out_of_fold_features(positions(X.iloc[:, tally.column], tally.names), targets, len(tally.names))
            for tally in self.tallies_
        ]
        return self._table(X, encoded)

    def _fit(self, X: pd.DataFrame, y: Any) -> None:
        if X.empty:
            raise UserError(f"The frame has shape {X.shape}: at least one case and one column are needed.")
        types = X.dtypes.tolist()
        if np.dtype(object) in set(types):
            types = X.convert_dtypes().dtypes.tolist()
        numeric = np.array([dtype.kind in "fiubmM" for dtype in types])
        self.columns_ = [str(name) for name in X.columns.tolist()]
        self.numeric_ = np.flatnonzero(numeric)
        self.medians_ = medians(_numbers(X, self.numeric_))
        self.marked_ = _columns_to_mark(X, self.min_gaps)
        self.levels_: list[Levels] = []
        self.tallies_: list[Tally] = []
        for column in np.flatnonzero(~numeric).tolist():
            self._fit_categories(column, X.iloc[:, column], y)

    def _fit_categories(self, column: int, cells: "pd.Series[Any]", y: Any) -> None:
        counts = level_counts(cells)
        if len(counts) > self.max_levels:
            names, self.target_classes_ = tuple(counts), _target_classes(y)
            features = level_features(positions(cells, names), _targets(y, len(cells)), len(names))
            self.tallies_.append(Tally(column, names, features))
            counts = {name: n for name, n in counts.items() if n * self.max_levels >= len(cells)}
        kept = tuple(sorted(counts))
        filler = kept.index(next(iter(counts))) if kept and column not in self.marked_ else UNSEEN
        self.levels_.append(Levels(column, kept, filler))

    def _transform(self, X: pd.DataFrame) -> Floats:
        X = self._in_training_order(X)
        return self._table(X, [t.features[positions(X.iloc[:, t.column], t.names)] for t in self.tallies_])

    def _table(self, X: pd.DataFrame, encoded: list[Floats]) -> Floats:
        numbers = _numbers(X, self.numeric_)
        last = [*encoded, X.take(self.marked_, axis=1).isna().to_numpy()] if self.marked_ else encoded
        start = numbers.shape[1]
        width = start + sum(len(levels.names) for levels in self.levels_) + sum(b.shape[1] for b in last)
        table = np.zeros((len(X), max(1, width)))
        table[:, :start] = np.where(np.isnan(numbers), self.medians_, numbers)
        for levels in self.levels_:
            found = positions(X.iloc[:, levels.column], levels.names, levels.commonest)
            cases = np.flatnonzero(found != UNSEEN)
            table[cases, start + found[cases]] = 1
            start += len(levels.names)
        if last:
            table[:, start:] = np.hstack(last)
        return table

    def _feature_names(self, names: list[str]) -> list[str]:
        names = names or self.columns_
        features = [names[column] for column in self.numeric_]
        features += [f"{names[levels.column]}={name}" for levels in self.levels_ for name in levels.names]
        for tally in self.tallies_:
            features += [f"{names[tally.column]}:share_of_{label}" for label in self.target_classes_]
            features.append(f"{names[tally.column]}:frequency")
        return [*features, *(f"{names[column]}:missing" for column in self.marked_)] or names[:1]

    def _in_training_order(self, X: pd.DataFrame) -> pd.DataFrame:
        names = [str(name) for name in X.columns.tolist()]
        unnamed = [str(position) for position in range(len(self.columns_))]
        if names == self.columns_ or (len(names) == len(unnamed) and unnamed in (names, self.columns_)):
            return X
        positions = {name: position for position, name in enumerate(names)}
        if missing := [name for name in self.columns_ if name not in positions]:
            raise UserError(f"The data lacks columns that training had: add {', '.join(map(repr, missing))}.")
        return X.take([positions[name] for name in self.columns_], axis=1)
