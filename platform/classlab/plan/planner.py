"""Study -> every fit that it needs, with all checks done and nothing fitted."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from classlab import data, registry
from classlab.contract import Dataset, Shape
from classlab.digest import digest
from classlab.errors import UserError
from classlab.execute.machine import check_memory
from classlab.fit.task import Task, Workload, views_of
from classlab.plan.sources import FITTING_CODE, Sources, package_of
from classlab.splits import Splits, default_protocol, splits_of
from classlab.store.arrays import data_fingerprint
from classlab.study import chain
from classlab.study.method import Method, Range, parse_method
from classlab.study.study import Recipe, Study
from classlab.study.suite import default_suite

MOST_FITS = 2_000_000


@dataclass(frozen=True, eq=False)
class Share:
    """One data set's share of a study."""

    name: str
    fingerprint: str
    workload: Workload
    splits: Sequence[Splits]
    method_keys: Mapping[str, str]
    """Of all that bears on a method's fits here, but the split and the views."""
    views: Mapping[str, tuple[tuple[str, ...], str]]
    """Each method's views, and the key of their code."""
    memory: int

    @cached_property
    def fit_keys(self) -> list[dict[str, list[str]]]:
        """By training fraction, then method, then split."""
        keys = []
        for splits in self.splits:
            tests = [digest(test.astype("<i8").tobytes()) for test in splits.tests]
            keys.append({name: self._keys(name, tests) for name in self.method_keys})
        return keys

    def _keys(self, name: str, tests: Sequence[str]) -> list[str]:
        first = digest(self.method_keys[name], tests[0], self.views[name])
        return [first, *(digest(self.method_keys[name].encode(), test.encode()) for test in tests[1:])]

    def tasks(self) -> Iterator[Task]:
        """Split by split, so that methods which share their first steps run side by side."""
        for splits, keys in zip(self.splits, self.fit_keys, strict=True):
            for index, test in enumerate(splits.tests):
                for name, of_method in keys.items():
                    yield Task(of_method[index], name, test, () if index else self.views[name][0])


@dataclass(frozen=True, eq=False)
class Plan:
    """A study that is known to be runnable."""

    study: Study
    recipes: Mapping[str, Recipe]
    methods: Mapping[str, Method]
    shares: Sequence[Share]
    notes: Sequence[str]
    sources: Sources
    modules: frozenset[str]
    """The packages whose code the fits run."""

    def keys(self) -> list[str]:
        """Those of all its fits, each once."""
        rows = (row for share in self.shares for keys in share.fit_keys for row in keys.values())
        return list(dict.fromkeys(key for row in rows for key in row))

    def work(self, stored: Container[str]) -> list[tuple[Workload, Sequence[Task]]]:
        """The fits that are not stored."""
        seen: set[str] = set()
        work = []
        for share in self.shares:
            tasks = {
                task.key: task for task in share.tasks() if task.key not in stored and task.key not in seen
            }
            seen |= tasks.keys()
            if tasks:
                needed = {task.method: share.workload.methods[task.method] for task in tasks.values()}
                work.append((replace(share.workload, methods=needed), list(tasks.values())))
        return list(work)


def _load(name: str, entry: Mapping[str, Any]) -> Dataset:
    if "loaded" not in entry:
        return data.load(name, entry)
    if len(entry) > 1 or not isinstance(entry["loaded"], Dataset):
        raise UserError(f"The data set {name} is already loaded: give its options to classlab.load instead.")
    return entry["loaded"]


def plan(study: Study, load: Callable[..., Dataset] = _load, is_local: bool = True) -> Plan:
    """Check the methods, read the data and make the splits. Memory is checked only for a local run."""
    planner = _Planner(study, is_local)
    for name, recipe in study.recipes.items():
        planner.add(name, recipe)
    shares = [planner.share(name, load(name, spec)) for name, spec in study.datasets.items()]
    modules = frozenset(planner.modules)
    return Plan(study, planner.recipes, planner.methods, shares, planner.notes, planner.sources, modules)


class _Planner:
    def __init__(self, study: Study, is_local: bool) -> None:
        self.study, self.is_local = study, is_local
        self.recipes: dict[str, Recipe] = {}
        self.methods: dict[str, Method] = {}
        self.notes: list[str] = []
        self.sources = Sources()
        self.modules = set(FITTING_CODE)
        self.n_fits = 0

    def add(self, name: str, recipe: Recipe) -> None:
        if name not in self.methods:
            self.recipes[name], self.methods[name] = recipe, parse_method(name, recipe.steps)
            chain.check_values(name, self.methods[name])

    def share(self, name: str, dataset: Dataset) -> Share:
        study = self.study
        protocol = study.protocol or default_protocol(dataset)
        n_splits = protocol.repeats * max(protocol.folds, len(protocol.train_fractions))
        self._count(n_splits * max(1, len(study.recipes)), is_counted=False)
        splits = splits_of(name, dataset, protocol, study.seed)
        self._note_small_classes(name, dataset, protocol.folds)
        smallest_test = min(len(test) for block in splits for test in block.tests)
        shape = replace(dataset.shape, n_cases=len(dataset.y) - smallest_test)
        methods = self._methods_for(name, dataset, shape)
        self._count(len(methods) * sum(len(block.tests) for block in splits), is_counted=True)
        fingerprint = data_fingerprint(dataset)
        return Share(
            name=name,
            fingerprint=fingerprint,
            workload=Workload(dataset, methods, study.seed, study.tuning),
            splits=splits,
            method_keys={key: self._key(method, fingerprint) for key, method in methods.items()},
            views={key: self._views(method) for key, method in methods.items()},
            memory=max(chain.memory_need(method, shape) for method in methods.values()),
        )

    def _count(self, n_fits: int, is_counted: bool) -> None:
        if self.n_fits + n_fits > MOST_FITS:
            raise UserError(f"The study has more than the limit of {MOST_FITS:,} fits. Run it in parts.")
        self.n_fits += n_fits * is_counted

    def _note_small_classes(self, name: str, dataset: Dataset, n_folds: int) -> None:
        sizes = np.bincount(dataset.codes)
        if len(small := dataset.classes[sizes < max(n_folds, 2)]):
            listed = ", ".join(repr(str(label)) for label in small[:3]) + (", ..." if len(small) > 3 else "")
            meaning = (
                f"fewer cases than the {n_folds} folds ({listed}), so some folds do not test them and their "
                "scores rest on very few cases"
                if n_folds
                else f"a single case ({listed}), so they cannot be both learnt and tested"
            )
            self.notes.append(f"In {name}, {len(small)} of {len(sizes)} classes have {meaning}.")

    def _methods_for(self, source: str, dataset: Dataset, shape: Shape) -> dict[str, Method]:
        recipes, left_out = self.study.recipes, dict[str, str]()
        if not recipes:
            recipes, left_out = default_suite(dataset, self.study.library)
        methods = {}
        for name, recipe in recipes.items():
            self.add(name, recipe)
            try:
                methods[name] = self._checked(name, source, dataset.kind, shape)
            except UserError as error:
                if self.study.recipes:
                    raise
                left_out[name] = str(error).rstrip(".")
        if not methods:
            raise UserError(
                f"No method of the default suite can run on {source}: {'; '.join(left_out.values())}."
            )
        self.notes += [f"{name} was left out for {source}: {why}." for name, why in left_out.items()]
        return methods

    def _checked(self, name: str, source: str, kind: str, shape: Shape) -> Method:
        method = chain.fitted_to(name, self.methods[name], kind, f"the data set {source}")
        chain.check_for_data(name, method, source, shape, self.study.tuning.metric)
        if self.is_local:
            check_memory(name, source, chain.memory_need(method, shape))
        return method

    def _key(self, method: Method, fingerprint: str) -> str:
        packages = [package_of(part) for part in method.walk()]
        if None in packages:
            return (
                uuid4().hex
            )  # Nothing on disk says whether the class has changed, so it is always refitted.
        self.modules.update(filter(None, packages))
        tuning = self.study.tuning
        has_range = any(isinstance(slot, Range) for part in method.parts for slot in part.slots.values())
        steering = [tuning.metric, tuning.inner_folds, has_range and tuning.trials] if method.is_tuned else []
        code = self.sources.key([*FITTING_CODE, *filter(None, packages)])
        steps = [(key, part.key) for key, part in method.steps.items()]
        return digest(fingerprint, steps, self.study.seed, steering, code)

    def _views(self, method: Method) -> tuple[tuple[str, ...], str]:
        names = views_of(method)
        packages = {entry.package for entry in registry.entries("view") if entry.name in names}
        self.modules |= packages
        return names, self.sources.key(packages)
