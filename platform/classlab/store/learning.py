"""A method's answers after training on fewer cases. They are kept under its fits' key, and last as long."""

import json
import sqlite3
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classlab.contract import Split
from classlab.digest import digest
from classlab.records import Failure, Fit
from classlab.store.stored import Block, Row, StoredStudy

Stage = Sequence[Mapping[str, Any]]
"""For each of a block's first splits: the `train` rows used, the `predictions`, and any `scores`."""


def add_stages(connection: sqlite3.Connection, row: Row, stages: Sequence[Stage]) -> None:
    """Store them, the smallest first. None at all says that the method could not be fitted to fewer cases."""
    content = zlib.compress(json.dumps(stages).encode())
    connection.execute("INSERT OR REPLACE INTO lists VALUES (?, ?)", (_key(row), content))


def with_learning(connection: sqlite3.Connection, study: StoredStudy) -> StoredStudy:
    """The study, with the stages that its rows have, each followed by the row's own fits on those splits."""
    found = {
        block.dataset: _blocks(block, row, json.loads(zlib.decompress(content)))
        for block in study.blocks
        for row in block.rows
        for (content,) in connection.execute("SELECT content FROM lists WHERE key = ?", (_key(row),))
    }
    return replace(study, learning=found)


def _blocks(block: Block, row: Row, stages: Sequence[Stage]) -> list[Block]:
    def of(splits: Sequence[Split], fits: Sequence[Fit | Failure]) -> Block:
        return replace(block, splits=splits, rows=[replace(row, fits=lambda: fits)])

    blocks = [
        of(
            [Split(np.array(kept["train"]), test) for kept, test in zip(stage, block.tests, strict=False)],
            [_fit(kept["predictions"], kept["scores"]) for kept in stage],
        )
        for stage in stages
    ]
    return blocks and [*blocks, of(block.splits[: len(stages[0])], row.fits()[: len(stages[0])])]


def _fit(predictions: Sequence[int], scores: Any) -> Fit:
    return Fit(np.array(predictions, np.int16), scores and np.array(scores, np.float32), bool(scores))


def _key(row: Row) -> str:
    return digest("learning", row.key)
