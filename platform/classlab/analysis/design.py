"""The splits of a block, laid out so that a method's predictions on all of them are one array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classlab.contract import Dataset, Floats, Integers
from classlab.store.stored import Block

_LEAST_INDEPENDENT = 0.9
"""Cases count as independent while copies and groups leave this many units a case."""


@dataclass(frozen=True, eq=False)
class Design:
    """Its arrays have one entry for each prediction that a method makes: split after split."""

    block: Block
    data: Dataset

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
    def weights(self) -> Floats:
        """Its share of the method's score."""
        if self.pooled:
            return np.full(len(self.cases), 1 / len(self.cases))
        shares: Floats = 1 / (len(self.sizes) * self.sizes[self.splits])
        return shares

    @cached_property
    def units(self) -> Integers:
        """Its independent unit, numbered from 0 among those tested: its group, or else the case itself."""
        units = self.cases if self.data.units is None else self.data.units[self.cases]
        return np.unique(units, return_inverse=True)[1]

    @cached_property
    def n_units(self) -> int:
        """How many independent units are tested."""
        return int(self.units.max()) + 1

    @property
    def pooled(self) -> bool:
        """Whether the predictions are scored as one sample, not split by split."""
        return len(self.sizes) == 1 or self.block.protocol == "leave_one_out"

    def is_binomial(self, metric: str) -> bool:
        """Whether the score counts successes among independent cases, as Wilson and McNemar assume."""
        return metric == "accuracy" and self.pooled and self.n_units >= _LEAST_INDEPENDENT * len(self.cases)

    @cached_property
    def test_to_train(self) -> float:
        """n_test / n_train, of a mean split."""
        n_test = float(self.sizes.mean())
        return n_test / (len(self.data.y) - n_test)

    @cached_property
    def majority_rate(self) -> float:
        """The accuracy of always answering with the commonest class of the test cases."""
        return float(np.bincount(self.truth, self.weights).max())
