"""The baseline that looks at no data."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from classlab.contract import Classifier, Facts, Floats, Integers


class Majority(Classifier):
    """Always predict the commonest training class, whatever the kind of data."""

    facts = Facts(takes="any")

    def predict_proba(self, X: Any) -> Floats:
        """The classes' shares of the training cases."""
        return self.class_scores(X)

    def _fit(self, X: Any, y: Integers) -> None:
        self.shares_ = np.bincount(y) / len(y)

    def _class_scores(self, X: Any) -> Floats:
        return np.tile(self.shares_, (len(X), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
