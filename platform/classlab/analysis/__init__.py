"""Stored predictions -> scores, intervals, tests and verdicts. No input or output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from classlab.analysis import cautions, frames, sentences
from classlab.analysis.claims import Judgement, judge
from classlab.analysis.contest import Contest, Verdict, by_dataset
from classlab.analysis.ranking import Ranking, rank
from classlab.store.stored import StoredStudy

__all__ = ["Analysis", "Verdict", "analyse"]


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that a study shows."""

    summary: pd.DataFrame
    """As `summary.csv`: a row for each row of each block, in the study's order."""
    contests: Sequence[Contest]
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
        return frames.scores(self.contests)

    @property
    def verdicts(self) -> list[Verdict]:
        """As `verdict.json`."""
        return [contest.verdict for contest in self.contests]

    @cached_property
    def leading(self) -> list[Contest]:
        """Each data set at its largest training fraction."""
        return [group[-1] for group in by_dataset(self.contests).values()]


def analyse(study: StoredStudy) -> Analysis:
    """Read each fit once, and draw the conclusions."""
    contests = [Contest.of(study, block, study.metric) for block in study.blocks]
    ranking, claims = rank(contests, study.metric), judge(study, contests)
    return Analysis(
        frames.summary(study, contests),
        contests,
        ranking,
        claims,
        sentences.verdict(contests, ranking, claims),
        cautions.failures(contests),
        cautions.cautions(study, contests),
    )
