"""The verdict in plain words."""

import math
from collections import Counter
from collections.abc import Sequence

from classlab.analysis import wording
from classlab.analysis.claims import FAILS, HOLDS, UNDECIDED, Judgement
from classlab.analysis.contest import Contest, by_dataset
from classlab.analysis.inference import ALPHA, ROUNDING
from classlab.analysis.ranking import Ranking
from classlab.analysis.wording import METRIC_NAMES, counted, listed

_MOST_DATASETS = 8


def verdict(contests: Sequence[Contest], ranking: Ranking | None, judged: Sequence[Judgement]) -> list[str]:
    """Two or three sentences on one data set; one on each of several, and then how they add up."""
    groups = list(by_dataset(contests).values())
    if len(groups) == 1:
        sentences = _in_full(groups[0])
    else:
        sentences = [_in_brief(group) for group in groups[:_MOST_DATASETS]]
        if len(groups) > _MOST_DATASETS:
            sentences.append(f"verdict.json has {counted(len(groups) - _MOST_DATASETS, 'more data set')}.")
    if ranking:
        sentences += across_datasets(ranking)
    if judged:
        sentences.append(_of_claims(judged))
    return sentences


def _of_claims(judged: Sequence[Judgement]) -> str:
    outcomes = Counter(judgement.outcome for judgement in judged)
    if len(judged) == 1:
        return (
            "The study cannot tell if the claim holds."
            if outcomes[UNDECIDED]
            else f"The claim {judged[0].outcome}."
        )
    return (
        f"Of the {len(judged)} claims, the study confirms {outcomes[HOLDS] or 'none'}, "
        f"refutes {outcomes[FAILS] or 'none'} and leaves {outcomes[UNDECIDED] or 'none'} open."
    )


def _place(group: Sequence[Contest]) -> str:
    last = group[-1]
    share = f" with {wording.fraction(last.train_fraction)} to train" if len(group) > 1 else ""
    return f"On {last.dataset}{share}"


def _no_winner(group: Sequence[Contest]) -> str:
    contest = group[-1]
    if all(result.errors for result in contest.results.values()):
        return f"{_place(group)}, no method finished, so there is no verdict."
    return f"{_place(group)}, no method has a {METRIC_NAMES[contest.metric]}: choose another metric."


def _in_full(group: Sequence[Contest]) -> list[str]:
    contest = group[-1]
    found, metric = contest.verdict, contest.metric
    if found.best_score is None:
        return [_no_winner(group)]
    figure = f"{wording.score(metric, found.best_score)} {METRIC_NAMES[metric]}"
    if found.best_score_interval:
        low, high = (wording.number(metric, end) for end in found.best_score_interval)
        figure += f" (95% interval {low} to {high})"
    guess = f"always guessing the commonest class gives {wording.score('accuracy', found.majority_rate)}"
    guess += " accuracy" * (metric != "accuracy")
    if len(contest.ranked) == 1:
        return [f"{_place(group)}, {found.best} scores {figure}; {guess}."]
    sentences = [f"{_place(group)}, {found.best} scores best, with {figure}; {guess}.", _rivals(contest)]
    if found.best_score_corrected is not None:
        sentences.append(
            f"Allowing for its being picked as the best of {len(contest.ranked):,}, "
            f"expect about {wording.score(metric, found.best_score_corrected)} on new data."
        )
    return sentences


def _rivals(contest: Contest) -> str:
    tied = contest.verdict.tied_with_best
    worse = [result.method for result in contest.ranked if contest.standing(result.method) == "worse"]
    if not tied:
        return f"It is significantly better than {listed(worse)}."
    if worse:
        return f"It is significantly better than {listed(worse)}, but cannot be told from {listed(tied)}."
    gap, _ = contest.compare(contest.ranked[0], contest.ranked[-1])
    if abs(gap.value) < ROUNDING:
        return f"It scores exactly the same as {listed(tied)}."
    margin = gap.interval(ALPHA / contest.n_pairs)[1] - gap.value
    sentence = f"This study is too small to tell it from {listed(tied, joint='or')}"
    if math.isnan(margin) or not abs(gap.value) < margin < 1:
        return f"{sentence}."
    return f"{sentence}: a gap under about {wording.gap(contest.metric, margin)} could be chance."


def _in_brief(group: Sequence[Contest]) -> str:
    contest = group[-1]
    found, metric = contest.verdict, contest.metric
    if found.best_score is None:
        return _no_winner(group)
    figure, tied = wording.score(metric, found.best_score), found.tied_with_best
    if len(contest.ranked) == 1:
        return f"{_place(group)}, {found.best} scores {figure} {METRIC_NAMES[metric]}."
    expected = (
        figure if found.best_score_corrected is None else wording.score(metric, found.best_score_corrected)
    )
    figure += f" (expect {expected} on new data)" * (expected != figure)
    if len(tied) == len(found.p_values):
        rivals = "but the study is too small to tell the methods apart"
    else:
        rivals = f"tied with {listed(tied)}" if tied else "significantly better than the rest"
    return f"{_place(group)}, {found.best} scores best, {figure}, {rivals}."


def across_datasets(ranking: Ranking) -> list[str]:
    """Who ranks first, and what that is worth."""
    first, rank = next(iter(ranking.mean_ranks.items()))
    leaders = [method for method, other in ranking.mean_ranks.items() if other - rank < ROUNDING]
    n, k, p = ranking.n_datasets, len(ranking.mean_ranks), wording.p_value(ranking.friedman_p)
    lead = (
        f"Across the {n} data sets, {listed(leaders)} {'has' if len(leaders) == 1 else 'share'} the best "
        f"mean rank, {rank:.2f} of {k} (Friedman p {p if p.startswith('<') else f'= {p}'})."
    )
    if n < ranking.n_needed:
        return [
            lead,
            f"With {k} methods, no pair can reach significance on fewer than {ranking.n_needed} data sets. "
            f"So these {n} are too few to show which methods differ overall, which does not make them equal.",
        ]
    if beaten := [method for method in ranking.mean_ranks if (first, method) in ranking.different]:
        return [lead, f"Over them all, {first} is significantly better than {listed(beaten)}."]
    return [lead, f"Over them all, {first} is not significantly better than any other method."]
