"""A whole method as one scikit-learn estimator, which tunes itself on whatever it is fitted to."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from classlab import metrics
from classlab.contract import Dataset, Facts, Floats, Labels, Split, checked
from classlab.data.columns import CATEGORY
from classlab.data.reading import Reading
from classlab.fit.answers import Answers
from classlab.fit.steps import feature_names, through
from classlab.fit.task import Runner, Workload
from classlab.model import Model, imputer_for
from classlab.plan.methods import Lineup
from classlab.splits import Splitter
from classlab.study.library import Library
from classlab.study.method import Method, parse_method
from classlab.study.study import Recipe, Tuning


def _has_decision_function(self: "TunedMethod") -> bool:
    """Only where the classifier's own labels stand does the sign of its decision function give them."""
    method = self._method()
    keeps_labels = self.metric == "accuracy" and not (self.decision or method.tune_by or method.is_blend)
    return keeps_labels and hasattr(method.specs[-1].build(), "decision_function")


class TunedMethod(ClassifierMixin, BaseEstimator):
    """`steps` is a method as YAML gives it, or an estimator. `cv` may give the inner folds, as (train, test).

    After `fit`, `tuned_` holds the chosen values and `steps_` the (key, fitted estimator) pairs.
    """

    def __init__(
        self,
        steps: Any,
        metric: str = "accuracy",
        inner_folds: int = 5,
        trials: int = 30,
        seed: int = 0,
        cv: Iterable[tuple[Sequence[int], Sequence[int]]] | None = None,
        positive: Any = None,
        decision: Mapping[str, Any] | None = None,
    ) -> None:
        self.steps = steps
        self.metric = metric
        self.inner_folds = inner_folds
        self.trials = trials
        self.seed = seed
        self.cv = cv
        self.positive = positive
        self.decision = decision

    def _method(self) -> Method:
        return parse_method("steps", self.steps)

    @property
    def facts(self) -> Facts:
        """What its first step takes. A blend takes what its members do."""
        takes = self._method().specs[0].facts.takes
        return Facts("any" if takes == "probabilities" else takes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Tune and calibrate by cross-validation, which parts no group, then fit on all of `X`."""
        self.takes_ = self.facts.takes
        if self.takes_ == "any":
            self.takes_ = (
                "series" if np.ndim(X[0] if isinstance(X, list) else X) > 2 - isinstance(X, list) else "table"
            )
        names = tuple(map(str, X.columns)) if isinstance(X, pd.DataFrame) and self.takes_ != "series" else ()
        X, y = self._checked(X, reset=True), _labels(y)
        check_consistent_length(np.empty(len(X)), y, groups)
        is_frame = isinstance(X, pd.DataFrame) or (self.takes_ == "table" and np.isnan(X).any())
        kind, library, dataset = (
            "frame" if is_frame else self.takes_,
            Library.installed(),
            Dataset(X, y, names),
        )
        metric = (
            metrics.automatic([np.bincount(dataset.codes)]) if self.metric == metrics.AUTO else self.metric
        )
        lineup = Lineup("X", kind, dataset.shape, None, library, {})
        method = lineup.method("steps", Recipe(self.steps, self.steps, "steps"))
        splitter = Splitter(
            dataset.codes, None if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        tuning = Tuning(metric, self.inner_folds, self.trials, self.positive, self.decision or {})
        tuning = tuning.on("y", dataset.classes.astype(str).tolist(), np.bincount(dataset.codes).tolist())
        runner = Runner(Workload(dataset, {}, splitter, self.seed, tuning))
        trained = runner.on_all(method, [Split(np.asarray(a), np.asarray(b)) for a, b in self.cv or ()])
        self.classes_, self.fitted_, self.tuned_ = dataset.classes, trained.fitted, dict(trained.choice.tuned)
        self.steps_, self.reading_ = list(trained.fitted.steps), _reading(X, names, kind)
        self.imputer_ = imputer_for(X, self.reading_.columns)
        return self

    def _checked(self, X: Any, reset: bool) -> Any:
        if self.takes_ != "table":
            return checked(self.takes_, X)
        if isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")

    def _answer(self, X: Any) -> Answers:
        check_is_fitted(self, "fitted_")
        return self.fitted_.answer(self._checked(X, reset=False), self.reading_.columns)

    def predict(self, X: Any) -> Labels:
        """A label for each case, by the rule that suits the metric."""
        best = self._answer(X).predictions
        labels: Labels = self.classes_[best]
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """(n_cases, n_classes) calibrated probabilities."""
        return self._answer(X).scores

    @available_if(_has_decision_function)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """That of the classifier."""
        check_is_fitted(self, "fitted_")
        scores: Floats = self.steps_[-1][1].decision_function(
            through(self.steps_, self._checked(X, reset=False))
        )
        return scores

    @property
    def classifier_features_(self) -> tuple[str, ...]:
        """The names of the features that the classifier is given; none if a step cannot say."""
        return feature_names([step for _, step in self.steps_[:-1]], self.reading_.columns)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, for `classlab predict` and `classlab.load_model`."""
        check_is_fitted(self, "fitted_")
        versions = {name: version(name) for name in ("classlab", "scikit-learn", "numpy")}
        provenance = {
            "method": self.steps_[-1][0],
            "dataset": "X",
            "tuned": self.tuned_,
            "versions": versions,
        }
        labels, reading = self.classes_.astype(str), self.reading_
        Model(self.fitted_, self.imputer_, labels, reading.columns, vars(reading), provenance).save(path)


def _reading(X: Any, names: Sequence[str], kind: str) -> Reading:
    """How a saved model reads files of cases like these."""
    columns = list(names) or [
        str(number + 1) for number in range(len(X[0]) if kind == "series" else X.shape[1])
    ]
    words: Any = X.select_dtypes(exclude=["number", "bool"]) if isinstance(X, pd.DataFrame) else {}
    categories = {str(name): sorted(set(map(str, cells.dropna()))) for name, cells in words.items()}
    types = dict.fromkeys(categories, CATEGORY)
    return Reading(
        layout=columns, named=bool(names), kind=kind, columns=columns, types=types, categories=categories
    )


def _labels(y: Any) -> Labels:
    if y is None:
        raise ValueError("TunedMethod requires y to be passed, but the target y is None.")
    labels: Labels = column_or_1d(y, warn=True)
    if labels.dtype.kind not in "Uiub":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    return labels
