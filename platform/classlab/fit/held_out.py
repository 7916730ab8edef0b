"""Scores each training case by a fit that has not seen it: what tuning, calibration and blends learn from."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from classlab.contract import Floats, Integers, Split, facts_of
from classlab.fit.answers import answers, widened
from classlab.fit.steps import Specs, Stage, StepCache, Timings, is_sampler, own, timed


class Inner:
    """The inner splits of one outer split. Scores are (n_train, n_classes), with NaN where there is none."""

    def __init__(self, cache: StepCache, outer: Split, n_folds: int, given: Sequence[Split] = ()) -> None:
        self.cache, self.outer, self.n_folds, self.given = cache, outer, n_folds, given
        self.rows = outer.train
        self.truth = cache.codes[self.rows]
        self.splitter = cache.splitter.within(self.rows)
        self.timings: Timings = {}

    @cached_property
    def folds(self) -> list[Split]:
        """As positions among the training cases. There are fewer with few units, and none with one."""
        if self.given or self.splitter.count < 2:
            return list(self.given)
        random = np.random.default_rng(int(self.cache.seed_of(self.outer), 16))
        folds = self.splitter.folds(min(self.n_folds, self.splitter.count), random)
        return [fold for fold in folds if len(np.unique(self.truth[fold.train])) > 1]

    @cached_property
    def _splits(self) -> list[Split]:
        return [Split(self.rows[fold.train], self.rows[fold.test]) for fold in self.folds]

    def of_folds(
        self, specs: Specs, path: Sequence[Mapping[str, Any]] = (), skip: list[Exception] | None = None
    ) -> tuple[list[Integers], Floats]:
        """For each setting along the classifier's path: each fold's labels, and the scores of all the cases.

        With `skip`, a fold that fails is passed over, and its error is put there.
        """
        scores = np.full((len(path) or 1, len(self.rows), len(self.cache.classes)), np.nan)
        predictions = []
        for fold, split in zip(self.folds, self._splits, strict=True):
            try:
                labels, scores[:, fold.test] = self._of_fold(specs, split, path)
                predictions.append(labels)
            except Exception as error:
                if skip is None:
                    raise
                skip.append(error)
        return predictions, scores

    def _of_fold(
        self, specs: Specs, split: Split, path: Sequence[Mapping[str, Any]]
    ) -> tuple[Integers, Floats]:
        stage, classifier = self.cache.before(specs, split), self.cache.build(specs[-1], split)
        self.timings |= stage.fit_timings | stage.predict_timings
        labels = self.cache.labels(specs[-1], stage.codes)
        with timed(self.timings):
            if path:
                scores = classifier.path_scores(own(stage.train), labels[stage.codes], own(stage.test), path)
                wide = widened(
                    scores, labels[np.unique(stage.codes)], labels, len(split.test), specs[-1].name
                )
                return wide.argmax(axis=2), wide
            classifier.fit(own(stage.train), labels[stage.codes])
            given = answers(classifier, stage.test, labels)
            return given.predictions[None], given.scores[None]

    def fit(self, specs: Specs, stage: Stage, wants_scores: bool = True) -> tuple[Any, Floats | None]:
        """The classifier fitted to all the training cases, and its own held-out scores if those are sound."""
        classifier, labels = (
            self.cache.build(specs[-1], self.outer),
            self.cache.labels(specs[-1], stage.codes),
        )
        with timed(self.timings):
            if not (wants_scores and holds_out(specs, stage)):
                classifier.fit(own(stage.train), labels[stage.codes])
                return classifier, None
            folds = None if self.splitter.is_independent and not self.given else self.folds
            scores = classifier.fit_held_out(own(stage.train), labels[stage.codes], folds)
        if scores is not None:
            scores = widened(scores, classifier.classes_, labels, len(self.rows), specs[-1].name, gaps=True)
            scores[np.isnan(scores).any(axis=1)] = np.nan
        return classifier, scores


def holds_out(specs: Specs, stage: Stage) -> bool:
    """Whether the classifier can hold cases out by itself. After a step that saw their labels, it cannot."""
    before = (
        [(facts_of(step), is_sampler(step)) for step in stage.fitted] if specs[-1].facts.held_out else None
    )
    return before is not None and not any(
        samples or (facts.learns and facts.supervised) for facts, samples in before
    )
