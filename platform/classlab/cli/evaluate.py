"""`classlab evaluate`."""

import logging
from argparse import Namespace

from rich.console import Console

from classlab.cli.request import READING, given
from classlab.model import Model
from classlab.publish import console
from classlab.publish.measures import measure_table
from classlab.workflow.evaluate import evaluate


def main(options: Namespace) -> int:
    """Print a saved model's scores on new cases, and write their report if a folder is named."""
    found = evaluate(Model.load(options.model), options.file, **given(options, (*READING, "target", "group")))
    Console().print(console.findings(measure_table(found.comparison), found.sentences, found.cautions))
    if options.to:
        found.save(options.to)
        logging.getLogger("classlab").info("Report: %s", options.to / "report.html")
    return 0
