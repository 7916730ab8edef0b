"""An estimator under test: its sample data, and one way to ask any kind of estimator for its answer."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from classlab.checks import samples
from classlab.contract import Facts, Floats, Integers, Labels, Shape, facts_of, take
from classlab.fit.answers import answers
from classlab.fit.steps import dense, own

_NEEDED = {"transformer": "transform", "distance": "pairwise", "classifier": "predict"}


class Fault(Exception):
    """What is wrong with a component, and what to change."""


class Unfit(Exception):
    """The component says that it cannot run here."""


def require(condition: object, fault: str) -> None:
    """Raise `fault` unless the condition holds."""
    if not condition:
        raise Fault(fault)


@dataclass(frozen=True, eq=False)
class Subject:
    """The first two thirds of the cases are for training."""

    estimator: Any
    kind: str
    X: Any
    y: Labels

    @classmethod
    def of(cls, estimator: Any, kind: str | None = None) -> Self:
        """With the data of the estimator's own `example()`, or else a sample of the kind that it takes."""
        found = [name for name, method in _NEEDED.items() if hasattr(estimator, method)]
        kind = kind or (found[-1] if found else "classifier")
        require(kind in found, f"A {kind} needs a method {_NEEDED[kind]}. Add it, or register another kind.")
        require(hasattr(estimator, "get_params"), f"Derive it from classlab.contract.{kind.title()}.")
        takes = facts_of(estimator).takes
        X, y = (
            estimator.example() if hasattr(estimator, "example") else (samples.cases(takes), samples.LABELS)
        )
        require(X is not None, f"There is no sample of the kind {takes!r}. Add a method example() -> (X, y).")
        subject = cls(estimator, kind, X, np.asarray(y))
        if reason := subject.refusal:
            raise Unfit(reason)
        return subject

    @property
    def facts(self) -> Facts:
        """What it declares."""
        return facts_of(self.estimator)

    @property
    def shape(self) -> Shape:
        """Of the training cases."""
        return Shape.of(take(self.X, self.train), len(np.unique(self.y)))

    @property
    def refusal(self) -> str | None:
        """Why it would not run on this data."""
        return self.estimator.refusal(self.shape) if hasattr(self.estimator, "refusal") else None

    @property
    def train(self) -> Integers:
        """Rows to fit to."""
        return np.arange(2 * len(self.y) // 3)

    @property
    def test(self) -> Integers:
        """Rows to answer for."""
        return np.arange(len(self.train), len(self.y))

    def cases(self, rows: Integers) -> Any:
        """A copy of these cases."""
        return own(take(self.X, rows))

    def fresh(self, **values: Any) -> Any:
        """An unfitted copy, seeded as a study would seed it."""
        estimator = clone(self.estimator)
        seeds = {
            key: 0 for key, v in estimator.get_params().items() if key.endswith("random_state") and not v
        }
        return estimator.set_params(**seeds, **values)

    def fit(self, estimator: Any, X: Any = None, rows: Integers | None = None) -> Any:
        """The estimator, fitted to the training rows or to others. A distance needs no fit."""
        rows = self.train if rows is None else rows
        if self.kind != "distance":
            estimator.fit(self.cases(rows) if X is None else X, self.y[rows].copy())
        return estimator

    def answer(self, fitted: Any = None, X: Any = None) -> Any:
        """What it makes of some cases, by default the test cases. It has an entry for each."""
        fitted = self.fit(self.fresh()) if fitted is None else fitted
        X = self.cases(self.test) if X is None else X
        if self.kind == "distance":
            return np.asarray(fitted.pairwise(X, self.cases(self.train)))
        if self.kind == "transformer":
            return dense(fitted.transform(X))
        given = answers(fitted, X, np.unique(self.y))
        return np.column_stack([given.predictions, given.scores])


def _leaves(value: Any) -> list[Any]:
    if is_dataclass(value):
        return [leaf for field in fields(value) for leaf in _leaves(getattr(value, field.name))]
    if isinstance(value, pd.DataFrame):
        return [column.to_numpy() for _, column in value.items()]
    return [np.asarray(case) for case in value] if isinstance(value, list) else [np.asarray(value)]


def same(first: Any, second: Any, tolerance: float = 1e-6) -> bool:
    """Whether two batches of any kind are equal, but for rounding."""

    def close(a: Floats, b: Floats) -> bool:
        if a.shape != b.shape or a.dtype.kind != "f":
            return a.shape == b.shape and pd.Series(a.ravel()).equals(pd.Series(b.ravel()))
        size = float(np.abs(a[np.isfinite(a)]).max(initial=0))
        return np.allclose(a, b, rtol=0, atol=tolerance * size, equal_nan=True)

    if isinstance(first, list) != isinstance(second, list):  # Series that happen to be of one length.
        first, second = list(first), list(second)
    a, b = _leaves(first), _leaves(second)
    return len(a) == len(b) and all(map(close, a, b))
