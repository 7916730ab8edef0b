"""The SSA-KL classifier of Zhou and Yu (2016): a stationary subspace and a Gaussian for each class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from classlab.contract import Classifier, Facts, Floats, Gaussians, Integers, Series, Shape, UserError, take
from classlab_stationary.kl import invert
from classlab_stationary.moments import KERNELS, lengths_of, moments, pooled, widen
from classlab_stationary.ssa import COUNT, StationarySources, checked_count
from classlab_stationary.subspace import project, whitener


@dataclass(frozen=True)
class ClassSources:
    """A class's stationary sources B(x − mean), scaled so that its training data are N(0, I) in them."""

    B: Floats
    mean: Floats

    def misfit(self, gaussians: Gaussians) -> Floats:
        """KL(case ‖ class) in these sources, over the d(d + 3)/2 parameters of a d-dimensional Gaussian.

        For a series from the class itself, the divergence grows in step with that number (Wilks), so the
        division puts classes with different d on one scale. It changes no decision where d is shared.
        """
        d = len(self.B)
        cases = invert(project(gaussians, self.B, self.mean))
        squares = np.einsum("nii->n", cases.covariances) + np.einsum("ni,ni->n", cases.means, cases.means)
        misfits: Floats = (squares - d - cases.log_dets) / (d * (d + 3))
        return misfits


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
        self.sources_ = [found[d] for found, d in zip(self._learn(X, y, [counts]), counts, strict=True)]

    def _class_scores(self, X: Series) -> Floats:
        gaussians = widen(moments(X), self.ridge_)
        return -np.column_stack([sources.misfit(gaussians) for sources in self.sources_])

    def _path_scores(
        self, X: Series, y: Integers, X_new: Series, settings: Sequence[Mapping[str, Any]]
    ) -> Floats:
        plans = [
            _counts(s.get("n_stationary", self.n_stationary), self.classes_, len(X[0])) for s in settings
        ]
        found = self._learn(X, y, plans)
        gaussians = widen(moments(X_new), self.ridge_)
        misfits = [{d: sources.misfit(gaussians) for d, sources in by_count.items()} for by_count in found]
        return -np.array([[misfits[code][d] for code, d in enumerate(plan)] for plan in plans]).mT

    def _learn(self, X: Series, y: Integers, plans: list[list[int]]) -> list[dict[int, ClassSources]]:
        """For each class, its sources at each count that a plan gives it."""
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
        return found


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
