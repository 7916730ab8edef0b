"""The methods that a data set gets when the study names none, and the members that a blend gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from classlab.contract import Shape
from classlab.errors import UserError
from classlab.registry import location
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
    extras: list[str]
    """The wider search that a larger budget buys."""
    steps: Mapping[str, Any]
    """Of the methods that the file spells out, since they need a library that may not be installed."""

    @classmethod
    def of(cls, kind: str, shape: Shape, library: Library) -> Self:
        """From `suite/series.yaml` or `suite/table.yaml`."""
        listed = read_yaml(library.find("suite", suite_name(kind)))
        passed = {
            name: f"it is slow past {entry[measure]:,} {words}"
            for name, entry in listed.items()
            for measure, words in reversed(_MEASURES.items())
            if getattr(shape, measure) > entry.get(measure, float("inf"))
        }
        usable = [n for n, e in listed.items() if n not in passed and location(e.get("needs", "classlab"))]
        return cls(
            names=[name for name in usable if not listed[name].get("extra")],
            members=[
                name for entry in listed.values() for name in entry.get("members", ()) if name not in passed
            ],
            left_out={name: why for name, why in passed.items() if not listed[name].get("extra")},
            extras=[name for name in usable if listed[name].get("extra")],
            steps={name: entry["steps"] for name, entry in listed.items() if "steps" in entry},
        )

    def recipe(self, name: str, library: Library) -> Recipe:
        """One of its methods."""
        return (
            Recipe(self.steps[name], self.steps[name], name) if name in self.steps else shipped(name, library)
        )


def suite_name(kind: str) -> str:
    """The suite for data of this kind."""
    return "series" if kind == "series" else "table"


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
