"""`classlab check`."""

from argparse import Namespace

from classlab import registry
from classlab.publish.text import printable


def main(options: Namespace) -> int:
    """Exit with 1 if any component is at fault, or if the one named cannot be checked."""
    from classlab.checks import examine

    installed = dict.fromkeys(entry.name for kind in registry.KINDS for entry in registry.entries(kind))
    status = 0
    for name in [options.name] if options.name else installed:
        for report in examine(name):
            if report.skipped:
                lines = [f"skipped {report.title}: {report.skipped}"]
            elif report.faults:
                lines = [f"FAILED  {report.title}", *(f"  - {fault}" for fault in report.faults)]
            else:
                lines = [f"ok      {report.title}"]
            print(*map(printable, lines), sep="\n", flush=True)
            status |= bool(report.faults or (report.skipped and options.name))
    return status
