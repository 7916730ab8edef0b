"""`classlab plan`."""

from argparse import Namespace
from pathlib import Path

from classlab.cli.request import studies_of
from classlab.plan.estimate import estimate
from classlab.plan.fits import Plan
from classlab.publish.text import printable
from classlab.store import database
from classlab.workflow.fitting import Resources, finished_keys
from classlab.workflow.run import plan_all

_MOST_METHODS = 20


def main(options: Namespace) -> int:
    """Check each study and say what running it would take."""
    resources = Resources(options.jobs, options.scheduler)
    for plan in plan_all(studies_of(options), options.out, resources):
        for line in (*_audit(plan), *_cost(plan, options.out, resources)):
            print(printable(line))
    return 0


def _audit(plan: Plan) -> list[str]:
    lines = [f"Study {plan.study.name}"]
    for planned in plan.datasets:
        names = list(planned.shown)
        more = f" and {len(names) - _MOST_METHODS} more" if len(names) > _MOST_METHODS else ""
        splits = ", ".join(f"{len(s.splits):,} at {s.train_fraction:.3g}" for s in planned.splits)
        lines += [
            "",
            f"Data set {planned.name}",
            *(f"  {note.text}" for note in planned.workload.dataset.notes),
        ]
        lines.append(f"  Splits ({planned.splits[0].kind}), by share trained on: {splits}.")
        lines.append(f"  Methods: {', '.join(names[:_MOST_METHODS])}{more}.")
    return [*lines, "", *plan.notes]


def _cost(plan: Plan, out: Path, resources: Resources) -> list[str]:
    keys, stored = plan.keys(), set[str]()
    if (out / database.FILE_NAME).is_file():
        with database.opened(out) as record:
            stored = finished_keys(record, plan)
    n_left = len(keys) - len(stored)
    lines = [f"{len(keys)} fits: {len(stored)} already stored, {n_left} to run."]
    if n_left:
        jobs = min(resources.local_jobs(plan), n_left)
        cost = estimate(plan.work(stored), jobs)
        bound, workers = "at least" if cost.is_floor else "about", f"{jobs} worker{'s' * (jobs > 1)}"
        lines.append(f"Estimated time to fit: {bound} {_duration(cost.seconds / jobs)} with {workers}.")
    return lines


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
