"""Simulated studies of the real default suite, in this process and with no files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from classlab.contract import Dataset
from classlab.fit.task import Runner
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.records import Failure, Fit
from classlab.store.stored import StoredStudy
from classlab.study.compose import Request
from classlab.study.study import studies


def default_study(data: Dataset, *arguments: str) -> StoredStudy:
    """What `classlab run` would store."""
    planned = plan(studies(Request.of(arguments, {"loaded": data}, (), multirun=False))[0])
    fits: dict[str, Fit | Failure] = {}

    def run(work) -> None:
        for workload, tasks in work:
            runner = Runner(workload)
            fits.update({task.key: runner.run(task) for task in tasks})

    run(planned.work(()))
    for work in planned.blends((), partial(_read, fits)):
        run(work)
    study = describe(planned)
    [block] = study.blocks
    rows = [replace(row, fits=partial(_read, fits, row.fit_keys)) for row in block.rows]
    return replace(study, blocks=[replace(block, rows=rows)])


def _read(fits: Mapping[str, Fit | Failure], keys: Sequence[str]) -> list[Fit | Failure]:
    return [fits[key] for key in keys]
