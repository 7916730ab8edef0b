"""Softmax regression by Newton's method, with conjugate gradients for each step.

With scikit-learn's solvers in its place, default studies took 5% to 27% longer, most where classes are many.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classlab.contract import Floats, Integers, squared_lengths

_LAST_MOVE = 0.02
_STEP_ERROR = 0.3
_MOST_PRODUCTS_A_STEP = 250
_MOST_BLOCK_SIZE, _MOST_BLOCK_ENTRIES = 32, 2**22
_MOST_SINGLE_CONDITION = 1e6
_LEAST_PROBABILITY = 1e-20
_ROUNDING_A_CASE = 1e-13


@dataclass(frozen=True, eq=False)
class Hessian:
    """The loss's second derivatives at any weights, in the precision of `inputs` (r + 1, n_cases)."""

    inputs: NDArray[Any]
    case_weights: NDArray[Any]

    def solve(self, targets: Floats, softmax: Floats, penalties: Floats, most: int) -> tuple[Floats, int]:
        """Roughly H⁻¹ targets, at these probabilities; and how many products with H that took."""
        inputs, softmax = self.inputs, np.maximum(softmax, _LEAST_PROBABILITY, dtype=self.inputs.dtype)
        weighted = softmax * self.case_weights
        precondition = self._preconditioner(weighted * (1 - softmax) + _LEAST_PROBABILITY, penalties)
        solution = direction = np.zeros_like(targets)
        residual, sizes = targets, [np.inf]
        for count in range(most):
            guess = precondition(residual)
            guess -= guess.sum(axis=0) / len(guess)  # Adding the same to every class changes no softmax.
            sizes.append(float(np.vdot(guess, residual)))
            if sizes[-1] <= _STEP_ERROR**2 * sizes[1]:
                return solution, count
            direction = guess + sizes[-1] / sizes[-2] * direction
            change = direction.astype(inputs.dtype) @ inputs
            change -= np.einsum("kn,kn->n", change, softmax)
            change *= weighted
            product = change @ inputs.T + direction * penalties
            length = sizes[-1] / np.vdot(direction, product)
            solution, residual = solution + length * direction, residual - length * product
        return solution, most

    def _preconditioner(self, curvatures: NDArray[Any], penalties: Floats) -> Callable[[Floats], Floats]:
        """The inverse of each class's own block of H, or of H's diagonal where blocks would cost too much."""
        size, sums = len(penalties), curvatures @ self._products.T
        if sums.shape[1] == size:
            return partial(np.multiply, 1 / (sums + penalties))
        blocks = sums.reshape(-1, size, size) * (1 + 1e-6 * np.eye(size)) + np.diag(penalties)
        return partial(np.matvec, np.linalg.inv(blocks))

    @cached_property
    def _products(self) -> NDArray[Any]:
        inputs, size = self.inputs, len(self.inputs)
        has_blocks = size <= _MOST_BLOCK_SIZE and size * inputs.size <= _MOST_BLOCK_ENTRIES
        return np.reshape((inputs[:, None] if has_blocks else inputs) * inputs, (-1, inputs.shape[1]))


@dataclass(frozen=True, eq=False)
class Point:
    """Weights (n_classes, r + 1) with b last, their scores and softmax (n_classes, n_cases), and the loss."""

    weights: Floats
    scores: Floats
    softmax: Floats
    loss: float


class SoftmaxLoss:
    """Σᵢ −cᵢ log softmax(Wzᵢ + b)[yᵢ] + ½ penalty ‖W‖², for the rows zᵢ of `Z` (n_cases, r).

    The cᵢ are `case_weights`. The minimum is found fastest where the columns of `Z` are orthogonal.
    """

    def __init__(self, Z: Floats, y: Integers, case_weights: Floats) -> None:
        self.case_weights = case_weights
        self.inputs = np.vstack([Z.T, np.ones(len(Z))])
        self.n_classes, self.truth = y.max() + 1, y * len(y) + np.arange(len(y))
        self.rounding = _ROUNDING_A_CASE * case_weights.sum()
        self.largest_square = squared_lengths(self.inputs).max() * case_weights.max()

    def minimise(self, penalty: float, most_products: int) -> tuple[Floats, bool]:
        """The weights, with b last, and whether they are optimal: steps no longer change anything."""
        penalties = np.append(np.full(len(self.inputs) - 1, penalty), 0.0)
        hessian = self._single if self.largest_square < _MOST_SINGLE_CONDITION * penalty else self._double
        weights, scores = (np.zeros((self.n_classes, size)) for size in self.inputs.shape)
        here = self._point(weights, scores, penalties)
        while most_products > 0:
            errors = -here.softmax
            errors.ravel()[self.truth] += 1
            errors *= self.case_weights
            downhill = errors @ self.inputs.T - here.weights * penalties
            allowed = min(most_products, _MOST_PRODUCTS_A_STEP)
            step, n_products = hessian.solve(downhill, here.softmax, penalties, allowed)
            move, most_products = step @ self.inputs, most_products - n_products - 1
            slope = float(np.vdot(downhill, step))
            if n_products < allowed and _is_slight(move, here.scores):
                return here.weights + step, True
            if abs(slope) < self.rounding:
                return here.weights, True
            here = self._line_search(here, step, move, slope, penalties)
        return here.weights, False

    def _point(self, weights: Floats, scores: Floats, penalties: Floats) -> Point:
        softmax = scores - scores.max(axis=0)
        loss = np.vdot(weights, weights * penalties) / 2 - softmax.take(self.truth) @ self.case_weights
        totals = np.exp(softmax, out=softmax).sum(axis=0)
        softmax /= totals
        return Point(weights, scores, softmax, loss + np.log(totals) @ self.case_weights)

    def _line_search(
        self, start: Point, step: Floats, move: Floats, slope: float, penalties: Floats
    ) -> Point:
        def at(length: float) -> Point:
            return self._point(start.weights + length * step, start.scores + length * move, penalties)

        length, best = 1.0, at(1.0)
        # A Newton step expects a fall of slope / 2. More means that the classes are apart: try longer steps.
        if best.loss < start.loss - 0.58 * slope:
            while (further := at(2 * length)).loss < best.loss:
                length, best = 2 * length, further
        while best.loss > start.loss - 1e-4 * length * slope and length * slope > self.rounding:
            length /= 2
            best = at(length)
        return best

    @cached_property
    def _single(self) -> Hessian:
        return Hessian(self.inputs.astype(np.float32), self.case_weights.astype(np.float32))

    @cached_property
    def _double(self) -> Hessian:
        return Hessian(self.inputs, self.case_weights)


def _is_slight(move: Floats, scores: Floats) -> bool:
    """Whether a change in the scores is small, also beside their spread, which a heavy penalty shrinks."""
    size = max(move.max(), -move.min())
    return bool(size < _LAST_MOVE and size < _LAST_MOVE * np.ptp(scores, axis=1).max())
