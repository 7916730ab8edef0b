"""Loads the methods' compiled code ahead of their fits, so that no fit is charged for it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib import import_module

from classlab.forks import side_by_side
from classlab.study.method import Method


def load_kernels(methods: Iterable[Method], at_once: bool = False) -> None:
    """Import the modules that the methods declare. `at_once` lets several cores compile them."""
    specs = [spec for method in methods for spec in method.walk()]
    modules = dict.fromkeys(module for spec in specs for module in spec.facts.kernels)
    if at_once and len(modules) > 1:
        side_by_side([partial(_compile, module) for module in modules if not _loads_from_cache(module)])
    for module in modules:
        import_module(module)


class _NotCached(BaseException):
    """Not an `Exception`, which the module being imported might catch."""


def _loads_from_cache(module: str) -> bool:
    from numba.core import event

    class Refuser(event.Listener):
        def on_start(self, event: event.Event) -> None:
            raise _NotCached

        def on_end(self, event: event.Event) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Refuser()):
            import_module(module)
    except _NotCached:
        return False
    return True


def _compile(module: str) -> None:
    with suppress(Exception):  # The import that follows reports it.
        import_module(module)
