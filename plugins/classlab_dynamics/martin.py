"""The Martin distance between linear dynamical systems."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from classlab.contract import (
    Batch,
    Distance,
    Facts,
    Floats,
    Integers,
    Precomputed,
    Systems,
    UserError,
    check_sizes,
    checked,
)
from classlab_dynamics.stability import KERNELS, MAX_RADIUS, capped

_TILE = 128


@dataclass(frozen=True, eq=False)
class NormalForms(Batch, Precomputed):
    """Systems in the basis where P₁₁ = I, so that the singular values of P₁₂ are the cosines."""

    A: Floats
    Ct: Floats
    """(n, order, n_channels)."""
    ranks: Integers
    """How many states are observable. They come first, and the rest are zero."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        check_sizes("noo,noc,n", self.A, self.Ct, self.ranks)
        if ((self.ranks < 0) | (self.ranks > self.A.shape[1])).any():
            raise ValueError("a system has a rank beyond its order")

    def padded(self, order: int) -> Self:
        """With states of zeros added, up to `order`."""
        if order == self.A.shape[1]:
            return self
        extra = (0, order - self.A.shape[1])
        A, Ct = np.pad(self.A, ((0, 0), extra, extra)), np.pad(self.Ct, ((0, 0), extra, (0, 0)))
        return type(self)(A, Ct, self.ranks)


def normal_form(systems: Systems | NormalForms) -> NormalForms:
    """The same systems in normal form, made stable where they are not."""
    from classlab_dynamics.kernels import normal_forms

    if isinstance(systems, NormalForms):
        return systems
    n, n_channels, order = systems.C.shape
    if systems.A.shape != (n, order, order) or not systems.C.size:
        raise UserError(f"Shapes {systems.A.shape} and {systems.C.shape} do not fit: {Systems.__doc__}")
    A, C = systems.A.copy(), np.ascontiguousarray(systems.C)
    while True:
        normal = NormalForms(np.zeros(A.shape), np.zeros((n, order, n_channels)), np.empty(n, np.intp))
        normal_forms(A, C, normal.A, normal.Ct, normal.ranks)
        if not (unstable := normal.ranks < 0).any():
            return normal
        A[unstable] = MAX_RADIUS * capped(A[unstable], 1.0)


def _tile_distances(rows: NormalForms, tile: NormalForms) -> Floats:
    from classlab_dynamics.kernels import martin_tile

    n_lanes, order, n_channels = tile.Ct.shape
    outputs = tile.Ct.T.reshape(n_channels, -1)
    distances = np.empty((len(rows), n_lanes))
    for start in range(0, len(rows), _TILE):
        block = slice(start, start + _TILE)
        products = (rows.Ct[block].reshape(-1, n_channels) @ outputs).reshape(-1, order, order, n_lanes)
        martin_tile(products, rows.A[block], rows.ranks[block], tile.A, tile.ranks, distances[block])
    return distances


def distances_among(systems: NormalForms) -> Floats:
    """The symmetric (n, n) Martin distances."""
    distances = np.empty((len(systems), len(systems)))
    for start in range(0, len(systems), _TILE):
        tile = slice(start, start + _TILE)
        distances[: tile.stop, tile] = _tile_distances(systems[: tile.stop], systems[tile])
        distances[tile, :start] = distances[:start, tile].T
        upper = np.triu(distances[tile, tile], 1)
        distances[tile, tile] = upper + upper.T
    return distances


def distances_between(first: NormalForms, second: NormalForms) -> Floats:
    """The (n_first, n_second) Martin distances. The orders may differ."""
    if first.Ct.shape[2] != second.Ct.shape[2]:
        raise UserError(
            f"Systems with {first.Ct.shape[2]} channels cannot be compared with systems with "
            f"{second.Ct.shape[2]}: fit both to series with the same channels."
        )
    if len(first) > len(second):  # The second batch fills the lanes.
        return distances_between(second, first).T
    order = max(first.A.shape[1], second.A.shape[1])
    first, second = first.padded(order), second.padded(order)
    distances = np.empty((len(first), len(second)))
    for start in range(0, len(second), _TILE):
        distances[:, start : start + _TILE] = _tile_distances(first, second[start : start + _TILE])
    return distances


class Martin(Distance):
    """The Martin distance between linear dynamical systems.

    d² = −ln Π cos²θ, over the principal angles between the spans of the two observability matrices
    [C; CA; CA²; ...]. With Pᵢⱼ solving AᵢᵀPAⱼ − P = −CᵢᵀCⱼ, that is
    log det P₁₁ + log det P₂₂ − 2 log |det P₁₂|. It does not depend on the basis of the states, and it is not
    a metric.

    Every distance is finite. A right angle adds 55.3 to d², and so does each observable state that one
    system has more than the other. An A that is not stable is scaled to a spectral radius of 0.9.
    """

    facts = Facts(takes="systems", laws=("symmetry", "identity"), kernels=KERNELS)

    def index(self, B: Systems) -> NormalForms:
        """`B` in the form that every comparison starts from, to stand in for it many times."""
        return normal_form(checked("systems", B))

    def _pairwise(self, A: Systems, B: Systems | NormalForms | None) -> Floats:
        if B is None:
            return distances_among(normal_form(A))
        return distances_between(normal_form(A), normal_form(B))
