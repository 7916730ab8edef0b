"""What a reader should know before trusting the verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from classlab.analysis import wording
from classlab.analysis.contest import Contest, by_dataset
from classlab.analysis.wording import METRIC_NAMES, counted, first_line, listed
from classlab.store.stored import StoredStudy


def failures(contests: Sequence[Contest]) -> list[str]:
    """One sentence for each distinct error."""
    by_error = defaultdict(list)
    for contest in contests:
        for result in contest.results.values():
            if result.errors:
                by_error[first_line(result.error)].append((contest, result))
    sentences = []
    for error, struck in by_error.items():
        n_failed = sum(len(result.errors) for _, result in struck)
        n_splits = sum(len(contest.design.sizes) for contest, _ in struck)
        sentences.append(
            f"{listed(result.method for _, result in struck)} failed on {n_failed:,} of "
            f"{counted(n_splits, 'split')} of {listed(contest.dataset for contest, _ in struck)}: {error}"
        )
    return sentences


def cautions(study: StoredStudy, contests: Sequence[Contest]) -> list[str]:
    """The gravest first."""
    of_data = [
        f"{name}: {note.text}" if len(study.datasets) > 1 else note.text
        for name, data in study.datasets.items()
        for note in data.notes
        if note.level == "caution"
    ]
    return [
        *of_data,
        *_no_better_than_guessing(contests),
        *_unscored(contests),
        *study.notes,
        *_edges(study, contests),
        *_warnings(contests),
    ]


def _no_better_than_guessing(contests: Sequence[Contest]) -> Iterator[str]:
    # Under another metric a good method may give up accuracy for the rare classes.
    names = [
        name
        for name, (*_, last) in by_dataset(contests).items()
        if last.metric == "accuracy"
        and (interval := last.verdict.best_score_interval)
        and min(interval[0], last.verdict.best_score_corrected or 1) <= last.design.majority_rate
    ]
    if names:
        yield f"On {listed(names)}, the best method is not clearly better than guessing the commonest class."


def _unscored(contests: Sequence[Contest]) -> Iterator[str]:
    names = [m for contest in contests if contest.scores for m in contest.results if not contest.standing(m)]
    if names:
        metric = METRIC_NAMES[contests[0].metric]
        yield f"Not ranked, for want of the class scores that {metric} needs: {listed(names)}."


def _edges(study: StoredStudy, contests: Sequence[Contest]) -> Iterator[str]:
    """The parameters that a method tuned to one end of their grid on most splits of a data set."""
    places = defaultdict(list)
    for dataset, group in by_dataset(contests).items():
        hits: Counter[tuple[str, str, str]] = Counter()
        splits: Counter[str] = Counter()
        for contest in group:
            for result in contest.results.values():
                family = study.methods[result.method].family
                splits[family] += len(contest.design.sizes)
                hits.update({(family, *edge): count for edge, count in result.edges.items()})
        for (family, parameter, end), count in hits.items():
            if 2 * count > splits[family]:
                places[parameter, end].append((family, dataset))
    for (parameter, end), found in places.items():
        where = wording.listed(f"{family} on {dataset}" for family, dataset in found)
        yield (
            f"{parameter} was tuned to the {end} value of its grid on most splits ({where}). "
            "A wider grid, {tune: [...]}, may score better."
        )


def _warnings(contests: Sequence[Contest]) -> Iterator[str]:
    methods = defaultdict(list)
    for contest in contests:
        for result in contest.results.values():
            for warning in result.warnings:
                methods[first_line(warning)].append(result.method)
    for warning, names in methods.items():
        yield f"{listed(names)} warned: {warning}"
