"""Compare classifiers on a small labelled data set, and keep the winner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from classlab.errors import UserError

if TYPE_CHECKING:
    from classlab.api import evaluate, explain, load, load_model, method, run
    from classlab.registry import create

__all__ = ["UserError", "create", "evaluate", "explain", "load", "load_model", "method", "run"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `classlab --help` imports no numerical library.
    if name not in __all__:
        raise AttributeError(f"module 'classlab' has no attribute {name!r}")
    return getattr(import_module("classlab.registry" if name == "create" else "classlab.api"), name)


def __dir__() -> list[str]:
    return __all__
