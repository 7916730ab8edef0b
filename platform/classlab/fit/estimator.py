"""A whole method as one scikit-learn estimator, which tunes itself on whatever it is fitted to."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from classlab.contract import Floats, Integers, Labels, Shape, checked
from classlab.fit.steps import Bench, Fold, own, through
from classlab.fit.tuning import choose
from classlab.study import chain
from classlab.study.method import Method, parse_method
from classlab.study.study import Tuning


def fit_all(
    method: Method,
    X: Any,
    y: Labels,
    units: Integers | None,
    seed: int,
    tuning: Tuning,
    inner: Sequence[Fold] = (),
) -> tuple[list[tuple[str, Any]], dict[str, Any]]:
    """The steps fitted to all of the data, and the values that tuning chose."""
    everything = Fold(np.arange(len(y)), np.arange(0), seed)
    with config_context(skip_parameter_validation=True):
        choice = choose(Bench(X, y, units, seed), method, everything, tuning, inner)
        plain = Bench(X, y, units, seed, shortcuts=False)  # Precomputed cases would mean nothing to new data.
        stage, classifier = plain.before(choice.parts, everything), plain.build(choice.parts[-1], everything)
        classifier.fit(own(stage.train), y)
    return list(zip(method.steps, (*stage.fitted, classifier), strict=True)), dict(choice.tuned)


def _classifier_has(name: str) -> Any:
    def check(self: "TunedMethod") -> bool:
        fitted = hasattr(self, "steps_")
        return hasattr(self.steps_[-1][1] if fitted else self._method().parts[-1].build(), name)

    return check


class TunedMethod(ClassifierMixin, BaseEstimator):
    """`steps` is a method as YAML gives it. `cv` may give the inner folds, as (train, test) rows.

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
    ) -> None:
        self.steps = steps
        self.metric = metric
        self.inner_folds = inner_folds
        self.trials = trials
        self.seed = seed
        self.cv = cv

    def _method(self) -> Method:
        return parse_method("steps", self.steps)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Tune by cross-validation, which parts no group, then fit on all of `X`."""
        method, tuning = self._method(), Tuning(self.metric, self.inner_folds, self.trials)
        chain.check_values("steps", method)
        self.takes_ = method.parts[0].facts.takes
        X, y = self._checked(X, reset=True), _labels(y)
        check_consistent_length(np.empty(len(X)), y, groups)
        has_gaps = self.takes_ == "table" and (isinstance(X, pd.DataFrame) or np.isnan(X).any())
        method = chain.fitted_to("steps", method, "frame" if has_gaps else self.takes_, "X")
        units = None if groups is None else np.unique(groups, return_inverse=True)[1]
        self.classes_ = np.unique(y)
        chain.check_for_data("steps", method, "X", Shape.of(X, len(self.classes_)), self.metric)
        inner = [Fold(np.asarray(train), np.asarray(test), self.seed) for train, test in self.cv or ()]
        self.steps_, self.tuned_ = fit_all(method, X, y, units, self.seed, tuning, inner)
        return self

    def _checked(self, X: Any, reset: bool) -> Any:
        if self.takes_ != "table":
            return checked(self.takes_, X)
        if isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")

    def _last_input(self, X: Any) -> Any:
        check_is_fitted(self, "steps_")
        return through(self.steps_, self._checked(X, reset=False))

    def predict(self, X: Any) -> Labels:
        """A label for each case."""
        X = self._last_input(X)
        labels: Labels = self.steps_[-1][1].predict(X)
        return labels

    @available_if(_classifier_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """That of the classifier."""
        X = self._last_input(X)
        scores: Floats = self.steps_[-1][1].decision_function(X)
        return scores

    @available_if(_classifier_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """That of the classifier."""
        X = self._last_input(X)
        probabilities: Floats = self.steps_[-1][1].predict_proba(X)
        return probabilities


def _labels(y: Any) -> Labels:
    if y is None:
        raise ValueError("TunedMethod requires y to be passed, but the target y is None.")
    labels: Labels = column_or_1d(y, warn=True)
    if labels.dtype.kind not in "Uiub":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    return labels
