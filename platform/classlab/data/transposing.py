"""A table with a case in each column -> one with a case in each row."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from classlab.contract import Note
from classlab.contract.reader import MISSING, Table
from classlab.data.amounts import amount, is_text
from classlab.data.categorical import Categorical
from classlab.data.phrases import quoted
from classlab.data.sheet import Sheet
from classlab.errors import UserError

_SAMPLED_ROWS = 20


def transposed(table: Sheet, id: str, known: Collection[str] = ()) -> Table:
    """The first column names the features. The `known` columns are cases, and so is any other of numbers."""
    first, *others = table.columns
    cases = [name for name in others if name in known or _has_numbers(table[name])]
    if first in known or not cases:
        raise UserError(f"{table.name} needs the features' names in its first column, and then the cases.")
    columns = [table[name] for name in cases]
    if len({column.type for column in columns}) > 1 or pa.types.is_dictionary(columns[0].type):
        columns = [column.cast(pa.string()) for column in columns]
    n_cases, n_features = len(cases), len(table.part)
    by_case = pa.concat_arrays([chunk for column in columns for chunk in getattr(column, "chunks", [column])])
    by_feature = by_case.take(np.arange(len(by_case)).reshape(n_cases, n_features).T.ravel())
    features = [by_feature[j * n_cases : (j + 1) * n_cases] for j in range(n_features)]
    notes = [Note(f"Each column of {table.name} is a case, and each row a feature.", "detail")]
    if remarks := sorted(set(others).difference(cases)):
        notes.append(Note(f"Left out {quoted(remarks)}: text, so neither a case nor a feature."))
    return Table(
        pa.Table.from_arrays([pa.array(cases), *features], [id, *table.text(first).texts().tolist()]),
        place=lambda row: f"case {cases[row]!r}",
        notes=tuple(notes),
        lines=lambda: np.array([table.columns[name] + 1 for name in cases]),
        id=id,
    )


def _has_numbers(cells: Any) -> bool:
    if not is_text(cells):
        return True
    words = [word for word in Categorical.of(cells[:_SAMPLED_ROWS]).values if word.lower() not in MISSING]
    return not words or any(amount(word, ".") or amount(word, ",") for word in words)
