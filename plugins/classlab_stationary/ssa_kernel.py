"""A kernel classifier on KL divergences between several Gaussian descriptions of each series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from classlab.contract import Classifier, Facts, Floats, Gaussians, Integers, Interval, Series, Shape, take
from classlab_stationary.kernel_ridge import alignment, ridge_weights
from classlab_stationary.kl import Inverted, invert, kl_matrix
from classlab_stationary.moments import KERNELS, moments, typical_variances, widen
from classlab_stationary.ssa import COUNT, SSA, checked_count, share_of
from classlab_stationary.subspace import project, slices_needed

_LAMS = (1.0, 0.3, 0.1, 0.03, 0.01)
_POSITIVE = Interval(Real, 1e-9, None, closed="left")
_BLOCK = 1000


def step_pairs(X: Any) -> Series:
    """Each time step stacked on the one before it. A series of one step is paired with itself."""
    if isinstance(X, list):
        return [np.asarray(step_pairs(case)) for case in X]
    n_pairs = max(X.shape[-1] - 1, 1)
    return np.concatenate([X[..., -n_pairs:], X[..., :n_pairs]], axis=-2)


def describe(
    X: Series, projections: Mapping[str, Floats], centre: Floats, n_phases: int
) -> dict[str, list[Gaussians]]:
    """For each aspect, the Gaussians that describe the series: one a series, or one a series and phase."""
    whole, phases = moments(X), moments(X, n_phases)
    return {name: [project(whole, B, centre)] for name, B in projections.items()} | {
        "phases": [phases[np.arange(phase, len(phases), n_phases)] for phase in range(n_phases)],
        "dynamics": [moments(step_pairs(X))],
    }


@dataclass(frozen=True)
class Aspect:
    """One description of the reference series, with the ridges that keep its Gaussians invertible."""

    references: list[Inverted]
    ridges: list[Floats]

    @classmethod
    def of(cls, parts: list[Gaussians], ridge: float) -> Self:
        """Take over the references' Gaussians."""
        ridges = [ridge * typical_variances(part) for part in parts]
        return cls([invert(widen(*pair)) for pair in zip(parts, ridges, strict=True)], ridges)

    def distances(self, parts: list[Gaussians] | None = None) -> Floats:
        """Σ log(1 + symmetric KL / dimension) over the parts, to each reference; by default, among them.

        KL grows with the ratio of two variances: the logarithm keeps violent series from setting the scale.
        """
        total: Any = 0
        for index, (references, ridge) in enumerate(zip(self.references, self.ridges, strict=True)):
            if parts is None:
                matrix = kl_matrix(references, None, symmetric=True)
            else:
                matrix = kl_matrix(invert(widen(parts[index], ridge)), references, symmetric=True)
            matrix /= len(ridge)
            total += np.log1p(matrix, out=matrix)
        return np.asarray(total)


class SSAKernel(Classifier):
    """Kernel ridge on KL divergences in the stationary sources, the other sources, phases and dynamics.

    Each of these four aspects is weighted by how well it fits the training labels.

    n_stationary: how many sources count as stationary; by default half.
    n_phases: the number of equal parts of a series that are compared one to one.
    ridge: added to each Gaussian's variances, as a share of the median ones.
    gamma: the kernel is exp(−gamma · distance), where the mean distance in training is 1.
    lam: the regression's penalty; by default chosen by leave-one-out in the training data.
    max_references: past this many training series, the rest are compared only with an even sample.
    """

    facts = Facts(takes="series", kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_stationary": [COUNT, None],
        "n_phases": [COUNT],
        "ridge": [_POSITIVE],
        "gamma": [_POSITIVE],
        "lam": [_POSITIVE, None],
        "max_references": [COUNT],
    }

    def __init__(
        self,
        n_stationary: int | None = None,
        n_phases: int = 3,
        ridge: float = 0.5,
        gamma: float = 0.5,
        lam: float | None = None,
        max_references: int = 1000,
    ) -> None:
        self.n_stationary = n_stationary
        self.n_phases = n_phases
        self.ridge = ridge
        self.gamma = gamma
        self.lam = lam
        self.max_references = max_references

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        return {
            "n_stationary": SSA().tuning_grid(shape)["n_stationary"],
            "n_phases": (2, 3, 5, 8),
            "ridge": (2.0, 0.5, 0.1),
            "gamma": (0.25, 0.5, 1.0, 2.0),
            "lam": _LAMS,
        }

    def refusal(self, shape: Shape) -> str | None:
        return SSA(self.n_stationary).refusal(shape)

    def memory(self, shape: Shape) -> int:
        n_references = min(shape.n_cases, self.max_references)
        gaussians = 6 * n_references * (self.n_phases + 5) * shape.n_channels**2
        return 8 * (gaussians + n_references * (4 * shape.n_cases + 8 * n_references))

    def diagnostics(self) -> Mapping[str, float]:
        return {f"weight_{name}": weight for name, weight in self.weights_.items()}

    def _fit(self, X: Series, y: Integers) -> None:
        self._separate(X)
        chosen, rest = _even_sample(y, self.max_references)
        indicators = np.eye(len(self.classes_))[y]
        self.intercept_ = indicators.mean(axis=0)
        targets = (indicators - self.intercept_)[np.concatenate([chosen, rest])]
        among = self._weigh_aspects(take(X, chosen), targets[: len(chosen)])
        lams = _LAMS if self.lam is None else [self.lam]
        self.dual_coef_, self.lam_ = ridge_weights(among, self._kernel(X, rest), targets, lams)

    def _separate(self, X: Series) -> None:
        n_channels = len(X[0])
        ssa = SSA(n_channels, n_slices=slices_needed(len(X), n_channels // 2), ridge=0.01).fit(X)
        B = ssa.components_[ssa.components_.any(axis=1)]
        d = (
            share_of(len(B), 1 / 2)
            if self.n_stationary is None
            else checked_count(self.n_stationary, n_channels)
        )
        halves = {"stationary": B[:d], "non_stationary": B[d:]}
        self.projections_ = {name: rows for name, rows in halves.items() if len(rows)}
        self.mean_ = ssa.mean_

    def _weigh_aspects(self, X: Series, targets: Floats) -> Floats:
        """Learn the aspects' scales and weights. Returns the kernel among the references `X`."""
        described = describe(X, self.projections_, self.mean_, self.n_phases)
        self.aspects_ = {name: Aspect.of(parts, self.ridge) for name, parts in described.items()}
        distances = {name: aspect.distances() for name, aspect in self.aspects_.items()}
        # The floor keeps an aspect in which all series are alike from magnifying its rounding errors.
        rates = {name: self.gamma / max(matrix.mean(), 1e-6) for name, matrix in distances.items()}
        fits = {
            name: max(alignment(np.exp(-rates[name] * distances[name]), targets), 1e-9) ** 2 for name in rates
        }
        self.weights_ = {name: fit / sum(fits.values()) for name, fit in fits.items()}
        self.rates_ = {name: rate * self.weights_[name] for name, rate in rates.items()}
        return self._combine(distances)

    def _combine(self, distances: Mapping[str, Floats]) -> Floats:
        kernel: Floats = np.exp(sum(-rate * distances[name] for name, rate in self.rates_.items()))
        return kernel

    def _kernel(self, X: Series, rows: Integers) -> Floats:
        """(n_rows, n_references)."""
        kernel = np.empty((len(rows), len(self.aspects_["dynamics"].references[0])))
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            described = describe(take(X, rows[block]), self.projections_, self.mean_, self.n_phases)
            kernel[block] = self._combine(
                {name: self.aspects_[name].distances(parts) for name, parts in described.items()}
            )
        return kernel

    def _class_scores(self, X: Series) -> Floats:
        scores: Floats = self._kernel(X, np.arange(len(X))) @ self.dual_coef_ + self.intercept_
        return scores


def _even_sample(y: Integers, size: int) -> tuple[Integers, Integers]:
    """About `size` rows, evenly spread through each class and missing none; and the other rows."""
    order = np.argsort(y, kind="stable")
    chosen = np.zeros(len(y), dtype=bool)
    chosen[order[np.arange(min(size, len(y))) * len(y) // min(size, len(y))]] = True
    chosen[np.unique(y, return_index=True)[1]] = True
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)
