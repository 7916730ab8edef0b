"""Non-negative representation."""

from numbers import Real
from typing import Any, ClassVar

from classlab.contract import Interval
from classlab_representation.src import SRC


class NRC(SRC):
    """Non-negative representation: code a case by least squares, with no negative coefficient.

    With the training cases as the columns of A, the code x ≥ 0 of a case y minimises ½‖y − Ax‖² + λ‖x‖₁.
    The case goes to the class i with the smallest ‖y − Aᵢxᵢ‖.

    lam: λ. The original NRC has none; a larger one gives sparser codes.
    kernel: `linear`, `rbf` for exp(−γ‖u − v‖²), or `poly` for (γ u·v + 1)^degree.
    gamma: γ; `scale` is one over the mean squared distance between training cases.
    """

    _lams = (0.1, 0.01, 0.0)
    _one_sided = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **SRC._parameter_constraints,
        "lam": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self, lam: float = 0.0, kernel: str = "linear", gamma: float | str = "scale", degree: int = 2
    ) -> None:
        super().__init__(lam, kernel, gamma, degree)
