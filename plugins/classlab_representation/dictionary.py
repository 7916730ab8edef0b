"""The training cases as atoms, and what each class's atoms contribute to a code.

A set of codes is (n_lams, n_atoms, n_cases): one column for each case and each value of λ.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Self

import numpy as np

from classlab.contract import Floats, Integers
from classlab_representation.inner_products import Kernel


@dataclass(frozen=True, eq=False)
class Group:
    """The classes that have `size` atoms each. They lie side by side, so one batched product serves all."""

    start: int
    n_classes: int
    size: int

    def of(self, array: Floats) -> Floats:
        """This group's part of (..., n_atoms, m), as a view (..., n_classes, size, m)."""
        part = array[..., self.start : self.start + self.n_classes * self.size, :]
        return part.reshape((*array.shape[:-2], self.n_classes, self.size, -1))


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Atoms (n_atoms, n_features), sorted by the size of their class and then by class."""

    atoms: Floats
    kernel: Kernel
    rows: Integers
    """Where each training row is among the atoms."""
    places: Integers
    """Where each class is in the order of the groups."""
    groups: tuple[Group, ...]
    _class_grams: dict[int, Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, X: Floats, y: Integers, kernel: Kernel, padded: bool = False) -> Self:
        """Arrange the rows of `X`, whose classes `y` are numbered from 0 with no gap.

        If `padded`, atoms of zeros give all classes one size, and so one group.
        """
        counts = np.bincount(y)
        sizes = np.full_like(counts, counts.max()) if padded else counts
        classes = sizes.argsort(kind="stable")
        places, ranks = classes.argsort(), np.arange(len(y))
        order = places[y].argsort(kind="stable")
        groups, start = [], 0
        for size, equals in groupby(sizes[classes].tolist()):
            groups.append(Group(start, len(list(equals)), size))
            start += groups[-1].n_classes * size
        rows = np.empty_like(order)
        if padded:
            gaps = sizes - counts
            rows[order] = ranks + (gaps.cumsum() - gaps).repeat(counts)
            atoms = np.zeros((start, X.shape[1]))
            atoms[rows] = X
        else:
            rows[order], atoms = ranks, X.take(order, axis=0)
        return cls(atoms, kernel, rows, places, tuple(groups))

    @property
    def is_tall(self) -> bool:
        """Whether the features are known and fewer than the atoms, and so the cheaper space to work in."""
        return self.kernel.is_linear and len(self.atoms) > self.atoms.shape[1]

    def gram(self) -> Floats:
        """(n_atoms, n_atoms) inner products."""
        return self.kernel(self.atoms, self.atoms)

    def class_slices(self) -> list[slice]:
        """The atoms of each class, in the order of the groups."""
        ends = accumulate(group.size for group in self.groups for _ in range(group.n_classes))
        return [slice(start, end) for start, end in pairwise([0, *ends])]

    def spans(self, group: Group) -> bool:
        """Whether each class of a group has as many atoms as there are features."""
        return self.is_tall and group.size >= self.atoms.shape[1]

    def class_grams(self, group: Group) -> Floats:
        """(n_classes, size, size): the inner products within each class of a group."""
        if group.start not in self._class_grams:
            atoms = group.of(self.atoms)
            self._class_grams[group.start] = self.kernel(atoms, atoms)
        return self._class_grams[group.start]

    def class_energies(self, codes: Floats) -> Floats:
        """‖Aᵢxᵢ‖² for each class i: (n_lams, n_classes, n_cases)."""
        parts = [_column_products(self.class_grams(g) @ g.of(codes), g.of(codes)) for g in self.groups]
        return self._by_class(parts)

    def class_products(self, a: Floats, b: Floats) -> Floats:
        """aᵢ·bᵢ over the atoms of each class i: (..., n_classes, n_cases)."""
        return self._by_class([_column_products(group.of(a), group.of(b)) for group in self.groups])

    def squared_residuals(self, codes: Floats, cases: "Cases") -> Floats:
        """‖y − Aᵢxᵢ‖² for each class i: (n_lams, n_classes, n_cases)."""
        parts = []
        for group in self.groups:
            x = group.of(codes)
            if self.spans(group):  # Then residuals can be tiny, and inner products would round them away.
                errors = group.of(self.atoms).mT @ x
                errors -= cases.X.T
                parts.append(_column_products(errors, errors))
            else:
                fitted = self.class_grams(group) @ x
                fitted -= 2 * group.of(cases.correlations)
                parts.append(_column_products(fitted, x) + cases.energies)
        return self._by_class(parts)

    def _by_class(self, parts: list[Floats]) -> Floats:
        if len(parts) == 1:
            return parts[0]
        return np.concatenate(parts, axis=-2).take(self.places, axis=-2)


@dataclass(frozen=True, eq=False)
class Cases:
    """Cases (n_cases, n_features) to represent, with the inner products that coding and scoring share."""

    X: Floats
    dictionary: Dictionary

    @cached_property
    def correlations(self) -> Floats:
        """Aᵀy: (n_atoms, n_cases)."""
        return self.dictionary.kernel(self.dictionary.atoms, self.X)

    @cached_property
    def energies(self) -> Floats:
        """‖y‖²: (n_cases,)."""
        return self.dictionary.kernel.diagonal(self.X)


def _column_products(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("...pm,...pm->...m", a, b)
    return products
