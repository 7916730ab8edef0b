"""`classlab new`."""

from argparse import Namespace
from pathlib import Path

from classlab.scaffold import write_package


def main(options: Namespace) -> int:
    """Write the package, and say what to do with it."""
    name = options.name
    source = write_package(name, options.kind, Path(name), options.takes)
    print(f"Wrote the {options.kind} {name}. Its code is in {source}. Next:\n")
    print(f"  pip install -e ./{name}\n  classlab check {name}\n  classlab +experiment={name}")
    return 0
