"""Every version of every study: which fits it is made of, and the data as it was read."""

import json
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from classlab.contract import Dataset, Note
from classlab.digest import digest
from classlab.errors import UserError, unknown
from classlab.plan.manifest import describe_methods, provenance, stored_config
from classlab.plan.planner import Plan, Share
from classlab.records import Failure, Fit, LeaveOut
from classlab.store.arrays import from_arrays, to_arrays
from classlab.store.database import replacing, transaction
from classlab.store.fits import read_fits
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy

DATA_FOLDER = "record.data"


def add_study(connection: sqlite3.Connection, out: Path, plan: Plan) -> int:
    """Store a study and return its version: the latest under its name if that is the same, else a new one."""
    study, lists = plan.study, dict[str, Any]()
    content = {
        "metric": study.tuning.metric,
        "seed": study.seed,
        "datasets": {share.name: _add_dataset(out, share) for share in plan.shares},
        "methods": {name: asdict(method) for name, method in describe_methods(plan).items()},
        "blocks": [block for share in plan.shares for block in _blocks(share, lists)],
        "claims": study.claims,
        "notes": plan.notes,
        "config": stored_config(plan),
    }
    key, manifest = digest(content), json.dumps(content | {"provenance": provenance(plan)})
    packed = [(name, zlib.compress(json.dumps(items).encode(), 1)) for name, items in lists.items()]
    with transaction(connection):
        query = "SELECT version, key FROM studies WHERE name = ? ORDER BY version DESC"
        version, latest = connection.execute(query, (study.name,)).fetchone() or (0, None)
        if latest != key:
            version += 1
            connection.executemany("INSERT OR IGNORE INTO lists VALUES (?, ?)", packed)
            connection.execute(
                "INSERT INTO studies VALUES (?, ?, ?, ?)", (study.name, version, key, manifest)
            )
    return int(version)


def _add_dataset(out: Path, share: Share) -> dict[str, Any]:
    dataset, path = share.workload.dataset, out / DATA_FOLDER / f"{share.fingerprint}.npz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, allow_pickle=False, **to_arrays(dataset))
    notes = [asdict(note) for note in dataset.notes]
    return {
        "fingerprint": share.fingerprint,
        "n_train": dataset.n_train,
        "notes": notes,
        "reading": dataset.reading,
    }


def _blocks(share: Share, lists: dict[str, Any]) -> list[dict[str, Any]]:
    def listed(items: list[Any]) -> str:
        lists[key := digest(items)] = items
        return key

    return [
        {
            "dataset": share.name,
            "train_fraction": splits.train_fraction,
            "protocol": splits.kind,
            "tests": listed([test.tolist() for test in splits.tests]),
            "rows": {method: listed(keys) for method, keys in fit_keys.items()},
        }
        for splits, fit_keys in zip(share.splits, share.fit_keys, strict=True)
    ]


def find_version(connection: sqlite3.Connection, name: str, version: int | None = None) -> int:
    """`version` if the study has it; with None, its latest."""
    pairs = connection.execute("SELECT name, version FROM studies ORDER BY version").fetchall()
    versions: list[int] = [number for study, number in pairs if study == name]
    if not versions:
        raise unknown("study", name, (study for study, _ in pairs), "this result folder")
    if version is not None and version not in versions:
        raise UserError(f"{name} has no version {version}. Its versions run from 1 to {versions[-1]}.")
    return version or versions[-1]


def read_study(connection: sqlite3.Connection, out: Path, name: str, version: int) -> StoredStudy:
    """A stored study. Its fits are read through `connection` when they are asked for."""
    query = "SELECT manifest FROM studies WHERE name = ? AND version = ?"
    manifest = json.loads(connection.execute(query, (name, version)).fetchone()[0])
    datasets = {key: _read_dataset(out, entry) for key, entry in manifest["datasets"].items()}
    return StoredStudy(
        name=name,
        metric=manifest["metric"],
        seed=manifest["seed"],
        datasets=datasets,
        methods={
            key: StoredMethod(**entry | {"steps": tuple(entry["steps"])})
            for key, entry in manifest["methods"].items()
        },
        blocks=[
            _read_block(connection, block, len(datasets[block["dataset"]].y)) for block in manifest["blocks"]
        ],
        claims=manifest["claims"],
        notes=manifest["notes"],
        config=manifest["config"],
        provenance=manifest["provenance"] | {"study_version": version},
    )


def _read_dataset(out: Path, entry: Mapping[str, Any]) -> Dataset:
    path = out / DATA_FOLDER / f"{entry['fingerprint']}.npz"
    if not path.is_file():
        raise UserError(
            f"{path} is missing from the record. Copy the whole of {out}, or run the study again."
        )
    notes = tuple(Note(**note) for note in entry["notes"])
    with np.load(path) as arrays:
        return from_arrays(arrays, n_train=entry["n_train"], notes=notes, reading=entry["reading"])


def _read_block(connection: sqlite3.Connection, block: Mapping[str, Any], n: int) -> Block:
    tests = [np.array(test, dtype=np.intp) for test in _read_list(connection, block["tests"])]
    rows = [Row(method, key, partial(_read_row, connection, key)) for method, key in block["rows"].items()]
    return Block(
        block["dataset"], block["train_fraction"], [LeaveOut(t, n) for t in tests], rows, block["protocol"]
    )


def _read_row(connection: sqlite3.Connection, key: str) -> Sequence[Fit | Failure]:
    return read_fits(connection, _read_list(connection, key))


def _read_list(connection: sqlite3.Connection, key: str) -> Any:
    content = connection.execute("SELECT content FROM lists WHERE key = ?", (key,)).fetchone()[0]
    return json.loads(zlib.decompress(content))
