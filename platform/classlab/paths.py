"""Paths as users write them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~old.csv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
