"""What the maps show: where each track is now, and the group that the method put it in."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull

from classlab.contract import Floats, Scene
from classlab_tracks.sphere import east_of, map_edge, to_compass, to_degrees, to_vectors

_LEAST_SPAN = 0.01
_MARGIN = 0.018
"""Between a polygon and its tracks, as a share of the map's span."""


def located_reports(scene: Scene) -> pd.DataFrame:
    """The test reports that have a position, with longitudes that run on across the date line."""
    step, X = scene.step, scene.X
    longitude, latitude = step.positions(X)
    heading = np.full(len(X), np.nan)
    for degrees in step.headings(X):
        heading = np.where(np.isnan(heading), degrees, heading)
    reports = pd.DataFrame(
        {
            "track": np.arange(len(X)) if scene.groups is None else scene.groups,
            "longitude": longitude,
            "latitude": latitude,
            "heading": heading,
            "side": X[step.side].astype("string").fillna("unknown").to_numpy() if step.side in X else "",
            "group": scene.predictions.astype(str),
            "label": scene.labels.astype(str),
        }
    ).dropna(subset="longitude")
    if len(reports):
        known = reports["longitude"].to_numpy()
        reports["longitude"] = east_of(map_edge(known), known)
    return reports


def current_tracks(reports: pd.DataFrame) -> pd.DataFrame:
    """Each track's last position and last known heading, with the group and label of most of its reports."""
    tracks = reports.groupby("track").last()
    for column in ("group", "label"):
        tracks[column] = _commonest(reports, column, by="track")
    return tracks


def group_centres(tracks: pd.DataFrame) -> pd.DataFrame:
    """Each group's mean position on the sphere, mean heading on the circle, commonest side and count."""
    vectors = to_vectors(tracks["longitude"].to_numpy(), tracks["latitude"].to_numpy())
    parts = np.hstack([vectors, to_compass(tracks["heading"].to_numpy())])
    grouped = pd.DataFrame(parts).groupby(tracks["group"].to_numpy())
    sums = grouped.sum().to_numpy()
    longitude, latitude = to_degrees(sums[:, :3])
    has_direction = np.hypot(sums[:, 3], sums[:, 4]) > 1e-9
    return pd.DataFrame(
        {
            "longitude": east_of(map_edge(tracks["longitude"].to_numpy()), longitude),
            "latitude": latitude,
            "heading": np.where(has_direction, np.degrees(np.arctan2(sums[:, 3], sums[:, 4])) % 360, np.nan),
            "count": grouped.size(),
            "side": _commonest(tracks, "side", by="group"),
        }
    ).reset_index(names="group")


def map_bounds(reports: pd.DataFrame) -> Floats:
    """[[west, south], [east, north]]: a box around the reports, never a sliver."""
    points = reports[["longitude", "latitude"]].to_numpy()
    low, high = points.min(axis=0), points.max(axis=0)
    shrink = np.array([foreshortening((low[1] + high[1]) / 2), 1])
    size = (high - low) * shrink
    span = max(size.max(), _LEAST_SPAN)
    half = (np.maximum(size, span / 2) + span / 5) / shrink / 2
    bounds: Floats = (low + high) / 2 + np.array([-half, half])
    return bounds


def foreshortening(latitude: float) -> float:
    """The length of a degree of longitude over that of a degree of latitude, kept above 0 at the poles."""
    return max(float(np.cos(np.radians(latitude))), 0.02)


def enclosing_polygon(points: Floats, bounds: Floats) -> Floats:
    """The convex hull of a small ring around each point: it has an inside even for one point or a line."""
    shrink = np.array([foreshortening(bounds[:, 1].mean()), 1])
    radius = _MARGIN * ((bounds[1] - bounds[0]) * shrink).max()
    rings = (points[:, None] + radius / shrink * to_compass(np.arange(0.0, 360, 30))).reshape(-1, 2)
    polygon: Floats = rings[ConvexHull(rings).vertices]
    return polygon


def _commonest(frame: pd.DataFrame, column: str, by: str) -> "pd.Series[Any]":
    ranked = frame.groupby([by, column]).size().sort_values(kind="stable").reset_index()
    return ranked.groupby(by)[column].last()
