"""The guard before a compiled loop, which would read past the end of an array from a wrong model file."""

from typing import Any


def check_sizes(axes: str, *arrays: Any) -> None:
    """Raise `ValueError` unless axes with one letter have one size: `check_sizes("nd,ndd", means, covs)`."""
    sizes: dict[str, int] = {}
    for letters, array in zip(axes.split(","), arrays, strict=True):
        pairs = zip(letters, array.shape, strict=False)
        if array.ndim != len(letters) or any(sizes.setdefault(letter, n) != n for letter, n in pairs):
            raise ValueError(f"Arrays of shapes {[a.shape for a in arrays]} do not fit together as {axes}.")
