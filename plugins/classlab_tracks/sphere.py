"""Positions and headings. Angles are in degrees, and headings run clockwise from north."""

import numpy as np

from classlab.contract import Floats

KILOMETRES_A_DEGREE = 111.195


def to_vectors(longitude: Floats, latitude: Floats) -> Floats:
    """(..., 3) points of the unit sphere, on which neither the date line nor a pole is special."""
    east, north = np.radians(longitude), np.radians(latitude)
    radius = np.cos(north)
    return np.stack([radius * np.cos(east), radius * np.sin(east), np.sin(north)], axis=-1)


def to_degrees(vectors: Floats) -> tuple[Floats, Floats]:
    """The longitude in [−180, 180] and the latitude that (..., 3) vectors of any length point to."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def to_compass(heading: Floats) -> Floats:
    """(..., 2): the east and north parts of a unit step along each heading."""
    angle = np.radians(heading)
    return np.stack([np.sin(angle), np.cos(angle)], axis=-1)


def displaced(longitude: float, latitude: float, kilometres: Floats) -> tuple[Floats, Floats]:
    """The positions that lie (..., 2) kilometres east and north of a point, along great circles."""
    axes = to_vectors(
        np.array([longitude + 90, longitude, longitude]), np.array([0, latitude + 90, latitude])
    )
    angles = np.radians(kilometres / KILOMETRES_A_DEGREE)
    arc = np.linalg.norm(angles, axis=-1, keepdims=True)
    return to_degrees(np.concatenate([angles * np.sinc(arc / np.pi), np.cos(arc)], axis=-1) @ axes)


def map_edge(longitude: Floats) -> float:
    """A western edge for a map that keeps these longitudes together: the middle of their widest gap."""
    ordered = np.sort(longitude % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    return float(ordered[gaps.argmax()] + gaps.max() / 2) % 360 - 360


def east_of(edge: float, longitude: Floats) -> Floats:
    """The same longitudes, in [edge, edge + 360)."""
    return edge + (longitude - edge) % 360
