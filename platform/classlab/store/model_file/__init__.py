"""The model file: a zip of a header, the fitted state as JSON, and its arrays. Loading it runs no code."""

import json
import logging
import re
import warnings
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

import numpy as np
from sklearn.exceptions import InconsistentVersionWarning

from classlab.errors import UserError
from classlab.store.database import replacing
from classlab.store.model_file import format_1, trust
from classlab.store.model_file.state import Decoder, Encoder

FORMAT = 2
MOST_BYTES = 4_000_000_000

_HEADER, _STATE = "model.json", "fitted.json"
_WHAT_IS_DATA = (
    "A model file holds arrays, numbers, text, and the estimators and dataclasses of installed plugins and "
    "known libraries"
)


def obstacle(estimator: Any) -> str | None:
    """Why this unfitted estimator could not be saved once fitted; None if nothing in it stands in the way."""
    try:
        Encoder().encode(estimator)
    except trust.Untrusted as error:
        return f"it holds {error}, which is code and not data"
    return None


def write_model(path: Path, header: Mapping[str, Any], fitted: Any) -> None:
    """Save fitted estimators, having checked that they will load."""
    if path.exists() and not is_model(path):
        raise UserError(f"{path} exists and is not a model, so it is left alone. Choose another path.")
    with replacing(path) as temporary:
        _write(temporary, header, fitted)
        _read(temporary, path)


def is_model(path: Path) -> bool:
    """Whether `path` has the members of a model file, and no others."""
    if not is_zipfile(path):
        return False
    with ZipFile(path) as file:
        names = {name for name in file.namelist() if not re.fullmatch(r"\d+\.npy", name)}
    return names in ({_HEADER, _STATE}, {_HEADER, format_1.MEMBER})


def read_model(path: Path) -> tuple[dict[str, Any], Any]:
    """The header and the fitted estimators."""
    if not path.is_file():
        raise UserError(f"There is no model file {path}. Make one with: classlab fit OUT/NAME --to {path}")
    return _read(path, path)


def dumps(fitted: Any) -> bytes:
    """Fitted estimators as bytes."""
    _write(buffer := BytesIO(), {}, fitted)
    return buffer.getvalue()


def loads(content: bytes) -> Any:
    """The inverse of `dumps`."""
    return _read(BytesIO(content), "The model")[1]


def _write(target: Path | BytesIO, header: Mapping[str, Any], fitted: Any) -> None:
    encoder = Encoder()
    try:
        state = encoder.encode(fitted)
    except trust.Untrusted as error:
        raise UserError(f"The method cannot be saved, since it holds {error}. {_WHAT_IS_DATA}.") from error
    header = {"format": FORMAT, **header, "libraries": trust.library_versions(encoder.packages)}
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as file:
        texts = {_HEADER: json.dumps(header, indent=2, ensure_ascii=False), _STATE: json.dumps(state)}
        for name, text in texts.items():
            with file.open(name, "w") as member:  # Unlike `writestr`, this stamps no time on the member.
                member.write(text.encode())
        for name, array in encoder.arrays.values():
            with file.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _read(source: Path | BytesIO, name: object) -> tuple[dict[str, Any], Any]:
    try:
        with _bounded(source) as file:
            header = json.loads(file.read(_HEADER))
            if header["format"] > FORMAT:
                raise UserError(
                    f"{name} has model format {header['format']}, from a newer classlab; this one reads up "
                    f"to format {FORMAT}. Upgrade classlab."
                )
            if header["format"] == FORMAT:
                return header, _decoded(json.loads(file.read(_STATE)), file, header["libraries"], name)
            with _bounded(BytesIO(file.read(format_1.MEMBER))) as inner:
                versions = header.get("provenance", {}).get("versions", {})
                return header, _decoded(format_1.state(inner), inner, versions, name)
    except UserError:
        raise
    except trust.Untrusted as error:
        raise UserError(
            f"{name} holds {error}, which is neither data nor an estimator of an installed plugin, so it is "
            "not loaded. If it is a plugin's, install that plugin."
        ) from error
    except Exception as error:  # A damaged archive can fail in any of the libraries that unpack it.
        raise UserError(f"{name} is not a model file from classlab fit, or is damaged: {error}") from error


def _decoded(state: Any, file: ZipFile, versions: Mapping[str, str], name: object) -> Any:
    """Where a library's own objects come from another of its versions, say so, whether or not they load."""
    decoder = Decoder(file)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)  # Said once below, not once a tree.
            fitted = decoder.decode(state)
    except Exception as error:
        for library, then, now in trust.changed_libraries(decoder.packages, versions):
            raise UserError(
                f"{name} needs {library} {then}, and {now}. Install it (pip install {library}=={then}), "
                "or fit the model again."
            ) from error
        raise
    for library, then, now in trust.changed_libraries(decoder.packages, versions):
        logging.getLogger("classlab").warning(
            "%s was fitted with %s %s, and %s. To be safe, fit it again.", name, library, then, now
        )
    return fitted


def _bounded(source: Path | BytesIO) -> ZipFile:
    file = ZipFile(source)
    if sum(member.file_size for member in file.infolist()) > MOST_BYTES:
        file.close()
        raise UserError(f"The model unpacks to more than the limit of {MOST_BYTES / 1e9:g} GB.")
    return file
