"""Columns, and parts of names, that say which cases come from one subject."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers
from classlab.data.dependence.likeness import Rate, agreement, likeness, ranked, spread, squared_distances

_SAMPLED_CASES, _SAMPLED_LEVELS = 600, 20
_FEWEST_LEVELS, _MANY_LEVELS = 4, 8
_SURPRISE, _Z = 8, 4
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_STEMS = [
    *(slice(-k) for k in (1, 2, 3)),
    *(slice(k) for k in (4, 3, 2, 1)),
    *(slice(k, None) for k in (1, 2)),
    *(slice(k, k + 1) for k in range(1, 6)),
]


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that may name each case's subject."""

    column: str
    codes: Integers
    """Each case's position in `levels`; -1 for none."""
    levels: Sequence[str] | Floats
    """Texts, or rising numbers."""
    coordinate: int | None = None
    """Its own column among the points, which must not count as likeness."""
    is_stem: bool = False
    spells_label: bool = False
    """Whether its texts hold their case's label, as a leak's do."""

    @property
    def is_text(self) -> bool:
        return not isinstance(self.levels, np.ndarray)

    @property
    def is_plain(self) -> bool:
        """Whether the levels are texts, or numbers that were handed out in turn."""
        return not isinstance(self.levels, np.ndarray) or bool(np.ptp(self.levels) < 2 * len(self.levels))

    def equals(self, other: "Candidate") -> bool:
        """Whether they group the cases alike."""
        return len(self.levels) == len(other.levels) and nests(self.codes, other.codes)


def stems(column: str, codes: Integers, names: Sequence[str]) -> Iterator[Candidate]:
    """The parts that names share: `S01` of `S01_1`, `S01a` or `scan_S01_left.csv`."""
    # Sorted neighbours show small subjects, and a spread shows large ones.
    some = [
        _TOKEN.findall(name) for name in {*sorted(names)[:200], *(names[i] for i in spread(len(names), 200))}
    ]
    if not some or np.median([len(tokens) for tokens in some]) > 12:
        return
    sizes = [len({tuple(tokens[part]) for tokens in some}) for part in _STEMS]
    parts = [part for part, size in zip(_STEMS, sizes, strict=True) if _FEWEST_LEVELS <= size < len(some)]
    every = [list(_TOKEN.finditer(name)) for name in names] if parts else []
    seen = set()
    for part in parts:
        cut = (tokens[part] for tokens in every)
        texts = [name[t[0].start() : t[-1].end()] if t else name for name, t in zip(names, cut, strict=True)]
        of_name, levels = pd.factorize(np.array(texts, dtype=object))
        if of_name.tobytes() not in seen:
            seen.add(of_name.tobytes())
            yield Candidate(column, np.append(of_name, -1)[codes], list(levels), is_stem=True)


def nested_subjects(
    candidates: Sequence[Candidate], points: Floats, classes: Integers, rows: Integers
) -> list["Evidence"]:
    """The finest candidate that names subjects among `rows`, then each coarser one: visit, patient, clinic.

    A coarser one is judged on one case of each finer subject, so that a patient's age does not pass for it.
    """
    chain: list[Evidence] = []
    while found := [e for c in candidates if (e := Evidence(c, points, classes, rows)).names_subjects]:
        if chain and not (found := [each for each in found if each.looks_named]):
            break
        chain.append(
            max(found, key=lambda each: (len(each.sizes), each.candidate.is_text, each.candidate.is_plain))
        )
        codes = chain[-1].candidate.codes
        candidates = [c for c in candidates if len(c.levels) < len(chain[-1].sizes) and nests(codes, c.codes)]
        rows = one_of_each(codes, rows)
    return chain


def nests(fine: Integers, coarse: Integers) -> bool:
    """Whether cases that share a value of `fine` share one of `coarse`."""
    known = fine >= 0
    return len(pd.unique(fine[known] * (coarse.max() + 2) + coarse[known])) == len(pd.unique(fine[known]))


def one_of_each(units: Integers, rows: Integers) -> Integers:
    """Of `rows`, the first of each unit."""
    return rows[np.flatnonzero(~pd.Index(units[rows]).duplicated())]


def units_by_class(units: Integers, classes: Integers) -> Integers:
    """For each class, the number of units that have a case of it."""
    n_classes = classes.max() + 1
    return np.bincount(pd.unique(units * n_classes + classes) % n_classes, minlength=n_classes)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Whether a candidate names subjects, judged on these rows of (n_cases, n_coordinates) points."""

    candidate: Candidate
    points: Floats
    classes: Integers
    rows: Integers

    @cached_property
    def names_subjects(self) -> bool:
        """A subject's cases share their label, or are each other's nearest neighbours."""
        n_levels = len(self.sizes)
        if n_levels < _FEWEST_LEVELS or self.sizes.sum() - n_levels < 4:
            return False
        found = self._pure_subjects() if self.is_pure else self._mixed_subjects()
        return found and not self._holds_classes

    def _pure_subjects(self) -> bool:
        """As against a finer label, or a measurement that the label is a threshold of."""
        is_many = len(self.sizes) >= _MANY_LEVELS
        if self.candidate.is_text:
            is_small = is_many and (self._is_even or self.sizes.mean() <= 10)
            return self._is_contiguous or (is_small and not self.candidate.spells_label) or self._is_alike
        next_level = agreement(*self._pairs(within=False), self.classes[self._sample])
        beyond_next = Rate(self._labels.seen, max(next_level.seen, next_level.chance), self._labels.n)
        is_scattered = next_level.excess < 0.5 and beyond_next.surprise >= _SURPRISE
        if self._is_planned or (is_many and is_scattered and self._is_spread):
            return True
        alike = (self._is_even and self._is_alike) or self._neighbours_share(0.4 if is_many else 0.8)
        return alike and not self._is_measurement

    def _mixed_subjects(self) -> bool:
        """As against a category or a count that merely goes with the other features."""
        telling = self._labels.excess >= 0.5 and self._labels.surprise >= _SURPRISE
        if len(self.sizes) < _MANY_LEVELS:
            alike = self._is_planned and self._neighbours_share(0.8)
        elif self.looks_named and (self._is_even or self._is_contiguous or telling):
            alike = self._neighbours_share(0.4) or ((telling or self._is_planned) and self._is_alike)
        else:
            alike = self._is_spread and self._neighbours_share(0.9)
        return alike and not self._is_measurement

    @cached_property
    def sizes(self) -> Integers:
        """Of the levels that occur."""
        counts = np.bincount(self.candidate.codes[self.rows] + 1)[1:]
        return counts[counts > 0]

    @property
    def is_pure(self) -> bool:
        """Whether the cases of a level nearly always share their label."""
        return self._labels.excess >= 0.9 and self._labels.surprise >= _SURPRISE

    @property
    def looks_named(self) -> bool:
        """Whether the levels, or their places in the file, are those of names."""
        return self.candidate.is_plain or self._is_contiguous

    @property
    def is_certain(self) -> bool:
        """False where it may be a measurement that near copies share, such as an age."""
        return self.is_pure or self.candidate.is_text or (self.looks_named and self._is_even)

    @property
    def _is_planned(self) -> bool:
        """Whether the levels are blocks of rows of about one size, as in an experiment's log."""
        return self._is_even and self._is_contiguous

    @property
    def _is_spread(self) -> bool:
        """Whether no level holds over a fifth of the cases."""
        return bool(self.sizes.max() <= self.sizes.sum() / 5)

    @property
    def _is_even(self) -> bool:
        """Whether the levels' sizes vary little more than a Poisson count does, or by under a third."""
        mean, margin = self.sizes.mean(), 1 + 4 / np.sqrt(len(self.sizes))
        return bool(self.sizes.var() <= max(margin * (mean - 1), mean**2 / 9))

    @property
    def _holds_classes(self) -> bool:
        """Whether many of the repeats are those of a whole class, which no split could then learn."""
        n_levels = units_by_class(self.candidate.codes[self.rows], self.classes[self.rows])
        repeats = self.classes[self._sample[self._pairs(within=True)[0]]]
        return bool((n_levels[repeats] == 1).mean() > 1 / 3)

    @cached_property
    def _is_contiguous(self) -> bool:
        """Whether the cases of a level follow each other in the file."""
        n_stretches = np.count_nonzero(np.diff(self.candidate.codes[self.rows])) + 1
        return bool(n_stretches - len(self.sizes) <= 0.1 * (len(self.rows) - len(self.sizes)))

    @cached_property
    def _sample(self) -> Integers:
        """Cases of whole levels as far as may be, by level, and shuffled within one."""
        rng, codes = np.random.default_rng(0), self.candidate.codes
        share = max(_SAMPLED_CASES / len(self.rows), _SAMPLED_LEVELS / len(self.sizes))
        chosen = np.append(rng.random(len(self.candidate.levels)) < share, False)
        rows = self.rows[chosen[codes[self.rows]]]
        rows = rng.choice(rows, min(len(rows), _SAMPLED_CASES), replace=False)
        return rows[np.argsort(codes[rows], kind="stable")]

    def _pairs(self, within: bool) -> tuple[Integers, Integers]:
        """Positions in the sample: of two cases of one level, or else of two successive levels."""
        first = np.flatnonzero((np.diff(self.candidate.codes[self._sample]) == 0) == within)
        return first, first + 1

    @cached_property
    def _labels(self) -> Rate:
        return agreement(*self._pairs(within=True), self.classes[self._sample])

    @cached_property
    def _residuals(self) -> Floats:
        points, own = self.points[self._sample], self.candidate.coordinate
        return ranked(points if own is None else np.delete(points, own, axis=1), self.classes[self._sample])

    @property
    def _is_alike(self) -> bool:
        return likeness(self._residuals, *self._pairs(within=True))[1] >= _Z

    @property
    def _is_measurement(self) -> bool:
        """Whether cases with the next number are nearly as alike as those with the same."""
        if self.candidate.is_text:
            return False
        (same, _), (following, z) = (likeness(self._residuals, *self._pairs(w)) for w in (True, False))
        return following > same / 2 and z > 1.5

    def _neighbours_share(self, least: float) -> bool:
        """Whether a case's nearest neighbour has its level that often, and 3 times as often as by chance."""
        if not self._residuals.any():
            return False
        levels = pd.factorize(self.candidate.codes[self._sample])[0]
        classes = self.classes[self._sample]
        # Shuffled, so that ties do not favour the case before, which is of the same level.
        shuffle = np.random.default_rng(0).permutation(len(levels))
        levels, classes = levels[shuffle], classes[shuffle]
        nearest = squared_distances(self._residuals[shuffle]).argmin(axis=1)
        counts = np.zeros((levels.max() + 1, classes.max() + 1))
        np.add.at(counts, (levels, classes), 1)
        theirs, itself = classes[nearest], classes[nearest] == classes
        by_chance = (counts[levels, theirs] - itself) / np.maximum(counts.sum(axis=0)[theirs] - itself, 1)
        if not (could := np.bincount(levels)[levels] > 1).any():
            return False
        rate = Rate((levels[nearest] == levels)[could].mean(), by_chance[could].mean(), could.sum())
        needed = min(3 * rate.chance, 0.9) if self.is_pure else 3 * rate.chance
        # Two cases that are each other's nearest count twice, so twice the surprise is asked.
        return rate.seen >= max(least, needed) and rate.surprise >= 2 * _SURPRISE
