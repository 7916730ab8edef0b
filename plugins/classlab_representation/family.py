"""What all representation classifiers share: code a case, then see which class explains it best."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Protocol

import numpy as np
from sklearn.utils import Tags

from classlab.contract import Classifier, Facts, Floats, Integers, Interval, Shape, StrOptions
from classlab_representation.dictionary import Cases, Dictionary
from classlab_representation.inner_products import Kernel

# Cases are coded in blocks: small enough for the cache if possible, large enough for fast matrix products.
_BLOCK_ENTRIES = 2**17
_LEAST_BLOCK = 128

POSITIVE = Interval(Real, 0, None, closed="neither")


def decades(highest: int, lowest: int) -> tuple[float, ...]:
    """10^highest down to 10^lowest."""
    return tuple(float(f"1e{power}") for power in range(highest, lowest - 1, -1))


class Coder(Protocol):
    """The step in which the classifiers differ, prepared for one dictionary and some values of λ."""

    def __call__(self, cases: Cases) -> Floats:
        """The codes: (n_lams, n_atoms, n_cases)."""


class Representation(Classifier):
    """Write `_coder`. A fit is a path with one value of λ."""

    facts = Facts(path=("lam",))
    _lams: ClassVar[tuple[float, ...]]
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "lam": [POSITIVE],
        "kernel": [StrOptions({"linear", "rbf", "poly"})],
        "gamma": [POSITIVE, StrOptions({"scale"})],
        "degree": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self, lam: float = 0.01, kernel: str = "linear", gamma: float | str = "scale", degree: int = 2
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        gammas = [float(f"{4.0**power / shape.n_features:.2g}") for power in range(-1, 4)]
        return {"lam": self._lams, "kernel": ("linear", "poly", "rbf"), "gamma": gammas, "degree": (2, 3, 4)}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn tests accuracy on two features, which the cases of every class span.
        tags.classifier_tags.poor_score = self.kernel == "linear"
        return tags

    def encode(self, X: Any) -> Floats:
        """The codes: (n_cases, n_training_cases), in the order of the training rows."""
        blocks = self._blocks(self._new_data(X))
        return np.concatenate([self._in_training_order(self.coder_(cases)[0].T) for cases in blocks])

    def _fit(self, X: Floats, y: Integers) -> None:
        self._prepare(X, y, [self.lam])

    def _class_scores(self, X: Floats) -> Floats:
        scores: Floats = self._scores(X)[0]
        return scores

    def _path_scores(
        self, X: Floats, y: Integers, X_new: Floats, settings: Sequence[Mapping[str, Any]]
    ) -> Floats:
        self._prepare(X, y, [setting.get("lam", self.lam) for setting in settings])
        return self._scores(X_new)

    def _prepare(self, X: Floats, y: Integers, lams: Sequence[float]) -> None:
        self.lams_ = np.array(lams, dtype=np.float64)
        self.dictionary_ = self._dictionary(X, y, Kernel.fitted(X, self.kernel, self.gamma, self.degree))
        self.coder_ = self._coder(self.dictionary_, self.lams_)

    def _blocks(self, X: Floats) -> Iterator[Cases]:
        n_lams, n_atoms = len(self.lams_), len(self.dictionary_.atoms)
        least = _LEAST_BLOCK if self.dictionary_.is_tall else max(_LEAST_BLOCK, n_atoms // (3 * n_lams))
        size = max(least, _BLOCK_ENTRIES // (n_lams * n_atoms))
        return (Cases(X[start : start + size], self.dictionary_) for start in range(0, len(X), size))

    def _scores(self, X: Floats) -> Floats:
        squares = [self._squared_misfits(self.coder_(cases), cases) for cases in self._blocks(X)]
        scores: Floats = -np.sqrt(np.maximum(np.concatenate(squares, axis=2), 0.0)).mT
        return scores

    def _dictionary(self, X: Floats, y: Integers, kernel: Kernel) -> Dictionary:
        return Dictionary.of(X, y, kernel)

    def _in_training_order(self, codes: Floats) -> Floats:
        return codes.take(self.dictionary_.rows, axis=1)

    def _coder(self, dictionary: Dictionary, lams: Floats) -> Coder:
        raise NotImplementedError

    def _squared_misfits(self, codes: Floats, cases: Cases) -> Floats:
        """(n_lams, n_classes, n_cases). A case goes to the class with the smallest."""
        return self.dictionary_.squared_residuals(codes, cases)
