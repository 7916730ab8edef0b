"""A simulated air picture: groups of tracks that patrol, each reporting at regular intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Floats, Reader, UserError
from classlab.contract.reader import Table, check_size
from classlab_tracks.sphere import displaced, to_compass


@dataclass(frozen=True)
class Group:
    """`state` is kilometres east and north of the scene's centre, metres up, degrees of heading and km/h."""

    name: str
    side: str
    state: tuple[float, float, float, float, float]
    type: str
    task: str


SCENE = (
    Group("alpha", "red", (-130, 40, 8000, 0, 820), "fighter", "patrol"),
    Group("bravo", "red", (0, 20, 7000, 50, 760), "fighter", "escort"),
    Group("charlie", "red", (-70, -120, 6000, -50, 660), "scout", "survey"),
    Group("delta", "blue", (230, 100, 8500, 290, 800), "fighter", "patrol"),
    Group("echo", "blue", (220, -70, 7000, 240, 700), "scout", "survey"),
)
_TRACK_SPREAD = np.array([22, 22, 600, 7, 35])
"""Standard deviations of the state: between the tracks of a group, and below, of a report's error."""
_REPORT_ERROR = np.array([1, 1, 100, 3, 12])
_COLUMNS = ("longitude", "latitude", "altitude", "heading", "speed", "side", "model", "type", "task")


class TrackSimulator(Reader):
    """Simulate three red groups of aircraft and two blue ones. The label is the group.

    tracks is the size of every group, or a list of five sizes. Each track makes `reports` reports,
    `interval` seconds apart, around the point (longitude, latitude).
    overlap runs from 0, where groups are far apart, to 1, where the groups of one side are alike in all.
    noise multiplies the reports' errors: 1 km, 100 m of altitude, 3° of heading and 12 km/h.
    missing is the share of reports that lack their altitude, and the share that lack their heading.
    """

    def __init__(
        self,
        seed: int = 0,
        tracks: int | Sequence[int] = (24, 18, 14, 20, 16),
        reports: int = 8,
        interval: float = 40.0,
        overlap: float = 0.25,
        noise: float = 1.0,
        missing: float = 0.03,
        longitude: float = 180.0,
        latitude: float = 30.0,
    ) -> None:
        self.seed = seed
        self.tracks = tracks
        self.reports = reports
        self.interval = interval
        self.overlap = overlap
        self.noise = noise
        self.missing = missing
        self.longitude = longitude
        self.latitude = latitude

    def generate(self) -> Table:
        """One row for each report, in order of time."""
        groups = np.repeat(np.arange(len(SCENE)), self._checked_sizes())
        rng = np.random.default_rng(self.seed)
        tracks = _identities(groups, self.overlap, rng)
        starts = _group_states(self.overlap)[groups] + rng.normal(0, _TRACK_SPREAD, (len(groups), 5))
        states = _flown(starts, np.arange(self.reports) * self.interval / 3600)
        states += self.noise * rng.normal(0, _REPORT_ERROR, states.shape)
        longitude, latitude = displaced(self.longitude, self.latitude, states[:, :2])
        states[:, 2:4][rng.random((len(states), 2)) < self.missing] = np.nan
        reports = pd.concat([tracks] * self.reports, ignore_index=True).assign(
            longitude=longitude.round(4),
            latitude=latitude.round(4),
            altitude=states[:, 2].round(),
            heading=(states[:, 3].round(1) % 360).round(1),
            speed=states[:, 4].round(),
        )
        return Table(reports[[*_COLUMNS, "track", "group"]], target="group", group="track")

    def _checked_sizes(self) -> Sequence[int]:
        sizes = self.tracks if isinstance(self.tracks, Sequence) else [self.tracks] * len(SCENE)
        if len(sizes) != len(SCENE):
            raise UserError(
                f"track_simulator.tracks must be one number or {len(SCENE)}, not {self.tracks!r}."
            )
        for size in sizes:
            _check("tracks", size, Integral, 1)
        _check("seed", self.seed, Integral, 0)
        _check("reports", self.reports, Integral, 1)
        _check("interval", self.interval, Real, 0)
        _check("noise", self.noise, Real, 0)
        _check("overlap", self.overlap, Real, 0, 1)
        _check("missing", self.missing, Real, 0, 1)
        _check("longitude", self.longitude, Real, -360, 360)
        _check("latitude", self.latitude, Real, -90, 90)
        check_size("The simulated scene", cases=sum(sizes) * self.reports)
        return sizes


def _check(name: str, value: Any, kind: type, low: float, high: float = np.inf) -> None:
    if not (issubclass(type(value), kind) and low <= value <= high and value != np.inf):
        what = "a whole number" if kind is Integral else "a number"
        bounds = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
        raise UserError(f"track_simulator.{name} must be {what} {bounds}, not {value!r}.")


def _allies(side: str) -> list[Group]:
    return [group for group in SCENE if group.side == side]


def _group_states(overlap: float) -> Floats:
    """(n_groups, 5): each group's state, moved that share of the way to the mean of its side."""
    means = np.array([np.mean([ally.state for ally in _allies(group.side)], axis=0) for group in SCENE])
    states: Floats = (1 - overlap) * np.array([group.state for group in SCENE]) + overlap * means
    return states


def _identities(groups: Any, overlap: float, rng: np.random.Generator) -> pd.DataFrame:
    """What never changes about each track. With chance `overlap`, its type or task is any of its side's."""
    rows = []
    for number, group in enumerate((SCENE[index] for index in groups), start=1):
        allies = _allies(group.side)
        first, second = (
            allies[rng.integers(len(allies))] if odd else group for odd in rng.random(2) < overlap
        )
        model = f"{group.side} {first.type} {rng.choice(['A', 'B'])}"
        rows.append((f"T{number:03}", group.name, group.side, model, first.type, second.task))
    return pd.DataFrame(rows, columns=["track", "group", "side", "model", "type", "task"])


def _flown(starts: Floats, hours: Floats) -> Floats:
    """(n_times × n_tracks, 5): the states of tracks that hold their heading and speed."""
    velocity = np.zeros_like(starts)
    velocity[:, :2] = to_compass(starts[:, 3]) * starts[:, 4:]
    return (starts + hours[:, None, None] * velocity).reshape(-1, starts.shape[1])
