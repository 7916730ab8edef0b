"""How far each independent unit moves a score. Intervals, tests and the price of picking all follow from it.

An influence is (n_units,), scaled so that its squares add up to the score's variance. The difference of
two methods' influences is that of the gap between them.
"""

from functools import partial

import numpy as np

from classlab.analysis.design import Design
from classlab.contract import Floats, Integers
from classlab.metrics import Metric, formulas

_DRAWS = 2000


def of_predictions(design: Design, metric: Metric, predictions: formulas.Codes) -> Floats:
    """The jackknife: the score without each unit in turn."""
    parts = formulas.tally_parts(design.truth, predictions, len(design.data.classes), design.units)
    return _scaled(-metric.of_counts(formulas.Tally(*(part.sum(0) - part for part in vars(parts).values()))))


def of_scores(design: Design, metric: Metric, scores: formulas.Scores) -> Floats:
    """The jackknife to first order, which need not rank the cases again for each unit."""
    truth = design.truth
    if metric.weighs == "cases":
        losses = (formulas.log_losses if metric.name == "log_loss" else formulas.squared_errors)(
            truth, scores
        )
        slopes = (losses - losses.mean()) / len(losses)
    else:
        columns = formulas.evidence(scores)
        splits = np.zeros_like(truth) if design.pools(metric) else design.splits
        of_class = partial(_area, splits) if metric.name == "roc_auc" else _precision
        codes = [design.positive] if len(columns) == 2 else np.unique(truth).tolist()
        slopes = np.mean([of_class(truth == code, columns[code]) for code in codes], axis=0)
    leverage = np.minimum(np.bincount(design.units, design.shares(metric)), 0.5)
    return _scaled(np.bincount(design.units, slopes) / (1 - leverage))


def variance(influence: Floats) -> float:
    """The sum of its squares. BLAS would round it differently from one processor to the next."""
    return float(np.square(influence).sum())


def _scaled(changes: Floats) -> Floats:
    scaled: Floats = (changes - changes.mean()) * np.sqrt(1 - 1 / len(changes))
    return scaled


def _area(splits: Integers, is_own: formulas.Flags, values: Floats) -> Floats:
    """DeLong's (1988) components: the share of its split's other side that a case is on the right side of."""
    slopes, keys = np.zeros(len(values)), formulas.keyed(splits, values)
    for side, sign in ((is_own, 1), (~is_own, -1)):
        rivals, n_rivals = np.sort(keys[~side]), np.bincount(splits[~side], minlength=splits[-1] + 1)[splits]
        counted = side & (n_rivals > 0)
        below = sum(rivals.searchsorted(keys[counted], end) for end in ("left", "right")) / 2
        places = (below - rivals.real.searchsorted(splits[counted])) / n_rivals[counted]
        slopes[counted] = sign * (places - places.mean()) / len(places)
    return slopes


def _precision(is_own: formulas.Flags, values: Floats) -> Floats:
    """A case moves the precision at each of the class's cases that rank no higher, and may add its own."""
    own = np.sort(values[is_own])
    n_above = len(values) - np.sort(values).searchsorted(own)
    precisions, passed = (len(own) - own.searchsorted(own)) / n_above, own.searchsorted(values, "right")
    gains, losses = (np.append(0, (part / n_above).cumsum())[passed] for part in (1, precisions))
    slopes: Floats = (is_own * (precisions[passed - 1] - precisions.mean() + gains) - losses) / len(own)
    return slopes


def instability(design: Design, correct: formulas.Flags) -> float:
    """The share of a method's variance that its training cases cause; 1 where the splits cannot show it.

    Between two tests of a case, about one training case in n / n_test is replaced. So the variance
    of its outcome between those tests is about that part of what all the training cases cause.
    """
    n_repeated = len(design.cases) - design.n_tested
    if 2 * n_repeated < design.n_tested or not design.independent or correct.var() == 0:
        return 1.0
    rates = np.bincount(design.cases, correct)[design.cases] / np.bincount(design.cases)[design.cases]
    within = ((correct - rates) ** 2).sum() / n_repeated
    return min(1.0, float(within / correct.var() * len(design.data.y) / design.sizes.mean()))


def after_picking(scores: Floats, influences: Floats, seed: int) -> float:
    """What the highest of `scores` (n_methods,) is worth, given influences (n_methods, n_units).

    For noise Z that varies as the scores do, scores + Z and scores − Z are independent. So each draw picks
    a winner by the one and values it by the other. This is the normal limit of picking on a bootstrap sample
    and scoring on the cases left out (Tsamardinos et al., 2018), and needs no class to occur in a sample.
    """
    noise = (
        np.random.default_rng(abs(seed)).standard_normal((_DRAWS // 2, influences.shape[1])) @ influences.T
    )
    noise = np.concatenate([noise, -noise])
    winners = (scores + noise).argmax(axis=1)
    worth = float((scores[winners] - noise[np.arange(_DRAWS), winners]).mean())
    return min(float(scores.max()), round(worth, 10))
