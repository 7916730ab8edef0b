"""Probabilistic collaborative representation.

With D the block diagonal of G = AᵀA that the classes mark out, Σᵢ‖Ax − Aᵢxᵢ‖² = xᵀ((K − 2)G + D)x. So the
code solves (cG + E)x = Aᵀy, where c = 1 + w(K − 2)/K and E = (w/K)D + λI.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Floats, Interval, Shape
from classlab_representation.crc import AtomSpaceCoder
from classlab_representation.dictionary import Cases, Dictionary
from classlab_representation.family import Coder
from classlab_representation.ridge import ClassRidge, Ridge, RidgeRepresentation


@dataclass(frozen=True, eq=False)
class WoodburyCoder:
    """x = E⁻¹Aᵀ(I + cAE⁻¹Aᵀ)⁻¹y, which inverts nothing larger than a class or the features."""

    projections: Floats
    """(n_lams, n_atoms, n_features)."""

    def __call__(self, cases: Cases) -> Floats:
        return self.projections @ cases.X.T


class ProCRC(RidgeRepresentation):
    """Probabilistic CRC: a collaborative code that each class alone should also explain.

    With the training cases of K classes as the columns of A, the code x of a case y minimises
    ‖y − Ax‖² + λ‖x‖² + (w/K) Σᵢ‖Ax − Aᵢxᵢ‖². The case goes to the class i with the smallest ‖Ax − Aᵢxᵢ‖.

    lam: λ.
    weight: w. At 0 the code is CRC's.
    kernel: `linear`, `rbf` for exp(−γ‖u − v‖²), or `poly` for (γ u·v + 1)^degree.
    gamma: γ; `scale` is one over the mean squared distance between training cases.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **RidgeRepresentation._parameter_constraints,
        "weight": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        lam: float = 0.01,
        weight: float = 0.1,
        kernel: str = "linear",
        gamma: float | str = "scale",
        degree: int = 2,
    ) -> None:
        super().__init__(lam, kernel, gamma, degree)
        self.weight = weight

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {**super().tuning_grid(shape), "weight": (10.0, 1.0, 0.1, 0.01, 0.001)}

    def _weights(self) -> tuple[float, float]:
        """Of G and of D. With one class, the penalty is zero."""
        n_classes = len(self.classes_)
        within = self.weight / n_classes if n_classes > 1 else 0.0
        return 1 + within * (n_classes - 2), within

    def _coder(self, dictionary: Dictionary, lams: Floats) -> Coder:
        overall, within = self._weights()
        atoms = dictionary.atoms
        if dictionary.is_tall:
            spread = ClassRidge.of(dictionary, within, lams).solve(atoms)
            inner = Ridge.of(overall * atoms.T @ spread, np.ones(1))
            return WoodburyCoder(spread @ inner.solve(np.eye(atoms.shape[1]))[0])
        system = dictionary.gram()
        for members in dictionary.class_slices():
            system[members, members] *= 1 + within / overall
        system *= overall
        return AtomSpaceCoder.of(system, lams)

    def _squared_misfits(self, codes: Floats, cases: Cases) -> Floats:
        # The equation that the code solves gives (Ax)·Aᵢxᵢ with no product by G.
        dictionary, (overall, within) = self.dictionary_, self._weights()
        energies = dictionary.class_energies(codes)
        shares = dictionary.class_products(codes, cases.correlations) - within * energies
        shares -= self.lams_[:, None, None] * dictionary.class_products(codes, codes)
        squares: Floats = (shares.sum(axis=1, keepdims=True) - 2 * shares) / overall + energies
        return squares
