"""The decorators for Numba kernels. Importing this module imports Numba, so only kernel modules do."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(signature: Any = None, **options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk.

    Give a signature to each kernel that Python calls: it is then ready once its module is imported (see
    `Facts.kernels`). Kernels that only other kernels call need none.
    """

    def decorate(function: Function) -> Function:
        with event.install_listener("numba:compile", _Announcer(function.__module__)):
            jit = numba.njit(signature, cache=True, nogil=True, error_model="numpy", **options)
            return cast(Function, jit(function))

    return decorate


def inlined(**options: Any) -> Callable[[Function], Function]:
    """A part of a kernel that allocates nothing. A call to it costs no more than its arithmetic."""
    return kernel(forceinline=True, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


class _Announcer(event.Listener):
    def __init__(self, module: str) -> None:
        self.module = module

    def on_start(self, event: event.Event) -> None:
        _announce(self.module)

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def _announce(module: str) -> None:
    logging.getLogger("classlab").info("Compiling %s. This takes a few seconds, and happens once.", module)
