"""Dates and times of day, as numbers of days."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Floats
from classlab.errors import UserError

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_CLOCK = r"(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?) ?([ap]m)?"
_DAY = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_MOMENT = re.compile(rf"(?:{_DAY})(?:[T ,]+\d.*)?|{_CLOCK}", re.IGNORECASE)


def is_moment(text: str) -> bool:
    """Whether `text` has the look of a date or a time of day."""
    return _MOMENT.fullmatch(text) is not None


def days(texts: Sequence[str], where: str, exact: bool = False) -> Floats:
    """Days since 1970, or since midnight; NaN for a text that is neither.

    Unless `exact`, only their order matters, so a lone date such as 01/02/2024 may be read either way.
    """
    if re.fullmatch(_CLOCK, texts[0], re.IGNORECASE):
        return np.array([_since_midnight(text) for text in texts])
    if re.match(r"\d{4}", texts[0]):
        ordered = pd.Index(texts).str.replace("[年月]", "-", regex=True).str.replace("日", "")
        iso = _parsed(ordered, "ISO8601")
        return _parsed(ordered, "mixed") if np.isnan(iso).any() else iso
    return _parsed(texts, "mixed", dayfirst=_day_comes_first(texts, where, exact))


def _day_comes_first(texts: Sequence[str], where: str, exact: bool) -> bool:
    matches = filter(None, (re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", text) for text in texts))
    pairs = np.array([(int(match[1]), int(match[2])) for match in matches]).reshape(-1, 2)
    day_first, month_first = pairs.max(axis=0, initial=0) > 12
    is_moot = (pairs[:, 0] == pairs[:, 1]).all() if exact else len(np.unique(pairs, axis=0)) < 2
    if day_first != month_first or "." in texts[0][:3] or is_moot:
        return not month_first
    raise UserError(
        f"{where}: cannot tell whether the day or the month comes first in {texts[0]!r}. "
        "Write the dates year first, as 2024-12-31."
    )


def _parsed(texts: Sequence[str] | pd.Index, layout: str, dayfirst: bool = False) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(pd.Index(texts), format=layout, dayfirst=dayfirst, utc=True, errors="coerce")
    return since_1970(moments.tz_localize(None).to_numpy())


def since_1970(moments: Any) -> Floats:
    """In days. Counting from microseconds gives the same floats whichever resolution pandas chose."""
    return np.asarray((moments.astype("datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def _since_midnight(text: str) -> float:
    if not (match := re.fullmatch(_CLOCK, text.lower())):
        return np.nan
    *written, half = match.groups()
    hours, minutes, seconds = [*(float(part.replace(",", ".")) for part in written if part), 0.0][:3]
    if match[1] is None and not match[3].isdigit():  # 12:30.5 is a stopwatch's minutes and seconds.
        hours, minutes, seconds = 0.0, hours, minutes
    if half:
        hours = hours % 12 + 12 * (half == "pm")
    return (hours + minutes / 60 + seconds / 3600) / 24
