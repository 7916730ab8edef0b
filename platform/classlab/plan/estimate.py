"""How long a study will take, from trial fits that are thrown away."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np

from classlab.contract import Dataset, Split, take
from classlab.execute.local import Work, run_locally
from classlab.fit.task import Task, Workload
from classlab.records import Fit
from classlab.splits import Splitter

_SAMPLE_SIZES = (300, 900)
_SECONDS_A_TRIAL = 10.0


@dataclass(frozen=True)
class Estimate:
    """Seconds of one core. `is_floor` where a trial fit failed or was cut short."""

    seconds: float
    is_floor: bool


def estimate(work: Work, jobs: int) -> Estimate:
    """One trial fit per data set and family of methods; for large data, two on samples, extrapolated."""
    trials: list[tuple[Workload, Sequence[Task]]] = []
    scales: dict[str, tuple[int, float | None]] = {}
    for index, (workload, tasks) in enumerate(work):
        counts = Counter(_family(task) for task in tasks)
        usual = len(tasks[len(tasks) // 2].split.test)
        chosen = {_family(t): t for t in sorted(tasks, key=lambda task: -abs(len(task.split.test) - usual))}
        n_cases = len(workload.dataset.y)
        is_large = n_cases > 2 * _SAMPLE_SIZES[-1]
        for size in _SAMPLE_SIZES if is_large else (n_cases,):
            sample, split = _sample(workload, size) if is_large else (workload, None)
            named = [
                Task(f"{index} {family} {size * is_large}", task.method, split or task.split)
                for family, task in chosen.items()
            ]
            trials.append((sample, named))
        growth = n_cases / _SAMPLE_SIZES[-1] if is_large else None
        scales |= {f"{index} {family}": (count, growth) for family, count in counts.items()}
    outcomes = [pair for batch in run_locally(trials, jobs, _SECONDS_A_TRIAL, at_once=True) for pair in batch]
    seconds = {task.key: _seconds(result) for task, result in outcomes}
    total = sum(count * _per_fit(seconds, key, growth) for key, (count, growth) in scales.items())
    return Estimate(total, not all(isinstance(result, Fit) for _, result in outcomes))


def _seconds(result: object) -> float:
    if isinstance(result, Fit):
        return result.fit_seconds + result.predict_seconds
    return _SECONDS_A_TRIAL if "Timed out" in getattr(result, "message", "") else 1e-6


def _per_fit(seconds: dict[str, float], key: str, growth: float | None) -> float:
    if growth is None:
        return seconds[f"{key} 0"]
    small, large = (seconds[f"{key} {size}"] for size in _SAMPLE_SIZES)
    exponent = log(large / small) / log(_SAMPLE_SIZES[1] / _SAMPLE_SIZES[0])
    return float(large * growth ** min(max(exponent, 0.7), 3))


def _family(task: Task) -> str:
    """A sweep names its methods `FAMILY key=value`."""
    return re.sub(r" \S+=.*", "", task.method)


def _sample(workload: Workload, size: int) -> tuple[Workload, Split]:
    dataset, random = workload.dataset, np.random.default_rng(0)
    rows = np.sort(random.choice(len(dataset.y), size, replace=False))
    sample = Dataset(take(dataset.X, rows), dataset.y[rows], dataset.columns)
    splitter = Splitter(sample.codes)
    return replace(workload, dataset=sample, splitter=splitter), splitter.folds(5, random)[0]
