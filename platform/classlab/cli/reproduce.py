"""`classlab reproduce`."""

from argparse import Namespace

from classlab.publish.text import printable
from classlab.store import database
from classlab.store.studies import find_version, read_study
from classlab.workflow.fitting import Resources
from classlab.workflow.reproduce import reproduce


def main(options: Namespace) -> int:
    """Exit with 1 if the data or the predictions differ."""
    out, name = database.locate(options.folder)
    with database.opened(out) as record:
        stored = read_study(record, out, name, find_version(record, name, options.version))
        found = reproduce(stored, Resources(options.jobs, options.scheduler))
    source = " on the stored data" if found.data or found.unread else ""
    for subject, lines, same in (
        ("Data", found.data + found.unread, "the same."),
        ("Versions", found.versions, "the same."),
        ("Predictions", found.predictions, f"identical in all {found.n_fits:,} fits{source}."),
    ):
        print(f"{subject}:" + ("".join(f"\n  {printable(line)}" for line in lines) or f" {same}"))
    return int(bool(found.data or found.predictions))
