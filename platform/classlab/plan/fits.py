"""The fits of a study, each under the key of all that bears on it."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from classlab.digest import digest
from classlab.execute.local import Work
from classlab.fit.task import Task, Workload
from classlab.records import Failure, Fit
from classlab.sources import Sources
from classlab.splits import Splits
from classlab.study.study import Recipe, Study, Tuning

_HELD_OUT_BYTES = 100_000_000
"""Past this for one data set, only the members of a blend keep their held-out probabilities."""


@dataclass(frozen=True, eq=False)
class DatasetPlan:
    """One data set's fits. The workload also has each blend's members, as `BLEND > MEMBER`."""

    name: str
    fingerprint: str
    workload: Workload
    splits: Sequence[Splits]
    shown: Mapping[str, Recipe]
    """The methods that get a row in the results."""
    members: Mapping[str, Mapping[str, Recipe]]
    method_keys: Mapping[str, str]
    """Of all that bears on a method's fits here, but the split and the views."""
    views: Mapping[str, tuple[tuple[str, ...], str]]
    """Each method's views, and the key of their code."""
    memory: int
    careless: "DatasetPlan | None" = None

    @cached_property
    def fit_keys(self) -> list[dict[str, list[str]]]:
        """By training fraction, then method, then split."""
        return [{name: self._keys(name, block) for name in self.method_keys} for block in self.splits]

    def _keys(self, name: str, block: Splits) -> list[str]:
        first, *others = (split.key for split in block.splits)
        key = self.method_keys[name]
        return [digest(key, first, self.views[name]), *(digest(key.encode(), s.encode()) for s in others)]

    @cached_property
    def member_keys(self) -> dict[str, list[str]]:
        """For each fit of a blend, the keys of its members' fits."""
        return {
            key: [keys[f"{blend} > {member}"][index] for member in members]
            for keys in self.fit_keys
            for blend, members in self.members.items()
            for index, key in enumerate(keys[blend])
        }

    @cached_property
    def held_out_bytes(self) -> int:
        """What one fit's held-out probabilities take."""
        return 4 * len(self.workload.dataset.y) * len(self.workload.dataset.classes)

    def tasks(self) -> Iterator[Task]:
        """Split by split, so that methods which share their first steps run side by side."""
        n_fits = len(self.shown) * sum(len(block.splits) for block in self.splits)
        keeps_all = n_fits * self.held_out_bytes < _HELD_OUT_BYTES
        needed = {key for keys in self.member_keys.values() for key in keys}
        for block, keys in zip(self.splits, self.fit_keys, strict=True):
            for index, split in enumerate(block.splits):
                for name, of_method in keys.items():
                    views, key = () if index else self.views[name][0], of_method[index]
                    yield Task(key, name, split, views, keeps_all or key in needed)

    def work(self, tasks: Sequence[Task]) -> tuple[Workload, Sequence[Task]]:
        """The tasks, with no more methods than they need."""
        methods = {task.method: self.workload.methods[task.method] for task in tasks}
        return replace(self.workload, methods=methods), tasks


@dataclass(frozen=True, eq=False)
class Plan:
    """A study that is known to be runnable."""

    study: Study
    tuning: Tuning
    """The study's, with `auto` resolved."""
    datasets: Sequence[DatasetPlan]
    notes: Sequence[str]
    sources: Sources
    modules: frozenset[str]
    """The packages whose code the fits run."""
    quoted: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)

    @property
    def _all(self) -> list[DatasetPlan]:
        return [*self.datasets, *(planned.careless for planned in self.datasets if planned.careless)]

    def keys(self) -> list[str]:
        """Those of all its fits, each once."""
        rows = (row for planned in self._all for keys in planned.fit_keys for row in keys.values())
        return list(dict.fromkeys(key for row in rows for key in row))

    def member_keys(self, stored: Container[str]) -> list[str]:
        """The fits that the blends still to be done will need."""
        pairs = (pair for planned in self.datasets for pair in planned.member_keys.items())
        return list({key for blend, members in pairs if blend not in stored for key in members})

    def work(self, stored: Container[str]) -> Work:
        """The fits that are not stored, but for blends."""
        seen: set[str] = set()
        work = []
        for planned in self._all:
            tasks: dict[str, Task] = {}
            for task in planned.tasks():
                if task.key not in stored and task.key not in seen and task.key not in planned.member_keys:
                    tasks.setdefault(task.key, task)
            seen |= tasks.keys()
            work += [planned.work(list(tasks.values()))] if tasks else []
        return work

    def blends(
        self, stored: Container[str], read: Callable[[list[str]], Sequence[Fit | Failure]]
    ) -> Iterator[Work]:
        """The blends that are not stored, in rounds that bound memory. `read` gives their members' fits."""
        work, size = list[tuple[Workload, Sequence[Task]]](), 0
        for planned in self.datasets:
            tasks: list[Task] = []
            for task in planned.tasks():
                if task.key in planned.member_keys and task.key not in stored:
                    tasks.append(replace(task, members=read(planned.member_keys[task.key])))
                    size += planned.held_out_bytes * len(tasks[-1].members)
                    if size > _HELD_OUT_BYTES:
                        yield [*work, planned.work(tasks)]
                        work, tasks, size = [], [], 0
            work += [planned.work(tasks)] if tasks else []
        if work:
            yield work
