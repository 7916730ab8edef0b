"""The figures that plugins draw of a fitted step or of the data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, TypeVar

from matplotlib.figure import Figure

from classlab import registry
from classlab.analysis import Analysis
from classlab.analysis.results import Result
from classlab.contract import View
from classlab.publish.report.canvas import Drawing, warn_lost
from classlab.records import Fit
from classlab.store.stored import StoredStudy

_MOST_FIGURES = 8
Item = TypeVar("Item")


def drawings(study: StoredStudy, analysis: Analysis) -> Iterator[Drawing]:
    """The views take turns, so that each is shown before any is shown twice."""
    queues = []
    for name, subjects in _subjects(study, analysis).items():
        try:
            view = registry.find(name, "view").load()()
            queues.append([(name, view, view.title, *subject) for subject in subjects])
        except Exception as error:
            warn_lost(name, error)
    turns = _in_turns(queues)[: max(_MOST_FIGURES, len(queues))]
    for name, view, title, dataset, result in sorted(turns, key=lambda turn: turn[3]):
        if isinstance(first := result.row.fits()[0], Fit):
            collected = first.views[name]
            yield Drawing(
                f"view-{name}-{dataset}-{result.method}",
                "views",
                f"{title.rstrip('.')}: {result.method} on {dataset}, first split.",
                partial(_draw, view, collected),
                text=repr(collected),
            )


def _draw(view: View, collected: Mapping[str, Any], figure: Figure) -> None:
    view.draw(figure, collected)


def _subjects(study: StoredStudy, analysis: Analysis) -> dict[str, list[tuple[str, Result]]]:
    """For each view: its best method on each data set, then its second best, and so on. One to a sweep.

    Of the default suite, only the best and those tied with it are shown.
    """
    holders: dict[str, dict[str, dict[str, Result]]] = defaultdict(lambda: defaultdict(dict))
    for comparison in analysis.leading:
        were_asked_for = not study.recipes.get(comparison.dataset, {}).get("is_default_suite")
        for result in comparison.ranked:
            for name in (
                result.views if were_asked_for or comparison.standing(result.method) != "worse" else ()
            ):
                holders[name][comparison.dataset].setdefault(study.methods[result.method].family, result)
    return {
        name: _in_turns([(dataset, r) for r in families.values()] for dataset, families in by_dataset.items())
        for name, by_dataset in holders.items()
    }


def _in_turns(queues: Iterable[Sequence[Item]]) -> list[Item]:
    return [item for turn in zip_longest(*queues) for item in turn if item is not None]
