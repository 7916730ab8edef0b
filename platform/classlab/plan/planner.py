"""Study -> every fit that it needs, with all checks done and nothing fitted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from classlab import data, metrics, registry
from classlab.archives import held_back
from classlab.contract import Dataset, Shape
from classlab.data.reading import Reading
from classlab.digest import digest
from classlab.errors import UserError
from classlab.execute.machine import check_memory
from classlab.fit.task import Workload, views_of
from classlab.fit.training import inner_folds
from classlab.plan import published
from classlab.plan.budget import within
from classlab.plan.fits import DatasetPlan, Plan
from classlab.plan.methods import Lineup
from classlab.sources import FITTING_CODE, Sources, package_of
from classlab.splits import OWN_SIZES, Splits, Splitter, default_protocol, splits_of
from classlab.store.arrays import data_fingerprint
from classlab.store.model_file import obstacle
from classlab.study import chain, recordings
from classlab.study.method import Method, parse_method
from classlab.study.protocol import Protocol
from classlab.study.spec import Range
from classlab.study.study import Recipe, Study
from classlab.study.suite import Suite

MOST_FITS = 2_000_000
_MOST_CARELESS_METHODS = 10


def _load(name: str, entry: Mapping[str, Any]) -> Dataset:
    if "loaded" not in entry:
        return data.load(name, entry)
    if len(entry) > 1 or not isinstance(entry["loaded"], Dataset):
        raise UserError(f"The data set {name} is already loaded: give its options to classlab.load instead.")
    return entry["loaded"]


def plan(study: Study, load: Callable[..., Dataset] = _load, is_local: bool = True) -> Plan:
    """Check the methods, read the data and make the splits. Memory is checked only for a local run."""
    for name, recipe in study.recipes.items():  # A mistake here need not wait for the data.
        chain.check_values(name, parse_method(name, recipe.steps))
    figures = published.read(study.published)
    datasets = {name: load(name, entry) for name, entry in study.datasets.items()}
    planner = _Planner(study, datasets, is_local)
    if figures and study.tuning.metric == metrics.AUTO:
        planner.tuning = replace(study.tuning, metric=published.metric_of(figures))
    plans = [
        planned for name, dataset in datasets.items() if (planned := planner.dataset_plan(name, dataset))
    ]
    for errors in planner.refusals.values():
        if len(errors) == len(datasets):
            raise errors[0]
    splits = {planned.name: planned.splits[-1] for planned in plans}
    quoted, notes = published.quoted(figures, planner.tuning.metric, splits) if study.published else ({}, [])
    notes, modules = list(dict.fromkeys([*notes, *planner.notes])), frozenset(planner.modules)
    return Plan(study, planner.tuning, plans, notes, planner.sources, modules, quoted)


def _unheeded(name: str, dataset: Dataset, protocol: Protocol) -> Iterator[str]:
    """What the data has that this protocol makes no use of."""
    if dataset.n_train is None and dataset.files and (test := held_back(Path(dataset.files[0]))):
        yield (
            f"{test.name} lies beside the file of {name}, and was not used. To train on one and test on the "
            "other, as published scores do, give it with --test."
        )
    is_dependent = dataset.groups is not None or dataset.order is not None
    if protocol.kind == "resample" and protocol.repeats > 1 and is_dependent:
        yield (
            f"The resamples of {name} ignore its {'order in time' if dataset.groups is None else 'groups'}, "
            "as the archives' do, which flatters every method. protocol=cv does not."
        )


class _Planner:
    def __init__(self, study: Study, datasets: Mapping[str, Dataset], is_local: bool) -> None:
        self.study, self.tuning, self.is_local = study, study.tuning, is_local
        if study.tuning.metric == metrics.AUTO:
            counts = [np.bincount(dataset.codes[: dataset.n_train]) for dataset in datasets.values()]
            self.tuning = replace(study.tuning, metric=metrics.automatic(counts))
        self.notes: list[str] = []
        self.sources = Sources()
        self.modules = set(FITTING_CODE)
        self.suites: dict[str, Suite] = {}
        self.refusals: dict[str, list[UserError]] = {}
        self.n_fits = 0
        self.nonce = uuid4().hex

    def dataset_plan(self, name: str, dataset: Dataset) -> DatasetPlan | None:
        """None if no method can take the data set."""
        protocol = self.study.protocol or default_protocol(dataset)
        self.suites[name] = Suite.of(dataset.kind, dataset.shape, self.study.library)
        if self.study.budget is not None:
            sized = within(self.study, dataset, name, protocol)
            self.suites[name], protocol = sized.suite, sized.protocol
            self.notes.append(sized.note)
        n_splits = protocol.repeats * max(protocol.folds, len(protocol.train_fractions))
        self._count(n_splits * max(1, len(self.study.recipes)), is_counted=False)
        splits = splits_of(name, dataset, protocol, self.study.seed)
        self._check_classes(name, dataset, protocol, splits)
        lineup = self._lineup(name, dataset, splits)
        methods = lineup.methods()
        self.notes += [f"{key} was left out for {name}: {why}." for key, why in lineup.left_out.items()]
        for key, error in lineup.refusals.items():
            self.refusals.setdefault(key, []).append(error)
        if not methods:
            return None
        self.notes += _unheeded(name, dataset, protocol)
        planned = self._planned(name, dataset, protocol, splits, lineup, methods)
        self._count(len(planned.shown) * sum(len(block.splits) for block in splits), is_counted=True)
        self.notes += recordings.notes_on(name, planned.workload.methods)
        for key, method in planned.workload.methods.items():
            key = key.rpartition(" > ")[2]
            self.notes += [f"On {name}, {key} {how}." for how in chain.thinning(method, lineup.shape)]
            if why := next(filter(None, (obstacle(spec.build()) for spec in method.specs)), None):
                self.notes.append(f"{key} can be scored, but not saved as a model: {why}.")
        return replace(planned, careless=self._careless(planned, protocol))

    def _careless(self, planned: DatasetPlan, protocol: Protocol) -> DatasetPlan | None:
        """One round of the methods on the data as it would be read without the audit's safeguard."""
        if (safeguard := planned.workload.dataset.safeguard) is None:
            return None
        name, dataset = planned.name, safeguard.careless
        if protocol.kind not in OWN_SIZES:
            protocol = default_protocol(replace(dataset, n_train=None))
        splits = splits_of(name, dataset, replace(protocol, repeats=1), self.study.seed)
        lineup, methods = self._lineup(name, dataset, splits), dict[str, tuple[Recipe, Method]]()
        for key, recipe in planned.shown.items():
            if len(methods) < _MOST_CARELESS_METHODS and not planned.workload.methods[key].is_blend:
                try:
                    methods[key] = recipe, lineup.method(key, recipe)
                except UserError:  # With the column that the audit left out, it may be too large.
                    continue
        return self._planned(name, dataset, protocol, splits, lineup, methods) if methods else None

    def _lineup(self, name: str, dataset: Dataset, splits: Sequence[Splits]) -> Lineup:
        smallest_test = min(len(split.test) for block in splits for split in block.splits)
        shape: Shape = replace(dataset.shape, n_cases=len(dataset.y) - smallest_test)

        def admit(key: str, method: Method) -> None:
            if self.is_local:
                check_memory(key, name, chain.memory_need(method, shape))

        suite, study, reading = self.suites[name], self.study, Reading(**dataset.reading)
        return Lineup(name, dataset.kind, shape, suite, study.library, study.recipes, admit, reading)

    def _planned(
        self,
        name: str,
        dataset: Dataset,
        protocol: Protocol,
        splits: Sequence[Splits],
        lineup: Lineup,
        shown: Mapping[str, tuple[Recipe, Method]],
    ) -> DatasetPlan:
        methods = {key: method for key, (_, method) in shown.items()}
        for key, (_, blend) in shown.items():
            methods |= {f"{key} > {member}": method for member, method in blend.members.items()}
        fingerprint = data_fingerprint(dataset)
        tuning = self.tuning.on(name, dataset.classes.tolist(), np.bincount(dataset.codes).tolist())
        data_key = [fingerprint, protocol.in_time, tuning.decision and [tuning.decision, tuning.positive]]
        return DatasetPlan(
            name=name,
            fingerprint=fingerprint,
            workload=Workload(dataset, methods, Splitter.of(dataset, protocol), self.study.seed, tuning),
            splits=splits,
            shown={key: recipe for key, (recipe, _) in shown.items()},
            members=lineup.members,
            method_keys={key: self._key(method, data_key) for key, method in methods.items()},
            views={key: self._views(method) for key, method in methods.items()},
            memory=max(chain.memory_need(method, lineup.shape) for method in methods.values()),
        )

    def _count(self, n_fits: int, is_counted: bool) -> None:
        if self.n_fits + n_fits > MOST_FITS:
            raise UserError(f"The study has more than the limit of {MOST_FITS:,} fits. Run it in parts.")
        self.n_fits += n_fits * is_counted

    def _check_classes(
        self, name: str, dataset: Dataset, protocol: Protocol, splits: Sequence[Splits]
    ) -> None:
        codes, n_folds = dataset.codes, protocol.folds
        if not any(np.isin(codes[split.test], codes[split.train]).any() for split in splits[0].splits):
            raise UserError(
                f"No split of {name} tests a class that it trains on, so every method would score 0. Each "
                "class needs cases on both sides: from two groups or more, if there are groups."
            )
        sizes = np.bincount(codes)
        if len(small := dataset.classes[sizes < max(n_folds, 2)]):
            listed = ", ".join(repr(str(label)) for label in small[:3]) + (", ..." if len(small) > 3 else "")
            meaning = (
                f"fewer cases than the {n_folds} folds ({listed}), so some folds do not test them and their "
                "scores rest on very few cases"
                if n_folds
                else f"a single case ({listed}), so they cannot be both learnt and tested"
            )
            self.notes.append(f"In {name}, {len(small)} of {len(sizes)} classes have {meaning}.")

    def _key(self, method: Method, data_key: Any) -> str:
        specs = [inner for spec in method.specs for inner in spec.walk()]
        packages = [package_of(spec) for spec in specs]
        self.modules.update(filter(None, packages))
        # Nothing on disk says whether a class from a notebook has changed, so it is always fitted again.
        unknown = [
            [self.nonce, id(spec.cls)] for spec, package in zip(specs, packages, strict=True) if not package
        ]
        has_range = any(isinstance(slot, Range) for spec in method.specs for slot in spec.slots.values())
        tuning = self.tuning
        steering = [tuning.metric, method.tune_by, inner_folds(method, tuning), has_range and tuning.trials]
        code = self.sources.key([*FITTING_CODE, *filter(None, packages)])
        steps = [(key, spec.key) for key, spec in method.steps.items()]
        members = [self._key(member, data_key) for member in method.members.values()]
        return digest(data_key, steps, members, self.study.seed, steering, code, unknown)

    def _views(self, method: Method) -> tuple[tuple[str, ...], str]:
        names = views_of(method)
        packages = {entry.package for entry in registry.entries("view") if entry.name in names}
        self.modules |= packages
        return names, self.sources.key(packages)
