"""`classlab explain`."""

from argparse import Namespace

from classlab.analysis.importance import wording
from classlab.cli.verdict import point_to
from classlab.publish.text import printable
from classlab.workflow.explain import explain


def main(options: Namespace) -> int:
    """Say what a method relies on, and add that to the study's files."""
    results, asked = explain(options.folder, options.method, options.dataset, options.version, options.jobs)
    for dataset, method in asked:
        explanation = results.study.explanations[dataset, method]
        for line in wording.lines(f"{method} on {dataset}", explanation):
            print(printable(line))
    point_to(results)
    return 0
