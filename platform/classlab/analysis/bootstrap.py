"""Scores on resampled cases, for the price of picking a winner (Tsamardinos et al., 2018)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from classlab import metrics
from classlab.analysis.design import Design
from classlab.analysis.inference import Estimate
from classlab.contract import Floats, Integers
from classlab.metrics import formulas

_DRAWS = 1000
_SINGLE_ROUNDING = 1e-6
_MOST_BUNDLES = 1000
"""Further units are dealt into this many bundles: these are as independent, and cost less to draw."""

Replicates = NDArray[np.float32]
"""(2, n_draws): a method's score on the units that each draw took, and on the rest."""


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The same draws of a block's units, for every method. All predictions of a unit go with it."""

    design: Design
    seed: int

    @cached_property
    def _bundles(self) -> Integers:
        dealt = np.random.default_rng([abs(self.seed), 0]).permutation(self.design.n_units) % _MOST_BUNDLES
        return dealt[self.design.units]

    @cached_property
    def _counts(self) -> NDArray[np.float32]:
        """(2, n_draws, n_bundles): how often each bundle was drawn, and whether it was not."""
        n = min(self.design.n_units, _MOST_BUNDLES)
        picks = np.random.default_rng([abs(self.seed), 1]).integers(n, size=(_DRAWS, n))
        cells = picks + n * np.arange(_DRAWS)[:, None]
        drawn = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        drawn = drawn[(drawn == 0).any(axis=1)]
        return np.array([drawn, drawn == 0], dtype=np.float32)

    def _totals(self, by_bundle: NDArray[np.generic]) -> Replicates:
        return self._counts @ by_bundle.astype(np.float32)

    @cached_property
    def _weights(self) -> Replicates:
        return self._totals(np.bincount(self._bundles, self.design.weights))

    def of_mean(self, values: Floats) -> Replicates:
        """For a score that is the mean of one value for each prediction."""
        return self._totals(np.bincount(self._bundles, self.design.weights * values)) / self._weights

    def of_predictions(self, metric: str, predictions: formulas.Codes) -> Replicates:
        """For a score in `metrics.OF_PREDICTIONS`."""
        design = self.design
        if metric == "accuracy":
            return self.of_mean((predictions == design.truth).astype(np.float64))
        parts = formulas.tally_parts(
            design.truth, predictions, len(design.data.classes), self._bundles, design.weights
        )
        totals = (self._totals(part).astype(np.float64) for part in vars(parts).values())
        return metrics.OF_PREDICTIONS[metric](formulas.Tally(*totals)).astype(np.float32)


def spread(value: float, drawn: Replicates, n_units: int, least_error: float = 0.0) -> Estimate:
    """`value` with the standard error that its replicates (n_draws,) show; `least_error` if they agree."""
    n = min(n_units, _MOST_BUNDLES)
    if n < 2:
        return Estimate(value, math.nan, math.nan)
    error = float(drawn.std()) * math.sqrt(n / (n - 1))
    return Estimate(value, error if error > _SINGLE_ROUNDING else least_error, n - 1)


def optimism(replicates: Sequence[Replicates], best: int, direction: int) -> float:
    """How much of the best method's score it owes to having been picked from these.

    Each draw picks its own winner on the units that it took. On the rest, those winners fall short of
    the best method by the optimism. The methods must come in an order that owes nothing to their scores,
    since the earliest wins a tie.
    """
    if len(replicates) == 1:
        return 0.0
    if not replicates[0].size:
        return math.nan
    drawn, rest = direction * np.stack(replicates, axis=1)
    winners = (drawn >= drawn.max(axis=0) - _SINGLE_ROUNDING).argmax(axis=0)
    return max(0.0, float((rest[best] - rest[winners, np.arange(len(winners))]).mean()))


def auc_values(truths: Sequence[Integers], scores: Sequence[formulas.Scores], area: float) -> Floats:
    """A value for each prediction, whose resampled means follow the mean ROC AUC `area` of the splits.

    These are DeLong's components, so that no draw has to rank the cases again.
    """

    def influence(truth: Integers, of_split: formulas.Scores) -> Floats:
        if truth.min() == truth.max():
            return np.zeros(len(truth))
        present = np.unique(truth)
        positive, placements = truth == present[:, None], formulas.evidence(of_split)[present]
        for is_own, row in zip(positive, placements, strict=True):
            own, rest = row[is_own], row[~is_own]
            row[is_own], row[~is_own] = formulas.placements(own, rest), 1 - formulas.placements(rest, own)
        share = positive.mean(axis=1, keepdims=True)
        by_case: Floats = ((placements - area) / np.where(positive, share, 1 - share)).mean(axis=0)
        return by_case

    return area + np.concatenate([influence(*split) for split in zip(truths, scores, strict=True)])
