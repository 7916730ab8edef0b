"""Base classes that turn a little mathematics into an exact scikit-learn estimator.

They are a convenience: the core accepts any scikit-learn estimator, and looks for each optional method
by name. A subclass stores its parameters in `__init__`, bounds them in `_parameter_constraints` and
writes the hooks whose names start with an underscore, which get checked data.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from classlab.contract.facts import Facts, Shape
from classlab.contract.kinds import (
    Floats,
    Integers,
    Labels,
    Precomputed,
    Split,
    checked,
    is_clean_table,
    take,
)
from classlab.errors import UserError

_BLOCK_ENTRIES = 2**22


class Component(BaseEstimator):
    """What transformers, distances and classifiers share."""

    parts: ClassVar[Mapping[str, str]] = {}
    """Parameters that are themselves components, with their kinds: `{"distance": "distance"}`."""
    _parameter_constraints: ClassVar[dict[str, Any]] = {}

    if TYPE_CHECKING:  # Read-only, so that a subclass may give a value or a property.

        @property
        def facts(self) -> Facts: ...

    else:
        facts = Facts()

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        """The values that `tune` stands for, given this step's input. The earliest wins a tie."""
        return {}

    def refusal(self, shape: Shape) -> str | None:
        """Why this component cannot work on a data set of this shape, with the fix; None if it can."""
        return None

    def memory(self, shape: Shape) -> int:
        """About how many bytes a fit needs, where that is far more than the data takes."""
        return 0

    def thinning(self, shape: Shape) -> str | None:
        """How this component cuts its work on data of this size, as in "uses 2,000 cases"; else None."""
        return None

    def diagnostics(self) -> Mapping[str, float]:
        """Figures about the fitted state that are worth a column in the results."""
        return {}

    def precompute(self, X: Any) -> Precomputed | None:
        """Do, for all cases at once, the work that no split changes; None where that would not pay.

        Declared by `Facts.precompute`. The result, sliced, stands in for `X`. It sees test cases too, so
        what it holds about a case, or a pair, must depend on nothing else.
        """
        return None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        takes = self.facts.takes
        tags.input_tags.two_d_array = takes == "table"
        tags.input_tags.three_d_array = takes == "series"
        tags.requires_fit = self.facts.learns
        return tags

    def _check_parameters(self) -> None:
        if not get_config()["skip_parameter_validation"]:
            self._validate_params()

    def _dtypes(self) -> list[type]:
        return [np.float64, np.float32] if self.facts.single_precision else [np.float64]

    def _training_data(self, X: Any) -> Any:
        self._check_parameters()
        takes = self.facts.takes
        if takes == "table" and not isinstance(X, Precomputed):
            if not is_clean_table(X) or hasattr(self, "feature_names_in_"):
                return validate_data(self, X, dtype=self._dtypes())
            self.n_features_in_ = X.shape[1]
            return X
        X = checked(takes, X)
        if takes == "series" and not isinstance(X, Precomputed):
            self.n_channels_in_ = len(X[0])
        self.is_fitted_ = True
        return X

    def _new_data(self, X: Any) -> Any:
        facts = self.facts
        if isinstance(X, Precomputed):
            return X
        if is_clean_table(X) and X.shape[1] == getattr(self, "n_features_in_", None):
            return X
        if facts.learns and not hasattr(self, "is_fitted_"):
            check_is_fitted(self)
        if facts.takes == "table":
            return validate_data(self, X, dtype=self._dtypes(), reset=False)
        X = checked(facts.takes, X)
        if facts.takes == "series" and len(X[0]) != getattr(self, "n_channels_in_", len(X[0])):
            raise UserError(
                f"The series have {len(X[0])} channels, but {type(self).__name__} "
                f"was fitted on {self.n_channels_in_}."
            )
        return X


class Transformer(TransformerMixin, Component, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Write `_transform`, and `_fit` unless `Facts.learns` is False."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the training cases."""
        self._fit(self._training_data(X), y)
        return self

    def transform(self, X: Any) -> Any:
        """Map cases of the kind this step takes to the kind it gives."""
        return self._transform(self._new_data(X))

    def output_shape(self, shape: Shape) -> Shape:
        """About what the next step is given, for its memory estimate."""
        return shape

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        """A name for each column or channel that `transform` gives, from those of its input."""
        if input_features is None:
            n_inputs = getattr(self, "n_features_in_", None) or getattr(self, "n_channels_in_", 0)
            input_features = getattr(self, "feature_names_in_", [f"x{index}" for index in range(n_inputs)])
        return np.array(self._feature_names(list(input_features)), dtype=object)

    def _feature_names(self, names: list[str]) -> Sequence[str]:
        raise NotImplementedError(f"{type(self).__name__} does not name its features.")

    def _fit(self, X: Any, y: Any) -> None:
        pass

    def _transform(self, X: Any) -> Any:
        raise NotImplementedError


class Classifier(ClassifierMixin, Component):
    """Write `_fit` and `_class_scores`. Their `y` holds positions in `classes_`."""

    classes_: Labels

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the training cases and their labels."""
        self._fit(*self._labelled_data(X, y))
        return self

    def fit_held_out(self, X: Any, y: Any, splits: Sequence[Split] | None = None) -> Floats | None:
        """Fit, and give the (n_cases, n_classes) scores that each case gets from a fit without it.

        Declared by `Facts.held_out`. With `splits`, cases depend on each other: those of a split's `test`
        are scored from its `train` alone. A case with no score has NaN. None asks for cross-validation.
        """
        return self._fit_held_out(*self._labelled_data(X, y), splits)

    def class_scores(self, X: Any) -> Floats:
        """(n_cases, n_classes), in the order of `classes_`. The largest is the prediction."""
        return self._class_scores(self._new_data(X))

    def predict(self, X: Any) -> Labels:
        """The label with the largest class score."""
        best = self.class_scores(X).argmax(axis=1)
        labels: Labels = self.classes_[best]
        return labels

    def decision_function(self, X: Any) -> Floats:
        """The class scores; with two classes, the second's lead over the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def path_scores(self, X: Any, y: Any, X_new: Any, settings: Sequence[Mapping[str, Any]]) -> Floats:
        """(n_settings, n_new, n_classes): the scores of `X_new` after a fit on (X, y) with each setting.

        A setting gives values to some of the parameters in `Facts.path`. The classes are `np.unique(y)`.
        The estimator need not be fitted, and is left as it is.
        """
        model = clone(self)
        X, codes = model._labelled_data(X, y)
        scores: Floats = model._path_scores(X, codes, model._new_data(X_new), settings)
        return scores

    def _labelled_data(self, X: Any, y: Any) -> tuple[Any, Integers]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        X = self._training_data(X)
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "Uiub"):
            y = column_or_1d(y, warn=True)
            assert_all_finite(y, input_name="y")
            check_classification_targets(y)
        if len(y) != len(X):
            raise ValueError(f"Found inconsistent numbers of samples: {len(X)} cases, {len(y)} labels.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        return X, codes

    def _fit(self, X: Any, y: Integers) -> None:
        raise NotImplementedError

    def _fit_held_out(self, X: Any, y: Integers, splits: Sequence[Split] | None) -> Floats | None:
        raise NotImplementedError

    def _class_scores(self, X: Any) -> Floats:
        raise NotImplementedError

    def _path_scores(self, X: Any, y: Integers, X_new: Any, settings: Sequence[Mapping[str, Any]]) -> Floats:
        """Runs on a copy that has `classes_` but has not been through `_fit`."""
        raise NotImplementedError


class Distance(Component):
    """Write `_pairwise`, and `_nearest` if neighbours can be found without every distance."""

    def pairwise(self, A: Any, B: Any = None) -> Floats:
        """The (n_a, n_b) distances from each case of `A` to each of `B`, or of `A` itself."""
        self._check_parameters()
        takes = self.facts.takes
        return self._pairwise(checked(takes, A), None if B is None else checked(takes, B))

    def nearest(self, A: Any, B: Any, k: int = 1) -> tuple[Integers, Floats]:
        """For each case of `A`, its k nearest in `B` and their distances: nearest first, then earliest."""
        self._check_parameters()
        takes = self.facts.takes
        return self._nearest(checked(takes, A), checked(takes, B), min(k, len(B)))

    def _pairwise(self, A: Any, B: Any | None) -> Floats:
        raise NotImplementedError

    def _nearest(self, A: Any, B: Any, k: int) -> tuple[Integers, Floats]:
        n_blocks = min(len(A), 1 + len(A) * len(B) // _BLOCK_ENTRIES)
        blocks = np.array_split(np.arange(len(A)), n_blocks)
        rows, distances = zip(*(smallest(self._pairwise(take(A, b), B), k) for b in blocks), strict=True)
        return np.concatenate(rows), np.concatenate(distances)


def smallest(distances: Floats, k: int) -> tuple[Integers, Floats]:
    """The columns and values of the k smallest entries of each row: smallest first, then earliest."""
    if k == 1:
        columns = distances.argmin(axis=1, keepdims=True)
    else:
        bound = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
        rows, within = np.nonzero(distances <= bound)
        ranked = within[np.lexsort((distances[rows, within], rows))]
        columns = ranked[np.searchsorted(rows, np.arange(len(distances)))[:, None] + np.arange(k)]
    return columns, np.take_along_axis(distances, columns, axis=1)
