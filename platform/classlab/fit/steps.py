"""Fits steps on parts of one data set, and does once the work that methods and splits have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from cachetools import LRUCache

from classlab.contract import Integers, Labels, Precomputed, take
from classlab.digest import digest
from classlab.study.method import Part

_CACHE_BYTES = 300_000_000
_LEAST_ENTRY_BYTES = 300_000  # Stands for the fitted steps, whose size is not known.

Parts = tuple[Part, ...]
Bill = dict[str, float]
"""Seconds, by piece of work. Merging bills charges a fit once for each piece it used, whoever did it."""


@contextmanager
def charged(bill: Bill) -> Iterator[None]:
    """Put the time of a block on a bill."""
    start = perf_counter()
    yield
    bill[uuid4().hex] = perf_counter() - start


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to learn from and rows to predict, of an outer split or an inner one."""

    train: Integers
    test: Integers
    study_seed: int

    @cached_property
    def seed(self) -> str:
        """What the steps' seeds follow from."""
        return digest(self.study_seed, self.train.astype("<i8").tobytes())

    @cached_property
    def key(self) -> str:
        """Equal for equal folds."""
        return digest(self.seed, self.test.astype("<i8").tobytes())


@dataclass(frozen=True, eq=False)
class Stage:
    """The two sides of a fold after some steps. `test` is None where there is nothing to predict."""

    train: Any
    test: Any
    fitted: tuple[Any, ...] = ()
    fit_bill: Bill = field(default_factory=dict)
    predict_bill: Bill = field(default_factory=dict)


class Bench:
    """One data set and the results of the steps that were lately run on it.

    With `shortcuts` off, nothing is shared and no declared fact is used: the plain route, which every
    short cut must equal.
    """

    def __init__(self, X: Any, y: Labels, units: Integers | None, seed: int, shortcuts: bool = True) -> None:
        self.X, self.y, self.units, self.seed, self.shortcuts = X, y, units, seed, shortcuts
        self.classes, self.codes = np.unique(y, return_inverse=True)
        self._of_folds: LRUCache[Any, Stage] = LRUCache(_CACHE_BYTES, _bytes)
        self._of_all: LRUCache[Any, Stage] = LRUCache(_CACHE_BYTES + 3 * _bytes(Stage(X, None)), _bytes)

    def after(self, parts: Parts, fold: Fold) -> Stage:
        """The fold after these transformers."""
        if not parts:
            return _sliced(Stage(self.X, None), fold)
        if self._learns_nothing(parts):
            return _sliced(self._whole(parts), fold)
        key = (fold.key, *(part.key for part in parts))
        return self._cached(self._of_folds, key, lambda: self.fit_step(parts, fold, self.before(parts, fold)))

    def before(self, parts: Parts, fold: Fold) -> Stage:
        """What the last of these steps is given: the others' output, or slices of what it precomputed."""
        last = parts[-1]
        if last.facts.precompute is not None and self._learns_nothing(parts[:-1]):
            depends_on = replace(last, values={name: last.values[name] for name in last.facts.precompute})
            key = ("precompute", *(part.key for part in parts[:-1]), depends_on.key)
            shared = self._cached(self._of_all, key, lambda: self._precomputed(parts))
            if shared.train is not None:
                return _sliced(shared, fold)
        return self.after(parts[:-1], fold)

    def fit_step(self, parts: Parts, fold: Fold, stage: Stage) -> Stage:
        """Fit the last of these transformers to `stage`, and apply it to both sides."""
        step = self.build(parts[-1], fold)
        fit_bill, predict_bill = dict(stage.fit_bill), dict(stage.predict_bill)
        with charged(fit_bill):
            train, labels = own(stage.train), self.y[fold.train]
            fit_transform = getattr(
                step, "fit_transform", lambda X, y: step.fit(X, y).transform(own(stage.train))
            )
            train = _output(parts[-1], fit_transform(train, labels), len(labels))
        with charged(predict_bill):
            test = None if stage.test is None else transformed(parts[-1], step, stage.test)
        return Stage(train, test, (*stage.fitted, step), fit_bill, predict_bill)

    def build(self, part: Part, fold: Fold) -> Any:
        """A seeded estimator. One that learns nothing gets the same seed on every fold."""
        return part.build(fold.seed if part.facts.learns else str(self.seed))

    def _learns_nothing(self, parts: Parts) -> bool:
        return self.shortcuts and not any(part.facts.learns for part in parts)

    def _whole(self, parts: Parts) -> Stage:
        """All cases after steps that learn nothing. They are never fitted, so no test case can teach them."""
        if not parts:
            return Stage(self.X, None)

        def transform() -> Stage:
            before, step = self._whole(parts[:-1]), parts[-1].build(str(self.seed))
            bill = dict(before.fit_bill)
            with charged(bill):
                X = transformed(parts[-1], step, before.train)
            return Stage(X, None, (*before.fitted, step), bill)

        return self._cached(self._of_all, tuple(part.key for part in parts), transform)

    def _precomputed(self, parts: Parts) -> Stage:
        before, bill = self._whole(parts[:-1]), dict[str, float]()
        with charged(bill):
            cases = parts[-1].build(str(self.seed)).precompute(own(before.train))
        return Stage(cases, None, before.fitted, before.fit_bill | bill)

    def _cached(self, cache: LRUCache[Any, Stage], key: Any, compute: Callable[[], Stage]) -> Stage:
        if (stage := cache.get(key)) is None:
            stage = compute()
            if self.shortcuts and _bytes(stage) <= cache.maxsize:
                cache[key] = stage
        return stage


def _sliced(whole: Stage, fold: Fold) -> Stage:
    test = take(whole.train, fold.test) if len(fold.test) else None
    return Stage(take(whole.train, fold.train), test, whole.fitted, whole.fit_bill)


def own(X: Any) -> Any:
    """A copy for a step to have, so that one which writes to its input harms no other."""
    if isinstance(X, np.ndarray | pd.DataFrame):
        return X.copy()
    return X if isinstance(X, Precomputed) else deepcopy(X)


def transformed(part: Part, step: Any, X: Any) -> Any:
    """`step.transform(X)`, checked."""
    return _output(part, step.transform(own(X)), len(X))


def through(steps: Sequence[tuple[str, Any]], X: Any) -> Any:
    """What the last of these fitted steps is given, for the new cases `X`."""
    for _, step in steps[:-1]:
        X = dense(step.transform(own(X)))
    return X


def dense(X: Any) -> Any:
    """`X`, made an array if a step gave a sparse matrix."""
    return X.toarray() if hasattr(X, "toarray") else X


def _output(part: Part, X: Any, n_cases: int) -> Any:
    X = dense(X)
    if not hasattr(X, "__len__") or len(X) != n_cases:
        got = f"{len(X)} cases" if hasattr(X, "__len__") else type(X).__name__
        raise ValueError(f"{part.name} was given {n_cases} cases and returned {got}")
    return X


def _bytes(stage: Stage) -> int:
    def size(X: Any, depth: int) -> int:
        if isinstance(X, np.ndarray):
            return X.nbytes
        if isinstance(X, pd.DataFrame):
            return 8 * X.size
        inner = X if isinstance(X, Sequence) and not isinstance(X, str) else getattr(X, "__dict__", {})
        inner = inner.values() if isinstance(inner, Mapping) else inner
        return sum(size(item, depth - 1) for item in inner) if depth else 0

    return _LEAST_ENTRY_BYTES + size(stage.train, 2) + size(stage.test, 2)
