"""Seeded, stratified splits that never part a unit: a group, or copies of one case.

A split is its test rows, ascending. All other rows are trained on.
"""

from dataclasses import dataclass

import numpy as np

from classlab.contract import Dataset, Integers
from classlab.errors import UserError
from classlab.study.protocol import Protocol

_MIXED = -1
_MANY_CASES = 2000


@dataclass(frozen=True, eq=False)
class Splits:
    """The splits of one data set at one training fraction."""

    kind: str
    train_fraction: float
    tests: list[Integers]


def default_protocol(dataset: Dataset) -> Protocol:
    """The data's own test part, else cross-validation, repeated where cases are few."""
    if dataset.n_train is not None:
        return Protocol("fixed")
    n_units = len(dataset.y) if dataset.units is None else len(np.unique(dataset.units))
    return Protocol("cv", folds=max(2, min(5, n_units)), repeats=1 if len(dataset.y) > _MANY_CASES else 2)


def splits_of(name: str, dataset: Dataset, protocol: Protocol, seed: int) -> list[Splits]:
    """One entry per training fraction. Repeat r is the same however many repeats there are."""
    units = Units(dataset.codes, dataset.units)
    if units.count < 2 and protocol.kind != "fixed":
        raise UserError(f"All the cases of {name} are in one group, so it cannot be split. Remove `group`.")

    def draws() -> list[np.random.Generator]:
        return [np.random.default_rng([seed, repeat]) for repeat in range(protocol.repeats)]

    match protocol.kind:
        case "holdout":
            return [
                Splits("holdout", fraction, [units.holdout(fraction, random, name) for random in draws()])
                for fraction in protocol.train_fractions
            ]
        case "cv":
            if protocol.folds > units.count:
                raise UserError(
                    f"{name} has {units.count} {'cases' if dataset.units is None else 'groups'}, too few for "
                    f"{protocol.folds} folds. Set protocol.folds={units.count} or less."
                )
            tests = [test for random in draws() for test in units.folds(protocol.folds, random)]
        case "fixed":
            tests = [_own_test_part(name, dataset)]
        case _:
            if protocol.kind == "leave_one_group_out" and dataset.groups is None:
                raise UserError(f"leave_one_group_out needs groups, and {name} has none. Add --group COLUMN.")
            tests = units.each()
    share = 1 - float(np.mean([len(test) for test in tests])) / len(dataset.y)
    return [Splits(protocol.kind, round(share, 6), tests)]


def _own_test_part(name: str, dataset: Dataset) -> Integers:
    if dataset.n_train is None:
        raise UserError(f"The protocol fixed needs a test part, and {name} has none. Add --test FILE.")
    if dataset.groups is not None:
        shared = np.intersect1d(dataset.groups[: dataset.n_train], dataset.groups[dataset.n_train :])
        if len(shared):
            raise UserError(
                f"The group {str(shared[0])!r} of {name} is in both the training and the test part, which "
                "would flatter every method. Move it to one part, or pool the two with protocol=cv."
            )
    return np.arange(dataset.n_train, len(dataset.y))


def training_rows(test: Integers, n_cases: int) -> Integers:
    """The rows that are not in `test`."""
    is_training = np.ones(n_cases, dtype=bool)
    is_training[test] = False
    return np.flatnonzero(is_training)


class Units:
    """Cases bundled into units, and units into strata: by class, or mixed where no class holds two thirds."""

    def __init__(self, codes: Integers, units: Integers | None) -> None:
        self.of_case = np.arange(len(codes)) if units is None else np.unique(units, return_inverse=True)[1]
        self.sizes = np.bincount(self.of_case)
        self.count = len(self.sizes)
        n_classes = codes.max() + 1
        pairs, counts = np.unique(self.of_case * n_classes + codes, return_counts=True)
        unit, code = np.divmod(pairs, n_classes)
        rules = 3 * counts > 2 * self.sizes[unit]
        self.strata = np.full(self.count, _MIXED)
        self.strata[unit[rules]] = code[rules]

    def _shuffled_strata(self, random: np.random.Generator) -> list[Integers]:
        # Strata are ordered by their first unit to be drawn, so the spelling of labels changes no split.
        drawn = random.permutation(self.count)
        _, first, stratum = np.unique(self.strata[drawn], return_index=True, return_inverse=True)
        order = np.argsort(first[stratum], kind="stable")
        return np.split(drawn[order], np.flatnonzero(np.diff(stratum[order])) + 1)

    def holdout(self, train_fraction: float, random: np.random.Generator, name: str) -> Integers:
        """Each stratum gives its share to the test part, and keeps at least one unit for training."""
        strata = self._shuffled_strata(random)
        is_test = np.zeros(self.count, dtype=bool)
        owed = 0.0
        for members in strata:
            sizes = self.sizes[members]
            owed += (1 - train_fraction) * sizes.sum()
            taken = (np.cumsum(sizes) - sizes / 2 <= owed + 1e-9)[:-1]
            is_test[members[:-1]] = taken
            owed -= sizes[:-1][taken].sum()
        if not is_test.any():
            largest = max(strata, key=len)
            if len(largest) < 2:
                raise UserError(
                    f"Each class of {name} is a single case or group, so a test part would hold only classes "
                    "that training never saw. More cases or groups of each class are needed."
                )
            is_test[largest[0]] = True
        return np.flatnonzero(is_test[self.of_case])

    def folds(self, n_folds: int, random: np.random.Generator) -> list[Integers]:
        """Each unit goes to the fold with the least of its stratum, and then the least in all."""
        strata = self._shuffled_strata(random)
        fold_of = np.empty(self.count, dtype=np.intp)
        if self.count == len(self.of_case):  # With single cases, that comes to dealing them out in turn.
            fold_of[np.concatenate(strata)] = np.arange(self.count) % n_folds
        else:
            totals = [0] * n_folds
            for members in strata:
                loads = [(0, total, fold) for fold, total in enumerate(totals)]
                for unit, size in zip(members.tolist(), self.sizes[members].tolist(), strict=True):
                    load, _, fold = min(loads)
                    totals[fold] += size
                    loads[fold], fold_of[unit] = (load + size, totals[fold], fold), fold
        of_case = fold_of[self.of_case]
        return [np.flatnonzero(of_case == fold) for fold in range(n_folds)]

    def each(self) -> list[Integers]:
        """Each unit alone."""
        return np.split(np.argsort(self.of_case, kind="stable"), np.cumsum(self.sizes)[:-1])
