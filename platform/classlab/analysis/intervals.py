"""A score's 95% interval. It is a score interval: the spread is judged at its ends, not at its middle."""

import math

from scipy import special

from classlab.analysis.design import Design
from classlab.analysis.inference import ALPHA, wilson
from classlab.metrics import Metric

_Z = float(special.ndtri(1 - ALPHA / 2))
_SURPRISES = {"log_loss": 2.0, "brier": 0.4}
"""What one confident mistake costs, of two classes."""


def interval(design: Design, metric: Metric, score: float, variance: float) -> tuple[float, float]:
    """Of a score whose variance between the units is `variance`; NaN with a single unit."""
    if design.n_units < 2:
        return math.nan, math.nan
    evidence, n_classes = design.evidence(metric), len(design.data.classes)
    variance *= (float(special.stdtrit(evidence.freedom, 1 - ALPHA / 2)) / _Z) ** 2
    if metric.sign < 0:
        step = _SURPRISES[metric.name] * (1 if n_classes == 2 else 2) / evidence.n_cases
        low, high = _of_loss(score, variance, step)
        return low, min(high, metric.bounds[1])
    # Kappa and MCC are shares too, on a scale that puts a guess at 0.
    floor = min(score, metric.bounds[0] / (n_classes - 1))
    share = (score - floor) / (1 - floor)
    # Wilson's interval takes the number of independent cases that would vary as much (Korn and Graubard,
    # 1998). A variance near zero proves little: while mistakes are few, a whole unit may yet fail.
    n_mistakes = evidence.n_cases * min(share, 1 - share)
    n = evidence.n_cases if design.independent else min(evidence.n_cases, evidence.n_units * (2 + n_mistakes))
    if variance > 0 and 0 < share < 1:
        n = min(n, share * (1 - share) * (1 - floor) ** 2 / variance)
    low, high = wilson(share, n)
    return floor + low * (1 - floor), floor + high * (1 - floor)


def with_all_cases(design: Design, metric: Metric, score: float) -> float:
    """What `score` may rise to when the model is trained on all cases, and not on a split's share of them.

    The odds of its lead over chance, against what it lacks of perfection, grow as the root of the cases.
    """
    chance, perfect = metric.chance(design.class_shares), metric.bounds[metric.sign > 0]
    if design.block.protocol == "fixed" or chance == perfect:
        return score
    if (lead := (score - chance) / (perfect - chance)) <= 0:
        return chance if metric.sign > 0 else score  # Leaving out much of a class teaches the opposite.
    return chance + (perfect - chance) * lead / (lead + (1 - lead) * math.sqrt(design.block.train_fraction))


def _of_loss(loss: float, variance: float, step: float) -> tuple[float, float]:
    """A lower loss would vary less in proportion, and a higher one more, by mistakes of `step` each."""

    def reach(slope: float) -> float:  # The d with d² = z² (variance + slope · d).
        return _Z**2 * slope / 2 + _Z * math.sqrt(variance + (_Z * slope / 2) ** 2)

    return max(0.0, loss - reach(-variance / loss if loss > 0 else 0)), loss + reach(step)
