"""The `svm` classifier."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import Tags

from classlab.contract import (
    Classifier,
    Facts,
    Floats,
    Integers,
    Interval,
    Shape,
    StrOptions,
    UserError,
    unknown,
)
from classlab_svm.kernels import KERNELS, Kernel, base_matrix, scaled_gamma
from classlab_svm.machines import MOST_MATRIX_ROWS, Machines, Problem
from classlab_svm.strategies import STRATEGIES, TWO_CLASSES, Strategy

_BLOCK_ENTRIES = 2**18
_LEAST_BLOCK = 64


class SVM(Classifier):
    """Support vector machine, with five strategies for many classes.

    C is the cost of a case inside the margin: the larger, the closer the fit.
    kernel is `rbf`, `linear`, `poly`, `sigmoid`, or `chi2` for histograms.
    gamma is the kernel's sharpness. `scale` is 1 / (n_features × variance), or for `chi2` 1 / the mean
    row sum. degree belongs to `poly`, and coef0 to `poly` and `sigmoid`.
    strategy says which binary machines decide among K classes:
      ovo    one for each pair of classes; they vote
      dag    the same machines; K − 1 of them each rule out a class
      ovr    one for each class against the rest; the largest margin wins
      chain  K − 1 in a row, each splitting off the class farthest from those left
      tree   K − 1 in a tree, each splitting its classes into two groups of similar ones
    class_weight multiplies C for each class: `balanced`, or a mapping from label to weight.
    """

    facts = Facts(path=("C", "gamma"))
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "C": [Interval(Real, 0, None, closed="neither")],
        "gamma": [Interval(Real, 0, None, closed="neither"), StrOptions({"scale"})],
        "kernel": [StrOptions(set(KERNELS))],
        "strategy": [StrOptions(set(STRATEGIES))],
        "degree": [Interval(Integral, 1, None, closed="left")],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "class_weight": [StrOptions({"balanced"}), Mapping, None],
    }

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        kernel: str = "rbf",
        strategy: str = "ovo",
        degree: int = 3,
        coef0: float = 0.0,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.kernel = kernel
        self.strategy = strategy
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight

    def tuning_grid(self, shape: Shape) -> Mapping[str, Sequence[Any]]:
        """Smoothest first. A fit's time grows with the square of the cases, so many cases get few values."""
        n = shape.n_cases
        if n > 6000:
            return {"C": (1, 10) if n <= 20_000 else (1,), "gamma": ("scale",)}
        if self.kernel == "linear":
            return {"C": (0.01, 0.1, 1, 10), "gamma": ("scale",)}
        if self.kernel == "chi2":
            return {"C": (1, 10, 100), "gamma": (0.0625, 0.25, 1, 4)}
        # `scale` is 1 / n_features after `standard`, and about 25 times that after `minmax`.
        powers = range(-2, 2) if self.kernel != "rbf" else range(-2, 4) if n <= 2000 else range(3)
        costs = (1, 10, 100, 1000) if self.kernel == "rbf" and n <= 2000 else (1, 10, 100)
        return {"C": costs, "gamma": [float(f"{4**k / shape.n_features:.3g}") for k in powers]}

    def memory(self, shape: Shape) -> int:
        """Kernel matrices, which only `chi2` needs at any size, and the table of machines."""
        rows = shape.n_cases if self.kernel == "chi2" else min(shape.n_cases, MOST_MATRIX_ROWS)
        return 24 * rows**2 + shape.n_classes**3 // 2

    def diagnostics(self) -> Mapping[str, float]:
        """The number of binary machines, and of training cases that at least one of them keeps."""
        return {"machines": len(self.sides_), "support_vectors": len(self.support_)}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.kernel == "chi2"
        return tags

    def _fit(self, X: Floats, y: Integers) -> None:
        problem = self._problem(X, y)
        self.kernel_ = self._kernel(X, self.gamma)
        machines = problem.train_once(self.kernel_, self.C)
        self.support_ = machines.support
        self.support_vectors_ = problem.X[self.support_]
        self.machines_ = machines.on_support()

    def _class_scores(self, X: Floats) -> Floats:
        scores: Floats = self._scores(self.support_vectors_, X, {self.kernel_: {0: self.machines_}})[0]
        return scores

    def _path_scores(
        self, X: Floats, y: Integers, X_new: Floats, settings: Sequence[Mapping[str, Any]]
    ) -> Floats:
        problem = self._problem(X, y)
        wanted: dict[Kernel, dict[float, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, setting in enumerate(settings):
            kernel = self._kernel(X, setting.get("gamma", self.gamma))
            wanted[kernel][setting.get("C", self.C)].append(index)
        trained: dict[Kernel, dict[int, Machines]] = defaultdict(dict)
        for kernel, C, machines in problem.train({kernel: list(costs) for kernel, costs in wanted.items()}):
            trained[kernel] |= dict.fromkeys(wanted[kernel][C], machines)
        return self._scores(problem.X, X_new, trained)

    def _scores(self, cases: Floats, X: Floats, trained: Mapping[Kernel, Mapping[int, Machines]]) -> Floats:
        """(n_settings, n_new, n_classes), from each setting's machines over `cases`."""
        scores = np.empty((sum(map(len, trained.values())), len(X), len(self.classes_)))
        size = max(_LEAST_BLOCK, _BLOCK_ENTRIES // max(len(cases), len(self.sides_), 1))
        for start in range(0, len(X), size):
            block = slice(start, start + size)
            base = base_matrix(self.kernel, cases, X[block] - self.origin_)
            matrix = base if len(trained) == 1 else np.empty_like(base)
            for kernel, settings in trained.items():
                kernel.of(base, out=matrix)
                for index, machines in settings.items():
                    scores[index, block] = self._strategy.scores(machines.margins(matrix), self.sides_).T
        return scores

    @property
    def _strategy(self) -> Strategy:
        return TWO_CLASSES if len(self.classes_) == 2 else STRATEGIES[self.strategy]

    def _kernel(self, X: Floats, gamma: float | str) -> Kernel:
        if self.kernel == "linear":
            gamma = 1.0
        value = scaled_gamma(self.kernel, X) if isinstance(gamma, str) else float(gamma)
        return Kernel(self.kernel, value, int(self.degree), float(self.coef0))

    def _problem(self, X: Floats, y: Integers) -> Problem:
        """Also sets `origin_` and `sides_`, which no value of C or γ changes."""
        if len(self.classes_) < 2:
            raise UserError("svm needs at least two classes to train on, but got one class.")
        # Distances come from inner products, which would lose them in a large common offset.
        self.origin_ = X.mean(axis=0) if self.kernel == "rbf" else np.zeros(X.shape[1])
        X = np.subtract(X, self.origin_, order="C")
        counts = np.bincount(y)
        sums = np.add.reduceat(X[y.argsort(kind="stable")], counts.cumsum() - counts)
        self.sides_ = self._strategy.sides(sums / counts[:, None])
        return Problem(X, y, self._class_weights(counts)[y], self.sides_)

    def _class_weights(self, counts: Integers) -> Floats:
        if isinstance(self.class_weight, str):
            balanced: Floats = counts.mean() / counts
            return balanced
        labels = [str(label) for label in self.classes_]
        given = {str(label): weight for label, weight in (self.class_weight or {}).items()}
        for label, weight in given.items():
            # A mapping that covers every class may also name one that this split lacks.
            if label not in labels and not given.keys() >= set(labels):
                raise unknown("class", label, labels, "svm.class_weight")
            if not (isinstance(weight, Real) and 0 < float(weight) < np.inf):
                raise UserError(
                    f"svm.class_weight gives {label!r} the weight {weight!r}: use a number above 0."
                )
        return np.array([given.get(label, 1.0) for label in labels], dtype=np.float64)
