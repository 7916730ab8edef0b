"""The lasso by the dual active-set method of Goldfarb and Idnani, compiled.

At the optimum of ½‖y − Ax‖² + λ‖x‖₁, the correlations c = Aᵀ(y − Ax) are λ sign(xⱼ) on the active atoms,
and at most λ in size on the others. The method keeps the first condition while it lets in, one at a time,
the atom that most violates the second. For x ≥ 0, only positive correlations count as violations.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import intp, types, uintp

from classlab.contract import Floats, Integers
from classlab.contract.compiled import inlined, kernel
from classlab.contract.lanes import load, multiply_add, repeat, store, total
from classlab_representation.correlations import LANES, Terms, fill, strongest

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
_ROUGH_ROUNDING = 1e-6
_MOST_STEPS_AN_ATOM = 1000
_MOST_ROUGH_STEPS_AN_ATOM = 10
_FACTOR_LANES = 8

_inner = inlined(fastmath={"reassoc", "contract", "nsz"})


class Active(NamedTuple):
    """The active set, in the first k places of each array, and room to work."""

    atoms: Integers
    slots: Integers
    """Where each atom's row of G is kept in single precision. The free places follow."""
    signs: Floats
    values: Floats
    factor: Floats
    """The inverse M of the Cholesky factor of the active Gram block, which has the inverse MᵀM."""
    given: Floats
    solved: Floats


@_inner
def _apply_inverse(active: Active, k: int) -> float:
    """solved = MᵀM given. Returns ‖M given‖²."""
    M, given, solved, width = active.factor, active.given, active.solved, active.factor.shape[1]
    zeros, square = repeat(0.0, _FACTOR_LANES), 0.0
    for j in range(0, k, _FACTOR_LANES):
        store(solved, j, zeros)
    for i in range(0, k, 4):  # M is zero above its diagonal, and from row k on.
        a = b = c = d = zeros
        for j in range(0, i + 4, _FACTOR_LANES):
            part = load(given, j, _FACTOR_LANES)
            a = multiply_add(load(M, i * width + j, _FACTOR_LANES), part, a)
            b = multiply_add(load(M, (i + 1) * width + j, _FACTOR_LANES), part, b)
            c = multiply_add(load(M, (i + 2) * width + j, _FACTOR_LANES), part, c)
            d = multiply_add(load(M, (i + 3) * width + j, _FACTOR_LANES), part, d)
        weights = total(a), total(b), total(c), total(d)
        for j in range(0, i + 4, _FACTOR_LANES):
            part = load(solved, j, _FACTOR_LANES)
            for row in range(4):
                part = multiply_add(load(M, (i + row) * width + j, _FACTOR_LANES), weights[row], part)
            store(solved, j, part)
        for weight in weights:
            square += weight * weight
    return square


@_inner
def _project(gram: Floats, atom: int, active: Active, k: int) -> float:
    """solved = the atom's coefficients on the active ones. Returns its squared distance from their span."""
    row = gram[atom]
    for i in range(k):
        active.given[i] = row[uintp(active.atoms[i])]
    distance = max(row[atom] - _apply_inverse(active, k), _ROUNDING * row[atom])
    return distance if k < len(active.atoms) else 0.0


@_inner
def _append(atom: int, sign: float, value: float, distance: float, active: Active, k: int) -> None:
    """Make the atom that was last projected active."""
    active.atoms[k], active.signs[k], active.values[k] = atom, sign, value
    row, scale = active.factor[k], 1 / np.sqrt(distance)
    for j in range(k):
        row[j] = -scale * active.solved[j]
    row[k] = scale


@_inner
def _remove(place: int, active: Active, k: int) -> None:
    """Rotate the atom's column of M into one row, and drop both."""
    M, spare = active.factor, active.given
    for j in range(k):
        spare[j] = M[place, j]
    square = M[place, place] ** 2
    length = M[place, place]
    for i in range(place, k - 1):
        above, below = M[i], M[i + 1]
        square += below[place] ** 2
        longer = np.sqrt(square)
        cos, sin, length = length / longer, below[place] / longer, longer
        for j in range(place):
            above[j] = cos * below[j] - sin * spare[j]
            spare[j] = cos * spare[j] + sin * below[j]
        above, below, rest = above[place:], below[place + 1 :], spare[place + 1 :]
        for j in range(i + 1 - place):
            above[j] = cos * below[j] - sin * rest[j]
            rest[j] = cos * rest[j] + sin * below[j]
        active.atoms[i], active.signs[i] = active.atoms[i + 1], active.signs[i + 1]
        active.values[i] = active.values[i + 1]
        active.slots[i], active.slots[i + 1] = active.slots[i + 1], active.slots[i]
    for j in range(k):
        M[k - 1, j] = 0.0


@_inner
def _advance(limit: float, direction: float, active: Active, k: int) -> tuple[float, int]:
    """values += step · direction · solved, up to `limit` or to the first zero. Returns step and its place."""
    step, blocking = limit, -1
    for i in range(k):
        rate = -direction * active.solved[i] * active.signs[i]
        room = max(active.values[i] * active.signs[i], 0.0)
        if room < step * rate:
            step, blocking = room / rate, i
    if step < np.inf:
        for i in range(k):
            active.values[i] += step * direction * active.solved[i]
    return step, blocking


@_inner
def _enter(
    gram: Floats, atom: int, correlation: float, lam: float, active: Active, k: int
) -> tuple[int, bool]:
    """Grow the atom's coefficient until its correlation has fallen to λ, dropping those that reach zero.

    An atom in the span of the active ones, such as a duplicate, can only enter by pushing one out.
    Returns the new k, and whether the atom has entered.
    """
    sign, excess, value = np.sign(correlation), abs(correlation) - lam, 0.0
    while True:
        distance = _project(gram, atom, active, k)
        step, blocking = _advance(excess / distance, -sign, active, k)
        if step == np.inf:
            return k, False
        value += sign * step
        if blocking < 0:
            _append(atom, sign, value, distance, active, k)
            return k + 1, True
        excess = max(excess - step * distance, 0.0)
        _remove(blocking, active, k)
        k -= 1


@_inner
def _settle(correlations: Floats, lam: float, active: Active, k: int) -> int:
    """Bring the active atoms' correlations to ±λ, dropping those whose coefficients reach zero."""
    remaining = 1.0
    while True:
        for i in range(k):
            active.given[i] = remaining * (correlations[active.atoms[i]] - lam * active.signs[i])
        _apply_inverse(active, k)
        step, blocking = _advance(1.0, 1.0, active, k)
        if blocking < 0:
            return k
        remaining *= 1 - step
        _remove(blocking, active, k)
        k -= 1


@_inner
def _drift(c: Floats, lam: float, active: Active, k: int) -> float:
    """How far the active correlations are from ±λ."""
    drift = 0.0
    for i in range(k):
        drift = max(drift, abs(c[uintp(active.atoms[i])] - lam * active.signs[i]))
    return drift


@_inner
def _size(gram: Floats, lam: float, active: Active, k: int) -> float:
    """Of the terms that a correlation is summed from, to which its rounding is in proportion."""
    size = lam
    for i in range(k):
        atom = uintp(active.atoms[i])
        size += abs(active.values[i]) * gram[atom, atom]
    return size


@_inner
def _approach(
    gram: Floats, b: Floats, rough: Terms, lam: float, one_sided: bool, active: Active, k: int
) -> int:
    """Take the steps that single precision can see. It only names the next atom: each step is exact."""
    fill(rough.b, b)
    for i in range(k):
        fill(rough.gram[active.slots[i]], gram[active.atoms[i]])
    slack = 0.0
    for _ in range(_MOST_ROUGH_STEPS_AN_ATOM * len(active.atoms)):
        atom = min(strongest(rough, active.slots, active.values, k, one_sided, slack), len(gram) - 1)
        row, c, slack = gram[atom], b[atom], _ROUGH_ROUNDING * _size(gram, lam, active, k)
        for i in range(k):
            c -= active.values[i] * row[uintp(active.atoms[i])]
        if (c if one_sided else abs(c)) <= lam + slack:
            break
        k, has_entered = _enter(gram, atom, c, lam, active, k)
        if not has_entered:
            break
        fill(rough.gram[active.slots[k - 1]], row)
    return k


@_inner
def _descend(exact: Terms, lam: float, one_sided: bool, active: Active, k: int) -> int:
    """From any active set to the optimum. Returns the new k."""
    gram, c, settling = exact.gram, exact.c, False
    for _ in range(_MOST_STEPS_AN_ATOM * len(active.atoms)):
        atom = strongest(exact, active.atoms, active.values, k, one_sided, 0.0)
        drift, noise = _drift(c, lam, active, k), _ROUNDING * _size(gram, lam, active, k)
        settling = drift > 100 * noise and not settling
        if settling:
            k = _settle(c, lam, active, k)
            continue
        if (c[atom] if one_sided else abs(c[atom])) <= lam + noise + 2 * drift:
            return k
        k, has_entered = _enter(gram, atom, c[atom], lam, active, k)
        if not has_entered:
            return k
    raise ArithmeticError("The lasso did not converge. Scale the features first, or raise lam.")


@_inner
def _take(code: Floats, gram: Floats, active: Active) -> int:
    """Move the non-zero entries of a code into an empty active set. Returns k."""
    k: Any = intp(0)  # A literal 0 would compile every callee a second time.
    for atom in range(len(code)):
        if code[atom] != 0.0:
            distance = _project(gram, atom, active, k)
            if distance > 0.0:
                _append(atom, np.sign(code[atom]), code[atom], distance, active, k)
                k += 1
            code[atom] = 0.0
    return int(k)


@_inner
def _give(code: Floats, active: Active, k: int) -> None:
    """Move the active set into a code of zeros."""
    for i in range(k):
        if active.values[i] * active.signs[i] > 0.0:  # In a tie, rounding can take a value just past zero.
            code[active.atoms[i]] = active.values[i]
        for j in range(i + 1):
            active.factor[i, j] = 0.0


_MATRIX = types.Array(types.float64, 2, "C", readonly=True)


@kernel(types.void(_MATRIX, _MATRIX, types.float64, types.boolean, types.intp, types.float64[:, ::1]))
def solve(gram: Floats, B: Floats, lam: float, one_sided: bool, rank: int, codes: Floats) -> None:
    """Improve `codes` (n_cases, n_atoms) in place, to the optimum. Zeros are a good start.

    The rows of `B` are Aᵀy, and `rank` is a bound on that of the Gram matrix.
    """
    n, width = len(gram), rank + -rank % _FACTOR_LANES
    if n < LANES:
        padded = np.empty((n, LANES))
        for atom in range(n):
            fill(padded[atom], gram[atom])
        gram = padded
    vectors, factor = np.zeros((4, width)), np.zeros((width, width))
    active = Active(np.arange(rank), np.arange(rank), vectors[0], vectors[1], factor, vectors[2], vectors[3])
    doubles, singles = np.empty((3, gram.shape[1])), np.empty((rank + 3, n + -n % LANES), np.float32)
    exact = Terms(gram, doubles[0], doubles[1], doubles[2])
    rough = Terms(singles[3:], singles[0], singles[1], singles[2])
    for case in range(len(B)):
        fill(exact.b, B[case])
        k = _take(codes[case], gram, active)
        if lam > 0:  # Without a penalty, many codes are optimal, and rounding would choose among them.
            k = _approach(gram, exact.b, rough, lam, one_sided, active, k)
        _give(codes[case], active, _descend(exact, lam, one_sided, active, k))
