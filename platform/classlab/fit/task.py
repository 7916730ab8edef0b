"""One method on one split, from tuning to predictions."""

import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import config_context

from classlab import registry
from classlab.contract import Dataset, Floats, Integers, Labels, Scene, Split, take
from classlab.digest import canonical
from classlab.fit.fitted import FittedMethod, input_for
from classlab.fit.repeats import Repeats
from classlab.fit.steps import StepCache, feature_names, own, timed
from classlab.fit.training import Trained, blend, train
from classlab.records import N_SELECTED, Failure, Fit
from classlab.splits import Splitter
from classlab.study.chain import hook
from classlab.study.method import Method
from classlab.study.study import Tuning

_MOST_WARNINGS = 5


@dataclass(frozen=True, eq=False)
class Workload:
    """All that the fits on one data set share. A worker is sent it once."""

    dataset: Dataset
    methods: Mapping[str, Method]
    splitter: Splitter
    seed: int
    tuning: Tuning
    shortcuts: bool = True


@dataclass(frozen=True, eq=False, slots=True)
class Task:
    """A fit to do. Only a first split has views to collect."""

    key: str
    method: str
    split: Split
    views: tuple[str, ...] = ()
    keeps_held_out: bool = True
    members: Sequence[Fit | Failure] = ()
    """Of a blend: its members' fits on this split."""


def views_of(method: Method) -> tuple[str, ...]:
    """The registered views of the data and of the method's steps."""
    subjects = set() if method.is_blend else {"data", *(spec.name for spec in method.specs)}
    return tuple(entry.name for entry in registry.entries("view") if entry.name.partition(".")[0] in subjects)


class Runner:
    """Does the tasks of one workload, sharing what work it can between them."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._caches: dict[bool, StepCache] = {}

    def run(self, task: Task) -> Fit | Failure:
        """Whatever a step raises is this fit's failure alone."""
        for name, member in zip(self.workload.methods[task.method].members, task.members, strict=True):
            if isinstance(member, Failure):
                return Failure(f"Its member {name} failed: {member.message}", member.traceback)
        try:
            # Parameters were checked with the study.
            with (
                warnings.catch_warnings(record=True) as caught,
                config_context(skip_parameter_validation=True),
            ):
                warnings.simplefilter("default")
                fit = self._fit(task, [member for member in task.members if isinstance(member, Fit)])
                return replace(fit, warnings=_distinct(caught))
        except (Exception, SystemExit) as error:
            return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())

    def on_all(self, method: Method, folds: Sequence[Split] = (), rows: Integers | None = None) -> Trained:
        """The method fitted to every case, or to these `rows`, for new ones."""
        cache, tuning = self._cache(method), self.workload.tuning
        everything = Split(np.arange(len(cache.codes)) if rows is None else rows, np.arange(0))
        with config_context(skip_parameter_validation=True):
            if not method.members:
                return train(cache, method, everything, tuning, folds)
            members = [self.on_all(member, folds, rows) for member in method.members.values()]
            trained = blend(cache, method, everything, tuning, [member.held_out for member in members], [])
        fitted = replace(trained.fitted, members=[member.fitted for member in members])
        return replace(trained, fitted=self._recalling(fitted, everything, trained.held_out))

    def _recalling(self, fitted: FittedMethod, split: Split, held_out: Floats) -> FittedMethod:
        """A blend with the table's repeats, unless no test case can be one, as in generated splits."""
        dataset, units, rows = self.workload.dataset, self.workload.dataset.units, split.train
        if units is None or dataset.kind == "series":
            return fitted
        if len(split.test) and not np.isin(units[split.test], units[rows]).any():
            return fitted
        return replace(fitted, repeats=Repeats.of(take(dataset.X, rows), dataset.codes[rows], held_out))

    def _cache(self, method: Method) -> StepCache:
        takes, work, dataset = method.specs[0].facts.takes, self.workload, self.workload.dataset
        if (takes_frame := takes == "frame") not in self._caches:
            X = input_for(takes, dataset.X, dataset.columns)
            self._caches[takes_frame] = StepCache(
                X, dataset.classes, work.splitter, work.seed, work.shortcuts
            )
        return self._caches[takes_frame]

    def _fit(self, task: Task, members: Sequence[Fit]) -> Fit:
        method, tuning = self.workload.methods[task.method], self.workload.tuning
        cache = self._cache(method)
        if members:
            held_out, tested = zip(*((fit.held_out, fit.scores) for fit in members), strict=True)
            trained = blend(cache, method, task.split, tuning, held_out, tested)
            trained = replace(trained, fitted=self._recalling(trained.fitted, task.split, trained.held_out))
        else:
            trained = train(cache, method, task.split, tuning, scores_all=task.keeps_held_out)
        with timed(predict_timings := dict(trained.stage.predict_timings)):
            given = trained.fitted.answer_last(trained.stage.test)
            if trained.fitted.repeats:
                given = trained.fitted.recalled(take(self.workload.dataset.X, task.split.test), given)
        selected = _selected([step for _, step in trained.fitted.steps], self.workload.dataset.columns)
        counted = {N_SELECTED: len(selected)} if selected else {}
        return Fit(
            predictions=given.predictions.astype(np.int16),
            scores=given.scores.astype(np.float32),
            probabilistic=True,
            held_out=trained.held_out.astype(np.float32) if task.keeps_held_out and not members else None,
            fit_seconds=sum(trained.timings.values()) + sum(fit.fit_seconds for fit in members),
            predict_seconds=sum(predict_timings.values()) + sum(fit.predict_seconds for fit in members),
            tuned=trained.choice.tuned,
            edges=trained.choice.edges,
            diagnostics=dict(_diagnostics(trained.fitted.steps)) | counted,
            selected=selected,
            views=self._views(task, cache, trained, cache.classes[given.predictions]),
        )

    def _views(self, task: Task, cache: StepCache, trained: Trained, predictions: Labels) -> dict[str, Any]:
        collected, dataset, specs, test = {}, self.workload.dataset, trained.choice.specs, task.split.test
        steps = [step for _, step in trained.fitted.steps]
        for name in task.views:
            subject = name.partition(".")[0]
            index = next((index for index, spec in enumerate(specs) if spec.name == subject), None)
            scene = Scene(
                step=None if index is None else steps[index],
                X=own(cache.after(specs[: index or 0], task.split).test),
                labels=dataset.y[test],
                predictions=predictions,
                groups=None if dataset.groups is None else take(dataset.groups, test),
                columns=feature_names(steps[: index or 0], dataset.columns),
            )
            try:
                collected[name] = canonical(registry.find(name, "view").load()().collect(scene), str)
            except Exception as error:  # A figure is not worth a fit.
                warnings.warn(f"The view {name} failed: {type(error).__name__}: {error}", stacklevel=1)
        return {name: data for name, data in collected.items() if data is not None}


def _selected(steps: Sequence[Any], columns: Sequence[str]) -> tuple[str, ...]:
    ends = [index + 1 for index, step in enumerate(steps) if hasattr(step, "get_support")]
    return feature_names(steps[: ends[-1]], columns) if ends else ()


def _diagnostics(steps: Sequence[tuple[str, Any]]) -> Iterator[tuple[str, float]]:
    for key, step in steps:
        yield from (
            (f"{key}.{name}", float(value)) for name, value in hook(step, "diagnostics", default={}).items()
        )


def _distinct(caught: list[warnings.WarningMessage]) -> tuple[str, ...]:
    for_developers = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
    texts = (
        str(w.message).strip().partition("\n")[0]
        for w in caught
        if not issubclass(w.category, for_developers)
    )
    return tuple(dict.fromkeys(texts))[:_MOST_WARNINGS]
