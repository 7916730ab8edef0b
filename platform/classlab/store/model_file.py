"""The model file: a zip of `model.json` and the fitted steps in skops' format. Loading it runs no code."""

import json
import sys
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import skops.io
from sklearn.base import BaseEstimator

from classlab import registry
from classlab.errors import UserError
from classlab.store.database import replacing

FORMAT = 1
MOST_BYTES = 4_000_000_000

_HEADER, _STEPS = "model.json", "steps.skops"


def write_model(path: Path, header: Mapping[str, Any], fitted: Any) -> None:
    """Save fitted estimators, having checked that they will load."""
    content = dumps(fitted)
    loads(content)
    with (
        replacing(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
    ):
        file.writestr(_HEADER, json.dumps({"format": FORMAT, **header}, indent=2, ensure_ascii=False))
        file.writestr(_STEPS, content)


def is_model(path: Path) -> bool:
    """Whether `path` looks like a model file."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as file:
        return {_HEADER, _STEPS} <= set(file.namelist())


def read_model(path: Path) -> tuple[dict[str, Any], Any]:
    """The header and the fitted estimators."""
    if not path.is_file():
        raise UserError(f"There is no model file {path}. Make one with: classlab fit OUT/NAME --to {path}")
    try:
        with _bounded(path) as file:
            header = json.loads(file.read(_HEADER))
            if header["format"] > FORMAT:
                raise UserError(
                    f"{path} has model format {header['format']}, from a newer classlab; this one reads up "
                    f"to format {FORMAT}. Upgrade classlab."
                )
            return header, loads(file.read(_STEPS))
    except UserError:
        raise
    except Exception as error:  # A damaged archive can fail in any of the libraries that unpack it.
        raise UserError(f"{path} is not a model file from classlab fit, or is damaged: {error}") from error


def _bounded(source: Path | BytesIO) -> zipfile.ZipFile:
    file = zipfile.ZipFile(source)
    if sum(member.file_size for member in file.infolist()) > MOST_BYTES:
        file.close()
        raise UserError(f"The model unpacks to more than the limit of {MOST_BYTES / 1e9:g} GB.")
    return file


def dumps(fitted: Any) -> bytes:
    """Fitted estimators as bytes."""
    try:
        return bytes(skops.io.dumps(fitted))
    except Exception as error:
        raise UserError(f"The fitted method holds something that cannot be saved as data: {error}") from error


def loads(content: bytes) -> Any:
    """The inverse of `dumps`. What is trusted follows from what is installed, never from the file."""
    _bounded(BytesIO(content)).close()
    names = skops.io.get_untrusted_types(data=content)
    if refused := [name for name in names if not _is_trusted(name)]:
        raise UserError(
            f"The model holds {', '.join(refused)}, which is neither data nor an estimator of an installed "
            "plugin, so it is not loaded. Install the plugin; or, in your own, keep fitted state to arrays, "
            "numbers, text, dataclasses and estimators."
        )
    return skops.io.loads(content, trusted=names)


def _is_trusted(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    package, entries = module.partition(".")[0], registry.entries(*registry.ESTIMATOR_KINDS)
    if "__main__" in module:
        return False
    if package == "sklearn":
        if ".tests" not in module and ".externals" not in module:
            import_module(module)
        return _class_of(module, attribute) is not None
    own = [entry for entry in entries if entry.package == package]
    if own or module.startswith("classlab.contract."):
        _classes(own)
        cls = _class_of(module, attribute)
        return cls is not None and (issubclass(cls, BaseEstimator) or is_dataclass(cls))
    # A plugin that derives from another library's estimator also holds that library's other estimators.
    is_built_on = any(
        base.__module__.startswith(f"{package}.") for c in _classes(entries) for base in c.__mro__
    )
    cls = _class_of(module, attribute)
    return is_built_on and cls is not None and issubclass(cls, BaseEstimator)


def _class_of(module: str, attribute: str) -> type | None:
    """A class that an imported module defines. A file's say-so imports no module here."""
    cls = getattr(sys.modules.get(module), attribute, None)
    return cls if isinstance(cls, type) and cls.__module__ == module else None


def _classes(entries: Iterable[registry.Entry]) -> list[type]:
    """Import these. The types of one that fails stay untrusted, and the model's message names them."""
    classes = []
    for entry in entries:
        with suppress(UserError):
            classes.append(entry.load())
    return [cls for cls in classes if isinstance(cls, type)]
