"""Track reports -> a table in which distance means what it should."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from classlab.contract import Facts, Floats, Labels, Transformer, UserError, unknown
from classlab_tracks.simulator import TrackSimulator
from classlab_tracks.sphere import to_compass, to_vectors

_MOST_LEVELS = 100
_AIS_COURSE_OVERFLOW = 409.6


@dataclass(frozen=True, eq=False)
class Scaling:
    """Centres a group of columns and divides them all by one number, which keeps their geometry."""

    centre: Floats
    spread: float
    marks_gaps: bool

    @classmethod
    def of(cls, values: Floats) -> "Scaling":
        """From (n_cases, n_columns) values, whose variance becomes 1 for a number and 2 for a position."""
        known = values[~np.isnan(values[:, 0])]
        if not len(known):
            return cls(np.zeros(values.shape[1]), np.inf, marks_gaps=False)
        # Counted from the first value, so that a constant column has no variance even after rounding.
        spread = float(np.sqrt((known - known[0]).var(axis=0).sum() / min(values.shape[1], 2)))
        return cls(known.mean(axis=0), spread or np.inf, marks_gaps=len(known) < len(values))

    def __call__(self, values: Floats) -> Floats:
        """A gap goes to the centre, and gets a 1 in one more column if training had gaps."""
        gaps = np.isnan(values[:, :1])
        scaled = np.where(gaps, 0.0, (values - self.centre) / self.spread)
        return np.hstack([scaled, gaps]) if self.marks_gaps else scaled


class TrackFeatures(Transformer):
    """Turn track reports into scaled numbers, with circular headings and no seam at the date line.

    longitude and latitude name the columns of the position, in degrees. It becomes a point in space.
    heading names a column of degrees, or a list of them, or is null. Each becomes a point on a circle. A
    value beyond ±360, such as 511 or 999, counts as missing.
    Each category gets a column for every level seen in training, up to the commonest 100. Other numbers are
    standardised, and a gap becomes the training mean.
    side names the column that picks a track's symbol on the maps, if the data has it.
    ais reads the codes of ships' AIS reports: longitude 181, latitude 91 and course 360 are missing, and a
    negative course has overflowed by 409.6.
    """

    facts = Facts(takes="frame", supervised=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "longitude": [str],
        "latitude": [str],
        "heading": [str, list, tuple, None],
        "side": [str, None],
        "ais": ["boolean"],
    }

    def __init__(
        self,
        longitude: str = "longitude",
        latitude: str = "latitude",
        heading: str | Sequence[str] | None = "heading",
        side: str | None = "side",
        ais: bool = False,
    ) -> None:
        self.longitude = longitude
        self.latitude = latitude
        self.heading = heading
        self.side = side
        self.ais = ais

    def example(self) -> tuple[pd.DataFrame, Labels]:
        """Simulated reports, for `classlab check`."""
        reports = TrackSimulator(reports=3).generate().cells.drop(columns="track")
        labels = reports.pop("group").to_numpy(dtype=str)
        return reports.astype(dict.fromkeys(reports.select_dtypes(exclude="number"), "category")), labels

    def positions(self, X: pd.DataFrame) -> tuple[Floats, Floats]:
        """Each report's longitude and latitude; both are NaN where either is missing."""
        longitude, latitude = _numbers(X, self.longitude), _numbers(X, self.latitude)
        gaps = np.isnan(longitude + latitude)
        if self.ais:
            gaps |= (longitude == 181) | (latitude == 91)
        for name, degrees, limit in ((self.longitude, longitude, 360), (self.latitude, latitude, 90)):
            if len(wrong := degrees[(np.abs(degrees) > limit) & ~gaps]):
                raise UserError(
                    f"Column {name!r} holds {wrong[0]:g}, which is beyond ±{limit}. track_features needs "
                    "positions in degrees: check that longitude and latitude name the right columns."
                )
        return np.where(gaps, np.nan, longitude), np.where(gaps, np.nan, latitude)

    def headings(self, X: pd.DataFrame) -> Floats:
        """(n_headings, n_reports) degrees, NaN where missing."""
        degrees = np.reshape([_numbers(X, name) for name in _listed(self.heading)], (-1, len(X)))
        if self.ais:
            degrees = np.where(degrees < 0, degrees + _AIS_COURSE_OVERFLOW, degrees)
        return np.where(np.abs(degrees) > (359.95 if self.ais else 360), np.nan, degrees)

    def _fit(self, X: pd.DataFrame, y: Any) -> None:
        named = {"longitude": [self.longitude], "latitude": [self.latitude], "heading": _listed(self.heading)}
        for key, names in named.items():
            for name in names:
                if name not in X.columns:
                    raise unknown("column", name, X.columns, f"track_features.{key}")
        others = [name for name in X.columns if not any(name in names for names in named.values())]
        self.numeric_ = [name for name in others if pd.api.types.is_numeric_dtype(X[name])]
        self.levels_ = {name: _frequent_levels(X[name]) for name in others if name not in self.numeric_}
        self.scalings_ = [Scaling.of(values) for values in self._measures(X)]

    def _transform(self, X: pd.DataFrame) -> Floats:
        measures = [scale(values) for scale, values in zip(self.scalings_, self._measures(X), strict=True)]
        # The circle's centre, which stands for a gap, is equally far from every heading.
        headings = np.nan_to_num(to_compass(self.headings(X)))
        indicators = [_one_hot(_column(X, name), levels) for name, levels in self.levels_.items()]
        return np.hstack([measures[0], *headings, *measures[1:], *indicators])

    def _feature_names(self, names: list[str]) -> list[str]:
        position, *numbers = self.scalings_
        place = f"{self.longitude},{self.latitude}"
        features = [f"{place}:{axis}" for axis in ("x", "y", "z", *["missing"] * position.marks_gaps)]
        features += [f"{name}:{axis}" for name in _listed(self.heading) for axis in ("east", "north")]
        for name, scaling in zip(self.numeric_, numbers, strict=True):
            features += [str(name), *[f"{name}:missing"] * scaling.marks_gaps]
        for name, levels in self.levels_.items():
            features += [f"{name}:missing" if level is None else f"{name}={level}" for level in levels]
        return features

    def _measures(self, X: pd.DataFrame) -> list[Floats]:
        return [to_vectors(*self.positions(X)), *(_numbers(X, name)[:, None] for name in self.numeric_)]


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _column(X: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in X.columns:
        raise UserError(f"The reports lack the column {name!r}, which track_features was fitted on.")
    return X[name]


def _numbers(X: pd.DataFrame, name: str) -> Floats:
    column = _column(X, name)
    try:
        values: Floats = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise UserError(f"track_features needs numbers in column {name!r}: {error}.") from error
    return np.where(np.isinf(values), np.nan, values)


def _coded(column: "pd.Series[Any]") -> tuple[Any, list[Any]]:
    """Each cell's position in the list of levels, which ends in None for the gaps, at position −1."""
    values: Any = column.array
    codes, levels = (values.codes, values.categories) if column.dtype == "category" else pd.factorize(values)
    return codes, [*levels.tolist(), None]


def _frequent_levels(column: "pd.Series[Any]") -> list[Any]:
    """Those that occur, commonest first: a category's type may list levels that only test cases have."""
    codes, levels = _coded(column)
    counts = np.roll(np.bincount(codes.astype(np.intp) + 1, minlength=len(levels)), -1)
    seen = sorted(np.flatnonzero(counts).tolist(), key=lambda code: (-counts[code], str(levels[code])))
    return [levels[code] for code in seen[:_MOST_LEVELS]]


def _one_hot(column: "pd.Series[Any]", known: list[Any]) -> Any:
    codes, levels = _coded(column)
    places: Mapping[Any, int] = {level: place for place, level in enumerate(known)}
    return np.array([places.get(level, -1) for level in levels])[codes, None] == np.arange(len(known))
