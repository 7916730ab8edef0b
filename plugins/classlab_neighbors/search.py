"""Exact Euclidean neighbours at the speed of a single-precision matrix product.

The product, or a k-d tree, only draws up a shortlist that is sure to hold the neighbours. Distances on the
shortlist are sums of squared differences, so ties fall the same way whatever else is in the batch.
"""

from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from classlab.contract import Floats, Integers, Precomputed, squared_lengths

_CACHED_ENTRIES = 2**16
_PRODUCT_ENTRIES = 2**20
_MOST_FOLDS = 32
_MOST_TERMS = 512
_SINGLE = np.finfo(np.float32)

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class RowIndex(Precomputed):
    """Rows to search, with a centred, scaled copy in single precision."""

    rows: Floats
    centre: Floats
    scale: float
    sketch: Singles
    """(n_features + 1, n_padded): (b, ‖b‖²) for each scaled row b, then padding that is never near."""

    @classmethod
    def of(cls, rows: Floats) -> Self:
        """Index the rows of (n_cases, n_features)."""
        centre = np.einsum("ij->j", rows) / len(rows)
        scale = 1 / (max(rows.max(), -rows.min()) or 1.0)
        sketch = np.empty((len(rows) + -len(rows) % _MOST_FOLDS, len(centre) + 1), np.float32)
        sketch[: len(rows), -1] = _fill_sketch(sketch[: len(rows), :-1], rows, centre, scale)
        sketch[len(rows) :, :-1], sketch[len(rows) :, -1] = 0.0, _SINGLE.max
        return cls(rows, centre, float(scale), sketch.T)

    def __len__(self) -> int:
        return len(self.rows)


def _fill_sketch(sketch: Singles, X: Floats, centre: Floats, scale: float) -> Floats:
    """Put the rows of (X − centre) · scale in `sketch`, and return their squared lengths."""
    lengths, step = np.empty(len(X)), 1 + _CACHED_ENTRIES // (2 * X.shape[1])
    for start in range(0, len(X), step):
        moved = X[start : start + step] - centre
        moved *= scale
        sketch[start : start + step], lengths[start : start + step] = moved, squared_lengths(moved)
    return lengths


def paired_squares(A: Floats, B: Floats, in_a: Integers, in_b: Integers) -> Floats:
    """‖A[i] − B[j]‖² for each pair (i, j) of `in_a` and `in_b`."""
    step = 1 + _CACHED_ENTRIES // (2 * A.shape[1])
    if step < 16:  # Gathering such long rows would cost more than a call for each pair.
        gaps = (B[j] - A[i] for i, j in zip(in_a, in_b, strict=True))
        return np.array([gap @ gap for gap in gaps])
    squares = np.empty(len(in_a))
    for start in range(0, len(squares), step):
        pairs = slice(start, start + step)
        differences = B[in_b[pairs]]
        differences -= A[in_a[pairs]]
        squares[pairs] = squared_lengths(differences)
    return squares


def nearest_rows(A: Floats, index: RowIndex, k: int) -> tuple[Integers, Floats]:
    """The positions (n_a, k) of the nearest indexed rows, earliest first in a tie, and squared distances."""
    positions, squares = np.empty((len(A), k), np.intp), np.empty((len(A), k))
    remaining = np.arange(len(A))
    if _tree_pays(len(A), len(index), A.shape[1], k):
        tree = KDTree(index.rows, balanced_tree=False, compact_nodes=False)
        distances, found = map(np.asarray, tree.query(A, k + 1))
        clear = distances[:, k] > distances[:, k - 1] * (1 + 1e-12)
        clear &= np.isfinite(distances[:, k])
        shortlist = np.arange(clear.sum()).repeat(k), found[clear, :k].ravel()
        positions[clear], squares[clear] = _rank(A[clear], index.rows, *shortlist, k)
        remaining = remaining[~clear]
    step = max(64, _PRODUCT_ENTRIES // max(index.rows.shape))
    for start in range(0, len(remaining), step):
        cases = remaining[start : start + step]
        block = A[cases] if len(cases) < len(A) else A
        positions[cases], squares[cases] = _rank(block, index.rows, *_shortlist(block, index, k), k)
    return positions, squares


def _tree_pays(n_queries: int, n_rows: int, n_features: int, k: int) -> bool:
    """Building a tree costs as much as some hundred queries, and its searches double with each feature."""
    return n_queries > 500 and n_rows > (100 + 10 * k) << min(n_features, 32)


def _shortlist(A: Floats, index: RowIndex, k: int) -> tuple[Integers, Integers]:
    """Pairs (case, indexed row) that include each case's k nearest, and all that tie with them."""
    n_folds = min(_MOST_FOLDS, 1 << (isqrt(len(index) // k).bit_length() - 1))
    width = -(-len(index) // n_folds)
    with np.errstate(over="ignore", invalid="ignore"):  # A case too far out to sketch shortlists every row.
        queries = np.empty((len(A), A.shape[1] + 1), np.float32)
        queries[:, -1] = 1.0
        norms = (_fill_sketch(queries[:, :-1], A, index.centre, -2 * index.scale) / 4).astype(np.float32)
        # ‖a − b‖² − ‖a‖², folded: the k-th least of the folds' minima bounds the k-th least of all.
        rough = _product(queries, index.sketch[:, : n_folds * width]).reshape(len(A), n_folds, width)
        minima = rough.min(axis=1)
        bounds = np.partition(minima, k - 1, axis=1)[:, k - 1]
        # A sum of n products errs by n ε (2‖a‖‖b‖ + ‖b‖²) / 2 at most, and ‖b‖ ≤ ‖a‖ + ‖a − b‖.
        n_terms = min(A.shape[1], _MOST_TERMS) + A.shape[1] // _MOST_TERMS
        bounds += (n_terms + 8) * (_SINGLE.eps * (5 * norms + 3 * abs(bounds + norms)) + _SINGLE.tiny)
        cases, columns = np.divmod(np.flatnonzero(~(minima > bounds[:, None])), width)
        kept, folds = np.divmod(np.flatnonzero(~(rough[cases, :, columns] > bounds[cases, None])), n_folds)
    rows = folds * width + columns[kept]
    real = rows < len(index)
    return cases[kept[real]], rows[real]


def _product(left: Singles, right: Singles) -> Singles:
    """Summed in parts, which keeps the rounding, and so the shortlist, small with very many features."""
    total = left[:, :_MOST_TERMS] @ right[:_MOST_TERMS]
    for start in range(_MOST_TERMS, len(right), _MOST_TERMS):
        total += left[:, start : start + _MOST_TERMS] @ right[start : start + _MOST_TERMS]
    return total


def _rank(A: Floats, B: Floats, cases: Integers, rows: Integers, k: int) -> tuple[Integers, Floats]:
    """The best k of each case's shortlist. `cases` is sorted."""
    squares = paired_squares(A, B, cases, rows)
    starts = np.searchsorted(cases, np.arange(len(A)))
    places = np.arange(len(cases)) - starts[cases]
    # Complex numbers sort by real part, then imaginary: here by distance, then position.
    table = np.full((len(A), places.max(initial=k - 1) + 1), complex(np.inf, np.inf))
    table.real[cases, places], table.imag[cases, places] = squares, rows
    table.sort(axis=1)
    return table.imag[:, :k].astype(np.intp), table.real[:, :k]
