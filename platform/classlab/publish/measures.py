"""The chosen method's scores, each with its interval: the table that a clinical reader looks for."""

import math

from classlab.analysis import wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.rates import RATES, Share, rates
from classlab.analysis.results import score
from classlab.publish.tables import Cell, Table

_OF_TWO = ("roc_auc", "average_precision", "brier")
_OF_MANY = ("accuracy", "balanced_accuracy", "f1_macro", "brier")


def measure_table(comparison: Comparison) -> Table:
    """With two classes, it leads with sensitivity and its kin."""
    design, chosen = comparison.design, comparison.candidates[0]
    found = rates(design, chosen)
    rows = [_row(f"{RATES[name]} (%)", "accuracy", share) for name, share in found.items()]
    for metric in dict.fromkeys([comparison.metric, *(_OF_TWO if found else _OF_MANY)]):
        if metric in chosen.means:
            known = chosen if metric in chosen.intervals else score(chosen.row, design, metric)
            rows.append(
                _row(wording.heading(metric), metric, Share(known.means[metric], *known.intervals[metric]))
            )
    positive = f", with {str(design.data.classes[design.positive])!r} as positive" * bool(found)
    caption = f"{chosen.method} on {comparison.dataset}{positive}"
    return Table(f"measures-{comparison.dataset}", caption, ["measure", "value", "95% interval"], rows)


def _row(title: str, metric: str, found: Share) -> list[Cell]:
    ends = " to ".join(wording.number(metric, end) for end in (found.low, found.high))
    return [
        Cell(title),
        Cell(wording.number(metric, found.value)),
        Cell(wording.ABSENT if math.isnan(found.low) else ends),
    ]
