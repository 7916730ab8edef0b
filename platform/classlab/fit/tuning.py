"""Chooses a method's tuned values by cross-validation inside one training part."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from classlab import metrics, registry
from classlab.contract import Floats, Integers, Interval, Shape
from classlab.digest import digest
from classlab.fit.answers import Answers, answers, of_scores
from classlab.fit.steps import Bench, Bill, Fold, Parts, charged, own
from classlab.splits import Units
from classlab.study.chain import declared_grids
from classlab.study.method import Grid, Keys, Method, Part, Range, parse_value, plain
from classlab.study.study import Tuning

_TIE = 1e-10  # Scores this close are equal but for the order of a sum.
_MOST_PATH_SCORES = 2**25

Slot = tuple[int, Keys]
"""A tuned parameter: the position of its step, and its keys there."""
Setting = Mapping[Slot, Any]


@dataclass(frozen=True, eq=False)
class Choice:
    """The steps with their tuned values in place, and how those were reached."""

    parts: Parts
    tuned: Mapping[str, Any] = field(default_factory=dict)
    edges: Mapping[str, str] = field(default_factory=dict)
    bill: Bill = field(default_factory=dict)


def choose(bench: Bench, method: Method, outer: Fold, tuning: Tuning, inner: Sequence[Fold] = ()) -> Choice:
    """The setting with the best mean score over the inner folds; the earliest, in a tie."""
    if not method.is_tuned:
        return Choice(method.parts)
    search = _Search(
        bench, method.parts, inner or inner_folds(bench, outer, tuning.inner_folds), tuning.metric
    )
    grids, ranges = _spaces(bench, method.parts, outer)
    settings = [dict(zip(grids, values, strict=True)) for values in product(*grids.values())]
    if ranges:
        settings, scores = _draw(search, settings, ranges, tuning.trials, outer.seed)
    else:
        scores = search.scores(settings)
    search.report_errors(scores)
    is_best = scores >= scores.max() - _TIE
    best = settings[int(is_best.argmax())]
    names = {slot: ".".join((list(method.steps)[slot[0]], *slot[1])) for slot in best}
    tied = [setting for setting, ties in zip(settings, is_best, strict=True) if ties]
    open_ends = (slot for slot in grids if not _is_bound(method.parts[slot[0]], slot[1], best[slot]))
    edges = {names[slot]: edge for slot in open_ends if (edge := _edge(grids[slot], [s[slot] for s in tied]))}
    tuned = {names[slot]: plain(value) for slot, value in best.items()}
    return Choice(_with(method.parts, best), tuned, edges, search.bill)


def inner_folds(bench: Bench, outer: Fold, n_folds: int) -> list[Fold]:
    """Folds of the training part: fewer where it has few units, and none where it has one."""
    rows = outer.train
    units = Units(bench.codes[rows], None if bench.units is None else bench.units[rows])
    if units.count < 2:
        return []
    tests = units.folds(min(n_folds, units.count), np.random.default_rng(int(outer.seed, 16)))
    folds = [Fold(np.delete(rows, test), rows[test], outer.study_seed) for test in tests]
    return [fold for fold in folds if np.ptp(bench.codes[fold.train]) > 0]


def _with(parts: Parts, setting: Setting) -> Parts:
    changed = list(parts)
    for (step, keys), value in setting.items():
        changed[step] = changed[step].having(keys, value)
    return tuple(changed)


def _spaces(bench: Bench, parts: Parts, outer: Fold) -> tuple[dict[Slot, Sequence[Any]], dict[Slot, Range]]:
    """The values of each slot. A declared grid depends on the shape of what its step is given."""
    grids: dict[Slot, Sequence[Any]] = {}
    ranges: dict[Slot, Range] = {}
    for step, part in enumerate(parts):
        for keys, slot in part.slots.items():
            if isinstance(slot, Range):
                ranges[step, keys] = slot
            elif slot != Grid():
                grids[step, keys] = slot.values
            else:
                firsts = {s: values[0] for s, values in grids.items()} | {s: r.low for s, r in ranges.items()}
                X = bench.after(_with(parts, firsts)[:step], outer).train
                owner, name = part.at(keys[:-1]), keys[-1]
                shape = Shape.of(X, len(np.unique(bench.codes[outer.train])))
                kind = registry.parts(owner.cls).get(name)
                values = declared_grids(owner.build(), shape)[name]
                grids[step, keys] = [parse_value(value, kind, owner.name) for value in values]
    return grids, ranges


def _edge(grid: Sequence[Any], best: Sequence[Any]) -> str | None:
    """Which end of a numeric grid won, where no value inside it did as well."""
    if len(grid) < 3 or not all(isinstance(v, int | float | np.number) for v in grid) or len(set(best)) > 1:
        return None
    return "lowest" if best[0] == min(grid) else "highest" if best[0] == max(grid) else None


def _is_bound(part: Part, keys: Keys, value: Any) -> bool:
    """Whether the component allows nothing beyond this value, so that no wider grid could help."""
    allowed = getattr(part.at(keys[:-1]).cls, "_parameter_constraints", {}).get(keys[-1], ())
    return any(isinstance(span, Interval) and value in (span.left, span.right) for span in allowed)


def _draw(
    search: "_Search", grid: Sequence[Setting], ranges: Mapping[Slot, Range], trials: int, seed: str
) -> tuple[list[dict[Slot, Any]], Floats]:
    """Optuna draws a point of the ranges for each trial, and the whole grid is tried there."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=int(digest(seed, "optuna")[:7], 16))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    settings, scores = [], []
    for _ in range(trials):
        trial = study.ask()
        point = {
            slot: trial.suggest_int(str(slot), span.low, int(span.high), log=span.log)
            if isinstance(span.low, int)
            else trial.suggest_float(str(slot), span.low, span.high, log=span.log)
            for slot, span in ranges.items()
        }
        settings += [{**setting, **point} for setting in grid]
        scores.append(search.scores(settings[-len(grid) :]))
        study.tell(trial, float(scores[-1].max()))
    return settings, np.concatenate(scores)


class _Search:
    """Scores settings on the inner folds. One that raises on any fold scores −∞."""

    def __init__(self, bench: Bench, parts: Parts, folds: Sequence[Fold], metric: str) -> None:
        self.bench, self.parts, self.folds, self.metric = bench, parts, folds, metric
        self.bill: Bill = {}
        self.error: Exception | None = None
        # A path gives decision scores, which rank cases otherwise than probabilities do.
        needs_probabilities = metric in metrics.OF_SCORES and hasattr(parts[-1].cls, "predict_proba")
        path = parts[-1].facts.path if bench.shortcuts and not needs_probabilities else ()
        self.path = {(len(parts) - 1, (name,)) for name in path}

    def scores(self, settings: Sequence[Setting]) -> Floats:
        """The mean score of each setting; more is better."""
        paths = self._paths(settings)
        table = np.full((len(self.folds), len(settings)), -np.inf)
        for row, fold in zip(table, self.folds, strict=True):
            for parts, indices in paths:
                row[indices] = self._along(parts, [settings[index] for index in indices], fold)
        judged = table[~np.isnan(table).any(axis=1)]  # ROC AUC has no value on a fold of one class.
        return judged.mean(axis=0) if len(judged) else np.zeros(len(settings))

    def report_errors(self, scores: Floats) -> None:
        """Raise what every setting raised; warn of what only some did."""
        if self.error is not None:
            if np.isneginf(scores).all():
                raise self.error
            warnings.warn(f"Tuning left out values that failed: {self.error}", stacklevel=1)

    def _paths(self, settings: Sequence[Setting]) -> list[tuple[Parts, list[int]]]:
        """Settings that differ only along the classifier's path, each bunch with the steps of its first."""
        n_scores = max((len(fold.test) for fold in self.folds), default=1) * len(self.bench.classes)
        most = max(1, _MOST_PATH_SCORES // n_scores)
        bunches: dict[tuple[int, ...], list[int]] = {}
        for index, setting in enumerate(settings):
            off_path = tuple(id(value) for slot, value in setting.items() if slot not in self.path)
            bunches.setdefault(off_path if self.path & setting.keys() else (index,), []).append(index)
        return [
            (_with(self.parts, settings[indices[start]]), indices[start : start + most])
            for indices in bunches.values()
            for start in range(0, len(indices), most)
        ]

    def _along(self, parts: Parts, settings: Sequence[Setting], fold: Fold) -> Floats:
        try:
            given = self._answers(parts, settings, fold)
        except Exception as error:
            if len(settings) > 1:
                return np.concatenate([self._along(_with(parts, one), [one], fold) for one in settings])
            self.error = self.error or error
            return np.array([-np.inf])
        return self._judged(given, self.bench.codes[fold.test], parts[-1].name)

    def _answers(self, parts: Parts, settings: Sequence[Setting], fold: Fold) -> list[Answers]:
        bench, stage = self.bench, self.bench.before(parts, fold)
        self.bill |= stage.fit_bill | stage.predict_bill
        classifier, y = bench.build(parts[-1], fold), bench.y[fold.train]
        with charged(self.bill):
            if len(settings) == 1:
                classifier.fit(own(stage.train), y)
                return [answers(classifier, stage.test, bench.classes, self.metric in metrics.OF_SCORES)]
            values = [{slot[1][0]: v for slot, v in one.items() if slot in self.path} for one in settings]
            scores = classifier.path_scores(own(stage.train), y, own(stage.test), values)
            known = np.flatnonzero(np.bincount(bench.codes[fold.train]))
            if self.metric in metrics.OF_PREDICTIONS and not np.isnan(scores).any():
                return [Answers(row) for row in known[scores.argmax(axis=2)]]
            labels = bench.classes[known]
            return [of_scores(one, labels, bench.classes, len(fold.test), parts[-1].name) for one in scores]

    def _judged(self, given: Sequence[Answers], truth: Integers, name: str) -> Floats:
        if self.metric in metrics.OF_PREDICTIONS:
            predictions = np.stack([answer.predictions for answer in given])
            return metrics.OF_PREDICTIONS[self.metric](
                metrics.tally(truth, predictions, len(self.bench.classes))
            )
        scores = [answer.scores for answer in given if answer.scores is not None]
        if len(scores) < len(given):
            raise ValueError(f"{name} gives no class scores, which the metric {self.metric} needs")
        sign, judge = metrics.direction(self.metric), metrics.OF_SCORES[self.metric]
        return np.array([sign * judge(truth, one) for one in scores])
