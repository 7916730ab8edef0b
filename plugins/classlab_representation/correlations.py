"""The lasso's inner loop, compiled: which atom correlates most with what a code leaves unexplained."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from classlab.contract import Floats, Integers
from classlab.contract.compiled import inlined
from classlab.contract.lanes import first, largest, load, multiply_add, repeat, store, where

LANES = 32
_TIE = 1 - 2e-10


class Terms(NamedTuple):
    """The terms of the correlations c = b − Gx, in one precision, with at least `LANES` columns."""

    gram: NDArray[Any]
    """Rows of G, among them those of the active atoms."""
    b: NDArray[Any]
    minus_x: NDArray[Any]
    c: NDArray[Any]


@inlined()
def fill(row: NDArray[Any], values: Floats) -> None:
    """Copy the values, and pad them with zeros."""
    for j in range(len(values)):
        row[j] = values[j]
    for j in range(len(values), len(row)):
        row[j] = 0.0


@inlined()
def _magnitude(c: Any, one_sided: bool) -> Any:
    mirrored = (1.0 if one_sided else -1.0) * c
    return where(c < mirrored, mirrored, c)


@inlined()
def strongest(terms: Terms, rows: Integers, x: Floats, k: int, one_sided: bool, slack: float) -> int:
    """Compute c for the k coefficients `x` of these rows. Returns the first place where it is largest.

    Correlations that differ by rounding, or by less than `slack`, count as equal.
    """
    gram, b, minus_x, c = terms
    for i in range(k):
        minus_x[i] = -x[i]
    n, most = len(c), repeat(c.dtype.type(0), LANES)
    for chunk in range(0, n, LANES):
        start = min(chunk, n - LANES)
        part = load(b, start, LANES)
        for i in range(k):
            part = multiply_add(load(gram, rows[i] * n + start, LANES), minus_x[i], part)
        store(c, start, part)
        size = _magnitude(part, one_sided)
        most = where(most < size, size, most)
    least = _TIE * largest(most) - slack
    for chunk in range(0, n, LANES):
        start = min(chunk, n - LANES)
        lane = first(_magnitude(load(c, start, LANES), one_sided) >= least)
        if lane < LANES:
            return int(start + lane)
    return 0
