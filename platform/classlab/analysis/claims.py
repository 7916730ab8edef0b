"""An experiment's claims against what it measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from classlab.analysis.comparison import Comparison
from classlab.analysis.inference import ALPHA
from classlab.store.stored import StoredStudy
from classlab.study.claims import Claim, read

HOLDS, FAILS, UNDECIDED = OUTCOMES = ("holds", "does not hold", "cannot tell")
_SAME_FRACTION = 0.005


@dataclass(frozen=True)
class Finding:
    """One method's lead over the rival at one training fraction, in points; NaN if either has no score."""

    method: str
    train_fraction: float
    points: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Judgement:
    """A claim, its outcome, and the finding that settled it or came nearest to doing so."""

    claim: Claim
    outcome: str
    finding: Finding


def judge(study: StoredStudy, comparisons: Sequence[Comparison]) -> list[Judgement]:
    """The claims about what the study ran."""
    claims = read(list(study.claims))
    named = {name for claim in claims for name in (*claim.methods, claim.rival)}

    @cache
    def scored_by(comparison: Comparison, metric: str) -> Comparison:
        if metric == comparison.metric:
            return comparison
        block = comparison.design.block
        return Comparison.of(study, replace(block, rows=[r for r in block.rows if r.method in named]), metric)

    judgements = []
    for claim in claims:
        parts = [
            (scored_by(comparison, claim.metric), method)
            for comparison in comparisons
            if _covers(claim, comparison)
            for method in claim.methods
            if method in comparison.results
        ]
        if parts:
            findings = [_finding(*part, claim.rival, ALPHA / len(parts)) for part in parts]
            n_fractions = len(claim.train_fractions) or len({comparison for comparison, _ in parts})
            judgements.append(_weigh(claim, findings, n_fractions * len(claim.methods)))
    return judgements


def _covers(claim: Claim, comparison: Comparison) -> bool:
    distances = [abs(fraction - comparison.train_fraction) for fraction in claim.train_fractions]
    at_fraction = min(distances, default=0) < _SAME_FRACTION
    return comparison.dataset == claim.dataset and claim.rival in comparison.results and at_fraction


def _finding(comparison: Comparison, method: str, rival: str, alpha: float) -> Finding:
    if not {method, rival} <= comparison.scores.keys():
        return Finding(method, comparison.train_fraction)
    gap, _ = comparison.compare(comparison.results[method], comparison.results[rival])
    low, high = gap.interval(alpha)
    return Finding(method, comparison.train_fraction, 100 * gap.value, 100 * low, 100 * high)


def _weigh(claim: Claim, findings: Sequence[Finding], n_parts: int) -> Judgement:
    """One part can refute a claim about every part, or prove one about some; the opposite takes them all."""
    above = [finding for finding in findings if finding.low > claim.points]
    below = [finding for finding in findings if finding.high < claim.points]
    deciding, agreeing = (below, above) if claim.everywhere else (above, below)
    if deciding:
        outcome, shown = FAILS if claim.everywhere else HOLDS, deciding
    elif len(agreeing) >= n_parts:
        outcome, shown = HOLDS if claim.everywhere else FAILS, agreeing
    else:
        unsettled = [finding for finding in findings if finding not in agreeing]
        outcome, shown = UNDECIDED, [f for f in unsettled if not math.isnan(f.points)] or list(findings)
    extreme = min if claim.everywhere else max
    return Judgement(claim, outcome, extreme(shown, key=lambda finding: finding.points))
