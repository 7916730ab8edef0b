"""One method on the training side of one split: tuned, fitted, calibrated, and given its decision rule."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from classlab.contract import Floats, Split, take
from classlab.fit.answers import answers
from classlab.fit.calibration import Calibration
from classlab.fit.decision import Decision, Rule
from classlab.fit.fitted import FittedMethod, among
from classlab.fit.held_out import Inner
from classlab.fit.steps import Stage, StepCache, Timings, timed
from classlab.fit.tuning import Choice, choose, rule_of
from classlab.study.method import Method
from classlab.study.study import Tuning

_FOLDS_TO_CALIBRATE = 3
_SCORES_A_TEMPERATURE = 1500
"""Held-out cases × classes: enough to learn one number."""


@dataclass(frozen=True, eq=False)
class Trained:
    """`stage` is what the classifier was given, and `held_out` the training cases' held-out probabilities."""

    fitted: FittedMethod
    choice: Choice
    stage: Stage
    held_out: Floats
    timings: Timings


def inner_folds(method: Method, tuning: Tuning) -> int:
    """Calibration alone has two numbers to learn, and gets by with fewer folds than tuning."""
    is_costly = method.is_tuned or any(spec.facts.held_out for spec in method.specs)
    return tuning.inner_folds if is_costly else min(tuning.inner_folds, _FOLDS_TO_CALIBRATE)


def train(
    cache: StepCache,
    method: Method,
    split: Split,
    tuning: Tuning,
    folds: Sequence[Split] = (),
    scores_all: bool = True,
) -> Trained:
    """A split with no test cases gives a method for new ones. `folds` replaces the inner splits.

    Without `scores_all`, cases that the decision can do without may get no held-out probabilities.
    """
    inner, rule = (
        Inner(cache, split, inner_folds(method, tuning), folds),
        rule_of(method, tuning, cache.classes),
    )
    choice = choose(inner, method, tuning)
    # Precomputed cases would mean nothing to new data.
    last = cache if len(split.test) else StepCache(cache.X, cache.classes, cache.splitter, cache.seed, False)
    stage = last.before(choice.specs, split)
    classifier, own_scores = inner.fit(choice.specs, stage, wants_scores=choice.held_out is None)
    enough = held_out = own_scores if choice.held_out is None else choice.held_out
    if enough is None or held_out is None:
        enough, held_out = _cross_validated(inner, choice, rule, scores_all)
    with timed(inner.timings):
        decision = _decision(rule, classifier, choice, stage, inner, enough)
        probabilities = decision.calibration.probabilities(held_out if scores_all else held_out[:0])
    steps = list(zip(method.steps, (*stage.fitted, classifier), strict=True))
    fitted = FittedMethod(steps, cache.labels(choice.specs[-1], stage.codes), decision)
    return Trained(fitted, choice, stage, probabilities, inner.timings | stage.fit_timings)


def _decision(
    rule: Rule, classifier: Any, choice: Choice, stage: Stage, inner: Inner, held_out: Floats
) -> Decision:
    def example() -> Floats:
        labels = inner.cache.labels(choice.specs[-1], stage.codes)
        return answers(classifier, take(stage.train, np.arange(1)), labels).scores

    if choice.specs[-1].facts.takes == "any":  # It never looks at a case, so its shares stand as they are.
        as_given = Calibration(1.0, np.zeros(len(rule.classes)), 0.0)
        shares = as_given.probabilities(example()).repeat(len(inner.truth), axis=0)
        return Decision(as_given, rule.weights(shares, inner.truth, shares[0]) if rule.target else None)
    is_scored = (held_out[np.arange(len(held_out)), inner.truth] > -np.inf).any()
    return rule.learn(held_out, inner.truth, held_out if is_scored else example())


def _cross_validated(inner: Inner, choice: Choice, rule: Rule, scores_all: bool) -> tuple[Floats, Floats]:
    """The scores that the decision learns from, and all that were asked for.

    The fit itself has worked, so an inner fold that is too small for the method costs only its scores.
    """
    errors: list[Exception] = []
    sizes = np.cumsum([len(fold.test) for fold in inner.folds]) * len(rule.classes)
    n_needed = (
        min(len(sizes), int(sizes.searchsorted(_SCORES_A_TEMPERATURE)) + 1)
        if rule.keeps_labels
        else len(sizes)
    )
    enough = inner.of_folds(choice.specs, skip=errors, which=slice(n_needed))[1][0]
    if errors and len(errors) == n_needed:
        warnings.warn(f"Its probabilities are not calibrated: inner folds failed ({errors[0]})", stacklevel=1)
    if not scores_all:
        return enough, enough
    rest = inner.of_folds(choice.specs, skip=errors, which=slice(n_needed, None))[1][0]
    return enough, np.where(np.isnan(enough), rest, enough)


def blend(
    cache: StepCache,
    method: Method,
    split: Split,
    tuning: Tuning,
    held_out: Sequence[Floats],
    tested: Sequence[Floats],
) -> Trained:
    """Train on the members' probabilities: `held_out` of the training cases, `tested` of the others."""
    rows, stacked = split.train, np.stack(held_out, axis=1).astype(np.float64)
    is_scored = ~np.isnan(stacked).all(axis=(1, 2))
    is_scored |= ~np.isin(cache.codes[rows], cache.codes[rows[is_scored]])  # Every class stays known.
    priors = np.bincount(cache.codes[rows], minlength=len(cache.classes)) / len(rows)
    X = np.ones((len(cache.codes), *stacked.shape[1:]))
    X[rows] = np.where(np.isnan(stacked), priors, stacked)
    if len(split.test):
        X[split.test] = np.stack(tested, axis=1)
    of_members = StepCache(among(X, np.flatnonzero(priors)), cache.classes, cache.splitter, cache.seed)
    trained = train(of_members, method, Split(rows[is_scored], split.test), tuning)
    blended = np.full((len(rows), len(priors)), np.nan)
    blended[is_scored] = trained.held_out
    return replace(trained, held_out=blended)
