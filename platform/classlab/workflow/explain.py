"""Fits a stored method again on the study's own splits, to find out what it relies on."""

import logging
import sqlite3
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from classlab.analysis import Analysis
from classlab.analysis.comparison import Comparison
from classlab.analysis.design import Design
from classlab.analysis.importance.bundles import bundles_of
from classlab.analysis.importance.explaining import Findings, Inquiry
from classlab.analysis.importance.frames import times_selected
from classlab.analysis.results import Result
from classlab.contract import Dataset, Split
from classlab.errors import UserError, unknown
from classlab.execute.compiling import load_kernels
from classlab.execute.machine import default_jobs
from classlab.fit.task import Runner
from classlab.forks import side_by_side
from classlab.publish.tracking.tracker import Tracker
from classlab.splits import Splitter
from classlab.store import database
from classlab.store.explanations import add_explanation
from classlab.store.stored import Block, Explanation, StoredStudy
from classlab.store.studies import find_version
from classlab.study.chain import memory_need
from classlab.study.method import Method
from classlab.workflow.publishing import publish
from classlab.workflow.results import Results
from classlab.workflow.stored_request import runner_again

_SHARE_UNASKED = 0.25
SECONDS_TO_DRAW = 0.5
_FOLDS = 5

log = logging.getLogger("classlab")


def explain(
    folder: Path, method: str | None, dataset: str | None, version: int | None, jobs: int | None
) -> tuple[Results, list[tuple[str, str]]]:
    """Explain a method, or each data set's winner, and publish. Also gives their keys in `explanations`."""
    out, name = database.locate(folder)
    asked: list[tuple[str, str]] = []

    def add(study: StoredStudy, analysis: Analysis) -> None:
        for comparison, result in _subjects(study, analysis, method, dataset):
            asked.append(key := (comparison.dataset, result.method))
            if key not in study.explanations or not study.explanations[key].importances:
                inquiry = inquiry_of(study, comparison, result)
                log.info("%s: fitting %s again, to shuffle its test cases.", *key)
                add_explanation(record, result.row, explanation_of(study, inquiry, result.method, jobs))

    with database.opened(out) as record, Tracker(out) as tracker:
        version = find_version(record, name, version)
        return publish(record, out, name, version, tracker, lambda _: None, add), asked


def _subjects(
    study: StoredStudy, analysis: Analysis, method: str | None, dataset: str | None
) -> list[tuple[Comparison, Result]]:
    if dataset is not None and dataset not in study.datasets:
        raise unknown("data set", dataset, study.datasets, study.name)
    comparisons = [comparison for comparison in analysis.leading if dataset in (None, comparison.dataset)]
    if method is not None and method not in (known := {name for c in comparisons for name in c.results}):
        raise unknown("method", method, known, study.name)
    subjects = [(c, r) for c in comparisons for r in c.ranked if r.method == (method or c.verdict.chosen)]
    if not subjects:
        raise UserError(f"{method or 'Every method'} failed in {study.name}, so there is nothing to explain.")
    return subjects


def explain_winners(record: sqlite3.Connection, jobs: int, study: StoredStudy, analysis: Analysis) -> None:
    """Each data set's winner, where the stored times say that this adds under a quarter to the study's."""
    for comparison in analysis.leading:
        result = comparison.results.get(comparison.verdict.chosen or "")
        if result is None or (comparison.dataset, result.method) in study.explanations:
            continue
        allowed = _SHARE_UNASKED * seconds_spent(study, analysis, comparison.dataset) - SECONDS_TO_DRAW
        if allowed < result.seconds or not comparison.verdict.above_chance:
            continue
        if _seconds_needed(inquiry := inquiry_of(study, comparison, result), result) < allowed:
            try:
                explanation = explanation_of(study, inquiry, result.method, jobs)
            except UserError:  # Nobody asked. An empty one is kept, so that the next run fits nothing.
                explanation = Explanation()
            add_explanation(record, result.row, explanation)


def seconds_spent(study: StoredStudy, analysis: Analysis, dataset: str) -> float:
    """A blend's time has its members' in it, so those count once."""
    total = 0.0
    for comparison in (c for c in analysis.comparisons if c.dataset == dataset):
        blended = {member for result in comparison.ranked for member in study.methods[result.method].members}
        seconds = sum(result.seconds for result in comparison.ranked if result.method not in blended)
        total += seconds * len(comparison.design.sizes)
    return total


def _seconds_needed(inquiry: Inquiry, result: Result) -> float:
    design, a_pass = inquiry.design, result.means["predict_seconds"]
    if design.data.kind == "series":  # What was done once for all the series is booked as fitting.
        a_pass += result.means["fit_seconds"] * design.sizes.mean() / len(design.data.y)
    return len(design.sizes) * (result.seconds + len(inquiry.bundles) * inquiry.n_shuffles * a_pass)


def inquiry_of(study: StoredStudy, comparison: Comparison, result: Result) -> Inquiry:
    """The splits, and the bundles of columns."""
    data = comparison.design.data
    design = Design(one_round(comparison.design.block, data, study.seed), data)
    return Inquiry(
        design, bundles_of(data, list(times_selected(result))), study.tuning(comparison.dataset).positive
    )


def one_round(block: Block, data: Dataset, seed: int) -> Block:
    """The first splits that test as many cases as there are. One case or group has no other to swap with."""
    if block.protocol in ("leave_one_out", "leave_one_group_out"):
        splitter = Splitter(data.codes, data.units)
        n_folds = max(2, min(_FOLDS, splitter.count // 2))
        return replace(block, splits=splitter.folds(n_folds, np.random.default_rng(seed)), protocol="cv")
    n_splits = int(np.cumsum([len(test) for test in block.tests]).searchsorted(len(data.y))) + 1
    return replace(block, splits=block.splits[:n_splits])


def explanation_of(study: StoredStudy, inquiry: Inquiry, name: str, jobs: int | None) -> Explanation:
    """The splits are dealt to `jobs` processes."""
    data, splits = inquiry.design.data, inquiry.design.block.splits
    runner, method = runner_again(study, inquiry.design.block.dataset, name)
    jobs = min(len(splits), jobs or default_jobs(memory_need(method, data.shape)))
    load_kernels([method, *method.members.values()])
    shares = [[splits[i] for i in share] for share in np.array_split(np.arange(len(splits)), jobs)]
    try:
        done = side_by_side([partial(_examine, inquiry, runner, method, share) for share in shares])
    except Exception as error:  # A step may raise anything.
        reason = f"{type(error).__name__}: {error}"
        raise UserError(f"{name} could not be explained ({reason}). Choose another with --method.") from error
    return inquiry.explanation([findings for share in done for findings in share])


def _examine(inquiry: Inquiry, runner: Runner, method: Method, splits: list[Split]) -> list[Findings]:
    def examine(split: Split) -> Findings:
        fitted = replace(runner.on_all(method, rows=split.train).fitted, repeats=None)
        is_linear = hasattr(fitted.steps[-1][1], "coef_")
        return inquiry.examine(
            lambda X: fitted.answer(X, inquiry.design.data.columns).scores, split, is_linear
        )

    # The study has reported these fits' warnings.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return list(map(examine, splits))
