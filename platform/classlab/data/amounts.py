"""Numbers as people write them: 1.5, 1,5, 1 234.50, (12), 45%, $3, 4.7 cm."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Floats
from classlab.data.phrases import plain_spelling

CURRENCIES = "$€£¥₹"
_GAPS = " \xa0\u202f'’"
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_TO_FLOAT = pc.CastOptions(pa.float64())
_PROBE, _SAMPLED_ROWS, _SAMPLED_COLUMNS = 64, 200, 200


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:(?:,\d\d)*[{thousands}{_GAPS}]\d{{3}})+|\d+"
    return re.compile(
        rf"(?P<sign>[-+]?) ?(?P<currency>[{CURRENCIES}]?) ?(?P<late_sign>-?)(?=[{decimal}]?\d)"
        rf"(?P<whole>{whole})?(?:[{decimal}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d+)?"
        rf" ?(?P<unit>[%°{CURRENCIES}]|°?[^\W\d_]{{1,4}}(?:/[^\W\d_]{{1,3}})?[23]?)?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


class Amount(NamedTuple):
    """A number, and the unit written beside it, if any. A percentage is held as a fraction."""

    value: float
    unit: str


def amount(text: str, decimal: str) -> Amount | None:
    """What `text` says, given the decimal mark; None if it is no number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    if not (match := _PATTERNS[decimal].fullmatch(text)):
        return None
    part = match.groupdict("")
    digits = "".join(filter(str.isdigit, part["whole"]))
    value = float(f"{part['sign'] or part['late_sign']}{digits}.{part['fraction']}{part['exponent']}")
    return Amount(value / 100 if part["unit"] == "%" else value, part["unit"] or part["currency"])


def meaning(word: str) -> object:
    """Equal for two spellings of one category: 1 and 01.0, or ash and `Ash.`."""
    return amount(word, ".") or plain_spelling(word)


def amounts(texts: Sequence[str], decimal: str) -> list[Amount | None]:
    """A column's texts, read with the table's decimal mark unless the other one fits more of them."""
    read = [amount(text, decimal) for text in texts]
    if None in read:
        other = [amount(text, "," if decimal == "." else ".") for text in texts]
        return min(read, other, key=lambda each: each.count(None))
    return read


def decimal_mark(columns: Iterable[Any]) -> str | None:
    """The mark that a table's first rows show to be decimal; None if they fit both, as 1,234 does."""
    texts = [column for column in columns if is_text(column)][:_SAMPLED_COLUMNS]
    if not texts:
        return None
    # One array, since Arrow compiles a pattern again for each chunk.
    sample = pa.concat_arrays([column[:_SAMPLED_ROWS].cast(pa.string()) for column in _chunks(texts)])
    points, commas = (
        pc.sum(pc.match_substring_regex(sample, _only_decimal(mark)), min_count=0).as_py() for mark in ".,"
    )
    return None if points == commas else "." if points > commas else ","


def _chunks(columns: Sequence[Any]) -> list[Any]:
    return [column.chunk(0) if isinstance(column, pa.ChunkedArray) else column for column in columns]


def _only_decimal(mark: str) -> str:
    """Before other than three digits, or after a lone zero, a mark cannot part thousands."""
    other = "," if mark == "." else "."
    return rf"^[^A-Za-z\d]*(0[{mark}]\d+|[\d{other}{_GAPS}]+[{mark}](\d\d?|\d{{4,}}))([^\d.,:/-].*)?$"


def has_thousands(cells: Any) -> bool:
    """Whether a column's first rows hold a number such as 1,234."""
    return is_text(cells) and bool(pc.any(pc.match_substring(cells[:_SAMPLED_ROWS], ",")).as_py())


def is_text(cells: Any) -> bool:
    """Whether an Arrow column holds plain text."""
    return cells.type in (pa.string(), pa.large_string())


def plain_numbers(cells: Any, decimal: str) -> Floats | None:
    """A column of text that holds bare numbers and nulls alone, in one pass; None for any other."""
    with suppress(pa.ArrowInvalid):
        if len(cells) > 8 * _PROBE:  # A cast that fails takes far longer than one that works.
            _cast(cells[:_PROBE], decimal)
        return _cast(cells, decimal)
    return None


def _cast(cells: Any, decimal: str) -> Floats:
    if decimal == ",":
        cells = pa.concat_arrays(getattr(cells, "chunks", [cells]))
        valid, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        cells = pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, swapped])
    numbers: Floats = pc.call_function("cast", [cells], _TO_FLOAT).to_numpy(zero_copy_only=False)
    return numbers
