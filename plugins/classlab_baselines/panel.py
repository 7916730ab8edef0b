"""A few of a table's own columns, chosen to tell the classes apart together."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from classlab.contract import Facts, Floats, Integers, Interval, Shape, Transformer, UserError
from classlab_baselines.categories import level_counts, positions

_SIZES = (1, 2, 3, 5, 8, 12, 20)
_MOST_LEVELS = 30
_MOST_DEVIATIONS = 3.0
_RIDGE = 0.1


def forward_selection(Z: Floats, owners: Integers, Y: Floats, size: int) -> list[int]:
    """The `size` owners of features that, taken one at a time, explain most of the centred targets Y.

    Z (n_cases, n_features) has centred features of length 1, or 0. Each step takes the feature with the
    largest ‖Yᵀz‖² / (‖z‖² + ridge), where z is what the earlier ones leave of it (Chen, Billings and Luo,
    1989). The ridge keeps the noise that is left of a near copy from being chosen.
    """
    Z, chosen = Z.copy(), list[int]()
    for _ in range(size):
        gains = ((Y.T @ Z) ** 2).sum(axis=0) / (np.einsum("ij,ij->j", Z, Z) + _RIDGE)
        chosen.append(int(owners[np.where(np.isin(owners, chosen), -1, gains).argmax()]))
        for feature in np.flatnonzero(owners == chosen[-1]):
            z = Z[:, feature].copy()
            Z -= np.outer(z, z @ Z / (z @ z + 1e-9))
    return chosen


def _unit_columns(values: Floats) -> Floats:
    """Centred and of length 1, with gaps at 0."""
    present = np.isfinite(values)
    values = np.where(present, values, 0)
    centred = present * (values - values.sum(axis=0) / np.maximum(present.sum(axis=0), 1))
    lengths = np.linalg.norm(centred, axis=0)
    unit: Floats = centred / np.where(lengths > 1e-12 * np.linalg.norm(values, axis=0), lengths, np.inf)
    return unit


def _features(frame: pd.DataFrame) -> tuple[Floats, Integers]:
    """The numbers, with extreme values drawn in, and a feature for each category; and the column of each."""
    is_numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes.tolist()])
    numbers = frame.loc[:, is_numeric].to_numpy(np.float64, na_value=np.nan)
    bound = _MOST_DEVIATIONS / np.sqrt(len(frame))
    blocks, owners = [_unit_columns(numbers).clip(-bound, bound)], [np.flatnonzero(is_numeric)]
    for column in np.flatnonzero(~is_numeric).tolist():
        cells = frame.iloc[:, column]
        levels = tuple(level_counts(cells))[:_MOST_LEVELS] or ("",)
        blocks.append(1.0 * (positions(cells, levels)[:, None] == np.arange(len(levels))))
        owners.append(np.full(len(levels), column))
    return _unit_columns(np.hstack(blocks)), np.concatenate(owners)


class Panel(Transformer):
    """Keep a few columns: each is the one that adds most, in a linear model, to those before it.

    A column of categories counts as one. The results say how often each column was chosen. As a method's
    first step, it gives a saved model that needs no other column.

    size: how many columns to keep.
    """

    facts = Facts(takes="frame", gives="frame")
    _parameter_constraints: ClassVar[dict[str, Any]] = {"size": [Interval(Integral, 1, None, closed="left")]}

    def __init__(self, size: int = 5) -> None:
        self.size = size

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"size": sorted({min(size, shape.n_features) for size in _SIZES})}

    def output_shape(self, shape: Shape) -> Shape:
        size = min(self.size, shape.n_features)
        levels = tuple(sorted(shape.n_levels)[-size:])
        return Shape(
            shape.n_cases, shape.n_classes, size, n_levels=levels, n_gapped=min(size, shape.n_gapped)
        )

    def get_support(self, indices: bool = False) -> Any:
        """Which columns are kept, as a mask or as positions, as with scikit-learn's selectors."""
        return self.kept_ if indices else np.isin(np.arange(self.n_features_in_), self.kept_)

    def _fit(self, X: pd.DataFrame, y: Any) -> None:
        if y is None:
            raise UserError("panel chooses columns by their labels: give y to fit.")
        Y = 1.0 * (np.asarray(y)[:, None] == np.unique(y))
        self.n_features_in_ = X.shape[1]
        size = min(self.size, X.shape[1])
        self.kept_ = np.sort(forward_selection(*_features(X), Y - Y.mean(axis=0), size))

    def _transform(self, X: pd.DataFrame) -> pd.DataFrame:
        if X.shape[1] != self.n_features_in_:
            raise UserError(f"The data has {X.shape[1]} columns, but panel was given {self.n_features_in_}.")
        return X.take(self.kept_, axis=1)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [names[column] for column in self.kept_]
