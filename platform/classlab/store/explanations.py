"""What a method's fits were found to rely on. It is kept under their key, and so lasts as long as they do."""

import json
import sqlite3
import zlib
from dataclasses import replace

from classlab.digest import digest
from classlab.store.stored import Explanation, Row, StoredStudy


def add_explanation(connection: sqlite3.Connection, row: Row, explanation: Explanation) -> None:
    """Store it, in the place of any that the row had."""
    content = zlib.compress(json.dumps(vars(explanation)).encode())
    connection.execute("INSERT OR REPLACE INTO lists VALUES (?, ?)", (_key(row), content))


def with_explanations(connection: sqlite3.Connection, study: StoredStudy) -> StoredStudy:
    """The study, with those that its rows have."""
    found = {
        (block.dataset, row.method): Explanation(**json.loads(zlib.decompress(content)))
        for block in study.blocks
        for row in block.rows
        for (content,) in connection.execute("SELECT content FROM lists WHERE key = ?", (_key(row),))
    }
    return replace(study, explanations=found)


def _key(row: Row) -> str:
    return digest("explanation", row.key)
