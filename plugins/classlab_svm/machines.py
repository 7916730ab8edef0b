"""Training a strategy's binary machines along a path of γ and C, and computing their margins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from classlab.contract import Floats, Integers
from classlab_svm.kernels import Kernel, base_matrix
from classlab_svm.solver import solve
from classlab_svm.strategies import Sides

MOST_MATRIX_ROWS = 5000
"""Past this, LIBSVM computes the kernel values that it needs, and caches a bounded number of them."""
_SMALL_CLASS = 30
"""Below this size, training a machine costs less than calling it from Python."""
_SAMPLE = 200
_FEW_FEATURES = 32
"""With no more, LIBSVM computes a kernel value nearly as fast as a matrix product does."""


@dataclass(frozen=True, eq=False)
class Machines:
    """Margins f(x) = Σᵢ aᵢ k(xᵢ, x) + b, with sparse a (n_machines, n_cases) and b (n_machines,)."""

    coefficients: csc_array
    biases: Floats

    @property
    def support(self) -> Integers:
        """The cases that some machine uses."""
        return np.flatnonzero(np.diff(self.coefficients.indptr))

    def on_support(self) -> "Machines":
        """The same machines, with a column for each case in `support` only."""
        return Machines(self.coefficients[:, self.support], self.biases)

    def margins(self, kernel_matrix: Floats) -> Floats:
        """(n_machines, n_new), from the kernel's (n_cases, n_new) values."""
        margins: Floats = self.coefficients @ kernel_matrix + self.biases[:, None]
        return margins

    def __getstate__(self) -> dict[str, Any]:
        """Plain arrays, which are all that a saved model may hold."""
        a = self.coefficients
        return {"entries": (a.data, a.indices, a.indptr), "biases": self.biases}

    def __setstate__(self, state: dict[str, Any]) -> None:
        entries, biases = state["entries"], state["biases"]
        coefficients = csc_array(entries, shape=(len(biases), len(entries[-1]) - 1))
        coefficients.check_format()
        self.__dict__.update(coefficients=coefficients, biases=biases)


@dataclass(frozen=True, eq=False)
class Problem:
    """Weighted training cases, and the machines to train on them."""

    X: Floats
    y: Integers
    weights: Floats
    sides: Sides
    most_rows: int = MOST_MATRIX_ROWS

    def train_once(self, kernel: Kernel, C: float) -> Machines:
        """The machines for one setting, which may not repay a whole kernel matrix."""
        problem = replace(self, most_rows=0) if self._needs_few_rows(kernel, C) else self
        [(_, _, machines)] = problem.train({kernel: [C]})
        return machines

    def train(self, path: Mapping[Kernel, Sequence[float]]) -> Iterator[tuple[Kernel, float, Machines]]:
        """The machines for each kernel and each of its values of C. The kernels differ only in γ."""
        for kernel, matrix in self._matrices(list(path)):
            costs = sorted(set(path[kernel]), reverse=True)
            train = self._together if self._better_together(kernel, matrix, costs) else self._one_by_one
            for C, (coefficients, biases) in zip(costs, train(kernel, matrix, costs), strict=True):
                yield kernel, C, Machines(self._sparse(coefficients), biases)

    def _needs_few_rows(self, kernel: Kernel, C: float) -> bool:
        """Whether a sample has few support vectors. Left to itself, LIBSVM computes little but their rows."""
        if len(self.X) < 4 * _SAMPLE or not kernel.is_built_in:
            return False
        rows = self.y.argsort(kind="stable")[np.linspace(0, len(self.X) - 1, _SAMPLE, dtype=np.intp)]
        cases = self.X[rows]
        [(coefficients, _)] = solve(kernel(cases, cases), None, self.y[rows], self.weights[rows], [C])
        return bool(coefficients.any(axis=1).mean() < (0.6 if self.X.shape[1] <= _FEW_FEATURES else 0.4))

    def _matrices(self, kernels: list[Kernel]) -> Iterator[tuple[Kernel, Floats | None]]:
        """Each kernel with its matrix over all cases, which overwrites the one before; None if too large."""
        if len(self.X) > self.most_rows:
            return ((kernel, None) for kernel in kernels)
        base = base_matrix(kernels[0].name, self.X, self.X)
        matrix = base if len(kernels) == 1 else np.empty_like(base)
        return ((kernel, kernel.of(base, out=matrix)) for kernel in kernels)

    def _better_together(self, kernel: Kernel, matrix: Floats | None, costs: list[float]) -> bool:
        """LIBSVM can train all pairs in one call, but then none can skip a C or have a matrix of its own."""
        n_machines, n_classes = self.sides.shape
        if 2 * n_machines != n_classes * (n_classes - 1) or self._machines_of_class.shape[1] == n_classes:
            return False
        if len(costs) == 1 and (matrix is not None or not self.most_rows):
            return True
        return len(self.X) <= _SMALL_CLASS * n_classes and (matrix is not None or kernel.is_built_in)

    def _together(
        self, kernel: Kernel, matrix: Floats | None, costs: list[float]
    ) -> list[tuple[Floats, Floats]]:
        if matrix is None:
            return solve(self.X, kernel, self.y, self.weights, costs)
        return solve(matrix, None, self.y, self.weights, costs)

    def _one_by_one(
        self, kernel: Kernel, matrix: Floats | None, costs: list[float]
    ) -> list[tuple[Floats, Floats]]:
        coefficients = np.zeros((len(costs), len(self.X), self._machines_of_class.shape[1]))
        biases = np.zeros((len(costs), len(self.sides)))
        filled = np.zeros(len(self.X), dtype=np.intp)
        for machine, sides in enumerate(self.sides):
            targets = sides[self.y]
            rows = np.flatnonzero(targets)
            solutions = solve(*self._data(kernel, matrix, rows), targets[rows], self.weights[rows], costs)
            coefficients[:, rows, filled[rows]] = [column[:, 0] for column, _ in solutions]
            biases[:, machine] = [bias[0] for _, bias in solutions]
            filled[rows] += 1
        return list(zip(coefficients, biases, strict=True))

    def _data(self, kernel: Kernel, matrix: Floats | None, rows: Integers) -> tuple[Floats, Kernel | None]:
        """What the solver needs to know about these cases: their kernel matrix, where it fits."""
        if matrix is None:
            cases = self.X[rows]
            too_many = len(rows) > self.most_rows and kernel.is_built_in
            return (cases, kernel) if too_many else (kernel(cases, cases), None)
        if len(rows) == len(matrix):
            return matrix, None
        many = 4 * len(rows) > len(matrix)
        return matrix[rows].take(rows, axis=1) if many else matrix[np.ix_(rows, rows)], None

    @cached_property
    def _machines_of_class(self) -> Integers:
        """Row c lists, in order, the machines that see class c; a shorter row is padded."""
        classes, machines = np.nonzero(self.sides.T)
        places = np.arange(len(classes)) - np.searchsorted(classes, classes)
        table = np.zeros((self.sides.shape[1], places.max(initial=-1) + 1), dtype=np.intp)
        table[classes, places] = machines
        return table

    def _sparse(self, coefficients: Floats) -> csc_array:
        """From each case's coefficients in the machines of its class."""
        used = coefficients != 0
        starts = np.append(0, used.sum(axis=1).cumsum())
        entries = (coefficients[used], self._machines_of_class[self.y][used], starts)
        return csc_array(entries, shape=(len(self.sides), len(self.X)))
