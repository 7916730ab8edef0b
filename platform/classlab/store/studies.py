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

from classlab.contract import Split
from classlab.digest import digest
from classlab.errors import UserError, unknown
from classlab.records import Failure, Fit, LeaveOut
from classlab.store.database import transaction
from classlab.store.datasets import add_dataset, read_dataset
from classlab.store.fits import read_fits
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy

_PLAIN = ("metric", "seed", "claims", "notes", "config", "metric_is_automatic", "recipes", "quoted")


def add_study(connection: sqlite3.Connection, out: Path, study: StoredStudy) -> int:
    """Store a study and return its version: the latest under its name if that is the same, else a new one."""
    lists: dict[str, Any] = {}
    content = {
        "datasets": {name: add_dataset(out, dataset) for name, dataset in study.datasets.items()},
        "methods": {name: asdict(method) for name, method in study.methods.items()},
        "blocks": [_block(block, lists) for block in study.blocks],
        "careless": {name: _block(block, lists) for name, block in study.careless.items()},
        **{name: getattr(study, name) for name in _PLAIN},
    }
    key, manifest = digest(content), json.dumps(content | {"provenance": study.provenance})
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


def _block(block: Block, lists: dict[str, Any]) -> dict[str, Any]:
    def listed(items: list[Any]) -> str:
        lists[key := digest(items)] = items
        return key

    trains_on_the_rest = all(isinstance(split, LeaveOut) for split in block.splits)
    return {
        "dataset": block.dataset,
        "train_fraction": block.train_fraction,
        "protocol": block.protocol,
        "tests": listed([split.test.tolist() for split in block.splits]),
        "trains": None if trains_on_the_rest else listed([split.train.tolist() for split in block.splits]),
        "rows": {row.method: listed(list(row.fit_keys)) for row in block.rows},
    }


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
    datasets = {key: read_dataset(out, entry) for key, entry in manifest["datasets"].items()}

    def block(entry: Mapping[str, Any]) -> Block:
        return _read_block(connection, entry, len(datasets[entry["dataset"]].y))

    return StoredStudy(
        name=name,
        datasets=datasets,
        methods={
            key: StoredMethod(**entry | {part: tuple(entry.get(part, ())) for part in ("steps", "members")})
            for key, entry in manifest["methods"].items()
        },
        blocks=[block(entry) for entry in manifest["blocks"]],
        careless={key: block(entry) for key, entry in manifest.get("careless", {}).items()},
        provenance=manifest["provenance"] | {"study_version": version},
        **{key: manifest[key] for key in _PLAIN if key in manifest},
    )


def _read_block(connection: sqlite3.Connection, block: Mapping[str, Any], n_cases: int) -> Block:
    def side(name: str) -> list[Any]:
        return [np.array(rows, dtype=np.intp) for rows in _read_list(connection, block[name])]

    splits: list[Split] = [LeaveOut(test, n_cases) for test in side("tests")]
    if block.get("trains"):
        splits = [Split(train, split.test) for train, split in zip(side("trains"), splits, strict=True)]
    rows = [Row(method, key, partial(_read_row, connection, key)) for method, key in block["rows"].items()]
    return Block(block["dataset"], block["train_fraction"], splits, rows, block["protocol"])


def _read_row(connection: sqlite3.Connection, key: str) -> Sequence[Fit | Failure]:
    return read_fits(connection, _read_list(connection, key))


def _read_list(connection: sqlite3.Connection, key: str) -> Any:
    content = connection.execute("SELECT content FROM lists WHERE key = ?", (key,)).fetchone()[0]
    return json.loads(zlib.decompress(content))
