"""`classlab report`."""

from argparse import Namespace

from classlab.publish.tracking.tracker import Tracker
from classlab.store import database


def main(options: Namespace) -> int:
    """Publish a stored study again."""
    out, name = database.locate(options.folder)
    with database.opened(out) as record, Tracker(out) as tracker:
        from classlab.cli import verdict
        from classlab.store.studies import find_version
        from classlab.workflow.publishing import publish

        version = find_version(record, name, options.version)
        verdict.point_to(publish(record, out, name, version, tracker, verdict.show))
    return 0
