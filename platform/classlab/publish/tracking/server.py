"""`mlflow server`, loaded at once but started only by a line on standard input: when its store is ready."""

import gc
import sys


def main() -> None:
    """The arguments are those of `mlflow server`."""
    gc.set_threshold(100_000)  # Speeds up the imports.
    import mlflow.server.handlers  # noqa: F401
    from mlflow.cli import cli

    if sys.stdin.readline():
        cli(["server", *sys.argv[1:]])


if __name__ == "__main__":
    main()
