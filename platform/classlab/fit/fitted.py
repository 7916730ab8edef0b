"""A method as fitted: all that it needs to answer for new cases, and all that a model file holds of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Labels, facts_of
from classlab.fit.answers import Answers, answers
from classlab.fit.decision import Decision
from classlab.fit.repeats import Repeats
from classlab.fit.steps import through


@dataclass(frozen=True, eq=False)
class FittedMethod:
    """Fitted steps under their keys, of which the last is the classifier."""

    steps: Sequence[tuple[str, Any]]
    labels: Labels
    """What the classifier calls each of the data set's classes."""
    decision: Decision | None
    """None in a model of format 1, which gives its classifier's own scores."""
    members: Sequence["FittedMethod"] = ()
    """Of a blend."""
    repeats: Repeats | None = None
    """Of a blend whose training table has copies."""

    def answer(self, X: Any, columns: Sequence[str] = ()) -> Answers:
        """Labels and probabilities for new cases."""
        if self.members:
            stacked = np.stack([member.answer(X, columns).scores for member in self.members], axis=1)
            given = self.answer_last(
                among(stacked, np.flatnonzero(np.isin(self.labels, self.steps[-1][1].classes_)))
            )
            return self.recalled(X, given)
        return self.answer_last(through(self.steps, input_for(facts_of(self.steps[0][1]).takes, X, columns)))

    def recalled(self, X: Any, given: Answers) -> Answers:
        """A blend's answers for `X`, with what it knows of cases that it was trained on."""
        if self.repeats is None or self.decision is None:
            return given
        return self.decision.of_probabilities(self.repeats.applied(X, given.scores))

    def answer_last(self, X: Any) -> Answers:
        """`answer`, from what the classifier is given."""
        given = answers(self.steps[-1][1], X, self.labels)
        if self.decision is not None:
            return self.decision.applied(given)
        has_probabilities = hasattr(classifier := self.steps[-1][1], "predict_proba")
        return Answers(given.predictions, classifier.predict_proba(X)) if has_probabilities else given


def input_for(takes: str, X: Any, columns: Sequence[str]) -> Any:
    """The data as a first step takes it."""
    is_table = isinstance(X, np.ndarray) and X.ndim == 2
    return pd.DataFrame(X, columns=list(columns) or None) if is_table and takes == "frame" else X


def among(probabilities: Floats, classes: Integers) -> Floats:
    """Probabilities (..., n_classes), given that the class is one of these."""
    some: Floats = probabilities[..., classes] + 1e-300
    some /= some.sum(axis=-1, keepdims=True)
    return some
