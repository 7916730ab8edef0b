"""Fits steps on splits of one data set, and does once the work that methods and splits have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from time import perf_counter
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from cachetools import LRUCache

from classlab.contract import Integers, Labels, Precomputed, Split, take
from classlab.digest import digest
from classlab.splits import Splitter
from classlab.study.spec import Spec

_CACHE_BYTES = 300_000_000
_LEAST_ENTRY_BYTES = 300_000  # Stands for the fitted steps, whose size is not known.

Specs = tuple[Spec, ...]
Timings = dict[str, float]
"""Seconds, by piece of work. Merging them charges a fit once for each piece it used, whoever did it."""


@contextmanager
def timed(timings: Timings) -> Iterator[None]:
    """Add the time of a block."""
    start = perf_counter()
    yield
    timings[uuid4().hex] = perf_counter() - start


@dataclass(frozen=True, eq=False)
class Stage:
    """The two sides of a split after some steps. `test` is None where there is nothing to predict."""

    train: Any
    test: Any
    codes: Integers = field(default_factory=lambda: np.arange(0))
    """The class of each training case. A sampler changes the two together."""
    fitted: tuple[Any, ...] = ()
    fit_timings: Timings = field(default_factory=dict)
    predict_timings: Timings = field(default_factory=dict)


class StepCache:
    """One data set and the results of the steps that were lately run on it.

    With `shortcuts` off, nothing is shared: the plain route, which every short cut must equal.
    """

    def __init__(
        self, X: Any, classes: Labels, splitter: Splitter, seed: int, shortcuts: bool = True
    ) -> None:
        self.X, self.classes, self.splitter, self.seed, self.shortcuts = X, classes, splitter, seed, shortcuts
        self.codes = splitter.codes
        self.inner_splits = lru_cache(4)(self._inner_splits)
        self._of_splits: LRUCache[Any, Stage] = LRUCache(_CACHE_BYTES, _bytes)
        self._of_all: LRUCache[Any, Stage] = LRUCache(_CACHE_BYTES + 3 * _bytes(Stage(X, None)), _bytes)

    def seed_of(self, split: Split) -> str:
        """What the steps' seeds follow from: the study's seed and the training cases."""
        return digest(self.seed, split.train.astype("<i8").tobytes())

    def _inner_splits(self, outer: Split, n_folds: int) -> list[tuple[Split, Split]]:
        """Each as positions among the training cases, and as rows. There are fewer with few units."""
        rows = outer.train
        splitter, random = self.splitter.within(rows), np.random.default_rng(int(self.seed_of(outer), 16))
        folds = splitter.folds(min(n_folds, splitter.count), random) if splitter.count > 1 else []
        usable = (fold for fold in folds if len(np.unique(splitter.codes[fold.train])) > 1)
        return [(fold, Split(rows[fold.train], rows[fold.test])) for fold in usable]

    def build(self, spec: Spec, split: Split) -> Any:
        """A seeded estimator. One that learns nothing gets the same seed on every split."""
        return spec.build(self.seed_of(split) if spec.facts.learns else str(self.seed))

    def labels(self, spec: Spec, codes: Integers) -> Labels:
        """What this step calls each class: its label, or else a number that counts those trained on first."""
        if not spec.needs_codes:
            return self.classes
        return np.argsort(np.argsort(np.bincount(codes, minlength=len(self.classes)) == 0, kind="stable"))

    def after(self, specs: Specs, split: Split) -> Stage:
        """The split after these transformers."""
        if not specs or self._learn_nothing(specs):
            return self._sliced(self._whole(specs), split)
        key = (split.key, *(spec.key for spec in specs))
        return self._cached(
            self._of_splits, key, lambda: self._fitted(specs[-1], split, self.before(specs, split))
        )

    def before(self, specs: Specs, split: Split) -> Stage:
        """What the last of these steps is given: the others' output, or slices of what it precomputed."""
        last = specs[-1]
        if last.facts.precompute is not None and self._learn_nothing(specs[:-1]):
            depends_on = replace(last, values={name: last.values[name] for name in last.facts.precompute})
            key = ("precompute", *(spec.key for spec in specs[:-1]), depends_on.key)
            shared = self._cached(self._of_all, key, lambda: self._precomputed(specs))
            if shared.train is not None:
                return self._sliced(shared, split)
        return self.after(specs[:-1], split)

    def _fitted(self, spec: Spec, split: Split, stage: Stage) -> Stage:
        step, labels, codes, test = (
            self.build(spec, split),
            self.labels(spec, stage.codes),
            stage.codes,
            stage.test,
        )
        fit_timings, predict_timings = dict(stage.fit_timings), dict(stage.predict_timings)
        with timed(fit_timings):
            if is_sampler(step):
                train, y = step.fit_resample(own(stage.train), labels[codes])
                codes = pd.Index(labels).get_indexer(y)
            elif spec.cls.__module__.startswith(
                "sklearn.cross_decomposition"
            ):  # These regress on indicators.
                train = step.fit(own(stage.train), codes[:, None] == np.unique(codes)).transform(
                    own(stage.train)
                )
            elif hasattr(step, "fit_transform"):
                train = step.fit_transform(own(stage.train), labels[codes])
            else:
                train = step.fit(own(stage.train), labels[codes]).transform(own(stage.train))
        with timed(predict_timings):
            test = test if test is None else transformed(spec.name, step, test)
        train = _output(spec.name, train, len(codes))
        return Stage(train, test, codes, (*stage.fitted, step), fit_timings, predict_timings)

    def _learn_nothing(self, specs: Specs) -> bool:
        return self.shortcuts and not any(spec.facts.learns for spec in specs)

    def _whole(self, specs: Specs) -> Stage:
        """All cases after steps that learn nothing. They are never fitted, so no test case can teach them."""
        if not specs:
            return Stage(self.X, None)

        def transform() -> Stage:
            before, step = self._whole(specs[:-1]), specs[-1].build(str(self.seed))
            timings = dict(before.fit_timings)
            with timed(timings):
                X = transformed(specs[-1].name, step, before.train)
            return Stage(X, None, fitted=(*before.fitted, step), fit_timings=timings)

        return self._cached(self._of_all, tuple(spec.key for spec in specs), transform)

    def _precomputed(self, specs: Specs) -> Stage:
        before, timings = self._whole(specs[:-1]), Timings()
        with timed(timings):
            cases = specs[-1].build(str(self.seed)).precompute(own(before.train))
        return Stage(cases, None, fitted=before.fitted, fit_timings=before.fit_timings | timings)

    def _sliced(self, whole: Stage, split: Split) -> Stage:
        train, test = split.train, take(whole.train, split.test) if len(split.test) else None
        return Stage(take(whole.train, train), test, self.codes[train], whole.fitted, whole.fit_timings)

    def _cached(self, cache: LRUCache[Any, Stage], key: Any, compute: Callable[[], Stage]) -> Stage:
        if (stage := cache.get(key)) is None:
            stage = compute()
            if self.shortcuts and _bytes(stage) <= cache.maxsize:
                cache[key] = stage
        return stage


def is_sampler(step: Any) -> bool:
    """Whether a step adds or drops training cases, as SMOTE does. New cases pass it by."""
    return hasattr(step, "fit_resample")


def own(X: Any) -> Any:
    """A copy for a step to have, so that one which writes to its input harms no other."""
    if isinstance(X, np.ndarray | pd.DataFrame):
        return X.copy()
    return X if isinstance(X, Precomputed) else deepcopy(X)


def transformed(name: str, step: Any, X: Any) -> Any:
    """New cases after a fitted step."""
    return X if is_sampler(step) else _output(name, step.transform(own(X)), len(X))


def through(steps: Sequence[tuple[str, Any]], X: Any) -> Any:
    """What the last of these fitted steps is given, for the new cases `X`."""
    for name, step in steps[:-1]:
        X = transformed(name, step, X)
    return X


def feature_names(steps: Sequence[Any], columns: Sequence[str]) -> tuple[str, ...]:
    """The names of what these fitted transformers give; none if one of them cannot say."""
    try:
        for step in steps:
            columns = columns if is_sampler(step) else step.get_feature_names_out(list(columns) or None)
    except (AttributeError, NotImplementedError, ValueError):
        return ()
    return tuple(map(str, columns))


def dense(X: Any) -> Any:
    """`X`, made an array if a step gave a sparse matrix."""
    return X.toarray() if hasattr(X, "toarray") else X


def _output(name: str, X: Any, n_cases: int) -> Any:
    X = dense(X)
    if not hasattr(X, "__len__") or len(X) != n_cases:
        got = f"{len(X)} cases" if hasattr(X, "__len__") else type(X).__name__
        raise ValueError(f"{name} was given {n_cases} cases and returned {got}")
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
