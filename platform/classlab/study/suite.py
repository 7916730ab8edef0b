"""The methods that a data set gets when the study names none, and the members that a blend gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from classlab.contract import Shape
from classlab.errors import UserError
from classlab.study.compose import entries
from classlab.study.interpolation import resolved
from classlab.study.library import Library
from classlab.study.study import Recipe
from classlab.study.yaml_file import read_yaml

_MEASURES = {
    "n_cases": "cases",
    "n_classes": "classes",
    "n_features": "features",
    "n_channels": "channels",
    "max_length": "time steps",
}


@dataclass(frozen=True)
class Suite:
    """The default methods for one data set."""

    names: list[str]
    members: list[str]
    """Of a blend that names none. They need not be among `names`."""
    left_out: dict[str, str]
    """For cost, with the reason."""

    @classmethod
    def of(cls, kind: str, shape: Shape, library: Library) -> Self:
        """From `suite/series.yaml` or `suite/table.yaml`."""
        listed = read_yaml(library.find("suite", "series" if kind == "series" else "table"))
        listed = {name: entry for name, entry in listed.items() if not entry.get("extra")}
        left_out = {
            name: f"it is slow past {entry[measure]:,} {words}"
            for name, entry in listed.items()
            for measure, words in reversed(_MEASURES.items())
            if getattr(shape, measure) > entry.get(measure, float("inf"))
        }
        members = [member for entry in listed.values() for member in entry.get("members", ())]
        return cls(
            [n for n in listed if n not in left_out], [n for n in members if n not in left_out], left_out
        )


def shipped(name: str, library: Library, also_known: Mapping[str, Any] | None = None) -> Recipe:
    """The method of this name in the library."""
    written = entries("method", name, library, also_known)
    return Recipe(resolved({"method": written})["method"][name], written[name], name)


def members_of(name: str, given: Any, recipes: Mapping[str, Recipe], library: Library) -> dict[str, Recipe]:
    """`given` lists methods of the study, or else of the library. A swept one stands for all its variants."""
    if not isinstance(given, list | tuple) or not given or not all(isinstance(m, str) for m in given):
        raise UserError(
            f"The members of {name} must be a list of methods' names, such as [lda, svm], not {given!r}. "
            "Define your own under `method:`, beside it."
        )
    members: dict[str, Recipe] = {}
    for member in given:
        own = {key: recipe for key, recipe in recipes.items() if member in (key, recipe.family)}
        members |= own or {member: shipped(member, library, recipes)}
    return members
