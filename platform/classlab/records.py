"""The values that stages hand on: a split, and what one method left behind on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classlab.contract import Integers, Split

N_SELECTED = "n_selected"
"""The diagnostic of a fit that selects features."""


class LeaveOut(Split):
    """A split that trains on all rows but its test rows. It lists them on demand: n splits would hold n²."""

    n_cases: int

    def __init__(self, test: Integers, n_cases: int) -> None:
        vars(self).update(test=test, n_cases=n_cases)

    @property
    def train(self) -> Integers:
        """The other rows."""
        return np.delete(np.arange(self.n_cases), self.test)


@dataclass(frozen=True, eq=False)
class Fit:
    """A finished fit. Classes are positions in the data set's `classes`; cases are the split's test rows."""

    predictions: NDArray[np.int16]
    scores: NDArray[np.float32] | None = None
    """(n_test, n_classes) calibrated probabilities. Format 1 has a classifier's own scores, or none."""
    probabilistic: bool = False
    """Whether the scores are probabilities, as all are since format 2."""
    fit_seconds: float = 0.0
    """Tuning included, and the full time of any work that was shared."""
    predict_seconds: float = 0.0
    tuned: Mapping[str, Any] = field(default_factory=dict)
    """`{"crc.lam": 0.01}`."""
    edges: Mapping[str, str] = field(default_factory=dict)
    """The tuned values that won outright at the `lowest` or `highest` end of their grid."""
    diagnostics: Mapping[str, float] = field(default_factory=dict)
    """`{"svm.support_vectors": 212}`."""
    views: Mapping[str, Any] = field(default_factory=dict)
    """What each view collected, by its registry name; of the first split only."""
    warnings: tuple[str, ...] = ()
    """The distinct warnings that the steps gave."""
    held_out: NDArray[np.float32] | None = None
    """(n_train, n_classes) probabilities of the training cases, each from a fit without it; NaN for none."""
    selected: Sequence[str] = ()
    """The features that its last selecting step kept, if it has one."""


@dataclass(frozen=True)
class Failure:
    """A fit that raised, hung, killed its worker or returned nonsense."""

    message: str
    traceback: str = ""
