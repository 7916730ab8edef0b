"""`classlab run`."""

import logging
import os
import shutil
import sys
from argparse import Namespace
from importlib.metadata import version

from classlab.cli.request import studies_of
from classlab.publish.tracking.tracker import Tracker
from classlab.workflow import receipt


def main(options: Namespace) -> int:
    """Run the studies, unless nothing has changed since they finished."""
    if getattr(options, "version", False):
        print(f"classlab {version('classlab')}")
        return 0
    if not (studies := studies_of(options)):
        return 0
    out, printed = options.out, list[str]()
    terminal = [sys.stdout.isatty(), shutil.get_terminal_size().columns, os.environ.get("NO_COLOR")]
    if (text := receipt.recall(studies, out, terminal)) is not None:
        print(text, end="")
        folders = ", ".join(str(out / study.name) for study in studies)
        logging.getLogger("classlab").info(
            "Nothing has changed: all fits are already stored. Files: %s", folders
        )
        return 0
    with Tracker(out) as tracker:  # Started first, so that MLflow loads beside scikit-learn.
        from classlab.cli import verdict
        from classlab.workflow.fitting import Resources
        from classlab.workflow.run import plan_all, run

        resources, failed = Resources(options.jobs, options.scheduler), False
        plans = plan_all(studies, out, resources)
        for plan in plans:
            results = run(
                plan, out, resources, tracker, lambda results: printed.append(verdict.show(results))
            )
            verdict.point_to(results)
            failed |= results.failed
    if not failed and tracker.is_complete:
        data = [share.workload.dataset.files for plan in plans for share in plan.shares]
        code = {module for plan in plans for module in plan.sources.by_source}
        receipt.keep(studies, out, terminal, data, code, "".join(printed))
    return int(failed)
