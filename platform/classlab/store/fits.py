"""Finished and failed fits, by content key."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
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
    "selected",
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
                if result.held_out is not None:
                    held_out = key, result.held_out.astype("<f4").tobytes()
                    connection.execute("INSERT OR IGNORE INTO held_out VALUES (?, ?)", held_out)


def stored_keys(connection: sqlite3.Connection, keys: Sequence[str], table: str = "fits") -> set[str]:
    """Those of `keys` that have a finished fit; or, in the table `held_out`, its held-out probabilities."""
    return {key for (key,) in _select(connection, f"SELECT key FROM {table}", keys)}


def read_members(connection: sqlite3.Connection, keys: Sequence[str]) -> list[Fit | Failure]:
    """`read_fits`, with the held-out probabilities that a blend learns from."""
    kept = dict(_select(connection, "SELECT key, content FROM held_out", keys))
    fits = read_fits(connection, keys)
    for index, (key, fit) in enumerate(zip(keys, fits, strict=True)):
        if isinstance(fit, Fit) and fit.scores is not None:
            fits[index] = replace(
                fit, held_out=np.frombuffer(kept[key], "<f4").reshape(-1, fit.scores.shape[1])
            )
    return fits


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
