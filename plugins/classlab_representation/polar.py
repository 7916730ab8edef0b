"""Polar maps: each feature becomes a point on a circle or a sphere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Facts, Floats, Interval, Shape, Transformer

_ANGLES = (1.0, 0.5, 1.5, 0.25, 1.9)
_BLOCK_ENTRIES = 2**13


def cos_sin(X: Floats, alpha: float) -> tuple[Floats, Floats]:
    """cos απv and sin απv, for each entry v of `X` clipped to [0, 1]."""
    # From the half angle's tangent: NumPy vectorises tan in double precision, but neither sin nor cos.
    tangent = np.tan(X.clip(0.0, 1.0) * (alpha * np.pi / 2))
    scale = 2 / (1 + tangent * tangent)
    return scale - 1, scale * tangent


def euler(X: Floats, alpha: float) -> Floats:
    """(n_cases, 2 n_features): the columns cos απv, then the columns sin απv."""
    return _in_blocks(X, 2, lambda block: cos_sin(block, alpha))


def spherical(X: Floats, alpha: float, beta: float) -> Floats:
    """(n_cases, 3 n_features): the columns sin απv cos βπv, then sin απv sin βπv, then cos απv."""

    def coordinates(block: Floats) -> list[Floats]:
        height, radius = cos_sin(block, alpha)
        cos, sin = (height, radius) if beta == alpha else cos_sin(block, beta)
        return [radius * cos, radius * sin, height]

    return _in_blocks(X, 3, coordinates)


def _in_blocks(X: Floats, n_coordinates: int, coordinates: Callable[[Floats], Sequence[Floats]]) -> Floats:
    """The coordinates side by side, for few enough rows at a time to stay in the cache."""
    points, step = np.empty((len(X), n_coordinates * X.shape[1])), 1 + _BLOCK_ENTRIES // X.shape[1]
    for start in range(0, len(X), step):
        np.concatenate(coordinates(X[start : start + step]), axis=1, out=points[start : start + step])
    return points


class Euler(Transformer):
    """Map each feature v in [0, 1] to the point (cos απv, sin απv) on a circle.

    Values outside [0, 1] are clipped, so put `minmax` first.

    alpha: the arc that [0, 1] covers, in half turns. From 2 on, different values share a point.
    """

    facts = Facts(learns=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {"alpha": [Interval(Real, 0, None, closed="neither")]}

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"alpha": _ANGLES}

    def _transform(self, X: Floats) -> Floats:
        return euler(X, self.alpha)

    def output_shape(self, shape: Shape) -> Shape:
        return replace(shape, n_features=2 * shape.n_features)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"{name}:{axis}" for axis in ("cos", "sin") for name in names]


class Spherical(Transformer):
    """Map each feature v in [0, 1] to the point (sin απv cos βπv, sin απv sin βπv, cos απv) on a sphere.

    Values outside [0, 1] are clipped, so put `minmax` first.

    alpha: how far [0, 1] runs from the north pole, in half turns.
    beta: how far it winds round the axis, in half turns.
    """

    facts = Facts(learns=False)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "beta": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(self, alpha: float = 1.0, beta: float = 1.0) -> None:
        self.alpha = alpha
        self.beta = beta

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {"alpha": _ANGLES, "beta": (1.0, 0.5, 2.0, 0.0, 4.0)}

    def _transform(self, X: Floats) -> Floats:
        return spherical(X, self.alpha, self.beta)

    def output_shape(self, shape: Shape) -> Shape:
        return replace(shape, n_features=3 * shape.n_features)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"{name}:{axis}" for axis in "xyz" for name in names]
