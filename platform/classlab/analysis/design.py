"""The splits of a block, laid out so that a method's predictions on all of them are one array."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classlab.contract import Dataset, Floats, Integers
from classlab.metrics import Metric
from classlab.store.stored import Block

_LEAST_INDEPENDENT = 0.9
"""Cases count as independent while copies leave this many units a case."""
_STRETCHES = 10
_MOST_UNITS = 1000
"""Further units are dealt into this many bundles, which are as independent and take less room."""


@dataclass(frozen=True)
class Evidence:
    """How many equal cases, and how many equal units, a score rests on: Kish's 1 / Σ share²."""

    n_cases: float
    n_units: float
    step: float
    """The largest share that one case has in the score."""


@dataclass(frozen=True, eq=False)
class Design:
    """Its arrays have one entry for each prediction that a method makes: split after split."""

    block: Block
    data: Dataset
    positive: int = 1
    """Of two classes, the one that average precision speaks of."""

    @cached_property
    def sizes(self) -> Integers:
        """(n_splits,): the number of test cases."""
        return np.array([len(test) for test in self.block.tests])

    @cached_property
    def cases(self) -> Integers:
        """The case that is predicted."""
        return np.concatenate(self.block.tests)

    @cached_property
    def splits(self) -> Integers:
        """The split that tests it."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def truth(self) -> Integers:
        """Its class."""
        return self.data.codes[self.cases]

    @cached_property
    def split_truths(self) -> list[Integers]:
        """`truth`, cut into its splits."""
        return np.split(self.truth, self.sizes.cumsum()[:-1])

    @cached_property
    def n_tested(self) -> int:
        """How many distinct cases are tested."""
        return int(np.count_nonzero(np.bincount(self.cases)))

    @property
    def in_time(self) -> bool:
        """Whether the units are stretches of time."""
        return self._tests_stretches or (self.data.order is not None and self.data.groups is None)

    @property
    def _tests_stretches(self) -> bool:
        return self.block.protocol in ("blocked", "forward")

    @cached_property
    def units(self) -> Integers:
        """Its independent unit, numbered from 0: its stretch of time, its group, or else the case itself."""
        units = self.cases if self.data.units is None else self.data.units[self.cases]
        _, first, units = np.unique(units, return_index=True, return_inverse=True)
        if self.in_time:
            units = self._stretches(self.splits * self._tests_stretches)[first][units]
        units = np.unique(units, return_inverse=True)[1]
        dealt: Integers = np.random.default_rng(0).permutation(units.max() + 1) % _MOST_UNITS
        return dealt[units]

    def _stretches(self, parts: Integers) -> Integers:
        """The parts, cut in time until one pass over the cases has enough pieces."""
        times = self.cases if self.data.order is None else self.data.order[self.cases]
        sizes = np.bincount(parts)
        places = np.argsort(np.lexsort((times, parts))) - (sizes.cumsum() - sizes)[parts]
        n_pieces = math.ceil(_STRETCHES * len(parts) / (len(sizes) * self.n_tested))
        stretches: Integers = parts * n_pieces + places * n_pieces // sizes[parts]
        return stretches

    @cached_property
    def n_units(self) -> int:
        """How many independent units are tested."""
        return int(self.units.max()) + 1

    @property
    def independent(self) -> bool:
        """Whether the cases are their own units, or nearly."""
        enough = _LEAST_INDEPENDENT * min(self.n_tested, _MOST_UNITS)
        return self.data.groups is None and self.n_units >= enough

    @property
    def counts_cases_alike(self) -> bool:
        """Whether test parts may differ so much in size that a mean over them would favour some cases."""
        is_uneven = self.data.groups is not None and self.sizes.min() < self.sizes.max()
        return self.block.protocol in ("leave_one_out", "leave_one_group_out") or is_uneven

    @cached_property
    def _fewest_classes(self) -> int:
        return min(int(np.count_nonzero(np.bincount(truth))) for truth in self.split_truths)

    def pools(self, metric: Metric) -> bool:
        """Whether the splits' predictions are scored as one sample, and not split by split."""
        if len(self.sizes) == 1:
            return False
        if metric.name == "average_precision":  # A small test part flatters it.
            return True
        if metric.name == "roc_auc":  # The scores of different fits compare badly, so this is a last resort.
            return self._fewest_classes < 2
        lacking = metric.weighs != "cases" and self._fewest_classes < self.n_classes
        return self.counts_cases_alike or lacking

    @cached_property
    def class_shares(self) -> list[float]:
        """Among the test cases. Of two classes, the positive comes last."""
        weights = None if self.counts_cases_alike else 1 / self.sizes[self.splits]
        totals = np.bincount(self.truth, weights, len(self.data.classes))
        return list(map(float, totals / totals.sum()))[:: 1 if self.positive else -1]

    @cached_property
    def n_classes(self) -> int:
        """How many classes are tested."""
        return int(np.count_nonzero(self.class_shares))

    @property
    def majority_rate(self) -> float:
        """The accuracy of always answering with the commonest class of the test cases."""
        return max(self.class_shares)

    @cached_property
    def representation(self) -> float:
        """A test case's class's share outside its test part, over its share of all cases: under 1 if few."""
        cells = self.splits * len(self.data.classes) + self.truth
        kept = 1 - np.bincount(cells)[cells] / np.bincount(self.data.codes)[self.truth]
        return float((kept / (1 - self.sizes[self.splits] / len(self.data.y))).mean())

    def shares(self, metric: Metric) -> Floats:
        """Its share of the metric."""
        weights = np.ones(len(self.truth))
        if metric.weighs != "cases":
            weights /= np.bincount(self.truth)[self.truth]
        if metric.weighs == "positives" and len(self.data.classes) == self.n_classes == 2:
            weights *= self.truth == self.positive
        return weights / float(weights.sum())

    def evidence(self, metric: Metric) -> Evidence:
        """What a score in this metric rests on."""
        shares = self.shares(metric)
        cases, units = np.bincount(self.cases, shares), np.bincount(self.units, shares)
        return Evidence(float(1 / (cases**2).sum()), float(1 / (units**2).sum()), float(cases.max()))
