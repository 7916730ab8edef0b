"""What a column holds: numbers, dates or categories."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classlab.contract import Floats
from classlab.contract.reader import MISSING
from classlab.data.amounts import CURRENCIES, Amount, amounts, is_text, plain_numbers
from classlab.data.categorical import Categorical
from classlab.data.dates import days, is_moment, since_1970
from classlab.errors import UserError

NUMBER, DATE, CATEGORY = "number", "date", "category"
PERCENTAGE = "number in %"
ORDERED = "ordered"
"""Dates, or numbers in any one unit."""
_TRUTH = {"false": 0.0, "true": 1.0}
_INFINITE = {"inf", "+inf", "-inf", "infinity", "-infinity", "∞", "-∞"}
# Among categories these are answers, as in `garage: none`.
_MISSING_CATEGORY = MISSING - {"none", "-", "--", "–", "—", "."}
_MISSING_SPELLINGS = pa.array(
    sorted({form(word) for word in MISSING for form in (str, str.upper, str.title)})
)
_LIMIT = re.compile(r"(?:([<≤])|[>≥])=? ?")
_UNDETECTED = re.compile(r"n\.?d\.?|bdl|bl[oq]?[dq]|(<|below) ?(l?lo[dq]|m?dl)|not detected", re.IGNORECASE)
_MOST_CODES, _SAMPLED_WORDS = 12, 500


@dataclass(frozen=True, eq=False)
class Column:
    """One column's values, with NaN for a missing cell. A category's values are positions in `categories`."""

    values: Floats
    type: str = NUMBER
    """`number`, `number in UNIT`, `date` or `category`."""
    categories: Sequence[str] = ()
    n_limits: int = 0
    """How many cells gave only a limit. `<0.1` is read as 0.05, and `>90` as 90."""


@dataclass(frozen=True)
class ColumnParser:
    """Parses the column `name` of a table."""

    name: str
    place: Callable[[int], str]
    decimal: str = "."
    expected: str | None = None
    """The type that it must have; None to go by its cells."""
    needs_dates: bool = True
    """False if a date column will be left out, so that none of its cells need be understood."""
    words: Collection[str] = ()
    """Categories, though they look like marks for a missing value."""

    def parse(self, cells: Any) -> Column:
        """From an Arrow column."""
        if self.expected == CATEGORY or (self.expected is None and pa.types.is_dictionary(cells.type)):
            return self._category(Categorical.of(cells))
        if self.expected != DATE and (numbers := self._bare_numbers(cells)) is not None:
            return Column(numbers)
        if self.expected in (None, ORDERED, DATE) and _is_typed_date(cells):
            return Column(since_1970(cells.to_numpy(zero_copy_only=False)), DATE)
        written = Categorical.of(cells)
        words = written.respelled(lambda word: "" if word.lower() in MISSING else word)
        looks_dated = self.expected in (None, ORDERED) and _mostly(words, is_moment)
        if looks_dated or (words.values and self.expected == DATE):
            return self._dates(words)
        if all(word.lower() in _TRUTH for word in words.values):
            return _looked_up(words, [_TRUTH[word.lower()] for word in words.values])
        if self.expected is None and not self._are_measured(words):
            return self._category(written)
        return self._amounts(words) or self._category(written)

    def _are_measured(self, words: Categorical) -> bool:
        """Whether most cells are numbers; or all are, but for those beyond what could be measured."""

        def is_number(word: str) -> bool:
            return bool(amounts([word], self.decimal)[0])

        sample = words.values[:_SAMPLED_WORDS]
        others = [word for word in sample if not (_LIMIT.match(word) or _UNDETECTED.fullmatch(word))]
        if 0 < len(others) < len(sample) and all(map(is_number, others)):
            return True
        return _mostly(words, is_number)

    def _category(self, written: Categorical) -> Column:
        gaps = {word for word in written.values if word.lower() in _MISSING_CATEGORY}.difference(self.words)
        words = written.respelled(lambda word: "" if word in gaps else word).sorted()
        return Column(np.where(words.codes < 0, np.nan, words.codes), CATEGORY, words.values)

    def _bare_numbers(self, cells: Any) -> Floats | None:
        if not is_text(cells):
            return _typed_numbers(cells)
        if (numbers := plain_numbers(cells, self.decimal)) is not None:
            return numbers
        cells = pc.ascii_trim_whitespace(cells)
        return plain_numbers(pc.if_else(pc.is_in(cells, _MISSING_SPELLINGS), None, cells), self.decimal)

    def _dates(self, words: Categorical) -> Column:
        if not self.needs_dates:
            return _looked_up(words, range(len(words.values)), DATE)
        values = days(
            words.values, f"{self.place(words.first_row(0))}, column {self.name!r}", self.expected == DATE
        )
        if np.isnan(values).any():
            raise self._stray(words, int(np.isnan(values).argmax()), "dates")
        return _looked_up(words, values, DATE)

    def _amounts(self, words: Categorical) -> Column | None:
        """None if the column turns out to hold codes, such as 1, 2, 3+."""
        limits = {i: match for i, word in enumerate(words.values) if (match := _LIMIT.match(word))}
        texts = [word[limits[i].end() :] if i in limits else word for i, word in enumerate(words.values)]
        read = amounts(texts, self.decimal)
        read = [
            Amount(np.inf, "") if w.lower() in _INFINITE else a
            for w, a in zip(words.values, read, strict=True)
        ]
        counts, units = words.counts(), Counter[str]()
        for each, count in zip(read, counts.tolist(), strict=True):
            if each:
                units[each.unit] += count
        unit = (
            _usual_unit(units)
            if self.expected in (None, ORDERED)
            else str(self.expected).partition(" in ")[2]
        )
        # A bare 20 among percentages could be 20% or 2000%. With any other unit it has one meaning.
        may_be_bare = unit in CURRENCIES or (self.expected and not (unit == "%" and units[unit]))
        allowed = {unit, ""} if may_be_bare else {unit}
        strays = [index for index, each in enumerate(read) if not each or each.unit not in allowed]
        whole = all(each.value.is_integer() for each in read if each)
        open_ended = [i for i, match in limits.items() if not match[1]]
        if self.expected is None and whole and _are_codes(counts, [*strays, *open_ended], unit):
            return None
        values = np.array([each.value if each else np.nan for each in read])
        below = [i for i, match in limits.items() if match[1]]
        strays += [i for i in below if values[i] <= 0]  # Half of such a limit is not below it.
        values[below] /= 2
        if strays:
            raise self._stray(words, strays[0], f"numbers in {unit}" if unit else "numbers")
        type = f"{NUMBER} in {unit}" if unit and units[unit] else NUMBER
        return replace(_looked_up(words, values, type), n_limits=int(counts[list(limits)].sum()))

    def _stray(self, words: Categorical, word: int, usual: str) -> UserError:
        fix = "" if self.expected else ", or leave the column out with --drop, or list it under `categorical`"
        text = words.values[word][:40]
        if _UNDETECTED.fullmatch(text):
            fix = f". Below a limit, write that, as in <0.05. If it was not measured, add --missing {text!r}"
        elif not any(map(str.isdigit, text)):
            fix += f". If it means no value, add --missing {text!r}"
        return UserError(
            f"{self.place(words.first_row(word))}: {text!r} does not fit the column "
            f"{self.name!r}, which holds {usual}. Correct the cell or empty it{fix}."
        )


def _is_typed_date(cells: Any) -> bool:
    return bool(pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type))


def _typed_numbers(cells: Any) -> Floats | None:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal)
    if pa.types.is_duration(cells.type):
        return np.asarray(cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if any(is_kind(cells.type) for is_kind in kinds):
        floats = cells if cells.type == pa.float64() else cells.cast(pa.float64(), safe=False)
        return np.asarray(floats.to_numpy(zero_copy_only=False))
    return None


def _mostly(words: Categorical, fits: Callable[[str], bool]) -> bool:
    counts = words.counts()[:_SAMPLED_WORDS]
    return bool(2 * counts[[fits(word) for word in words.values[:_SAMPLED_WORDS]]].sum() > counts.sum())


def _usual_unit(units: Counter[str]) -> str:
    """A currency sign is often typed on some cells only."""
    unit = max(units, key=units.__getitem__, default="")
    return unit or next((other for other in units if other and other in CURRENCIES), "")


def _are_codes(counts: Any, strays: list[int], unit: str) -> bool:
    """Whether whole numbers, with these exceptions, are names: 1st, 2nd; 1, 2, 3+; tickets 17, A/5."""
    if len(counts) <= _MOST_CODES:
        return bool(unit.isalpha() or strays) and bool((counts[strays] >= min(3, counts.max())).all())
    return len(strays) > _MOST_CODES and bool(counts[strays].sum() > 0.15 * counts.sum())


def _looked_up(words: Categorical, values: Any, type: str = NUMBER) -> Column:
    return Column(np.append(np.asarray(values, dtype=np.float64), np.nan)[words.codes], type)
