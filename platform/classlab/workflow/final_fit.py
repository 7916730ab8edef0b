"""Tunes and fits one method of a stored study on all its data."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from threadpoolctl import threadpool_limits

from classlab.analysis import analyse
from classlab.contract import Dataset, take
from classlab.data.profile import Profile
from classlab.data.reading import Reading
from classlab.data.traces import Traces
from classlab.errors import UserError, unknown
from classlab.fit.fitted import FittedMethod
from classlab.model import Model, imputer_for
from classlab.plan.manifest import versions
from classlab.sources import FITTING_CODE, Sources, package_of
from classlab.store.model_file import obstacle
from classlab.store.stored import Block, Row, StoredStudy
from classlab.workflow.stored_request import runner_again


def pick(study: StoredStudy, dataset: str | None, method: str | None) -> tuple[Block, Row]:
    """The method asked for, or else the verdict's choice, at the largest training fraction."""
    if dataset is None and len(study.datasets) > 1:
        raise UserError(
            f"{study.name} has several data sets. Choose with --dataset: {', '.join(study.datasets)}."
        )
    dataset = dataset or next(iter(study.datasets))
    if dataset not in study.datasets:
        raise unknown("data set", dataset, study.datasets, study.name)
    block = max((b for b in study.blocks if b.dataset == dataset), key=lambda block: block.train_fraction)
    if (method := method or analyse(replace(study, blocks=[block], claims=())).verdicts[0].chosen) is None:
        raise UserError(f"Every method failed on {dataset}, so there is no best one to fit.")
    rows = {row.method: row for row in block.rows}
    if method not in rows:
        raise unknown("method", method, rows, study.name)
    return block, rows[method]


def final_model(stored: StoredStudy, dataset_name: str, name: str, with_test: bool = False) -> Model:
    """The data and the method come from the record, so the files that gave them need not exist any more.

    A test part is left out unless `with_test`, so that it can still judge the model.
    """
    dataset, (runner, method) = stored.datasets[dataset_name], runner_again(stored, dataset_name, name)
    if why := next(filter(None, (obstacle(spec.build()) for spec in method.walk())), None):
        raise UserError(f"{name} cannot be saved as a model: {why}. Choose another with --method.")
    n_cases = len(dataset.y) if with_test else dataset.n_train or len(dataset.y)
    try:
        with threadpool_limits(1):
            trained = runner.on_all(method, rows=np.arange(n_cases))
    except Exception as error:  # A step may raise anything.
        reason = f"{type(error).__name__}: {error}"
        raise UserError(f"{name} could not be fitted ({reason}). Choose another with --method.") from error
    decision = trained.fitted.decision
    provenance = {
        "study": stored.name,
        "dataset": dataset_name,
        "method": name,
        "parameters": stored.methods[name].parameters,
        "tuned": dict(trained.choice.tuned),
        "metric": stored.metric,
        "positive": (positive := stored.tuning(dataset_name).positive),
        "decision": dict(stored.tuning(dataset_name).decision),
        "threshold": positive and decision and decision.threshold(dataset.classes.tolist().index(positive)),
        "n_cases": n_cases,
        "data": stored.provenance["data"][dataset_name],
        "seed": stored.seed,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions(Sources(), [*FITTING_CODE, *filter(None, map(package_of, method.walk()))]),
    }
    fitted, dataset = _narrowed(trained.fitted, dataset)
    X, units, order, ids, groups = (
        None if values is None else take(values, np.arange(n_cases))
        for values in (dataset.X, dataset.units, dataset.order, dataset.ids, dataset.groups)
    )
    imputer, profile = imputer_for(X, dataset.columns), Profile.of(X, dataset.codes[:n_cases], units, order)
    window = stored.recipes.get(dataset_name, {}).get("windows", {}).get(name)
    own = {**dataset.reading, "window": window, "windows": {}} if window else dataset.reading
    traces = Traces.of(X, ids, groups)
    return Model(fitted, imputer, dataset.classes, dataset.columns, own, provenance, profile, traces)


def _narrowed(fitted: FittedMethod, dataset: Dataset) -> tuple[FittedMethod, Dataset]:
    """A method that starts by selecting columns needs no other: it loses that step, and the data the rest."""
    (_, first), *rest = fitted.steps
    if not (rest and hasattr(first, "get_support")):
        return fitted, dataset
    kept = first.get_support(indices=True)
    columns = tuple(dataset.columns[index] for index in kept)
    reading = vars(Reading(**dataset.reading).narrowed(columns))
    X = dataset.X.take(kept, axis=1)
    return replace(fitted, steps=rest), replace(dataset, X=X, columns=columns, reading=reading)
