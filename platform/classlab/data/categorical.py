"""A column as text: labels, groups and categories."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Integers, Labels

_MANY_ROWS = 2**16


def tidy(text: str) -> str:
    """Without surrounding blanks, and with spaces and accents spelled one way, whichever system saved it."""
    text = text.replace("\xa0", " ")
    return unicodedata.normalize("NFC", text.strip().strip("\0\u200b\ufeff").strip())


def to_arrow(values: Any) -> Any:
    """A vector as an Arrow array. One that mixes types becomes text."""
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(values, from_pandas=True)
        if not pa.types.is_nested(array.type) and not isinstance(array.type, pa.ExtensionType):
            return array
    return pa.array([None if pd.isna(value) is True else _written(value) for value in values], pa.string())


def _written(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)


@dataclass(frozen=True, eq=False)
class Categorical:
    """The distinct texts of a column, and which one each cell holds; -1 where it is blank."""

    values: list[str]
    codes: Integers

    @classmethod
    def of(cls, cells: Any) -> Self:
        """From an Arrow column of any type. A float that is whole is written as an integer."""
        if cells.type != pa.string() or len(cells) < _MANY_ROWS or len(cells[:64].unique()) > 2:
            return cls._encoded(cells)
        # A recording's subject and label stand in long runs, and each run need be looked up only once.
        is_new = pc.not_equal(cells[1:], cells[:-1]).fill_null(True)
        starts = np.append(0, np.asarray(pc.indices_nonzero(is_new)).astype(np.intp) + 1)
        runs = cls._encoded(cells.take(starts))
        return cls(runs.values, runs.codes.repeat(np.diff(starts, append=len(cells))))

    @classmethod
    def _encoded(cls, cells: Any) -> Self:
        if not pa.types.is_dictionary(cells.type):
            cells = pc.dictionary_encode(cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells)
        if isinstance(cells, pa.ChunkedArray):
            cells = cells.combine_chunks()
        codes = pc.fill_null(cells.indices.cast(pa.int64()), -1).to_numpy()
        return cls(cells.dictionary.to_pylist(), codes).respelled(lambda value: tidy(_written(value)))

    def respelled(self, spell: Callable[[Any], str]) -> Self:
        """With each text replaced. Those that become equal merge; blank and unused ones go."""
        positions: dict[str, int] = {}
        words = (
            spell(value) if n else "" for value, n in zip(self.values, self.counts().tolist(), strict=True)
        )
        moved = [positions.setdefault(word, len(positions)) if word else -1 for word in words]
        return type(self)(list(positions), np.array([*moved, -1])[self.codes])

    def sorted(self) -> Self:
        """With the texts in order."""
        order = sorted(range(len(self.values)), key=self.values.__getitem__)
        return type(self)([self.values[i] for i in order], np.append(np.argsort(order), -1)[self.codes])

    def counts(self) -> Integers:
        """How many cells hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def texts(self, blank: str = "") -> Labels:
        """Each cell's text."""
        texts: Labels = np.array([*self.values, blank] if (self.codes < 0).any() else self.values)[self.codes]
        return texts

    def first_row(self, word: int) -> int:
        """Where the text at this position first appears."""
        return int(np.argmax(self.codes == word))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.values, self.codes[rows]).respelled(str)
