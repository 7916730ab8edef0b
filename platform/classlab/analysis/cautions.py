"""What a reader should know before trusting the verdict."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from classlab.analysis.comparison import Comparison, by_dataset
from classlab.analysis.results import Result
from classlab.analysis.wording import METRIC_NAMES, counted, first_line, listed
from classlab.store.stored import StoredStudy


def failures(comparisons: Sequence[Comparison]) -> list[str]:
    """One sentence for each distinct error."""
    by_error = defaultdict(list)
    for comparison in comparisons:
        for result in comparison.results.values():
            if result.errors:
                by_error[first_line(result.error)].append((comparison, result))
    sentences = []
    for error, struck in by_error.items():
        n_failed = sum(len(result.errors) for _, result in struck)
        n_splits = sum(len(comparison.design.sizes) for comparison, _ in struck)
        sentences.append(
            f"{listed(result.method for _, result in struck)} failed on {n_failed:,} of "
            f"{counted(n_splits, 'split')} of {listed(c.dataset for c, _ in struck)}: {error}"
        )
    return sentences


def cautions(study: StoredStudy, comparisons: Sequence[Comparison]) -> list[str]:
    """Once each. First what casts doubt on the scores, and last what might better them."""
    found = [*_of_data(study), *_unscored(comparisons), *_warnings(comparisons), *study.notes]
    return list(dict.fromkeys([*found, *_edges(study, comparisons)]))


def _of_data(study: StoredStudy) -> Iterator[str]:
    datasets = defaultdict(list)
    for name, data in study.datasets.items():
        for note in data.notes:
            if note.level == "caution":
                datasets[note.text].append(name)
    for text, names in datasets.items():
        yield f"{listed(names)}: {text}" if len(study.datasets) > 1 else text


def _unscored(comparisons: Sequence[Comparison]) -> Iterator[str]:
    names = [
        m
        for comparison in comparisons
        if comparison.scores
        for m in comparison.results
        if not comparison.standing(m)
    ]
    if names:
        metric = METRIC_NAMES[comparisons[0].metric]
        yield f"Not ranked, for want of the class scores that {metric} needs: {listed(names)}."


def _edges(study: StoredStudy, comparisons: Sequence[Comparison]) -> Iterator[str]:
    """The parameters that a method tuned to one end of their grid on most splits of a data set."""
    places = defaultdict(list)
    for dataset, group in by_dataset(comparisons).items():
        hits: Counter[tuple[str, str, str]] = Counter()
        splits: Counter[str] = Counter()
        for comparison in group:
            for result in _worth_widening(study, comparison):
                family = study.methods[result.method].family
                splits[family] += len(comparison.design.sizes)
                hits.update({(family, *edge): count for edge, count in result.edges.items()})
        for (family, parameter, end), count in hits.items():
            if 2 * count > splits[family]:
                places[parameter, end].append(f"{family} on {dataset}")
    if places:
        ends = "; ".join(
            f"the {end} {name} of its grid ({listed(where)})" for (name, end), where in places.items()
        )
        yield f"Most splits were tuned to {ends}. A wider grid, {{tune: [...]}}, may score better."


def _worth_widening(study: StoredStudy, comparison: Comparison) -> list[Result]:
    """No grid helps on noise, or a method with no mistakes. Beside a blend, only what `fit` saves matters."""
    if not comparison.verdict.above_chance:
        return []
    has_blend = any(study.methods[method].members for method in comparison.scores)
    results = comparison.candidates[:1] if has_blend else comparison.ranked
    return [result for result in results if result.means["accuracy"] < 1]


def _warnings(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """Those that differ only in their figures count as one."""
    alike = defaultdict(list)
    for comparison in comparisons:
        for result in comparison.results.values():
            for warning in map(first_line, result.warnings):
                alike[re.sub(r"\d[\d.,e+-]*", "", warning)].append((result.method, warning))
    for found in alike.values():
        yield f"{listed(method for method, _ in found)} warned: {found[0][1]}"
