"""Finished and failed fits, by content key."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from classlab.records import Failure, Fit
from classlab.store.database import transaction

_KEYS_A_QUERY = 900
_DETAILS = (
    "probabilistic",
    "fit_seconds",
    "predict_seconds",
    "tuned",
    "edges",
    "diagnostics",
    "views",
    "warnings",
)


def add_fits(connection: sqlite3.Connection, results: Iterable[tuple[str, Fit | Failure]]) -> None:
    """Store these in one transaction. A finished fit is never replaced, and ends its key's failure."""
    with transaction(connection):
        for key, result in results:
            if isinstance(result, Failure):
                values = key, result.message, result.traceback
                connection.execute("INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", values)
            else:
                connection.execute("INSERT OR IGNORE INTO fits VALUES (?, ?, ?, ?)", (key, *_encoded(result)))
                connection.execute("DELETE FROM failures WHERE key = ?", (key,))


def stored_keys(connection: sqlite3.Connection, keys: Sequence[str]) -> set[str]:
    """Those of `keys` that have a finished fit."""
    return {key for (key,) in _select(connection, "SELECT key FROM fits", keys)}


def read_fits(connection: sqlite3.Connection, keys: Sequence[str]) -> list[Fit | Failure]:
    """One result a key, in order."""
    rows = _select(connection, "SELECT key, details, predictions, scores FROM fits", keys)
    found: dict[str, Fit | Failure] = {key: _decoded(*rest) for key, *rest in rows}
    failed = _select(connection, "SELECT * FROM failures", [key for key in keys if key not in found])
    found |= {key: Failure(message, traceback) for key, message, traceback in failed}
    return [found.get(key, Failure("Missing from the record; run the study again")) for key in keys]


def _select(connection: sqlite3.Connection, query: str, keys: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(keys), _KEYS_A_QUERY):
        some = keys[start : start + _KEYS_A_QUERY]
        yield from connection.execute(f"{query} WHERE key IN ({','.join('?' * len(some))})", some).fetchall()


def _encoded(fit: Fit) -> tuple[str, bytes, bytes | None]:
    details = json.dumps({name: value for name in _DETAILS if (value := getattr(fit, name))})
    scores = None if fit.scores is None else fit.scores.astype("<f4").tobytes()
    return details, fit.predictions.astype("<i2").tobytes(), scores


def _decoded(details: str, predictions: bytes, scores: bytes | None) -> Fit:
    fields, codes = json.loads(details), np.frombuffer(predictions, "<i2")
    fields["warnings"] = tuple(fields.get("warnings", ()))
    return Fit(
        codes, None if scores is None else np.frombuffer(scores, "<f4").reshape(len(codes), -1), **fields
    )
