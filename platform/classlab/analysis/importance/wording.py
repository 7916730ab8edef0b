"""An explanation in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from classlab.analysis.wording import counted, listed
from classlab.store.stored import Explanation

_MOST_LINES = 10


def name_of(names: Sequence[str]) -> str:
    """`height`, `height + weight`, `height + 3 alike`."""
    return " + ".join(names) if len(names) < 3 else f"{names[0]} + {len(names) - 1:,} alike"


def is_clear(row: Mapping[str, Any]) -> bool:
    """Whether its whole interval is above zero."""
    return bool(row["low"] > 0)


def sentence(subject: str, explanation: Explanation) -> str:
    """What clearly matters."""
    clear = [row for row in explanation.importances if is_clear(row)]
    if not clear:
        return (
            f"No single feature clearly matters to {subject}: others can stand in for each, or "
            f"{counted(explanation.n_cases, 'case')} are too few to tell."
        )
    features = [
        "channel " * (row["kind"] == "channel") + name_of(row["names"])
        for row in clear
        if row["kind"] != "time"
    ]
    times = [row for row in explanation.importances if row["kind"] == "time"]
    leads = (
        f" The stretch that matters most is {times[0]['names'][0]}." if times and is_clear(times[0]) else ""
    )
    return f"{subject} clearly relies on {listed(features) or 'no single channel'}.{leads}"


def measure(explanation: Explanation) -> str:
    """What the figures are."""
    return (
        f"Importance is how far the Brier score rises from {explanation.brier:.3f} when a feature is "
        f"shuffled among {counted(explanation.n_cases, 'held-out case')}."
    )


def lines(subject: str, explanation: Explanation) -> Iterator[str]:
    """The leading features as a plain table, and the sentences."""
    rows = explanation.importances[:_MOST_LINES]
    names = [name_of(row["names"]) for row in rows]
    width = max(map(len, ["feature", *names]))
    yield f"{'feature':{width}}  importance      95% interval"
    for name, row in zip(names, rows, strict=True):
        yield f"{name:{width}}  {row['importance']:10.3f}  {row['low']:6.3f} to {row['high']:6.3f}"
    yield from ("", sentence(subject, explanation), measure(explanation))
