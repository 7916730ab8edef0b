"""Linear regression classification."""

from dataclasses import dataclass

from classlab.contract import Floats
from classlab_representation.dictionary import Cases, Dictionary
from classlab_representation.family import Coder, decades
from classlab_representation.ridge import ClassRidge, RidgeRepresentation


@dataclass(frozen=True, eq=False)
class ClassCoder:
    """xᵢ = (AᵢᵀAᵢ + λI)⁻¹Aᵢᵀy."""

    ridge: ClassRidge

    def __call__(self, cases: Cases) -> Floats:
        return self.ridge.solve(cases.correlations)


class LRC(RidgeRepresentation):
    """Linear regression classification: code a case by ridge regression on each class alone.

    With class i's training cases as the columns of Aᵢ, the code xᵢ of a case y minimises
    ‖y − Aᵢxᵢ‖² + λ‖xᵢ‖². The case goes to the class with the smallest ‖y − Aᵢxᵢ‖.

    lam: λ. Without it, every class whose cases span the features would have the residual 0.
    kernel: `linear`, `rbf` for exp(−γ‖u − v‖²), or `poly` for (γ u·v + 1)^degree.
    gamma: γ; `scale` is one over the mean squared distance between training cases.
    """

    _lams = decades(1, -5)

    def _coder(self, dictionary: Dictionary, lams: Floats) -> Coder:
        return ClassCoder(ClassRidge.of(dictionary, 1.0, lams))
