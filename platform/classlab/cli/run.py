"""`classlab run`."""

from argparse import Namespace
from importlib.metadata import version

from classlab.cli.request import studies_of
from classlab.publish.tracking.tracker import Tracker


def main(options: Namespace) -> int:
    """Run the studies."""
    if getattr(options, "version", False):
        print(f"classlab {version('classlab')}")
        return 0
    if not (studies := studies_of(options)):
        return 0
    with Tracker(options.out) as tracker:  # Started first, so that MLflow loads beside scikit-learn.
        from classlab.cli import verdict
        from classlab.workflow.fitting import Resources
        from classlab.workflow.run import plan_all, run

        resources, failed = Resources(options.jobs, options.scheduler), False
        for plan in plan_all(studies, options.out, resources):
            results = run(plan, options.out, resources, tracker, verdict.show)
            verdict.point_to(results)
            failed |= results.failed
    return int(failed)
