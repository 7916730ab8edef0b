"""Three maps of the test tracks, coloured by the group that the method gave them."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classlab.contract import Scene, View
from classlab_tracks.picture import (
    current_tracks,
    enclosing_polygon,
    foreshortening,
    group_centres,
    located_reports,
    map_bounds,
)
from classlab_tracks.sphere import to_compass

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DRAWN = 2000
_MOST_TRAIL_POINTS = 10
_MOST_LISTED = 15
_SYMBOLS = "o^sDvPX*"
_PLACED = ["longitude", "latitude", "heading", "side", "group"]


class Map(View):
    """What the three maps share: their bounds, colours, symbols and legend."""

    def collect(self, scene: Scene) -> Mapping[str, Any] | None:
        """Nothing, if no test report has a position."""
        reports = located_reports(scene)
        if reports.empty:
            return None
        tracks = current_tracks(reports)
        return {
            "bounds": map_bounds(reports).tolist(),
            "counts": tracks.groupby("group").size().to_dict(),
            "sides": sorted(set(tracks["side"])),
            **self._marks(reports, tracks),
        }

    def draw(self, figure: "Figure", collected: Mapping[str, Any]) -> None:
        """On a plate carrée map that is true to shape at its middle latitude."""
        from matplotlib import color_sequences

        axes = figure.subplots()
        groups = collected["counts"]
        colours: dict[str, Any] = dict(
            zip(groups, cycle(color_sequences["petroff10" if len(groups) <= 10 else "tab20"]))
        )
        marks = pd.DataFrame(collected["marks"]).astype({"heading": float})
        marks["colour"] = [colours[group] for group in marks["group"]]
        marks["symbol"] = marks["side"].map(_symbols(collected))
        for side, symbol in list(_symbols(collected).items())[: len(_SYMBOLS)]:
            if side:
                axes.plot([], [], symbol, color="0.35", label=f"side {side}")
        self._draw(axes, marks, collected, colours)
        _draw_graticule(axes, collected["bounds"])
        _draw_legend(axes, groups, colours)

    def _marks(self, reports: pd.DataFrame, tracks: pd.DataFrame) -> dict[str, Any]:
        raise NotImplementedError

    def _draw(
        self, axes: "Axes", marks: pd.DataFrame, collected: Mapping[str, Any], colours: Mapping[str, Any]
    ) -> None:
        raise NotImplementedError


class Tracks(Map):
    """Every test track with its trail and heading, and a ring around those put in the wrong group."""

    title = "Every track"

    def _marks(self, reports: pd.DataFrame, tracks: pd.DataFrame) -> dict[str, Any]:
        tracks = _thinned(tracks, _MOST_DRAWN)
        points, rows = reports[["longitude", "latitude"]].to_numpy(), reports.groupby("track").indices
        return {
            "marks": _plain(tracks[[*_PLACED, "label"]]),
            "trails": [
                _thinned(points[rows[name]], _MOST_TRAIL_POINTS).round(5).tolist() for name in tracks.index
            ],
        }

    def _draw(
        self, axes: "Axes", marks: pd.DataFrame, collected: Mapping[str, Any], colours: Mapping[str, Any]
    ) -> None:
        from matplotlib.collections import LineCollection

        trails = LineCollection(collected["trails"], colors=list(marks["colour"]), linewidths=0.7, alpha=0.5)
        axes.add_collection(trails)
        _draw_symbols(axes, marks, points=5)
        _draw_headings(axes, marks, points=11)
        if len(wrong := marks[marks["group"] != marks["label"]]):
            label = f"misassigned ({len(wrong)})"
            axes.plot(wrong["longitude"], wrong["latitude"], "ko", ms=10, mfc="none", mew=0.7, label=label)


class Centres(Map):
    """One symbol for each predicted group, at its centre, with its direction and its number of tracks."""

    title = "Group centres"

    def _marks(self, reports: pd.DataFrame, tracks: pd.DataFrame) -> dict[str, Any]:
        return {"marks": _plain(group_centres(tracks))}

    def _draw(
        self, axes: "Axes", marks: pd.DataFrame, collected: Mapping[str, Any], colours: Mapping[str, Any]
    ) -> None:
        _draw_symbols(axes, marks, points=13)
        _draw_headings(axes, marks, points=32)
        behind = -15 * to_compass(marks["heading"].fillna(0).to_numpy())
        for mark, offset in zip(marks.to_dict("records"), behind, strict=True):
            place = (mark["longitude"], mark["latitude"])
            axes.annotate(
                str(mark["count"]), place, offset, textcoords="offset points", ha="center", va="center"
            )


class Polygons(Map):
    """The convex polygon around the tracks of each predicted group."""

    title = "Group outlines"

    def _marks(self, reports: pd.DataFrame, tracks: pd.DataFrame) -> dict[str, Any]:
        bounds = map_bounds(reports)
        polygons = {
            group: enclosing_polygon(members[["longitude", "latitude"]].to_numpy(), bounds).tolist()
            for group, members in tracks.groupby("group")
        }
        return {"marks": _plain(_thinned(tracks, _MOST_DRAWN)[_PLACED]), "polygons": polygons}

    def _draw(
        self, axes: "Axes", marks: pd.DataFrame, collected: Mapping[str, Any], colours: Mapping[str, Any]
    ) -> None:
        for group, polygon in collected["polygons"].items():
            axes.fill(*np.transpose(polygon), facecolor=(colours[group], 0.18), edgecolor=colours[group])
        _draw_symbols(axes, marks, points=4)


def _thinned(rows: Any, most: int) -> Any:
    """At most that many rows of an array or frame, evenly spread, with the first and the last."""
    return rows if len(rows) <= most else rows.take(np.linspace(0, len(rows) - 1, most, dtype=int), axis=0)


def _plain(frame: pd.DataFrame) -> Any:
    """Columns as lists, with None for NaN, which JSON lacks."""
    return frame.round(5).astype(object).where(frame.notna(), None).to_dict("list")


def _symbols(collected: Mapping[str, Any]) -> dict[str, str]:
    return dict(zip(collected["sides"], cycle(_SYMBOLS)))


def _draw_symbols(axes: "Axes", marks: pd.DataFrame, points: float) -> None:
    for symbol, alike in marks.groupby("symbol"):
        place = alike["longitude"], alike["latitude"]
        axes.scatter(*place, points**2, list(alike["colour"]), marker=str(symbol), linewidths=0, zorder=3)


def _draw_headings(axes: "Axes", marks: pd.DataFrame, points: float) -> None:
    marks = marks.dropna(subset="heading")
    if len(marks):
        axes.quiver(
            marks["longitude"],
            marks["latitude"],
            *to_compass(marks["heading"].to_numpy()).T,
            color=list(marks["colour"]),
            units="inches",
            scale=72 / points,
            width=points / 1200,
            zorder=2,
        )


def _draw_graticule(axes: "Axes", bounds: list[list[float]]) -> None:
    (west, south), (east, north) = bounds
    axes.set(xlim=(west, east), ylim=(max(south, -90), min(north, 90)))
    axes.set_aspect(1 / foreshortening((south + north) / 2))
    axes.locator_params(nbins=6)
    axes.xaxis.set_major_formatter(lambda degrees, _: _angle((degrees + 180) % 360 - 180, "WE"))
    axes.yaxis.set_major_formatter(lambda degrees, _: _angle(degrees, "SN"))
    axes.grid(color="0.92")
    axes.set_axisbelow(True)


def _angle(degrees: float, halves: str) -> str:
    size = round(abs(degrees), 6)
    return f"{size:.9g}°" + ("" if size in (0, 180) else halves[int(degrees > 0)])


def _draw_legend(axes: "Axes", counts: Mapping[str, int], colours: Mapping[str, Any]) -> None:
    """The largest groups, then every line on the axes."""
    from matplotlib.patches import Patch

    listed = sorted(sorted(counts, key=lambda group: -counts[group])[:_MOST_LISTED])
    legend = axes.legend(
        [*(Patch(color=colours[group]) for group in listed), *axes.lines],
        [
            *(f"{group} ({counts[group]})" for group in listed),
            *(str(line.get_label()) for line in axes.lines),
        ],
        title="Predicted group (tracks)",
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        alignment="left",
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
