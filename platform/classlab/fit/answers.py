"""Gets predictions and class scores out of any fitted classifier, and refuses nonsense."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classlab.contract import Classifier, Floats, Integers, Labels
from classlab.fit.steps import own


@dataclass(frozen=True, eq=False)
class Answers:
    """Positions in the data set's classes, and (n_cases, n_classes) scores where the classifier has them."""

    predictions: Integers
    scores: Floats | None = None
    probabilistic: bool = False


def answers(classifier: Any, X: Any, classes: Labels, with_scores: bool = True) -> Answers:
    """What a fitted classifier says of `X`."""
    name, probabilistic = type(classifier).__name__, hasattr(classifier, "predict_proba")
    if _class_scores_say_all(type(classifier)):
        scores = classifier.class_scores(own(X))
        return of_scores(scores, classifier.classes_, classes, len(X), name, probabilistic)
    predictions = _positions(classifier.predict(own(X)), classes, len(X), name)
    if not with_scores or not hasattr(classifier, "classes_"):
        return Answers(predictions)
    if probabilistic:
        scores = classifier.predict_proba(own(X))
    elif hasattr(classifier, "decision_function") and _scores_each_class(classifier):
        scores = np.asarray(classifier.decision_function(own(X)))
        scores = np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
    else:
        return Answers(predictions)
    if len(classifier.classes_) == 1:  # Some of scikit-learn's classifiers give two columns even so.
        return Answers(predictions)
    return Answers(
        predictions,
        _widened(scores, classifier.classes_, classes, len(X), name, probabilistic),
        probabilistic,
    )


def _class_scores_say_all(cls: type) -> bool:
    """Whether predictions and any probabilities come from `class_scores`, so that one call serves both."""
    return (
        issubclass(cls, Classifier)
        and cls.predict is Classifier.predict
        and getattr(cls, "predict_proba", cls.class_scores) is cls.class_scores
    )


def _scores_each_class(classifier: Any) -> bool:
    return getattr(classifier, "decision_function_shape", "ovr") == "ovr"


def of_scores(
    scores: Any, known: Labels, classes: Labels, n_cases: int, name: str, probabilistic: bool = False
) -> Answers:
    """The answers of a classifier that predicts the arg max of these scores over the classes it knows."""
    wide = _widened(scores, known, classes, n_cases, name, probabilistic)
    return Answers(np.searchsorted(classes, known)[np.argmax(scores, axis=1)], wide, probabilistic)


def _positions(labels: Any, classes: Labels, n_cases: int, name: str) -> Integers:
    labels = np.asarray(labels)
    if labels.shape != (n_cases,):
        raise ValueError(f"{name} was asked for {n_cases} predictions and returned the shape {labels.shape}")
    labels = labels.astype(str) if classes.dtype.kind == "U" else labels
    positions: Integers = np.minimum(np.searchsorted(classes, labels), len(classes) - 1)
    if len(strange := labels[classes[positions] != labels]):
        raise ValueError(f"{name} predicted {str(strange[0])!r}, which is not one of the labels")
    return positions


def _widened(
    scores: Any, known: Any, classes: Labels, n_cases: int, name: str, probabilistic: bool
) -> Floats:
    """Scores over all the data set's classes, of which training may have lacked some."""
    scores = np.asarray(scores, dtype=np.float64)
    if scores.shape != (n_cases, len(known)):
        raise ValueError(f"{name} returned class scores of shape {scores.shape}, not {(n_cases, len(known))}")
    if np.isnan(scores).any():
        raise ValueError(f"{name} returned class scores that are not numbers (NaN)")
    wide = np.full((n_cases, len(classes)), 0.0 if probabilistic else -np.inf)
    wide[:, _positions(known, classes, len(known), name)] = scores
    return wide
