"""A score's 95% interval. It is a score interval: the spread is judged at its ends, not at its middle."""

import math

from scipy import special

from classlab.analysis.design import Design
from classlab.analysis.inference import ALPHA, wilson
from classlab.metrics import Metric

_Z = float(special.ndtri(1 - ALPHA / 2))


def interval(design: Design, metric: Metric, score: float, variance: float) -> tuple[float, float]:
    """Of a score whose variance between the units is `variance`; NaN with a single unit."""
    if design.n_units < 2:
        return math.nan, math.nan
    evidence, n_classes = design.evidence(metric), len(design.data.classes)
    # Neighbouring stretches of time are alike, which leaves about half as many to count.
    freedom = max(1.0, (evidence.n_units - 1) / (2 if design.in_time else 1))
    variance *= (float(special.stdtrit(freedom, 1 - ALPHA / 2)) / _Z) ** 2
    if metric.sign < 0:
        n = evidence.n_cases if design.independent else math.sqrt(evidence.n_cases * evidence.n_units)
        low, high = _of_loss(score, variance, metric.blunder * min(2, n_classes - 1) / n)
        return low, min(high, metric.bounds[1])
    # Kappa and MCC are shares too, on a scale that puts a guess at 0.
    floor = min(score, metric.bounds[0] / (n_classes - 1))
    share, n = min(1.0, (score - floor) / (1 - floor)), evidence.n_cases
    if not design.independent:  # While mistakes are few, a whole unit may yet fail.
        n = min(n, evidence.n_units * (2 + n * min(share, 1 - share)))
    if (
        variance > 0 and 0 < share < 1
    ):  # The independent cases that would vary as much (Korn and Graubard, 1998).
        n = min(n, share * (1 - share) * (1 - floor) ** 2 / variance)
    low, high = wilson(share, n)
    return floor + low * (1 - floor), min(1.0, floor + high * (1 - floor))


def _of_loss(loss: float, variance: float, step: float) -> tuple[float, float]:
    """A lower loss would vary less in proportion, and a higher one more, by mistakes of `step` each."""

    def reach(slope: float) -> float:  # The d with d² = z² (variance + slope · d).
        return _Z**2 * slope / 2 + _Z * math.sqrt(variance + (_Z * slope / 2) ** 2)

    return max(0.0, loss - reach(-variance / loss if loss > 0 else 0)), loss + reach(step)


def with_all_cases(design: Design, metric: Metric, score: float, at_most: bool = False) -> float:
    """What `score` rises to when the model is trained on all cases, and not on a split's share of them.

    The odds of its lead over chance, against what it lacks of perfection, grow as a power of the units in
    a class. Learning slows as they add up: simulations give 1 / ∛units as a rule, and twice that at most.
    They also show that a class which trains on less than its rivals do loses three times over.
    """
    chance, perfect = metric.chance(design.class_shares), metric.bounds[metric.sign > 0]
    if design.block.protocol in ("fixed", "resample") or chance == perfect:
        return score
    if (lead := (score - chance) / (perfect - chance)) <= 0:
        # Leaving out much of a class can teach the opposite of the truth.
        return chance if at_most and metric.sign > 0 else score
    n_units = max(2.0, design.evidence(metric).n_units / design.n_classes)
    share = design.block.train_fraction * min(1.0, design.representation) ** 3
    handicap = math.pow(share, (1 + at_most) / math.cbrt(n_units))
    return chance + (perfect - chance) * lead / (lead + (1 - lead) * handicap)
