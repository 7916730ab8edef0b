"""Collaborative representation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from classlab.contract import Floats, Shape, StrOptions
from classlab_representation.dictionary import Cases, Dictionary
from classlab_representation.family import Coder
from classlab_representation.ridge import Cholesky, Ridge, RidgeRepresentation

# A class with no share in a code gets a huge misfit that single precision can still hold.
_LEAST_SHARE = 1e-50
# Inverting a larger Cholesky factor costs more than its faster solves repay.
_MOST_INVERTED = 200


@dataclass(frozen=True, eq=False)
class AtomSpaceCoder:
    """x = (G + λI)⁻¹Aᵀy."""

    ridge: Ridge | Cholesky

    @classmethod
    def of(cls, system: Floats, lams: Floats) -> Self:
        """Spends `system`, which is G or what stands in for it."""
        is_large = len(lams) == 1 and len(system) > _MOST_INVERTED
        return cls(Cholesky.of(system, lams[0]) if is_large else Ridge.of(system, lams))

    def __call__(self, cases: Cases) -> Floats:
        return self.ridge.solve(cases.correlations)


@dataclass(frozen=True, eq=False)
class FeatureSpaceCoder:
    """x = Aᵀ(AAᵀ + λI)⁻¹y."""

    ridge: Ridge

    def __call__(self, cases: Cases) -> Floats:
        return cases.dictionary.atoms @ self.ridge.solve(cases.X.T)


class CRC(RidgeRepresentation):
    """Collaborative representation: code a case by ridge regression on all training cases.

    With the training cases as the columns of A, the code x of a case y minimises ‖y − Ax‖² + λ‖x‖². The
    case goes to the class i with the smallest residual.

    lam: λ.
    residual: `normalized` is ‖y − Aᵢxᵢ‖ / ‖xᵢ‖, as in the original CRC; `plain` is ‖y − Aᵢxᵢ‖.
    kernel: `linear`, `rbf` for exp(−γ‖u − v‖²), or `poly` for (γ u·v + 1)^degree.
    gamma: γ; `scale` is one over the mean squared distance between training cases.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **RidgeRepresentation._parameter_constraints,
        "residual": [StrOptions({"normalized", "plain"})],
    }

    def __init__(
        self,
        lam: float = 0.01,
        residual: str = "normalized",
        kernel: str = "linear",
        gamma: float | str = "scale",
        degree: int = 2,
    ) -> None:
        super().__init__(lam, kernel, gamma, degree)
        self.residual = residual

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {**super().tuning_grid(shape), "residual": ("normalized", "plain")}

    def _coder(self, dictionary: Dictionary, lams: Floats) -> Coder:
        if dictionary.is_tall:
            return FeatureSpaceCoder(Ridge.of(dictionary.atoms.T @ dictionary.atoms, lams))
        return AtomSpaceCoder.of(dictionary.gram(), lams)

    def _squared_misfits(self, codes: Floats, cases: Cases) -> Floats:
        squares = super()._squared_misfits(codes, cases)
        if self.residual == "plain":
            return squares
        return squares / np.maximum(self.dictionary_.class_products(codes, codes), _LEAST_SHARE)
