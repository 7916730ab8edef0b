"""Splits, outer and inner alike. None parts a unit (a group, or copies of one case), or shuffles time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classlab.contract import Dataset, Integers, Split
from classlab.errors import UserError
from classlab.records import LeaveOut
from classlab.study.protocol import Protocol

OWN_SIZES = ("fixed", "resample")
"""The protocols that start from the data's own split."""
_MIXED = -1
_MANY_CASES = 2000
_TIMES_A_GAP = 50


def default_protocol(dataset: Dataset) -> Protocol:
    """The data's own test part; else stretches of its time; else folds, repeated where cases are few."""
    if dataset.n_train is not None:
        return Protocol("fixed")
    folds = max(2, min(5, Splitter.of(dataset, Protocol("cv")).count))
    if dataset.order is not None:
        return Protocol("blocked", folds=folds)
    return Protocol("cv", folds=folds, repeats=1 if len(dataset.y) > _MANY_CASES else 2)


@dataclass(frozen=True, eq=False)
class Splitter:
    """What the splits of some cases must respect: their classes, their units and their order in time."""

    codes: Integers
    units: Integers | None = None
    order: Integers | None = None
    gap: int = 0
    """Training cases within this many ranks of a test case are left out."""
    is_forward: bool = False

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol) -> "Splitter":
        """With no order of its own, a protocol in time takes the cases in the order of the file."""
        order, is_forward = dataset.order, protocol.kind == "forward"
        if order is None and protocol.kind in ("blocked", "forward"):
            order = np.arange(len(dataset.y))
        if order is None or protocol.kind == "leave_one_group_out":
            return cls(dataset.codes, dataset.units)
        if dataset.groups is not None and dataset.units is not None and not is_forward:
            order = _order_of_units(order, dataset.units)  # A subject may span all of the time.
        splitter = cls(dataset.codes, dataset.units, order, 0, is_forward)
        usual = min(len(np.unique(order[rows])) for rows in splitter._timelines) // _TIMES_A_GAP
        return replace(splitter, gap=max(dataset.gap, usual if protocol.gap is None else protocol.gap))

    @property
    def is_independent(self) -> bool:
        """Whether any case may be scored by a fit to all the others."""
        return self.order is None and self.count == len(self.codes)

    @cached_property
    def count(self) -> int:
        """The most folds that there can be."""
        if self.order is None:
            return self._units.count
        return max(len(np.unique(self.order[rows])) for rows in self._timelines) - self.is_forward

    def within(self, rows: Integers) -> "Splitter":
        """The splitter of these cases alone."""
        units, order = (None if values is None else values[rows] for values in (self.units, self.order))
        return replace(self, codes=self.codes[rows], units=units, order=order)

    def folds(self, n_folds: int, random: np.random.Generator, is_repeat: bool = False) -> list[Split]:
        """Stratified folds, or stretches of time. A repeat moves the stretches' ends."""
        if self.order is None:
            tests = self._units.folds(n_folds, random)
        else:
            n_stretches = n_folds + self.is_forward
            stretches = (self._position(random.random() * is_repeat) * n_stretches).astype(int)
            tests = [np.flatnonzero(stretches == index) for index in range(self.is_forward, n_stretches)]
        return [self._around(test) for test in tests if len(test)]

    def holdout(self, train_fraction: float, random: np.random.Generator, name: str) -> Split:
        """A stratified draw, or one stretch of time."""
        if self.order is None:
            return self._around(self._units.holdout(train_fraction, random, name))
        position = self._position(random.random())
        return self._around(np.flatnonzero(position >= min(train_fraction, position.max())))

    def each(self) -> list[Split]:
        """Each unit alone."""
        return [self._around(test) for test in self._units.each()]

    @cached_property
    def _units(self) -> "Units":
        return Units(self.codes, self.units)

    @cached_property
    def _timelines(self) -> list[Integers]:
        """All the cases; or, where each class is one stretch of time, each class's cases."""
        assert self.order is not None
        in_time = self.codes[np.argsort(self.order, kind="stable")]
        classes = np.unique(self.codes)
        if np.count_nonzero(np.diff(in_time)) >= len(classes) or np.ptp(self.order) < 2 * len(classes):
            return [np.arange(len(self.codes))]
        return [np.flatnonzero(self.codes == code) for code in classes]

    def _position(self, shift: float) -> np.ndarray:
        """Each case's place along its timeline, from 0 to 1, after turning that by `shift` as a circle."""
        assert self.order is not None
        position = np.empty(len(self.codes))
        for rows in self._timelines:
            times, rank = np.unique(self.order[rows], return_inverse=True)
            position[rows] = ((rank + 0.5) / len(times) + shift) % 1
        return position

    def _around(self, test: Integers) -> Split:
        """The split that tests these cases, and trains on all that do not depend on them."""
        if self.order is None:
            return LeaveOut(test, len(self.codes))
        times = np.unique(self.order[test])
        is_clear = times.searchsorted(self.order - self.gap) == times.searchsorted(
            self.order + self.gap, "right"
        )
        if self.is_forward:
            position = self._position(0)
            is_clear &= position < position[test].min()
        if self.units is not None:
            is_clear &= ~np.isin(self.units, self.units[test])
        return Split(np.flatnonzero(is_clear), test)


def _order_of_units(order: Integers, units: Integers) -> Integers:
    """The units, ranked by their mean time."""
    units = np.unique(units, return_inverse=True)[1]
    return np.argsort(np.argsort(np.bincount(units, order) / np.bincount(units), kind="stable"))[units]


@dataclass(frozen=True, eq=False)
class Splits:
    """The outer splits of one data set at one training fraction."""

    kind: str
    train_fraction: float
    splits: list[Split]


def splits_of(name: str, dataset: Dataset, protocol: Protocol, seed: int) -> list[Splits]:
    """One entry per training fraction. Repeat r is the same however many repeats there are."""
    splitter, kind = Splitter.of(dataset, protocol), protocol.kind
    if splitter.count < 2 and kind not in OWN_SIZES:
        what = "in one group. Remove `group`" if splitter.order is None else "from one time. Remove `order`"
        raise UserError(f"{name} cannot be split: all its cases are {what}.")
    if protocol.folds > splitter.count:
        what = "times" if splitter.order is not None else "cases" if dataset.units is None else "groups"
        raise UserError(
            f"{name} has {splitter.count + splitter.is_forward} {what}, too few for {protocol.folds} folds. "
            f"Set protocol.folds={splitter.count} or less."
        )

    def draws() -> list[np.random.Generator]:
        return [np.random.default_rng([seed, repeat]) for repeat in range(protocol.repeats)]

    if kind == "holdout":
        return [
            Splits(kind, share, _usable(name, [splitter.holdout(share, random, name) for random in draws()]))
            for share in protocol.train_fractions
        ]
    if kind in OWN_SIZES:
        splits = [
            _own_split(name, dataset, kind),
            *(_resample(dataset, r) for r in range(1, protocol.repeats)),
        ]
    elif protocol.folds:
        splits = [
            s for r, random in enumerate(draws()) for s in splitter.folds(protocol.folds, random, r > 0)
        ]
        kind = "blocked" if kind == "cv" and splitter.order is not None else kind
    elif kind == "leave_one_group_out" and dataset.groups is None:
        raise UserError(f"leave_one_group_out needs groups, and {name} has none. Add --group COLUMN.")
    else:
        splits = splitter.each()
    share = float(np.mean([len(split.train) for split in _usable(name, splits)])) / len(dataset.y)
    return [Splits(kind, round(share, 6), splits)]


def _usable(name: str, splits: list[Split]) -> list[Split]:
    if not all(isinstance(split, LeaveOut) or len(split.train) for split in splits):
        raise UserError(
            f"A split of {name} has nothing to train on, once the gap and the test cases' groups are left "
            "out. Set a smaller protocol.gap; or, if the groups span the time, use protocol=blocked, "
            "or keep their column as a feature (--keep COLUMN, and no --group)."
        )
    return splits


def _own_split(name: str, dataset: Dataset, kind: str) -> Split:
    if dataset.n_train is None:
        raise UserError(f"The protocol {kind} needs a test part, and {name} has none. Add --test FILE.")
    if dataset.groups is not None and not (dataset.safeguard and dataset.safeguard.grouped_by):
        shared = np.intersect1d(dataset.groups[: dataset.n_train], dataset.groups[dataset.n_train :])
        if len(shared):
            raise UserError(
                f"The group {str(shared[0])!r} of {name} is in both the training and the test part, which "
                "would flatter every method. Move it to one part, or pool the two with protocol=cv."
            )
    return LeaveOut(np.arange(dataset.n_train, len(dataset.y)), len(dataset.y))


def _resample(dataset: Dataset, number: int) -> Split:
    """The rows that tsml-eval draws, so no seed, group or copy bears on them.

    It shuffles the classes in turn with NumPy's legacy generator, in the order of their lower-case text.
    """
    random, tests = np.random.RandomState(number), []
    for code in np.argsort(np.char.lower(dataset.classes.astype(str)), kind="stable"):
        rows = np.flatnonzero(dataset.codes == code)
        tests.append(random.permutation(rows)[np.count_nonzero(rows < (dataset.n_train or 0)) :])
    return LeaveOut(np.sort(np.concatenate(tests)), len(dataset.y))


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
