"""Stored predictions -> scores, intervals, tests and verdicts. No input or output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from classlab.analysis import cautions, frames, sentences
from classlab.analysis.claims import Judgement, judge
from classlab.analysis.comparison import Comparison, Verdict, by_dataset
from classlab.analysis.ranking import Ranking, rank
from classlab.store.stored import StoredStudy

__all__ = ["Analysis", "Verdict", "analyse"]


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that a study shows."""

    summary: pd.DataFrame
    """As `summary.csv`: a row for each row of each block, in the study's order."""
    comparisons: Sequence[Comparison]
    """One for each block."""
    ranking: Ranking | None
    claims: Sequence[Judgement]
    sentences: list[str]
    """The verdict in plain words."""
    failures: list[str]
    """A sentence for each distinct error."""
    cautions: list[str]
    """What else a reader of the verdict should know."""

    @cached_property
    def scores(self) -> pd.DataFrame:
        """As `scores.csv`."""
        return frames.scores(self.comparisons)

    @property
    def verdicts(self) -> list[Verdict]:
        """As `verdict.json`."""
        return [comparison.verdict for comparison in self.comparisons]

    @cached_property
    def leading(self) -> list[Comparison]:
        """Each data set at its largest training fraction."""
        return [group[-1] for group in by_dataset(self.comparisons).values()]


def analyse(study: StoredStudy) -> Analysis:
    """Read each fit once, and draw the conclusions."""
    comparisons = [Comparison.of(study, block, study.metric) for block in study.blocks]
    ranking, claims = rank(comparisons, study.metric), judge(study, comparisons)
    return Analysis(
        frames.summary(study, comparisons),
        comparisons,
        ranking,
        claims,
        sentences.verdict(study, comparisons, ranking, claims),
        cautions.failures(comparisons),
        cautions.cautions(study, comparisons),
    )
