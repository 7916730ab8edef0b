"""The verdict in plain words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from classlab.analysis import rates, wording
from classlab.analysis.claims import FAILS, HOLDS, UNDECIDED, Judgement
from classlab.analysis.comparison import Comparison, by_dataset
from classlab.analysis.inference import ROUNDING
from classlab.analysis.ranking import Ranking, remarks
from classlab.analysis.wording import METRIC_NAMES, listed
from classlab.contract import Dataset
from classlab.metrics import METRICS
from classlab.store.stored import StoredStudy

_MOST_DATASETS = 8


def verdict(
    study: StoredStudy,
    comparisons: Sequence[Comparison],
    ranking: Ranking | None,
    judged: Sequence[Judgement],
) -> list[str]:
    """A few sentences on one data set; one on each of several, and then how they add up."""
    groups = by_dataset(comparisons)
    sentences = []
    is_archive = (
        len(groups) > _MOST_DATASETS
    )  # Its first few data sets are of no more interest than the rest.
    for group in list(groups.values())[:_MOST_DATASETS]:
        if not group[-1].ranked:
            sentences.append(_no_winner(group))
        elif is_archive:
            sentences += _safeguard(study, group[-1])
        else:
            sentences += [
                *(_in_full if len(groups) == 1 else _in_brief)(group),
                *rates.remark(group[-1]),
                *_safeguard(study, group[-1]),
            ]
    if is_archive:
        sentences.append(f"verdict.json has the verdict on each of the {len(groups):,} data sets.")
    if study.metric_is_automatic and study.metric != "accuracy":
        sentences.append(_why_balanced(study.datasets))
    if ranking:
        sentences += [*across_datasets(ranking), *remarks(ranking)]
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


def _place(group: Sequence[Comparison]) -> str:
    last = group[-1]
    share = f" with {wording.fraction(last.train_fraction)} to train" if len(group) > 1 else ""
    return f"On {last.dataset}{share}"


def _no_winner(group: Sequence[Comparison]) -> str:
    comparison = group[-1]
    if all(result.errors for result in comparison.results.values()):
        return f"{_place(group)}, no method finished, so there is no verdict."
    return f"{_place(group)}, no method has a {METRIC_NAMES[comparison.metric]}: choose another metric."


def _in_full(group: Sequence[Comparison]) -> Iterator[str]:
    comparison = group[-1]
    found, n_candidates = comparison.verdict, len(comparison.candidates)
    yield f"{_lead(group)}."
    expect = f"expect {_expectation(comparison)}. That is {_against_chance(comparison)}."
    if len(comparison.ranked) == 1:
        yield expect[0].upper() + expect[1:]
        return
    yield _rivals(comparison)
    saves = f"`classlab fit` saves {found.chosen}"
    if found.chosen != found.best:
        saves += ", since no method is significantly better"
    if n_candidates > 1:
        yield f"{saves}. Allowing for its being picked as the best of {n_candidates:,}, {expect}"
    else:
        yield f"{saves}: {expect}"


def _lead(group: Sequence[Comparison]) -> str:
    comparison = group[-1]
    best, metric = comparison.ranked[0].method, comparison.metric
    figure = f"{wording.score(metric, comparison.scores[best])} {METRIC_NAMES[metric]}"
    return f"{_place(group)}, {best} scores {'best, with ' * (len(comparison.ranked) > 1)}{figure}"


def _expectation(comparison: Comparison) -> str:
    found = comparison.verdict
    ends = found.best_score_interval
    interval = f"95% interval {wording.span(found.metric, ends)}" if ends else "one group gives no interval"
    return f"about {wording.rounded(found.metric, found.best_score_corrected)} on new data ({interval})"


def _against_chance(comparison: Comparison) -> str:
    found = comparison.verdict
    guess = "guessing the commonest class" if found.metric == "accuracy" else "chance"
    level = wording.rounded(found.metric, found.chance)
    return f"{'not ' * (not found.above_chance)}clearly better than {guess}, which gives {level}"


def _rivals(comparison: Comparison) -> str:
    found, best = comparison.verdict, comparison.ranked[0]
    tied = found.tied_with_best
    worse = [result.method for result in comparison.ranked if comparison.standing(result.method) == "worse"]
    if not tied:
        sentence = f"It is significantly better than {listed(worse)}"
    elif worse:
        sentence = f"It is significantly better than {listed(worse)}, but cannot be told from {listed(tied)}"
    elif abs(comparison.scores[best.method] - comparison.scores[tied[-1]]) < ROUNDING:
        sentence = f"It scores exactly the same as {listed(tied)}"
    else:
        sentence = f"This study is too small to tell it from {listed(tied, joint='or')}"
    if found.chance_gap is not None:
        is_any = METRICS[found.metric].sign > 0 and found.chance_gap >= 1
        gap = "any gap" if is_any else f"a gap under about {wording.gap(found.metric, found.chance_gap)}"
        sentence += f": {gap} could be chance"
    if not tied:
        return f"{sentence}."
    cheapest = comparison.results[found.cheapest_tie or best.method]
    if cheapest is best:
        return f"{sentence}. No method that ties with it is cheaper."
    times = f"{wording.duration(cheapest.seconds)} a split against {wording.duration(best.seconds)}"
    return f"{sentence}. The cheapest that ties is {cheapest.method}, at {times}."


def _in_brief(group: Sequence[Comparison]) -> Iterator[str]:
    comparison = group[-1]
    found, rivals = comparison.verdict, ""
    if found.chance_gap is not None:
        tied = f"tied with {listed(found.tied_with_best)}"
        rivals = f", {tied if found.tied_with_best else 'significantly better than the rest'}"
        rivals += f" (about {wording.gap(found.metric, found.chance_gap)} could be chance)"
    expect = (
        "Expect" if found.chosen == found.best else f"From {found.chosen}, which `classlab fit` saves, expect"
    )
    doubt = "" if found.above_chance else f": {_against_chance(comparison)}"
    yield f"{_lead(group)}{rivals}. {expect} {_expectation(comparison)}{doubt}."


def _safeguard(study: StoredStudy, comparison: Comparison) -> Iterator[str]:
    """What the audit did by itself, and what the study would have promised without that."""
    if not (guard := comparison.design.data.safeguard):
        return
    block = study.careless.get(comparison.dataset)
    careless = Comparison.of(study, block, study.metric, guard.careless) if block else None
    if not (careless and careless.ranked):
        yield f"{guard.action} To overrule that, add `{guard.option}`."
        return
    ours, theirs = (
        wording.rounded(study.metric, c.verdict.best_score_corrected) for c in (comparison, careless)
    )
    yield (
        f"{guard.action} {ours} {guard.careful_question}; {theirs} {guard.careless_question}. "
        f"If that is your question, add `{guard.option}`."
    )


def _why_balanced(datasets: Mapping[str, Dataset]) -> str:
    shares = {name: np.bincount(data.codes) / len(data.y) for name, data in datasets.items()}
    name = max(shares, key=lambda name: shares[name].max())
    share, label = (
        wording.rounded("accuracy", shares[name].max()),
        datasets[name].classes[shares[name].argmax()],
    )
    return (
        f"The metric is balanced accuracy, the mean of the classes' recalls, since {share} of the cases of "
        f"{name} are {str(label)!r}. To count every case alike, add `metric=accuracy`."
    )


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
