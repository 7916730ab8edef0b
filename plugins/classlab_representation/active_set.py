"""The lasso by the dual active-set method of Goldfarb and Idnani, compiled.

At the optimum of ½‖y − Ax‖² + λ‖x‖₁, the correlations c = Aᵀ(y − Ax) are λ sign(xⱼ) on the active atoms,
and at most λ in size on the others. The method keeps the first condition while it lets in, one at a time,
the atom that most violates the second. For x ≥ 0, only positive correlations count as violations.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import intp, types, uintp

from classlab.contract import Floats, Integers
from classlab.contract.compiled import kernel

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
_MOST_STEPS_AN_ATOM = 1000
_ATOM_BITS = 2**20 - 1
_MAGNITUDE_BITS = 2**63 - 1

# Without reference counts, a call to one of these costs no more than its arithmetic.
_inner = kernel(
    fastmath={"reassoc", "contract", "nsz"}, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
)


class Active(NamedTuple):
    """The active set, in the first k places of each array, and room to work."""

    atoms: Integers
    signs: Floats
    values: Floats
    factor: Floats
    """The inverse M of the Cholesky factor of the active Gram block, which has the inverse MᵀM."""
    given: Floats
    solved: Floats


@_inner
def _correlate(gram: Floats, b: Floats, c: Floats, active: Active, k: int) -> None:
    """c = b − Gx, four rows of G to a pass."""
    rows, x = active.atoms, active.values
    for j in range(len(c)):
        c[j] = b[j]
    for i in range(0, k - 3, 4):
        g0, g1, g2, g3 = gram[rows[i]], gram[rows[i + 1]], gram[rows[i + 2]], gram[rows[i + 3]]
        x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
        for j in range(len(c)):
            c[j] -= x0 * g0[j] + x1 * g1[j] + x2 * g2[j] + x3 * g3[j]
    for i in range(k - k % 4, k):
        g0, x0 = gram[rows[i]], x[i]
        for j in range(len(c)):
            c[j] -= x0 * g0[j]


@_inner
def _apply_inverse(active: Active, k: int) -> float:
    """solved = MᵀM given. Returns ‖M given‖²."""
    M, given, solved = active.factor, active.given, active.solved
    for j in range(k):
        solved[j] = 0.0
    total = 0.0
    for i in range(0, k, 4):  # M is zero above its diagonal, and from row k on.
        a, b, c, d = M[i], M[i + 1], M[i + 2], M[i + 3]
        wa = wb = wc = wd = 0.0
        for j in range(min(i + 4, k)):
            wa += a[j] * given[j]
            wb += b[j] * given[j]
            wc += c[j] * given[j]
            wd += d[j] * given[j]
        for j in range(min(i + 4, k)):
            solved[j] += wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
        total += wa * wa + wb * wb + wc * wc + wd * wd
    return total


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
def _enter(gram: Floats, atom: int, correlation: float, lam: float, active: Active, k: int) -> int:
    """Grow the atom's coefficient until its correlation has fallen to λ, dropping those that reach zero.

    An atom in the span of the active ones, such as a duplicate, can only enter by pushing one out.
    """
    sign, excess, value = np.sign(correlation), abs(correlation) - lam, 0.0
    while True:
        distance = _project(gram, atom, active, k)
        step, blocking = _advance(excess / distance, -sign, active, k)
        if step == np.inf:
            return -1
        value += sign * step
        if blocking < 0:
            _append(atom, sign, value, distance, active, k)
            return k + 1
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
def _strongest(correlations: Floats, one_sided: bool) -> int:
    """Floats order as their bits do. With the atom in the lowest bits, one vectorised maximum finds it."""
    bits = correlations.view(np.int64)
    mask = ~_ATOM_BITS if one_sided else _MAGNITUDE_BITS - _ATOM_BITS
    best = -_MAGNITUDE_BITS
    for atom in range(len(bits)):
        best = max(best, (bits[atom] & mask) | (_ATOM_BITS - atom))
    return _ATOM_BITS - (best & _ATOM_BITS)


@_inner
def _drift_and_noise(gram: Floats, c: Floats, lam: float, active: Active, k: int) -> tuple[float, float]:
    """How far the active correlations are from ±λ, and how far rounding alone would put them."""
    drift, size = 0.0, lam
    for i in range(k):
        atom = uintp(active.atoms[i])
        drift = max(drift, abs(c[atom] - lam * active.signs[i]))
        size += abs(active.values[i]) * gram[atom, atom]
    return drift, _ROUNDING * size


@_inner
def _descend(gram: Floats, b: Floats, c: Floats, lam: float, one_sided: bool, active: Active, k: int) -> int:
    """From any active set to the optimum, for b = Aᵀy. Returns the new k. `c` is room for correlations."""
    settling = False
    for _ in range(_MOST_STEPS_AN_ATOM * len(active.factor)):
        _correlate(gram, b, c, active, k)
        drift, noise = _drift_and_noise(gram, c, lam, active, k)
        settling = drift > 100 * noise and not settling
        if settling:
            k = _settle(c, lam, active, k)
            continue
        atom = _strongest(c, one_sided)
        if (c[atom] if one_sided else abs(c[atom])) <= lam + noise + 2 * drift:
            return k
        grown = _enter(gram, atom, c[atom], lam, active, k)
        if grown < 0:
            return k
        k = grown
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
        code[active.atoms[i]] = active.values[i]
        for j in range(i + 1):
            active.factor[i, j] = 0.0


_MATRIX = types.Array(types.float64, 2, "C", readonly=True)


@kernel(types.void(_MATRIX, _MATRIX, types.float64, types.boolean, types.intp, types.float64[:, ::1]))
def solve(gram: Floats, B: Floats, lam: float, one_sided: bool, rank: int, codes: Floats) -> None:
    """Improve `codes` (n_cases, n_atoms) in place, to the optimum. Zeros are a good start.

    The rows of `B` are Aᵀy, and `rank` is a bound on that of the Gram matrix.
    """
    vectors, c = np.empty((4, rank)), np.empty(len(gram))
    factor = np.zeros((rank + 3, rank))
    active = Active(np.empty(rank, np.intp), vectors[0], vectors[1], factor, vectors[2], vectors[3])
    for case in range(len(B)):
        k = _take(codes[case], gram, active)
        _give(codes[case], active, _descend(gram, B[case], c, lam, one_sided, active, k))
