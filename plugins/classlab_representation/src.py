"""Sparse representation."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from classlab.contract import Facts, Floats, Shape
from classlab_representation.dictionary import Cases, Dictionary
from classlab_representation.family import Coder, Representation, decades
from classlab_representation.lasso import codes_from_atoms, codes_from_gram

# With more atoms than this, shortlists are faster than the whole Gram matrix, as well as smaller.
_MOST_GRAM_ATOMS = 2500


@dataclass(frozen=True, eq=False)
class LassoCoder:
    """Solves afresh for each λ: where several codes are optimal, a warm start would pick another."""

    lams: Floats
    one_sided: bool
    gram: Floats | None

    def __call__(self, cases: Cases) -> Floats:
        codes = [self._codes(cases, lam)[None] for lam in self.lams]
        return (codes[0] if len(codes) == 1 else np.concatenate(codes)).mT

    def _codes(self, cases: Cases, lam: float) -> Floats:
        atoms = cases.dictionary.atoms
        if self.gram is None:
            return codes_from_atoms(atoms, cases.X, lam, self.one_sided)
        rank = atoms.shape[1] if cases.dictionary.is_tall else len(atoms)
        return codes_from_gram(self.gram, cases.correlations.T, lam, self.one_sided, rank)


class SRC(Representation):
    """Sparse representation: code a case by the lasso on all training cases.

    With the training cases as the columns of A, the code x of a case y minimises ½‖y − Ax‖² + λ‖x‖₁. The
    case goes to the class i with the smallest ‖y − Aᵢxᵢ‖.

    lam: λ. For cases of unit length, every code is zero from λ = 1 on.
    kernel: `linear`, `rbf` for exp(−γ‖u − v‖²), or `poly` for (γ u·v + 1)^degree.
    gamma: γ; `scale` is one over the mean squared distance between training cases.
    """

    facts = Facts(path=("lam",), kernels=("classlab_representation.active_set",))
    _lams = decades(-1, -4)
    _one_sided: ClassVar[bool] = False

    def __init__(
        self, lam: float = 0.001, kernel: str = "linear", gamma: float | str = "scale", degree: int = 2
    ) -> None:
        super().__init__(lam, kernel, gamma, degree)

    def memory(self, shape: Shape) -> int:
        return 0 if self.kernel == "linear" else (2 * 8 + 4) * shape.n_cases**2

    def _coder(self, dictionary: Dictionary, lams: Floats) -> Coder:
        n_atoms, n_features = dictionary.atoms.shape
        is_large = dictionary.is_tall and n_atoms > max(_MOST_GRAM_ATOMS, 4 * n_features)
        return LassoCoder(lams, self._one_sided, None if is_large else dictionary.gram())
