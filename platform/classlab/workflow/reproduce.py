"""Runs a stored study again from nothing, and compares."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from classlab import data
from classlab.errors import UserError
from classlab.plan.manifest import describe
from classlab.plan.planner import plan
from classlab.records import Failure, Fit
from classlab.store import database
from classlab.store.arrays import data_fingerprint
from classlab.store.stored import Block, StoredStudy
from classlab.store.studies import add_study, read_study
from classlab.study.study import Study
from classlab.workflow.fitting import Resources, fit_missing
from classlab.workflow.stored_request import study_again


@dataclass(frozen=True)
class Comparison:
    """A sentence for each difference."""

    data: list[str]
    unread: list[str]
    """Data sets that could not be compared."""
    versions: list[str]
    predictions: list[str]
    n_fits: int


def reproduce(stored: StoredStudy, resources: Resources) -> Comparison:
    """The fits use the record's copy of the data, so that changed predictions point to the code alone."""
    study = study_again(stored)
    planned = plan(study, lambda name, _: stored.datasets[name], is_local=resources.scheduler is None)
    with tempfile.TemporaryDirectory() as folder, database.opened(Path(folder), create=True) as record:
        fit_missing(record, planned, resources)
        again = read_study(
            record, Path(folder), study.name, add_study(record, Path(folder), describe(planned))
        )
        blocks = {(block.dataset, block.train_fraction): block for block in again.blocks}
        predictions = [
            line
            for old in stored.blocks
            for line in _differences(old, blocks.get((old.dataset, old.train_fraction)))
        ]
    then, now = stored.provenance["versions"], again.provenance["versions"]
    versions = [
        f"{name} was {then.get(name, 'not used')} and is now {now.get(name, 'not used')}."
        for name in {**then, **now}
        if then.get(name) != now.get(name)
    ]
    return Comparison(*_compare_data(stored, study), versions, predictions, len(planned.keys()))


def _compare_data(stored: StoredStudy, study: Study) -> tuple[list[str], list[str]]:
    changed, unread = [], []
    for name, spec in study.datasets.items():
        try:
            if data_fingerprint(data.load(name, spec)) != stored.provenance["data"][name]:
                changed.append(f"{name} has changed since the study read it.")
        except UserError as error:
            unread.append(f"{name} could not be read again: {error}")
    return changed, unread


def _differences(old: Block, new: Block | None) -> Iterator[str]:
    where = f"{old.dataset} at {old.train_fraction:g}"
    if new is None or len(old.tests) != len(new.tests) or not all(map(np.array_equal, old.tests, new.tests)):
        yield f"{where}: the splits differ."
        return
    rows = {row.method: row for row in new.rows}
    for row in old.rows:
        if row.method not in rows:
            yield f"{row.method} on {where} is no longer run."
            continue
        pairs = zip(row.fits(), rows[row.method].fits(), old.tests, strict=True)
        if n_changed := sum(_n_changed(then, now, len(test)) for then, now, test in pairs):
            total = sum(map(len, old.tests))
            yield f"{row.method} on {where}: {n_changed:,} of {total:,} predictions differ."


def _n_changed(then: Fit | Failure, now: Fit | Failure, n_cases: int) -> int:
    if isinstance(then, Fit) and isinstance(now, Fit):
        return int(np.count_nonzero(then.predictions != now.predictions))
    return 0 if type(then) is type(now) else n_cases
