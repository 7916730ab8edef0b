"""Tunes and fits one method of a stored study on all its data."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from classlab.analysis import analyse
from classlab.contract import Dataset
from classlab.errors import UserError, unknown
from classlab.fit.estimator import fit_all
from classlab.fit.task import input_for
from classlab.model import Model
from classlab.plan.manifest import versions
from classlab.plan.planner import plan
from classlab.store.stored import Block, Row, StoredStudy
from classlab.study.chain import encode_step
from classlab.workflow.stored_request import study_again


def pick(study: StoredStudy, dataset: str | None, method: str | None) -> tuple[Block, Row]:
    """The method asked for, or else the best, at the largest training fraction."""
    if dataset is None and len(study.datasets) > 1:
        raise UserError(
            f"{study.name} has several data sets. Choose with --dataset: {', '.join(study.datasets)}."
        )
    dataset = dataset or next(iter(study.datasets))
    if dataset not in study.datasets:
        raise unknown("data set", dataset, study.datasets, study.name)
    block = max((b for b in study.blocks if b.dataset == dataset), key=lambda block: block.train_fraction)
    if (method := method or analyse(replace(study, blocks=[block], claims=())).verdicts[0].best) is None:
        raise UserError(f"Every method failed on {dataset}, so there is no best one to fit.")
    rows = {row.method: row for row in block.rows}
    if method not in rows:
        raise unknown("method", method, rows, study.name)
    return block, rows[method]


def final_model(stored: StoredStudy, dataset_name: str, method_name: str) -> Model:
    """The data comes from the record, so the files that it was read from need not exist any more."""
    dataset = stored.datasets[dataset_name]
    study = study_again(stored, dataset_name, method_name)
    planned = plan(study, load=lambda *_: dataset)
    method = planned.shares[0].workload.methods[method_name]
    with threadpool_limits(1):
        steps, tuned = fit_all(
            method, input_for(method, dataset), dataset.y, dataset.units, study.seed, study.tuning
        )
    takes = method.parts[0].facts.takes
    provenance = {
        "study": stored.name,
        "dataset": dataset_name,
        "method": method_name,
        "takes": takes,
        "parameters": stored.methods[method_name].parameters,
        "tuned": tuned,
        "n_cases": len(dataset.y),
        "data": planned.shares[0].fingerprint,
        "seed": study.seed,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions(planned),
    }
    imputer = _imputer(dataset) if takes == dataset.kind == "table" else None
    return Model(steps, imputer, dataset.classes, dataset.columns, dataset.reading, provenance)


def _imputer(dataset: Dataset) -> Any:
    return encode_step().build().fit(pd.DataFrame(dataset.X, columns=list(dataset.columns)))
