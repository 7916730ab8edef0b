"""Chooses a method's tuned values by cross-validation inside one training split."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from classlab import registry
from classlab.contract import Floats, Integers, Interval, Labels, Shape, Split
from classlab.digest import digest
from classlab.fit.answers import Answers
from classlab.fit.decision import Rule
from classlab.fit.held_out import Inner, holds_out
from classlab.fit.steps import Specs, StepCache
from classlab.metrics import METRICS
from classlab.study.chain import declared_grids
from classlab.study.method import Method, parse_value
from classlab.study.spec import Keys, Range, Spec, is_declared, plain
from classlab.study.study import Tuning

_TIE = 1e-10  # Scores this close are equal but for the order of a sum.
_MOST_PATH_SCORES = 2**24

Slot = tuple[int, Keys]
"""A tuned parameter: the position of its step, and its keys there."""
Setting = Mapping[Slot, Any]


@dataclass(frozen=True, eq=False)
class Choice:
    """The steps with their tuned values in place, and how those were reached."""

    specs: Specs
    tuned: Mapping[str, Any] = field(default_factory=dict)
    edges: Mapping[str, str] = field(default_factory=dict)
    held_out: Floats | None = None
    """The chosen setting's scores of the training cases."""


def rule_of(method: Method, tuning: Tuning, classes: Labels) -> Rule:
    """How the study wants this method's labels decided."""
    keeps_labels = tuning.metric == "accuracy" == (method.tune_by or "accuracy") and not tuning.decision
    return Rule(classes, tuning.metric, tuning.decision, tuning.positive, keeps_labels)


def choose(inner: Inner, method: Method, tuning: Tuning) -> Choice:
    """The setting with the best mean score over the inner folds; the earliest, in a tie."""
    if not method.is_tuned:
        return Choice(method.specs)
    rule = rule_of(method, tuning, inner.cache.classes)
    if method.tune_by:
        rule = Rule(rule.classes, method.tune_by, keeps_labels=method.tune_by == "accuracy")
    search = _Search(inner, method.specs, rule)
    grids, ranges = _spaces(inner.cache, method.specs, inner.outer)
    grid = [dict(zip(grids, values, strict=True)) for values in product(*grids.values())]
    if ranges:
        _draw(search, grid, ranges, tuning.trials, inner.cache.seed_of(inner.outer))
    else:
        search.add(grid)
    tied = search.best()
    best = search.settings[tied[0]]
    names = {slot: ".".join((list(method.steps)[slot[0]], *slot[1])) for slot in best}
    open_ends = (slot for slot in grids if not _is_bound(method.specs[slot[0]], slot[1], best[slot]))
    ends = {slot: _edge(grids[slot], [search.settings[index][slot] for index in tied]) for slot in open_ends}
    edges = {names[slot]: end for slot, end in ends.items() if end}
    tuned = {names[slot]: plain(value) for slot, value in best.items()}
    return Choice(_with(method.specs, best), tuned, edges, search.held_out.get(tied[0]))


def _with(specs: Specs, setting: Setting) -> Specs:
    changed = list(specs)
    for (step, keys), value in setting.items():
        changed[step] = changed[step].having(keys, value)
    return tuple(changed)


def _spaces(
    cache: StepCache, specs: Specs, outer: Split
) -> tuple[dict[Slot, Sequence[Any]], dict[Slot, Range]]:
    """The values of each slot. A declared grid depends on the shape of what its step is given."""
    grids: dict[Slot, Sequence[Any]] = {}
    ranges: dict[Slot, Range] = {}
    for step, spec in enumerate(specs):
        for keys, slot in spec.slots.items():
            if isinstance(slot, Range):
                ranges[step, keys] = slot
            elif not is_declared(slot):
                grids[step, keys] = slot.values
            else:
                firsts = {s: values[0] for s, values in grids.items()} | {s: r.low for s, r in ranges.items()}
                X = cache.after(_with(specs, firsts)[:step], outer).train
                owner, name = spec.at(keys[:-1]), keys[-1]
                shape = Shape.of(X, len(np.unique(cache.codes[outer.train])))
                kind = registry.parts(owner.cls).get(name)
                values = declared_grids(owner.build(), shape)[name]
                grids[step, keys] = [parse_value(value, kind, owner.name) for value in values]
    return grids, ranges


def _edge(grid: Sequence[Any], best: Sequence[Any]) -> str | None:
    """Which end of a numeric grid won, where no value inside it did as well."""
    if len(grid) < 3 or not all(isinstance(v, int | float | np.number) for v in grid) or len(set(best)) > 1:
        return None
    return "lowest" if best[0] == min(grid) else "highest" if best[0] == max(grid) else None


def _is_bound(spec: Spec, keys: Keys, value: Any) -> bool:
    """Whether the component allows nothing beyond this value, so that no wider grid could help."""
    allowed = getattr(spec.at(keys[:-1]).cls, "_parameter_constraints", {}).get(keys[-1], ())
    return any(isinstance(span, Interval) and value in (span.left, span.right) for span in allowed)


def _draw(
    search: "_Search", grid: Sequence[Setting], ranges: Mapping[Slot, Range], trials: int, seed: str
) -> None:
    """Optuna draws a point of the ranges for each trial, and the whole grid is tried there."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=int(digest(seed, "optuna")[:7], 16))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(trials):
        trial = study.ask()
        point = {
            slot: trial.suggest_int(str(slot), span.low, int(span.high), log=span.log)
            if isinstance(span.low, int)
            else trial.suggest_float(str(slot), span.low, span.high, log=span.log)
            for slot, span in ranges.items()
        }
        study.tell(trial, search.add([{**setting, **point} for setting in grid]))


class _Search:
    """Scores settings on the inner folds; more is better. One that raises on any fold scores −∞."""

    def __init__(self, inner: Inner, specs: Specs, rule: Rule) -> None:
        self.inner, self.specs, self.rule = inner, specs, rule
        self.settings: list[Setting] = []
        self.scores = np.zeros(0)
        self.held_out: dict[int, Floats] = {}
        """Of the settings that may yet win."""
        self.error: Exception | None = None
        self.path = {(len(specs) - 1, (name,)) for name in specs[-1].facts.path}

    def add(self, settings: Sequence[Setting]) -> float:
        """Try these, and return the best of their scores."""
        start = len(self.settings)
        self.settings += settings
        self.scores = np.append(self.scores, np.full(len(settings), -np.inf))
        for indices in self._bunches(range(start, len(self.settings))):
            self._try(indices)
        return float(self.scores[start:].max())

    def best(self) -> list[int]:
        """Those that tie for the best. Raises what every setting raised; warns of what only some did."""
        if self.error is not None:
            if np.isneginf(self.scores).all():
                raise self.error
            warnings.warn(f"Tuning left out values that failed: {self.error}", stacklevel=1)
        return self._leaders()

    def _leaders(self) -> list[int]:
        return list(np.flatnonzero(self.scores >= self.scores.max() - _TIE).tolist())

    def _bunches(self, indices: range) -> list[list[int]]:
        """Settings that differ only along the classifier's path, which one call scores."""
        cache, bunches = self.inner.cache, dict[tuple[int, ...], list[int]]()
        most = max(1, cache.shortcuts * _MOST_PATH_SCORES // (len(self.inner.rows) * len(cache.classes)))
        for index in indices:
            off_path = tuple(
                id(value) for slot, value in self.settings[index].items() if slot not in self.path
            )
            bunches.setdefault(off_path if self.path & self.settings[index].keys() else (index,), []).append(
                index
            )
        return [
            bunch[start : start + most] for bunch in bunches.values() for start in range(0, len(bunch), most)
        ]

    def _try(self, indices: list[int]) -> None:
        try:
            predictions, held_out = self._answers([self.settings[index] for index in indices])
        except Exception as error:
            for index in indices if len(indices) > 1 else ():
                self._try([index])
            self.error = self.error or (error if len(indices) == 1 else None)
            return
        self.scores[indices] = self._judged(predictions, held_out)
        kept, leader = self.held_out | dict(zip(indices, held_out, strict=True)), self._leaders()[0]
        self.held_out = {leader: kept[leader].copy()} if leader in kept else {}

    def _answers(self, settings: Sequence[Setting]) -> tuple[list[Integers], Floats]:
        inner, specs = self.inner, _with(self.specs, settings[0])
        if self.path & settings[0].keys():
            path = [
                {slot[1][0]: value for slot, value in one.items() if slot in self.path} for one in settings
            ]
            return inner.of_folds(specs, path if len(path) > 1 else ())
        if specs[-1].facts.held_out and holds_out(specs, stage := inner.cache.before(specs, inner.outer)):
            inner.timings |= stage.fit_timings
            if (scores := inner.fit(specs, stage)[1]) is not None:
                return [
                    np.nan_to_num(scores[None, fold.test]).argmax(axis=2) for fold in inner.folds
                ], scores[None]
        return inner.of_folds(specs)

    def _judged(self, predictions: list[Integers], held_out: Floats) -> Floats:
        """Each setting is judged after its own calibration and decision, unless its labels stand."""
        judge, truth, folds = METRICS[self.rule.metric], self.inner.truth, self.inner.folds
        if not self.rule.keeps_labels and folds:
            decisions = ((self.rule.learn(one, truth, one), one) for one in held_out)
            decided = [decision.applied(Answers(truth, one)) for decision, one in decisions]
            predictions = [np.stack([one.predictions[fold.test] for one in decided]) for fold in folds]
        table = np.zeros((len(folds), len(held_out)))
        for row, fold, labels in zip(table, folds, predictions, strict=True):
            if judge.needs == "predictions":
                row[:] = judge.of_predictions(truth[fold.test], labels, held_out.shape[2])
            elif len(test := fold.test[~np.isnan(held_out[:, fold.test]).any(axis=(0, 2))]):
                row[:] = [judge.of_scores(truth[test], one.scores[test]) for one in decided]
        judged = judge.sign * table[~np.isnan(table).any(axis=1)]
        return judged.mean(axis=0) if len(judged) else np.zeros(len(held_out))
