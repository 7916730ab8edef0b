"""Hashes of a model's training cases, ids and groups, by which it knows them again without holding them."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from classlab.contract import Labels

Hashes = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_UNLIKELY = 1e-3


def _hashes(contents: Iterable[bytes]) -> Hashes:
    return np.frombuffer(b"".join(blake2b(each, digest_size=8).digest() for each in contents), "<u8").copy()


def _of_texts(texts: Iterable[Any]) -> Hashes:
    return _hashes(str(text).encode(errors="replace") for text in texts)


def _of_cases(X: Any) -> Hashes:
    """In single precision, so that a file that was saved again with fewer digits still matches."""
    if isinstance(X, pd.DataFrame):
        X = np.column_stack([_numbers(column) for _, column in X.items()])
    with np.errstate(over="ignore"):
        return _hashes(np.nan_to_num(case + 0.0, nan=np.inf).astype("<f4").tobytes() for case in X)


def _numbers(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind == "f":
        return column.to_numpy()
    return np.append(_of_texts(column.cat.categories) % 2**24, np.nan)[column.cat.codes]


@dataclass(frozen=True, eq=False)
class Traces:
    """Eight bytes for each training case, for each id, and for each group."""

    cases: Hashes
    ids: Hashes | None
    groups: Hashes | None

    @classmethod
    def of(cls, X: Any, ids: Labels | None, groups: Labels | None) -> Self:
        """From the training cases, as read."""
        of_groups = None if groups is None else _of_texts(np.unique(groups))
        return cls(_of_cases(X), None if ids is None else _of_texts(ids), of_groups)

    def copies(self, X: Any, ids: Labels | None) -> tuple[Flags, Flags]:
        """Which new cases equal a training case, and which of those are taken to be that very case.

        With few and coarse features, strangers are equal too, about as often as the training cases are among
        themselves (Good, 1953). Unless there are more copies than that explains, only the id tells.
        """
        is_equal = np.isin(new := _of_cases(X), self.cases)
        by_chance = pd.Series(self.cases).duplicated(keep=False).mean()
        allowance = min(1.0, by_chance + 2 * np.sqrt(by_chance * (1 - by_chance) / len(self.cases)))
        is_whole = np.array_equal(np.sort(new), np.sort(self.cases))
        if is_whole or bdtrc(is_equal.sum() - 1, len(new), allowance) < _UNLIKELY:
            return is_equal, is_equal
        if ids is None or self.ids is None:
            return is_equal, np.zeros_like(is_equal)
        return is_equal, np.isin(new ^ _of_texts(ids), self.cases ^ self.ids)

    def namesakes(self, ids: Labels | None, groups: Labels | None) -> dict[str, Labels]:
        """Under `id` and `group`: those of the new cases that training had too."""
        pairs = {"id": (ids, self.ids), "group": (groups, self.groups)}
        return {
            kind: names[np.isin(_of_texts(names), known) & (names != "")]
            for kind, (names, known) in pairs.items()
            if names is not None and known is not None
        }
