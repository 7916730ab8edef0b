"""Which files make up a package's code."""

from pathlib import Path

from classlab import registry

_SUFFIXES = (".py", ".so", ".pyd")


def code_files(module: str) -> list[Path]:
    """The file of a module, or all the code under a package; none if it is not installed."""
    root = registry.location(module)
    if root is None:
        return []
    return sorted(path for path in root.rglob("*") if path.suffix in _SUFFIXES) if root.is_dir() else [root]
