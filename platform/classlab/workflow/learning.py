"""Fits a leading method to a quarter and to a half of its training cases, for the learning curve."""

import sqlite3
import warnings
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from classlab.analysis import Analysis
from classlab.analysis.comparison import Comparison, by_dataset
from classlab.contract import Split, take
from classlab.execute.compiling import load_kernels
from classlab.fit.task import Runner
from classlab.forks import side_by_side
from classlab.metrics import METRICS
from classlab.store.learning import Stage, add_stages
from classlab.store.stored import StoredStudy
from classlab.study.method import Method
from classlab.workflow.explain import SECONDS_TO_DRAW, one_round, seconds_spent
from classlab.workflow.stored_request import runner_again

_SHARES = (0.25, 0.5)
"""Together they cost about as much as one fit to all the training cases."""
_SHARE_UNASKED = 0.15


def add_learning_curves(
    record: sqlite3.Connection, jobs: int, study: StoredStudy, analysis: Analysis
) -> None:
    """For the best method of which the stored times say that this adds little to the study's time."""
    for name, (comparison, *others) in by_dataset(analysis.comparisons).items():
        block, found = comparison.design.block, comparison.verdict
        if others or name in study.learning or not found.above_chance or block.protocol.startswith("leave"):
            continue
        splits = one_round(block, comparison.design.data, study.seed).splits
        allowed = _SHARE_UNASKED * seconds_spent(study, analysis, name) - SECONDS_TO_DRAW
        leaders = (comparison.results[m] for m in (found.chosen, found.best, *found.tied_with_best) if m)
        if result := next((r for r in leaders if r.seconds * len(splits) < allowed), None):
            add_stages(record, result.row, _stages(comparison, result.method, list(splits), jobs))


def _stages(comparison: Comparison, name: str, splits: list[Split], jobs: int) -> list[Stage]:
    """Nobody asked for them, so a size at which the method fails is just left out."""
    runner, method = runner_again(comparison.study, comparison.dataset, name)
    load_kernels([method, *method.members.values()])
    calls = [
        partial(_on_fewer, runner, method, [splits[index] for index in part])
        for part in np.array_split(np.arange(len(splits)), min(jobs, len(splits)))
    ]
    by_split = [answers for part in side_by_side(calls) for answers in part]
    return [stage for stage in zip(*by_split, strict=True) if all(stage)]


def _on_fewer(runner: Runner, method: Method, splits: list[Split]) -> list[list[dict[str, Any]]]:
    work = runner.workload
    needs_scores = METRICS[work.tuning.metric].needs == "probabilities"

    def answers(split: Split, share: float) -> dict[str, Any]:
        random = np.random.default_rng([work.seed, split.test[0]])
        try:
            rows = split.train[work.splitter.within(split.train).holdout(share, random, "").train]
            fitted = runner.on_all(method, rows=rows).fitted
            given = fitted.answer(take(work.dataset.X, split.test), work.dataset.columns)
        except Exception:  # A step may raise anything.
            return {}
        scores = given.scores.tolist() if needs_scores else None
        return {"train": rows.tolist(), "predictions": given.predictions.tolist(), "scores": scores}

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return [[answers(split, share) for share in _SHARES] for split in splits]
