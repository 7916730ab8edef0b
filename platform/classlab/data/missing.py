"""Which cells hold no value: the user's own words for that, and words such as NA that may be names."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Note
from classlab.data.amounts import amount, is_text
from classlab.data.categorical import Categorical, tidy
from classlab.data.features import Features
from classlab.data.phrases import quoted
from classlab.data.sheet import Sheet

LIKE_GAPS = frozenset({"NA", "Na", "na", "Nan", "NAN", "Nat", "NAT", "nat", "Null", "null"})
"""A gap to some programs; to some people North America, sodium, a province or a genotype."""
_NUMBER = r"^[-+]?\d+(\.\d*|,\d\d?)?(e[-+]?\d+)?$"


def numbers_among(words: Sequence[str]) -> list[float]:
    """Those of the user's words that are numbers, such as -999."""
    return [
        each.value for word in words if (each := amount(word, ".") or amount(word, ",")) and not each.unit
    ]


def blanked(table: Sheet, words: Sequence[str], spared: Collection[str | None] = ()) -> Sheet:
    """With nulls for these words, in any letter case. A number counts however it is written: -99.0 is -99."""
    if not words:
        return table
    kept = {table.columns[name] for name in map(table.match, spared) if name}
    texts, numbers = pa.array([tidy(word).lower() for word in words]), numbers_among(words)

    @cache
    def cells(j: int) -> Any:
        return table.cells(j) if j in kept else _blanked(table.cells(j), texts, numbers)

    return replace(table, cells=cells)


def _blanked(cells: Any, texts: Any, numbers: list[float]) -> Any:
    if pa.types.is_dictionary(cells.type):
        return pc.dictionary_encode(_blanked(cells.cast(cells.type.value_type), texts, numbers))
    if is_text(cells):
        words = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        is_gap = pc.is_in(words, texts)
        if numbers:
            plain = pc.if_else(pc.match_substring_regex(words, _NUMBER), words, None)
            values = pc.replace_substring(plain, ",", ".").cast(pa.float64())
            is_gap = pc.or_(is_gap, pc.is_in(values, pa.array(numbers)))
    elif pa.types.is_floating(cells.type):
        is_gap = pc.is_in(cells, pa.array(numbers, pa.float64()).cast(cells.type))
    elif pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type):
        is_gap = pc.is_in(cells.cast(pa.float64(), safe=False), pa.array(numbers, pa.float64()))
    else:
        return cells
    return pc.if_else(is_gap, None, cells)


def settled(features: Features, table: Sheet, notes: list[Note]) -> Features:
    """A category such as NA is a gap if a column of numbers has it too. Otherwise it is a name."""
    doubtful = {name: found for name, words in features.categories.items() if (found := LIKE_GAPS & {*words})}
    if not doubtful:
        return features
    gaps: set[str] = set()
    for name, values in zip(features.names, features.values.T, strict=True):
        if name not in features.categories and (rows := np.flatnonzero(np.isnan(values))).size:
            gaps.update(Categorical.of(table[name].take(rows)).values)
    values, categories = features.values.copy(order="F"), dict(features.categories)
    for name in doubtful:
        j = features.names.index(name)
        column = Categorical(list(categories[name]), np.nan_to_num(values[:, j], nan=-1).astype(np.intp))
        column = column.respelled(lambda word: "" if word in gaps else word)
        values[:, j], categories[name] = np.where(column.codes < 0, np.nan, column.codes), column.values
    for word in sorted(set[str]().union(*doubtful.values()) - gaps):
        names = quoted(name for name in doubtful if word in doubtful[name])
        text = f"In {names}, {word!r} is read as a category, since no column of numbers has it. "
        notes.append(Note(text + f"If it means no value, add --missing {word}."))
    return replace(features, values=values, categories=categories)
