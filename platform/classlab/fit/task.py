"""One method on one split, from tuning to predictions."""

import traceback
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from classlab import registry
from classlab.contract import Dataset, Integers, Labels, Scene, take
from classlab.digest import canonical
from classlab.fit.answers import answers
from classlab.fit.steps import Bench, Fold, Parts, charged, own
from classlab.fit.tuning import choose
from classlab.records import Failure, Fit
from classlab.splits import training_rows
from classlab.study.method import Method
from classlab.study.study import Tuning

_MOST_WARNINGS = 5


@dataclass(frozen=True, eq=False)
class Workload:
    """All that the fits on one data set share. A worker is sent it once."""

    dataset: Dataset
    methods: Mapping[str, Method]
    seed: int
    tuning: Tuning
    shortcuts: bool = True


@dataclass(frozen=True, eq=False, slots=True)
class Task:
    """A fit to do. Only a first split has views to collect."""

    key: str
    method: str
    test: Integers
    views: tuple[str, ...] = ()


def views_of(method: Method) -> tuple[str, ...]:
    """The registered views of the data and of the method's steps."""
    subjects = {"data", *(part.name for part in method.parts)}
    return tuple(entry.name for entry in registry.entries("view") if entry.name.partition(".")[0] in subjects)


def input_for(method: Method, dataset: Dataset) -> Any:
    """The data as the method's first step takes it."""
    if dataset.kind == "table" and method.parts[0].facts.takes == "frame":
        return pd.DataFrame(dataset.X, columns=list(dataset.columns) or None)
    return dataset.X


class Runner:
    """Does the tasks of one workload, sharing what work it can between them."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._benches: dict[bool, Bench] = {}

    def run(self, task: Task) -> Fit | Failure:
        """Whatever a step raises is this fit's failure alone."""
        try:
            # Parameters were checked with the study.
            with (
                warnings.catch_warnings(record=True) as caught,
                config_context(skip_parameter_validation=True),
            ):
                warnings.simplefilter("default")
                return self._fit(task, caught)
        except (Exception, SystemExit) as error:
            return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())

    def _bench(self, method: Method) -> Bench:
        takes_frame, work = method.parts[0].facts.takes == "frame", self.workload
        if takes_frame not in self._benches:
            X = input_for(method, work.dataset)
            self._benches[takes_frame] = Bench(
                X, work.dataset.y, work.dataset.units, work.seed, work.shortcuts
            )
        return self._benches[takes_frame]

    def _fit(self, task: Task, caught: list[warnings.WarningMessage]) -> Fit:
        method = self.workload.methods[task.method]
        bench = self._bench(method)
        fold = Fold(training_rows(task.test, len(bench.y)), task.test, bench.seed)
        choice = choose(bench, method, fold, self.workload.tuning)
        stage = bench.before(choice.parts, fold)
        classifier = bench.build(choice.parts[-1], fold)
        fit_bill, predict_bill = choice.bill | stage.fit_bill, dict(stage.predict_bill)
        with charged(fit_bill):
            classifier.fit(own(stage.train), bench.y[fold.train])
        with charged(predict_bill):
            given = answers(classifier, stage.test, bench.classes)
        fitted = (*stage.fitted, classifier)
        views = self._views(task.views, bench, choice.parts, fitted, fold, bench.classes[given.predictions])
        return Fit(
            predictions=given.predictions.astype(np.int16),
            scores=None if given.scores is None else given.scores.astype(np.float32),
            probabilistic=given.probabilistic,
            fit_seconds=sum(fit_bill.values()),
            predict_seconds=sum(predict_bill.values()),
            tuned=choice.tuned,
            edges=choice.edges,
            diagnostics=dict(_diagnostics(method, fitted)),
            views=views,
            warnings=_distinct(caught),
        )

    def _views(
        self,
        names: tuple[str, ...],
        bench: Bench,
        parts: Parts,
        fitted: tuple[Any, ...],
        fold: Fold,
        predictions: Labels,
    ) -> dict[str, Any]:
        collected, groups = {}, self.workload.dataset.groups
        for name in names:
            subject = name.partition(".")[0]
            index = next((index for index, part in enumerate(parts) if part.name == subject), None)
            scene = Scene(
                step=None if index is None else fitted[index],
                X=own(bench.after(parts[: index or 0], fold).test),
                labels=bench.y[fold.test],
                predictions=predictions,
                groups=None if groups is None else take(groups, fold.test),
            )
            try:
                collected[name] = canonical(registry.find(name, "view").load()().collect(scene), str)
            except Exception as error:  # A figure is not worth a fit.
                warnings.warn(f"The view {name} failed: {type(error).__name__}: {error}", stacklevel=1)
        return {name: data for name, data in collected.items() if data is not None}


def _diagnostics(method: Method, fitted: tuple[Any, ...]) -> Iterator[tuple[str, float]]:
    for key, step in zip(method.steps, fitted, strict=True):
        if hasattr(step, "diagnostics"):
            yield from ((f"{key}.{name}", float(value)) for name, value in step.diagnostics().items())


def _distinct(caught: list[warnings.WarningMessage]) -> tuple[str, ...]:
    for_developers = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
    texts = (
        str(w.message).strip().partition("\n")[0]
        for w in caught
        if not issubclass(w.category, for_developers)
    )
    return tuple(dict.fromkeys(texts))[:_MOST_WARNINGS]
