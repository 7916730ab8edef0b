"""A column of times, read as seconds and written again in its own units."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from classlab.contract import Floats
from classlab.data.amounts import is_text
from classlab.data.columns import DATE, ORDERED, ColumnParser
from classlab.data.durations import UNITS
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet
from classlab.errors import UserError

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?")


@dataclass(frozen=True)
class Clock:
    """How a column writes times."""

    unit: float = 1.0
    """Of a number, in seconds."""
    form: Literal["number", "date", "time of day"] = "number"
    zone: str | None = None

    @classmethod
    def read(cls, sheet: Sheet, reading: Reading) -> tuple[Self, Floats]:
        """The clock of the column `reading.time`, and each row's time in seconds."""
        name = str(reading.time)
        cells = sheet[name]
        iso = _ISO.fullmatch(cells[0].as_py() or "") if is_text(cells) else None
        zone = iso[1] if iso else getattr(cells.type, "tz", None)
        if iso:  # Arrow reads millions of different stamps at once.
            with suppress(pa.ArrowInvalid):
                cells = cells.cast(pa.timestamp("ns", zone and "UTC"))
        column = ColumnParser(name, sheet.place, reading.decimal or ".", ORDERED).parse(cells)
        if not (known := np.isfinite(column.values)).all():
            raise UserError(f"{sheet.place(int(known.argmin()))} has no {name!r}. Every row needs its time.")
        if column.type == DATE:
            is_date = not is_text(cells) or column.values.max() > 366 or column.values.min() < 0
            clock = cls(1.0, "date" if is_date else "time of day", "UTC" if zone == "Z" else zone)
            seconds = np.round(column.values * UNITS["d"], 6)
            return clock, seconds if is_date or not reading.heeds_time else _past_midnight(seconds)
        usual = "s" if pa.types.is_duration(cells.type) else reading.time_unit or "s"
        unit = UNITS.get(column.type.partition(" in ")[2], UNITS[usual])
        return cls(unit), column.values if unit == 1 else column.values * unit

    def written(self, seconds: Floats) -> Any:
        """These times as the column would have them, to the microsecond."""
        if self.form == "number":
            numbers = np.round(seconds / self.unit, max(0, 6 + round(np.log10(min(self.unit, 1)))))
            return (
                numbers if (numbers % 1).any() or np.abs(numbers).max() > 9e18 else numbers.astype(np.int64)
            )
        moments = pd.to_datetime(np.round(seconds * 1e6).astype(np.int64), unit="us", utc=bool(self.zone))
        if self.form == "time of day":
            return moments.strftime("%H:%M:%S.%f").str.replace(r"\.0+$|000$", "", regex=True).to_numpy()
        return (moments.tz_convert(self.zone) if self.zone else moments).astype(str).to_numpy()


def _past_midnight(seconds: Floats) -> Floats:
    """Times of day that run on where 23:59 is followed by 00:00, unless the rows are in no order."""
    steps = np.diff(seconds, prepend=seconds[0])
    if 4 * (steps < 0).sum() > len(steps):
        return seconds
    return seconds + UNITS["d"] * np.cumsum(steps < UNITS["h"] - UNITS["d"])
