"""What LDA and logistic regression share: class probabilities that are the softmax of a linear map."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from classlab.contract import Classifier, Floats, Integers, Shape
from classlab_baselines.centring import centred


class LinearClassifier(Classifier):
    """Scores are (x − mean) W + b. A subclass solves for W and b along the one parameter of its path."""

    def memory(self, shape: Shape) -> int:
        return 8 * (3 * shape.n_cases * shape.n_features + 5 * min(shape.n_cases, shape.n_features) ** 2)

    def predict_proba(self, X: Any) -> Floats:
        """(n_cases, n_classes) probabilities, in the order of `classes_`."""
        return softmax(self.class_scores(X), axis=1)

    @property
    def coef_(self) -> Floats:
        """(n_classes, n_features); with two classes, the one row that gives the second's lead."""
        weights = self.weights_.T
        return np.diff(weights, axis=0) if len(weights) == 2 else weights

    @property
    def intercept_(self) -> Floats:
        """With it, `decision_function(X)` is X coef_ᵀ + intercept_."""
        offsets: Floats = self.offsets_ - self.mean_ @ self.weights_
        return np.diff(offsets) if len(offsets) == 2 else offsets

    def _fit(self, X: Floats, y: Integers) -> None:
        X, self.mean_ = centred(X)
        [(self.weights_, self.offsets_)] = self._solutions(X, y, self._values([{}]))

    def _class_scores(self, X: Floats) -> Floats:
        scores: Floats = (X - self.mean_) @ self.weights_ + self.offsets_
        return scores

    def _path_scores(
        self, X: Floats, y: Integers, X_new: Floats, settings: Sequence[Mapping[str, Any]]
    ) -> Floats:
        X, mean = centred(X)
        X_new = X_new - mean
        return np.stack([X_new @ W + b for W, b in self._solutions(X, y, self._values(settings))])

    def _values(self, settings: Sequence[Mapping[str, Any]]) -> list[Any]:
        [name] = self.facts.path
        return [setting.get(name, getattr(self, name)) for setting in settings]

    def _solutions(self, X: Floats, y: Integers, values: Sequence[Any]) -> Iterator[tuple[Floats, Floats]]:
        """W (n_features, n_classes) and b (n_classes,) for each value. `X` is centred, and a private copy."""
        raise NotImplementedError
