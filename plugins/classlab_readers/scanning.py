"""Long delimited text, parsed in one pass that never stores its numbers as text.

A decimal m × 10^e is rounded correctly by one multiplication or division if m < 2^53 and |e| <= 22, since
both operands are then exact (Clinger, 1990). A text with any other number is left to a general parser.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types, uint64

from classlab.contract.compiled import inlined, kernel

_NEWLINE, _RETURN, _PLUS, _MINUS, _POINT, _ZERO, _E, _CAPITAL_E = b"\n\r+-.0eE"
_POWERS = np.array([float(10**exponent) for exponent in range(23)])
_MOST_DIGITS = 15
_BYTES = types.Array(types.uint8, 1, "C", readonly=True)


def scanned(
    content: bytes, start: int, n_lines: int, separator: str, are_numbers: Sequence[bool], room: int
) -> list[Any] | None:
    """Arrow columns of floats and of text, from the unquoted lines after `start`, with nulls for gaps.

    None if a row is irregular, a number is not plain, or a column's texts are over `room` bytes on average.
    """
    is_number = np.array(are_numbers)
    slots = np.where(is_number, is_number.cumsum(), (~is_number).cumsum()) - 1
    numbers = np.empty((is_number.sum(), n_lines + 1))
    offsets = np.zeros(((~is_number).sum(), n_lines + 2), np.int32)
    texts = np.empty((len(offsets), min(room * (n_lines + 1), len(content))), np.uint8)
    n, end = 0, content.rfind(b"\n") + 1
    # A line end stops every loop of the kernel, so a last line that lacks it is given one.
    for lines in (memoryview(content)[start:end], content[max(start, end) :] + b"\n"):
        n = _scan(
            np.frombuffer(lines, np.uint8), n, ord(separator), is_number, slots, numbers, offsets, texts
        )
        if n < 0:
            return None
    return [
        _floats(numbers[slot, :n]) if number else _strings(offsets[slot, : n + 1], texts[slot])
        for number, slot in zip(are_numbers, slots, strict=True)
    ]


def _floats(values: Any) -> Any:
    return pa.array(values, from_pandas=bool(np.isnan(values).any()))


def _strings(offsets: Any, text: Any) -> Any:
    valid = pc.not_equal(offsets[1:], offsets[:-1]).buffers()[1]
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text), valid)


@inlined()
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@inlined()
def _digits(text: Any, at: int, value: int) -> tuple[int, int]:
    """Where a run of digits ends, and `value` with them appended."""
    digit = text[uint64(at)] - _ZERO
    while uint64(digit) <= uint64(9):
        value, at = 10 * value + digit, at + 1
        digit = text[uint64(at)] - _ZERO
    return at, value


@inlined()
def _number(text: Any, at: int) -> tuple[int, float]:
    """Where a plain number ends, and its value. With none, as for the code `01`, it is `at` and NaN."""
    is_negative = text[uint64(at)] == _MINUS
    first = at + is_negative
    end, mantissa = _digits(text, first, 0)
    n_digits, exponent = end - first, 0
    if n_digits == 0 or (n_digits > 1 and text[uint64(first)] == _ZERO):
        return at, np.nan
    if text[uint64(end)] == _POINT:
        point = end + 1
        end, mantissa = _digits(text, point, mantissa)
        n_digits, exponent = n_digits + end - point, point - end
    if text[uint64(end)] == _E or text[uint64(end)] == _CAPITAL_E:
        sign = text[uint64(end + 1)]
        first = end + 1 + (sign in (_MINUS, _PLUS))
        end, power = _digits(text, first, 0)
        if not 0 < end - first <= 3:
            return at, np.nan
        exponent += -power if sign == _MINUS else power
    if n_digits > _MOST_DIGITS or abs(exponent) >= len(_POWERS):
        return at, np.nan
    value = mantissa / _POWERS[uint64(-exponent)] if exponent < 0 else mantissa * _POWERS[uint64(exponent)]
    return end, value * (1 - 2 * is_negative)


@kernel(
    types.intp(
        _BYTES,
        types.intp,
        types.uint8,
        types.boolean[::1],
        types.intp[::1],
        types.float64[:, ::1],
        types.int32[:, ::1],
        types.uint8[:, ::1],
    )
)
def _scan(
    text: Any, row: int, separator: int, is_number: Any, slots: Any, numbers: Any, offsets: Any, texts: Any
) -> int:
    """Fills in the rows from `row` on, and returns the next; or -1 at the first thing that does not fit."""
    at, last = 0, len(slots) - 1
    while at < len(text):
        if _ends_line(text[uint64(at)]):
            at += 1
            continue
        if row == numbers.shape[1]:
            return -1
        for j in range(last + 1):
            slot = uint64(slots[j])
            if is_number[j]:
                at, numbers[slot, uint64(row)] = _number(text, at)
            else:
                size = offsets[slot, uint64(row)] + 0
                while text[uint64(at)] != separator and not _ends_line(text[uint64(at)]):
                    if size == texts.shape[1]:
                        return -1
                    texts[slot, uint64(size)] = text[uint64(at)]
                    at, size = at + 1, size + 1
                offsets[slot, uint64(row + 1)] = size
            if not (text[uint64(at)] == separator if j < last else _ends_line(text[uint64(at)])):
                return -1
            at += 1
        row += 1
    return row
