"""Exact lasso codes for a batch of cases, from the Gram matrix or, where that is too large, without it."""

import numpy as np

from classlab.contract import Floats, Integers, check_sizes

_SHORTLIST = 64
_MOST_ROUNDS = 1000


def codes_from_gram(gram: Floats, B: Floats, lam: float, one_sided: bool, rank: int) -> Floats:
    """(n_cases, n_atoms): the x that minimise ½‖y − Ax‖² + λ‖x‖₁, or those with x ≥ 0 if `one_sided`.

    The rows of `B` are Aᵀy, and `rank` is a bound on that of `gram`.
    """
    return _improved(np.zeros(B.shape), gram, B, lam, one_sided, rank)


def codes_from_atoms(atoms: Floats, Y: Floats, lam: float, one_sided: bool) -> Floats:
    """The same codes, for the rows of `Y`, in memory that grows only linearly with the atoms.

    Each round, one matrix product finds the atoms that each case would gain most from. The case is then
    solved on those and its active ones alone. A round that changes nothing proves the optimum.
    """
    codes, residuals = np.zeros((len(Y), len(atoms))), Y.copy()
    pending = dict.fromkeys(range(len(Y)), np.empty(0, dtype=np.intp))
    for _ in range(_MOST_ROUNDS):
        correlations = residuals[list(pending)] @ atoms.T
        for (case, support), pulls in zip(list(pending.items()), correlations, strict=True):
            listed = _shortlist(pulls if one_sided else np.abs(pulls), support, lam)
            A, start = atoms.take(listed, axis=0), codes[case, listed]
            [code] = _improved(start[None].copy(), A @ A.T, (A @ Y[case])[None], lam, one_sided, min(A.shape))
            codes[case, listed], residuals[case], pending[case] = code, Y[case] - code @ A, listed[code != 0]
            if (code == start).all():
                del pending[case]
        if not pending:
            return codes
    raise ArithmeticError("The lasso did not converge. Scale the features first, or raise lam.")


def _shortlist(pulls: Floats, support: Integers, lam: float) -> Integers:
    """The active atoms, the strongest of those that violate pull ≤ λ or nearly do, and at least one."""
    pulls[support] = -np.inf
    [near] = (pulls >= min(0.9 * lam, pulls.max())).nonzero()
    if len(near) > _SHORTLIST:
        near = near[pulls[near].argpartition(-_SHORTLIST)[-_SHORTLIST:]]
    return np.sort(np.concatenate([support, near]))


def _improved(codes: Floats, gram: Floats, B: Floats, lam: float, one_sided: bool, rank: int) -> Floats:
    from classlab_representation.active_set import solve

    check_sizes("aa,na", gram, B)
    solve(np.ascontiguousarray(gram), np.ascontiguousarray(B), lam, one_sided, rank, codes)
    return codes
