"""The space in which cases are represented, known by its inner product."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from classlab.contract import Floats, squared_lengths


def _extended(X: Floats, second_last: Floats | float, last: Floats | float) -> Floats:
    extended = np.empty((*X.shape[:-1], X.shape[-1] + 2))
    extended[..., :-2], extended[..., -2], extended[..., -1] = X, second_last, last
    return extended


@dataclass(frozen=True, eq=False)
class Kernel:
    """`linear`: u·v. `rbf`: exp(−γ‖u − v‖²). `poly`: (γ u·v + 1)^degree."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 1
    centre: Floats | float = 0.0
    """Distances are taken about the training mean, where their terms cancel least."""

    @classmethod
    def fitted(cls, X: Floats, name: str, gamma: float | str, degree: int) -> Self:
        """`gamma="scale"` stands for one over the mean squared distance between two rows of `X`."""
        if name == "linear":
            return cls()
        centre = X.mean(axis=0)
        if isinstance(gamma, str):
            gamma = 1 / (2 * float(squared_lengths(X - centre).mean()) or 1.0)
        return cls(name, gamma, degree, centre)

    @property
    def is_linear(self) -> bool:
        return self.name == "linear"

    def __call__(self, U: Floats, V: Floats) -> Floats:
        """(..., n_u, n_v), from rows (..., n_u, d) and (..., n_v, d)."""
        if self.is_linear:
            return U @ V.mT
        if self.name == "poly":
            return (self.gamma * U @ V.mT + 1) ** self.degree
        U, V = U - self.centre, V - self.centre
        if U.shape[-1] < V.shape[-2]:  # Two more features are then cheaper than two passes over the result.
            exponents = (self.gamma * _extended(2 * U, -squared_lengths(U), -1.0)) @ _extended(
                V, 1.0, squared_lengths(V)
            ).mT
        else:
            exponents = (2 * self.gamma * U) @ V.mT
            exponents -= self.gamma * squared_lengths(U)[..., :, None]
            exponents -= self.gamma * squared_lengths(V)[..., None, :]
        return np.exp(exponents, out=exponents)

    def diagonal(self, X: Floats) -> Floats:
        """k(x, x) for each row."""
        if self.name == "rbf":
            return np.ones(len(X))
        return squared_lengths(X) if self.is_linear else (self.gamma * squared_lengths(X) + 1) ** self.degree
