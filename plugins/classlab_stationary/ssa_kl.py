"""The SSA-KL classifier of Zhou and Yu (2016): a stationary subspace and a Gaussian for each class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from classlab.contract import (
    Classifier,
    Facts,
    Floats,
    Gaussians,
    Integers,
    Series,
    Shape,
    UserError,
    check_sizes,
    take,
)
from classlab_stationary.moments import KERNELS, lengths_of, moments, pooled, widen
from classlab_stationary.ssa import COUNT, StationarySources, checked_count
from classlab_stationary.subspace import whitener


@dataclass(frozen=True)
class ClassSources:
    """A class's stationary sources B(x − mean), scaled so that its training data are N(0, I) in them."""

    B: Floats
    mean: Floats


def misfits(gaussians: Gaussians, classes: Sequence[ClassSources]) -> Floats:
    """(n_classes, n_cases): KL(case ‖ class) in the class's d sources, over the d(d + 3)/2 parameters there.

    For a series from the class itself, the divergence grows in step with that number (Wilks), so the
    division puts classes with different d on one scale. It changes no decision where d is shared.
    """
    from classlab_stationary.kl_kernels import divergences_from_standard

    counts = np.array([0, *(len(sources.B) for sources in classes)])
    rows, centres = np.concatenate([s.B for s in classes]), np.array([s.mean for s in classes])
    check_sizes("nd,rd,kd", gaussians.means, rows, centres)
    divergences = divergences_from_standard(
        gaussians.means, gaussians.covariances, rows, counts.cumsum(), centres
    )
    d = counts[1:, None]
    divergences /= d * (d + 3) / 2
    return divergences


class SSAKL(StationarySources, Classifier):
    """Give each class its own stationary sources, and pick the class nearest in KL divergence there.

    n_stationary: one number for all classes (by default two thirds of the channels), a list with one per
        class in the order of the sorted labels, or a mapping from each label to its number.
    solver, n_slices, ridge, restarts: as in ssa.
    """

    facts = Facts(takes="series", path=("n_stationary",), kernels=KERNELS)
    _parameter_constraints: ClassVar[dict[str, Any]] = StationarySources._parameter_constraints | {
        "n_stationary": [COUNT, "array-like", Mapping, None]
    }

    def _check_counts(self, shape: Shape) -> None:
        given = self.n_stationary
        if isinstance(given, Mapping):  # Its labels can be checked only against the data's.
            _counts(list(given.values()), range(len(given)), shape.n_channels)
        else:
            _counts(given, range(shape.n_classes), shape.n_channels)

    def _fit(self, X: Series, y: Integers) -> None:
        counts = _counts(self.n_stationary, self.classes_, len(X[0]))
        [self.sources_] = self._learn(X, y, [counts])

    def _class_scores(self, X: Series) -> Floats:
        return -misfits(widen(moments(X), self.ridge_), self.sources_).T

    def _path_scores(
        self, X: Series, y: Integers, X_new: Series, settings: Sequence[Mapping[str, Any]]
    ) -> Floats:
        plans = [
            _counts(s.get("n_stationary", self.n_stationary), self.classes_, len(X[0])) for s in settings
        ]
        found = self._learn(X, y, plans)
        gaussians = widen(moments(X_new), self.ridge_)
        return -np.array([misfits(gaussians, classes) for classes in found]).mT

    def _learn(self, X: Series, y: Integers, plans: list[list[int]]) -> list[list[ClassSources]]:
        """For each plan, which holds a count per class, the classes' sources."""
        whole, directions = self._survey(X)
        lengths, found = lengths_of(X), []
        for code, counts in enumerate(zip(*plans, strict=True)):
            rows = np.flatnonzero(y == code)
            members = whole[rows]
            mean, within, between = pooled(members, lengths[rows] / lengths[rows].sum())
            projections = self._projections(take(X, rows), members, directions, counts)
            found.append(
                {
                    d: ClassSources(whitener(B @ (within + between) @ B.T) @ B, mean)
                    for d, B in projections.items()
                }
            )
        return [[by_count[d] for by_count, d in zip(found, plan, strict=True)] for plan in plans]


def _counts(given: Any, classes: Iterable[Any], n_channels: int) -> list[int]:
    labels = [str(label) for label in classes]
    if isinstance(given, Mapping):
        by_label = {str(label): count for label, count in given.items()}
        if missing := [label for label in labels if label not in by_label]:
            raise UserError(f"n_stationary has no number for the class {missing[0]!r}: add one.")
        given = [by_label[label] for label in labels]
    elif not np.iterable(given):
        given = [given] * len(labels)
    if len(given) != len(labels):
        raise UserError(
            f"n_stationary lists {len(given)} numbers, but the training data have {len(labels)} classes. "
            "Give one per class, or a mapping from each label to its number."
        )
    return [checked_count(count, n_channels) for count in given]
