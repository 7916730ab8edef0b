"""Prints results."""

import logging
import sys
from contextlib import suppress

from rich.console import Console

from classlab.publish import console
from classlab.workflow.results import Results


def show(results: Results) -> None:
    """Print the table and the verdict."""
    terminal = Console()
    with terminal.capture() as captured:
        terminal.print(console.renderable(results.study, results.analysis))
    with suppress(BrokenPipeError):  # `classlab ... | head` must still get its files.
        sys.stdout.write(captured.get())
        sys.stdout.flush()


def point_to(results: Results) -> None:
    """Say where the files are."""
    logging.getLogger("classlab").info("Report: %s", results.folder / "report.html")
