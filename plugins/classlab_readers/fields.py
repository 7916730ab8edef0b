"""Text -> lines, fields and numbers, in bulk."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Floats, Integers, UserError
from classlab.contract.reader import Source, check_size


def numbered_lines(source: Source, comment: str | tuple[str, ...] = ()) -> tuple[list[int], list[str]]:
    """The numbers, from 1, and the stripped text of the lines that are neither blank nor comments."""
    text = source.text()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_size(source.name, rows=text.count("\n"))
    lines = list(map(str.strip, text.split("\n")))
    kept = [index for index, line in enumerate(lines) if line and not line.startswith(comment)]
    return [index + 1 for index in kept], [lines[index] for index in kept]


def text_columns(
    content: Any, width: int, separator: str = ",", quote: str | None = '"', missing: str = ""
) -> list[Any]:
    """Rows of exactly `width` fields, in UTF-8, as Arrow columns of text. Others raise `ArrowInvalid`."""
    from pyarrow import csv

    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.BufferReader(content),
        # A block holds whole rows, and should hold many.
        csv.ReadOptions(column_names=names, block_size=max(2**20, min(width * 2**13, 2**28))),
        csv.ParseOptions(delimiter=separator, quote_char=quote or False, newlines_in_values=bool(quote)),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[missing],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def split_numbers(
    texts: Sequence[str], separator: str | None, place: Callable[[int], str]
) -> tuple[Floats, Integers]:
    """The numbers of all `texts` in one array, and how many each holds. `?` and an empty field are NaN.

    A separator of None is any run of white space. `place` says where the text with a given index is.
    """
    if sum(map(len, texts)) > 10**8:
        check_size(place(0), values=sum(text.count(separator or " ") for text in texts))
    array = pa.array(texts, pa.string())
    lists = pc.split_pattern(array, separator) if separator else pc.ascii_split_whitespace(array)
    ends = lists.offsets.to_numpy()[1:]
    numbers = to_numbers(lists.flatten(), lambda field: place(int(np.searchsorted(ends, field, "right"))))
    return numbers, np.diff(ends, prepend=0).astype(np.intp)


def to_numbers(fields: Any, place: Callable[[int], str]) -> Floats:
    """An Arrow array of text as numbers. `place` says where the field with a given index is."""
    with suppress(pa.ArrowInvalid):
        return _cast(fields)
    fields = pc.utf8_trim_whitespace(fields)
    fields = pc.if_else(pc.is_in(fields, pa.array(["?", ""])), None, fields)
    with suppress(pa.ArrowInvalid):
        return _cast(fields)
    valid = pc.match_substring_regex(
        fields, r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan|inf)$", ignore_case=True
    )
    index = pc.index(valid, False).as_py()
    raise UserError(f"{place(index)}: {fields[index].as_py()[:40]!r} is not a number. Correct it.")


def _cast(fields: Any) -> Floats:
    numbers: Floats = pc.cast(fields, pa.float64()).to_numpy(zero_copy_only=False)
    return numbers


def split_series(
    cases: Sequence[Sequence[str]], separator: str | None, place: Callable[[int], str]
) -> Floats | list[Floats]:
    """Series from each case's channels as text. `place` says where the case with a given index is."""
    if not cases:
        return []
    n_channels = len(cases[0])
    for index, case in enumerate(cases):
        if len(case) != n_channels or not case:
            raise UserError(
                f"{place(index)} has {len(case)} channels, but the first case has {n_channels}. "
                "Give every case the same channels, and then its label."
            )
    channels = [channel for case in cases for channel in case]
    numbers, counts = split_numbers(channels, separator, lambda channel: place(channel // n_channels))
    lengths = counts.reshape(-1, n_channels)
    for index in np.flatnonzero(np.ptp(lengths, axis=1))[:1].tolist():
        raise UserError(
            f"{place(index)} has channels of {lengths[index].min()} and {lengths[index].max()} steps. "
            "Make them equally long, with ? for a gap."
        )
    if not np.ptp(counts):
        return numbers.reshape(len(cases), n_channels, -1)
    return [case.reshape(n_channels, -1) for case in np.split(numbers, lengths.sum(axis=1).cumsum()[:-1])]


def at_line(source: Source, numbers: Sequence[int]) -> Callable[[int], str]:
    """A `place` for texts that came from the lines with these numbers."""
    return lambda index: f"{source.name}, line {numbers[index]}"
