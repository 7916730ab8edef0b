"""The step that keeps the stationary sources of series, and what the SSA classifiers share with it."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from classlab.contract import (
    Component,
    Facts,
    Floats,
    Gaussians,
    Interval,
    Series,
    Shape,
    StrOptions,
    Transformer,
    UserError,
)
from classlab_stationary.moments import (
    KERNELS,
    RIDGE_GRID,
    lengths_of,
    moments,
    pooled,
    slice_spans,
    typical_variances,
    widen,
)
from classlab_stationary.subspace import Epochs, analytic, live_directions, optimised, slices_needed, sources

COUNT = Interval(Integral, 1, None, closed="left")


class StationarySources(Component):
    """The parameters of SSA, and the projection that they lead to."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_stationary": [COUNT, None],
        "solver": [StrOptions({"analytic", "optimised"})],
        "n_slices": [COUNT, None],
        "ridge": [Interval(Real, 1e-9, None, closed="left")],
        "restarts": [Interval(Integral, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_stationary: Any = None,
        solver: str = "analytic",
        n_slices: int | None = None,
        ridge: float = 0.01,
        restarts: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.n_stationary = n_stationary
        self.solver = solver
        self.n_slices = n_slices
        self.ridge = ridge
        self.restarts = restarts
        self.random_state = random_state

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        counts = {share_of(shape.n_channels, sixths / 6) for sixths in range(2, 6)}
        # A tie goes to more sources: dropping a useful one costs more than keeping a useless one.
        return {
            "n_stationary": sorted(counts, reverse=True),
            "solver": ("analytic", "optimised"),
            "ridge": RIDGE_GRID,
        }

    def refusal(self, shape: Shape) -> str | None:
        try:
            self._check_counts(shape)
        except UserError as error:
            return str(error)
        return None

    def _check_counts(self, shape: Shape) -> None:
        checked_count(self.n_stationary, shape.n_channels)

    def memory(self, shape: Shape) -> int:
        return 32 * shape.n_cases * (self.n_slices or 1) * shape.n_channels**2

    def _survey(self, X: Series) -> tuple[Gaussians, Floats]:
        """Learn the ridge. Returns the series' Gaussians, and the directions in which they vary."""
        gaussians, lengths = moments(X), lengths_of(X)
        self.ridge_ = self.ridge * typical_variances(gaussians)
        _, within, between = pooled(gaussians, lengths / lengths.sum())
        return widen(gaussians, self.ridge_), live_directions(within + between)

    def _projections(
        self, X: Series, whole: Gaussians, directions: Floats, counts: Iterable[int]
    ) -> dict[int, Floats]:
        """For each count d, the projection of `X` on its d most stationary sources, or on all it has."""

        lengths, solved, projections = lengths_of(X), {}, {}
        for d in set(counts):
            n_drifting = max(len(directions) - d, 0)
            n_slices = self.n_slices or slices_needed(len(X), n_drifting)
            if n_slices not in solved:
                if n_slices == 1:
                    epochs = Epochs.of(whole, lengths, directions)
                else:
                    slices = widen(moments(X, n_slices), self.ridge_)
                    epochs = Epochs.of(slices, slice_spans(lengths, n_slices)[1].ravel(), directions)
                solved[n_slices] = epochs, analytic(epochs)
            epochs, rotation = solved[n_slices]
            B = rotation[:d]
            if self.solver == "optimised" and n_drifting:
                B = optimised(epochs, B, self.restarts, check_random_state(self.random_state))
            projections[d] = B @ epochs.whitening
        return projections


def share_of(n_channels: int, share: float) -> int:
    """That share of the channels, rounded: at least one, and where possible not all."""
    return max(min(round(n_channels * share), n_channels - 1), 1)


def checked_count(count: object, n_channels: int) -> int:
    """A number of stationary sources. None stands for two thirds of the channels."""
    if count is None:
        return share_of(n_channels, 2 / 3)
    if not isinstance(count, int | np.integer) or not 1 <= count <= n_channels:
        raise UserError(
            f"n_stationary is {count!r}, but must be a whole number from 1 to {n_channels}, "
            "the number of channels. Change it, or set it to tune."
        )
    return int(count)


class SSA(StationarySources, Transformer):
    """Project series on the sources whose mean and covariance change least between epochs.

    n_stationary: how many sources to keep; by default two thirds of the channels.
    solver: analytic solves an eigenproblem; optimised goes on from there to the likelihood's optimum.
    n_slices: epochs per series; by default 1, or as many as rule out spurious stationary directions.
    ridge: added to each epoch's variances, as a share of each channel's median variance.
    restarts: random starts of the optimised solver, beside the analytic one.
    """

    facts = Facts(takes="series", gives="series", supervised=False, kernels=KERNELS)

    def _fit(self, X: Series, y: Any) -> None:
        d = checked_count(self.n_stationary, len(X[0]))
        whole, directions = self._survey(X)
        B = self._projections(X, whole, directions, [d])[d]
        self.components_ = np.eye(d, len(B)) @ B  # Rows of zeros stand for the sources that the data lack.
        self.mean_ = np.einsum("ni->i", whole.means) / len(X)

    def _transform(self, X: Series) -> Series:
        return sources(X, self.components_, self.mean_)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [f"source{number + 1}" for number in range(len(self.components_))]
