import numpy as np
import pytest

from classlab.contract import Dataset
from classlab.records import Fit, LeaveOut
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy


class Made:
    """Builds stored studies from made-up predictions."""

    @staticmethod
    def data(n_cases=120, labels=("a", "b", "c"), **fields):
        """The classes take turns."""
        y = np.array(labels)[np.arange(n_cases) % len(labels)]
        return Dataset(np.zeros((n_cases, 2)), y, **fields)

    @staticmethod
    def holdout(rng, n_cases=120, repeats=10, train_fraction=0.8):
        n_test = round(n_cases * (1 - train_fraction))
        return [np.sort(rng.permutation(n_cases)[:n_test]) for _ in range(repeats)]

    @staticmethod
    def guesses(rng, data, accuracy):
        """One answer for each case, right with this chance."""
        n_cases, n_classes = len(data.y), len(data.classes)
        wrong = (data.codes + rng.integers(1, n_classes, n_cases)) % n_classes
        return np.where(rng.random(n_cases) < accuracy, data.codes, wrong)

    @staticmethod
    def fits(answers, tests, scores=None, **fields):
        """A method that gives a case the same answer on every split."""
        return [
            Fit(answers[test].astype(np.int16), None if scores is None else scores[test], **fields)
            for test in tests
        ]

    @staticmethod
    def block(tests, methods, dataset="plants", train_fraction=0.8, protocol="holdout"):
        """A method is its fits, or its answer for each case."""
        fits = {name: Made.fits(m, tests) if isinstance(m, np.ndarray) else m for name, m in methods.items()}
        rows = [Row(name, name, lambda name=name: fits[name]) for name in fits]
        n_cases = max(1 + max(map(max, tests)), round(len(tests[0]) / (1 - train_fraction)))
        return Block(dataset, train_fraction, [LeaveOut(test, n_cases) for test in tests], rows, protocol)

    @staticmethod
    def study(data, *blocks, metric="accuracy", methods=None, name="trial", **fields):
        plain = {row.method: StoredMethod({}, ("knn",), row.method) for b in blocks for row in b.rows}
        datasets = {block.dataset: data for block in blocks}
        return StoredStudy(name, metric, 0, datasets, plain | (methods or {}), blocks, **fields)

    @staticmethod
    def simple(accuracies, seed=0, data=None, repeats=10, **fields):
        """One holdout block, with a method of each true accuracy."""
        rng, data = np.random.default_rng(seed), data or Made.data()
        tests = Made.holdout(rng, len(data.y), repeats)
        methods = {name: Made.guesses(rng, data, accuracy) for name, accuracy in accuracies.items()}
        return Made.study(data, Made.block(tests, methods), **fields)


@pytest.fixture(scope="session")
def made():
    return Made


@pytest.fixture
def rng():
    return np.random.default_rng(0)
