"""The keys `positive` and `decision`: how a study's probabilities become labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from classlab.errors import UserError, unknown

TARGETS = ("sensitivity", "specificity")


def check_decision(decision: Mapping[str, Any]) -> None:
    """Refuse what is wrong whatever the data."""
    for key, value in decision.items():
        if key not in (*TARGETS, "costs"):
            raise unknown("key", key, (*TARGETS, "costs"), "decision")
        if key in TARGETS and not (isinstance(value, float) and 0 < value < 1):
            raise UserError(f"decision.{key} must be a number between 0 and 1, such as 0.9, not {value!r}.")
        costs: Any = value.values() if isinstance(value, Mapping) else [None]
        if key == "costs" and not all(type(cost) in (int, float) and 0 < cost < 1e12 for cost in costs):
            raise UserError(
                "decision.costs gives the cost of missing a case of a class, as a positive number, such as "
                f"{{sick: 5}}, not {value!r}. Other classes cost 1."
            )
    if len(decision) > 1:
        raise UserError(f"decision has both {' and '.join(decision)}, but one threshold can serve only one.")


def positive_class(
    positive: Any, decision: Mapping[str, Any], labels: Sequence[str], sizes: Sequence[int], source: str
) -> str | None:
    """The class that sensitivity speaks of: as given, or the rarer of two. None with more classes."""
    for label in (*([] if positive is None else [positive]), *decision.get("costs", ())):
        if str(label) not in labels:
            raise unknown("class", label, labels, source)
    if len(labels) == 2:
        return labels[int(sizes[1] <= sizes[0])] if positive is None else str(positive)
    if wanted := ["positive"] * (positive is not None) + [f"decision.{k}" for k in TARGETS if k in decision]:
        raise UserError(
            f"{wanted[0]} needs two classes, and {source} has {len(labels)}. To favour one of many, "
            "use decision.costs."
        )
    return None
