"""What matters, as the tables that scripts read."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from classlab.analysis import Analysis
from classlab.analysis.results import Result
from classlab.records import N_SELECTED, Fit
from classlab.store.stored import Explanation, StoredStudy


def importance(explanations: Mapping[tuple[str, str], Explanation]) -> pd.DataFrame:
    """As `importance.csv`. Columns that were shuffled together share their figures and their `bundle`."""
    rows = [
        (dataset, method, name, row["importance"], row["low"], row["high"], row["kind"], row["names"][0])
        for (dataset, method), explanation in explanations.items()
        for row in explanation.importances
        for name in row["names"]
    ]
    columns = ["dataset", "method", "feature", "importance", "low", "high", "kind", "bundle"]
    return pd.DataFrame(rows, columns=columns)


def odds_ratios(study: StoredStudy) -> pd.DataFrame:
    """As `odds_ratios.csv`."""
    pairs = study.explanations.items()
    return pd.DataFrame([{"dataset": d, "method": m, **row} for (d, m), e in pairs for row in e.odds_ratios])


def times_selected(result: Result) -> Counter[str]:
    """On how many splits each feature was kept; empty for a method that keeps all."""
    fits = result.row.fits() if N_SELECTED in result.diagnostics else ()
    return Counter(name for fit in fits if isinstance(fit, Fit) for name in fit.selected)


def selected(analysis: Analysis) -> pd.DataFrame:
    """As `selected.csv`: on how many splits each feature was chosen, by the methods that choose some."""
    rows = [
        (comparison.dataset, result.method, name, count, len(comparison.design.sizes))
        for comparison in analysis.leading
        for result in comparison.ranked
        for name, count in times_selected(result).most_common()
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "feature", "n_selected", "n_splits"])


def files(study: StoredStudy, analysis: Analysis) -> dict[str, pd.DataFrame]:
    """Those that have rows, by file name."""
    frames = {
        "importance": importance(study.explanations),
        "odds_ratios": odds_ratios(study),
        "selected": selected(analysis),
    }
    return {f"{name}.csv": frame for name, frame in frames.items() if len(frame)}
