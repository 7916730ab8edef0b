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
        self.timings: Timings = {}

    @cached_property
    def _both(self) -> list[tuple[Split, Split]]:
        if self.given:
            return [(fold, Split(self.rows[fold.train], self.rows[fold.test])) for fold in self.given]
        return self.cache.inner_splits(self.outer, self.n_folds)

    @cached_property
    def folds(self) -> list[Split]:
        """As positions among the training cases."""
        return [fold for fold, _ in self._both]

    def of_folds(
        self,
        specs: Specs,
        path: Sequence[Mapping[str, Any]] = (),
        skip: list[Exception] | None = None,
        which: slice = slice(None),
    ) -> tuple[list[Integers], Floats]:
        """For each setting along the classifier's path: each fold's labels, and the scores of all the cases.

        With `skip`, a fold that fails is passed over, and its error is put there.
        """
        scores = np.full((len(path) or 1, len(self.rows), len(self.cache.classes)), np.nan)
        predictions = []
        for fold, split in self._both[which]:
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
        classifier = self.cache.build(specs[-1], self.outer)
        labels = self.cache.labels(specs[-1], stage.codes)
        with timed(self.timings):
            if not (wants_scores and holds_out(specs, stage)):
                classifier.fit(own(stage.train), labels[stage.codes])
                return classifier, None
            is_independent = not self.given and self.cache.splitter.within(self.rows).is_independent
            folds = None if is_independent else self.folds
            scores = classifier.fit_held_out(own(stage.train), labels[stage.codes], folds)
        if scores is not None:
            scores = widened(scores, classifier.classes_, labels, len(self.rows), specs[-1].name, gaps=True)
            scores[np.isnan(scores).any(axis=1)] = np.nan
        return classifier, scores


def holds_out(specs: Specs, stage: Stage) -> bool:
    """Whether the classifier can hold cases out by itself. After a step that saw their labels, it cannot."""

    def saw_labels(step: Any) -> bool:
        return is_sampler(step) or ((facts := facts_of(step)).learns and facts.supervised)

    return specs[-1].facts.held_out and not any(map(saw_labels, stage.fitted))
