"""Fingerprints of the code behind a fit, so that an edit or an upgrade reruns what it touches."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from uuid import uuid4

import psutil

from classlab import registry
from classlab.code_files import CODE_SUFFIXES, code_files
from classlab.digest import digest
from classlab.libraries import LIBRARIES
from classlab.study.spec import Spec

FITTING_CODE = (
    "classlab.contract",
    "classlab.digest",
    "classlab.metrics",
    "classlab.study.spec",
    "classlab.libraries",
    "classlab.fit",
    "classlab.splits",
)
_IMPORT = re.compile(
    rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE
)
_RESOLVED = re.compile(rb'\bresolve\(\s*"(\w+)",\s*\{?"(\w+)"')
"""A component that a plugin makes by name, which counts as an import."""
_DISTRIBUTIONS = {package: library.distribution for package, library in LIBRARIES.items()} | {
    "yaml": "PyYAML"
}
_BEAR_ON_NO_FIT = ("classlab", "cachetools", "matplotlib", "mpl_toolkits")


def package_of(spec: Spec) -> str | None:
    """The installed package of a component's class; None for a class from a notebook or script."""
    module = spec.cls.__module__
    package = module.partition(".")[0]
    is_current = getattr(sys.modules.get(module), spec.cls.__qualname__, None) is spec.cls
    registered = any(entry.points_to(spec.cls) for entry in registry.entries(*registry.ESTIMATOR_KINDS))
    return package if is_current and (registered or package in LIBRARIES) else None


class Sources:
    """What is on disk now. A library counts by its version; a plugin, or a loose module, by its source."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[str, set[str]]] = {}
        self._plugins = {entry.package for entry in registry.entries(*registry.KINDS)} - {"sklearn"}

    def key(self, modules: Iterable[str]) -> str:
        """Changes when any of these modules does, or anything that they import."""
        return digest(self.fingerprints(modules))

    def fingerprints(self, modules: Iterable[str]) -> dict[str, str]:
        """The version or source digest of these modules and of all that they import."""
        found: dict[str, str] = {}
        waiting = set(modules)
        while waiting:
            module = waiting.pop()
            if module not in self._seen:
                self._seen[module] = self._inspect(module)
            found[module], imported = self._seen[module]
            waiting |= imported - found.keys()
        return dict(sorted(found.items()))

    def _inspect(self, module: str) -> tuple[str, set[str]]:
        is_ours = module in self._plugins or module.startswith("classlab.")
        if not is_ours and (version := _library_version(module)):
            return version, set()
        files = code_files(module)
        code = [path for path in files if path.suffix in CODE_SUFFIXES]
        contents = [path.read_bytes().replace(b"\r\n", b"\n") for path in code]
        if _edited_since_import(module.partition(".")[0], code):
            return uuid4().hex, set()  # This process may be running the old code: share nothing with it.
        imported = {name for content in contents for name in _imports(content)}
        named = {
            (kind.decode(), name.decode()) for code in contents for kind, name in _RESOLVED.findall(code)
        }
        imported |= {entry.package for kind, name in named for entry in registry.candidates(name, kind)}
        wanted = imported - sys.stdlib_module_names - set(_BEAR_ON_NO_FIT)
        data = [digest(path.read_bytes()) for path in files if path not in code]
        return digest([path.name for path in files], *contents, data), wanted


def _imports(source: bytes) -> Iterator[str]:
    for package, listed in _IMPORT.findall(source):
        for item in (package or listed).decode().split(","):
            yield from (word.partition(".")[0] for word in item.split()[:1])


def _edited_since_import(package: str, files: Iterable[Path]) -> bool:
    if package not in sys.modules:
        return False
    since = registry.IMPORTED_AT.get(package) or psutil.Process().create_time()
    return any(since < path.stat().st_mtime <= time.time() for path in files)


def _library_version(module: str) -> str | None:
    """The version of a regularly installed library. One that is editable may change without it."""
    location = registry.location(module)
    if location is None:
        return "absent"
    if not {"site-packages", "dist-packages"} & set(location.parts):
        return None
    try:
        return metadata.version(_DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, metadata.packages_distributions().get(module, ()))) or None
