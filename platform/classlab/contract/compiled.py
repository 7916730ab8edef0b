"""The decorators for Numba kernels. Importing this module imports Numba, so only kernel modules do."""

import ast
import logging
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from classlab.digest import digest
from classlab.registry import IMPORTED_AT

Function = TypeVar("Function", bound=Callable[..., Any])

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_LIBRARIES = {"classlab", *sys.stdlib_module_names}


def kernel(signature: Any = None, **options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk until its file changes, or a file that it imports.

    Give a signature to each kernel that Python calls: it is then ready once its module is imported (see
    `Facts.kernels`). Kernels that only other kernels call need none.
    """

    def decorate(function: Function) -> Function:
        # Numba watches only a function's own file, but it files compiled code under the qualified name.
        if key := _key(function.__module__):
            function.__qualname__ = f"{key}.{function.__qualname__}"
        cached = key is not None and _has_cache_folder(function)
        with event.install_listener("numba:compile", _Announcer(function.__module__, cached)):
            jit = numba.njit(signature, cache=cached, nogil=True, error_model="numpy", **options)
            return cast(Function, jit(function))

    return decorate


def inlined(**options: Any) -> Callable[[Function], Function]:
    """A part of a kernel that allocates nothing. A call to it costs no more than its arithmetic."""
    return kernel(forceinline=True, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)


def _key(module: str) -> str | None:
    """A digest of a module's sources. None if one was edited after its import, and so is not what runs."""
    files = _sources(module, module.partition(".")[0], {})
    for name in files.keys() - {module}:
        if IMPORTED_AT.get(name, IMPORTED_AT["classlab"]) < files[name].stat().st_mtime <= time.time():
            return None
    return digest(*(file.read_bytes() for file in files.values()))[:12] if module in files else None


def _sources(name: str, package: str, found: dict[str, Path]) -> dict[str, Path]:
    """The files of a module and of what it imports, at any depth but for what libraries import in turn."""
    module = sys.modules.get(name)
    file = Path(getattr(module, "__file__", None) or "")
    if module is None or name in found or file.suffix != ".py" or not file.is_file():
        return found
    found[name], top = file, name.partition(".")[0]
    if top == package or (top not in _LIBRARIES and _LIBRARY_FOLDERS.isdisjoint(file.parts)):
        for imported in _imports(file.read_bytes(), module.__package__):
            _sources(imported, package, found)
    return found


@cache
def _imports(source: bytes, package: str | None) -> list[str]:
    """The names that importing this source imports. Some are attributes, not modules."""
    names: list[str] = []
    nodes: list[ast.AST] = [ast.parse(source)]
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
        elif not isinstance(node, ast.FunctionDef):
            nodes.extend(ast.iter_child_nodes(node))
    return names


def _has_cache_folder(function: Callable[..., Any]) -> bool:
    try:
        numba.njit(cache=True)(function)  # Compiles nothing.
    except RuntimeError:
        _say("No folder can keep compiled code. To save time in later runs, set NUMBA_CACHE_DIR to one.")
        return False
    return True


class _Announcer(event.Listener):
    def __init__(self, module: str, cached: bool) -> None:
        self.message = f"Compiling {module}. This takes a few seconds{', and happens once' * cached}."

    def on_start(self, event: event.Event) -> None:
        _say(self.message)

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def _say(message: str) -> None:
    logging.getLogger("classlab").info("%s", message)
