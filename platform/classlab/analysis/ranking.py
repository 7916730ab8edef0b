"""Methods across data sets: mean ranks, Friedman's test, and Wilcoxon's with Holm's correction."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from classlab.analysis import inference, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.inference import ALPHA, ROUNDING
from classlab.analysis.scoreboard import Scoreboard
from classlab.analysis.wording import counted, listed
from classlab.contract import Floats

_MOST_PAIRED = 50


@dataclass(frozen=True)
class Pair:
    """Two methods, on all the data sets that both have a score for. No third method bears on it."""

    method: str
    rival: str
    mean_difference: float
    """The method's score less the rival's."""
    wins: int
    ties: int
    losses: int
    p_value: float
    """Of Wilcoxon's two-sided test, for this pair alone."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Of some methods, on the data sets where they all have a score."""

    board: Scoreboard
    datasets: Sequence[str]
    mean_ranks: Mapping[str, float]
    """Best first; 1 is the best rank."""
    friedman_p: float
    n_needed: int
    """With fewer data sets, even a pair that falls the same way on all of them is not significant."""
    different: frozenset[tuple[str, str]]
    """The pairs that differ, the better ranked first."""

    @property
    def n_datasets(self) -> int:
        """How many the ranks are over."""
        return len(self.datasets)

    @cached_property
    def mean_scores(self) -> dict[str, float]:
        """Over the same data sets as the ranks."""
        return {m: float(self.board.scores[m][list(self.datasets)].mean()) for m in self.mean_ranks}

    @cached_property
    def total_seconds(self) -> dict[str, float]:
        """One split of each of those data sets, for the methods that ran here."""
        ours = (method for method in self.mean_ranks if method not in self.board.quoted)
        return {method: float(self.board.seconds[method][list(self.datasets)].sum()) for method in ours}

    @property
    def focus(self) -> str:
        """The best ranked of the methods that ran here."""
        return next(iter(self.total_seconds or self.mean_ranks))

    def leading(self, most: int) -> list[str]:
        """The best ranked, with up to half of the places kept for methods that ran here."""
        kept = list(dict.fromkeys([*list(self.total_seconds)[: most // 2], *self.mean_ranks]))[:most]
        return [method for method in self.mean_ranks if method in kept]

    def standing(self, method: str) -> str:
        """`best`, `tied` or `worse`. Equal ranks stand alike."""
        first, best = next(iter(self.mean_ranks.items()))
        if self.mean_ranks[method] - best < ROUNDING:
            return "best"
        return "worse" if (first, method) in self.different else "tied"

    def pair(self, method: str, rival: str) -> Pair:
        """They must have a data set in common, as ranked methods do."""
        gaps = self.board.scores[method].to_numpy() - self.board.scores[rival].to_numpy()
        gaps = gaps[~np.isnan(gaps)]
        wins, losses = (int((side * self.board.sign * gaps > ROUNDING).sum()) for side in (1, -1))
        ties = len(gaps) - wins - losses
        return Pair(method, rival, float(gaps.mean()), wins, ties, losses, inference.wilcoxon(gaps))

    def cliques(self, methods: Sequence[str]) -> list[tuple[int, int]]:
        """The first and last places of the longest runs of `methods` in which no pair differs."""
        runs: list[tuple[int, int]] = []
        for first in range(len(methods)):
            last = first
            while last + 1 < len(methods) and not any(
                (method, methods[last + 1]) in self.different for method in methods[first : last + 1]
            ):
                last += 1
            if last > max(first, runs[-1][1] if runs else 0):
                runs.append((first, last))
        return runs

    def as_json(self) -> dict[str, Any]:
        """`across_datasets` in `verdict.json`."""
        return {
            "datasets": list(self.datasets),
            "quoted": [method for method in self.mean_ranks if method in self.board.quoted],
            "mean_ranks": dict(self.mean_ranks),
            "mean_scores": self.mean_scores,
            "total_seconds": self.total_seconds,
            "friedman_p": self.friedman_p,
            "pairs": [
                asdict(self.pair(*names)) | {"significant": names in self.different}
                for names in combinations(self.leading(_MOST_PAIRED), 2)
            ],
        }


def rank(comparisons: Sequence[Comparison], metric: str) -> Ranking | None:
    """None with fewer than two data sets or methods."""
    board = Scoreboard.of(comparisons, metric)
    table = _without_gaps(board)
    if min(table.shape) < 2:
        return None
    scores = table.to_numpy()
    ranks = np.array([inference.midranks(-board.sign * row) for row in scores])
    means = ranks.mean(axis=0)
    order = np.argsort(means, kind="stable")
    mean_ranks = {table.columns[index]: float(means[index]) for index in order}
    p_value = inference.friedman(ranks)
    # On N data sets the least p-value is 2 / 2^N, and Holm's first step multiplies it by the pairs.
    n_needed = math.ceil(math.log2(2 * math.comb(len(mean_ranks), 2) / ALPHA))
    testable = len(table) >= n_needed and p_value <= ALPHA
    different = _different(list(mean_ranks), scores[:, order]) if testable else frozenset()
    return Ranking(board, list(table.index), mean_ranks, p_value, n_needed, different)


def _without_gaps(board: Scoreboard) -> pd.DataFrame:
    """Data sets with a gap go, unless that leaves under half: then the methods with most gaps go first."""
    table = board.scores.dropna(how="all").dropna(axis=1, how="all")
    table = table.loc[:, [m not in board.failed or table[m].notna().all() for m in table.columns]]
    if len(quoted := table.columns.intersection(list(board.quoted))):
        shared = table[table[quoted].notna().any(axis=1)]
        table = shared if len(shared) > 1 else table
    while table.shape[1] > 2 and len(table.dropna()) < max(2, len(table) / 2):
        table = table.drop(columns=table.count()[::-1].idxmin())
    return table.dropna()


def _different(methods: Sequence[str], scores: Floats) -> frozenset[tuple[str, str]]:
    pairs = list(combinations(range(len(methods)), 2))
    alone = np.array([inference.wilcoxon(scores[:, a] - scores[:, b]) for a, b in pairs])
    adjusted = inference.holm(alone)
    return frozenset(
        (methods[a], methods[b]) for (a, b), p in zip(pairs, adjusted, strict=True) if p <= ALPHA
    )


def remarks(ranking: Ranking) -> list[str]:
    """Where the study's own best stands beside quoted methods, and what the ranks leave out."""
    return [*_beside_quoted(ranking), *_left_out(ranking)]


def _beside_quoted(ranking: Ranking) -> Iterator[str]:
    rival = next((method for method in ranking.mean_ranks if method in ranking.board.quoted), None)
    if rival and ranking.total_seconds:
        ours, pair = ranking.focus, ranking.pair(ranking.focus, rival)
        yield (
            f"The best that ran here, {ours}, has the mean rank {ranking.mean_ranks[ours]:.2f}. Against "
            f"{rival} it wins {pair.wins}, ties {pair.ties} and loses {pair.losses}, on the data sets that "
            f"both have. Quoted scores are taken as {wording.METRIC_NAMES[ranking.board.metric]} on the same "
            "splits."
        )


def _left_out(ranking: Ranking) -> Iterator[str]:
    scores = ranking.board.scores
    if unranked := [
        m for m in scores.columns if m not in ranking.mean_ranks and m not in ranking.board.failed
    ]:
        yield f"Not ranked, for want of scores on enough data sets: {listed(unranked)}."
    if others := [name for name in scores.index if name not in ranking.datasets]:
        lacking = [method for method in ranking.mean_ranks if scores[method][others].isna().any()]
        yield (
            f"The ranks leave out {counted(len(others), 'data set')} ({listed(others)}), where a score is "
            f"missing for {listed(lacking, joint='or')}."
        )
