"""The record's copy of each data set, as it was read."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from classlab.contract import Dataset, Note, Safeguard
from classlab.errors import UserError
from classlab.store.arrays import data_fingerprint, from_arrays, to_arrays
from classlab.store.database import replacing

DATA_FOLDER = "record.data"


def add_dataset(out: Path, dataset: Dataset) -> dict[str, Any]:
    """Write the arrays, unless a sound copy is there. Returns the rest, for the study's manifest."""
    fingerprint = data_fingerprint(dataset)
    if not _is_sound(path := out / DATA_FOLDER / f"{fingerprint}.npz"):
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, allow_pickle=False, **to_arrays(dataset))
    guard = dataset.safeguard
    return {
        "fingerprint": fingerprint,
        "n_train": dataset.n_train,
        "notes": [asdict(note) for note in dataset.notes],
        "reading": dataset.reading,
        "ids": None if dataset.ids is None else dataset.ids.tolist(),
        "safeguard": guard and vars(guard) | {"careless": add_dataset(out, guard.careless)},
    }


def read_dataset(out: Path, entry: Mapping[str, Any]) -> Dataset:
    """The inverse of `add_dataset`."""
    if not _is_sound(path := out / DATA_FOLDER / f"{entry['fingerprint']}.npz"):
        raise UserError(
            f"{path} is {'damaged' if path.exists() else 'missing from the record'}. Run the study's line "
            f"again, which mends it and fits nothing anew; or copy the whole of {out} again."
        )
    guard, ids = entry.get("safeguard"), entry.get("ids")
    with np.load(path) as arrays:
        return from_arrays(
            arrays,
            n_train=entry["n_train"],
            notes=tuple(Note(**note) for note in entry["notes"]),
            reading=entry["reading"],
            ids=ids and np.array(ids),
            safeguard=guard and Safeguard(**guard | {"careless": read_dataset(out, guard["careless"])}),
        )


def _is_sound(path: Path) -> bool:
    """Whether the file is whole, by the checksums that it carries."""
    try:
        with ZipFile(path) as file:
            return "y.npy" in file.namelist() and file.testzip() is None
    except (FileNotFoundError, BadZipFile, EOFError, NotImplementedError):
        return False
