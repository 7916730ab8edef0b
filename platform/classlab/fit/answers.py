"""Gets predictions and class scores out of any fitted classifier, and refuses nonsense."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classlab.contract import Classifier, Floats, Integers, Labels
from classlab.fit.steps import own


@dataclass(frozen=True, eq=False)
class Answers:
    """Positions in the data set's classes, and (n_cases, n_classes) scores: −∞ for a class never seen."""

    predictions: Integers
    scores: Floats


def answers(classifier: Any, X: Any, classes: Labels) -> Answers:
    """What a fitted classifier says of `X`. With no scores of its own, its prediction scores 1."""
    name = type(classifier).__name__
    if isinstance(classifier, Classifier) and type(classifier).predict is Classifier.predict:
        scores = widened(classifier.class_scores(own(X)), classifier.classes_, classes, len(X), name)
        return Answers(scores.argmax(axis=1), scores)
    predictions = _positions(classifier.predict(own(X)), classes, len(X), name)
    if len(getattr(classifier, "classes_", ())) < 2:  # With one class, some give two columns even so.
        return Answers(predictions, np.eye(len(classes))[predictions])
    if hasattr(classifier, "predict_proba"):
        scores = classifier.predict_proba(own(X))
    elif hasattr(classifier, "decision_function") and _scores_each_class(classifier):
        scores = np.asarray(classifier.decision_function(own(X)))
        scores = np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
    else:
        return Answers(predictions, np.eye(len(classes))[predictions])
    return Answers(predictions, widened(scores, classifier.classes_, classes, len(X), name))


def _scores_each_class(classifier: Any) -> bool:
    return getattr(classifier, "decision_function_shape", "ovr") == "ovr"


def _positions(labels: Any, classes: Labels, n_cases: int, name: str) -> Integers:
    labels = np.asarray(labels)
    if labels.shape not in ((n_cases,), (n_cases, 1)):
        raise ValueError(f"{name} was asked for {n_cases} predictions and returned the shape {labels.shape}")
    labels, order = (
        labels.ravel().astype(str if classes.dtype.kind == "U" else labels.dtype),
        classes.argsort(),
    )
    positions: Integers = order[np.minimum(classes.searchsorted(labels, sorter=order), len(classes) - 1)]
    if len(strange := labels[classes[positions] != labels]):
        raise ValueError(f"{name} predicted {str(strange[0])!r}, which is not one of the labels")
    return positions


def widened(scores: Any, known: Any, classes: Labels, n_cases: int, name: str, gaps: bool = False) -> Floats:
    """Scores (..., n_cases, n_known) over all the classes, of which training may have lacked some."""
    scores = np.asarray(scores, dtype=np.float64)
    if scores.shape[-2:] != (n_cases, len(known)):
        raise ValueError(f"{name} returned class scores of shape {scores.shape}, not {(n_cases, len(known))}")
    if not gaps and np.isnan(scores).any():
        raise ValueError(f"{name} returned class scores that are not numbers (NaN)")
    wide = np.full((*scores.shape[:-1], len(classes)), -np.inf)
    wide[..., _positions(known, classes, len(known), name)] = scores
    return wide
