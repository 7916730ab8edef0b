"""From recipes to the methods that run on one data set: checked, and with their members."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from classlab.contract import Shape
from classlab.errors import UserError
from classlab.study import chain
from classlab.study.library import Library
from classlab.study.method import Method, parse_method
from classlab.study.study import Recipe
from classlab.study.suite import Suite, members_of


@dataclass
class Lineup:
    """Builds the methods for one data set. `admit` may refuse one that the machine cannot carry."""

    source: str
    kind: str
    shape: Shape
    """Of the largest training side."""
    suite: Suite
    library: Library
    recipes: Mapping[str, Recipe]
    """Those that the study names; none for the default suite."""
    admit: Callable[[str, Method], None] = lambda name, method: None
    members: dict[str, dict[str, Recipe]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    _built: dict[tuple[str, bool], Method] = field(default_factory=dict)

    def methods(self) -> dict[str, tuple[Recipe, Method]]:
        """A method that the study names must be able to run. One of the default suite may be left out."""
        if self.recipes:
            return {name: (recipe, self.method(name, recipe)) for name, recipe in self.recipes.items()}
        self.left_out |= self.suite.left_out
        if not (methods := self._those_that_run(self.suite.names)):
            reasons = "; ".join(self.left_out.values())
            raise UserError(f"No method of the default suite can run on {self.source}: {reasons}.")
        return methods

    def method(self, name: str, recipe: Recipe) -> Method:
        """The same object each time, so that a blend and the study share a member's fits."""
        if (key := (name, recipe is self.recipes.get(name))) not in self._built:
            method = parse_method(name, recipe.steps)
            chain.check_values(name, method)
            method = self._with_members(name, method) if method.is_blend else method
            method = chain.fitted_to(name, method, self.kind, f"the data set {self.source}")
            chain.check_for_data(name, method, self.source, self.shape)
            self.admit(name, method)
            self._built[key] = method
        return self._built[key]

    def _those_that_run(self, names: list[str]) -> dict[str, tuple[Recipe, Method]]:
        methods = {}
        for name in names:
            try:
                methods[name] = (recipe := self.suite.recipe(name, self.library)), self.method(name, recipe)
            except UserError as error:
                self.left_out[name] = str(error).rstrip(".")
        return methods

    def _with_members(self, name: str, blend: Method) -> Method:
        if (given := blend.specs[0].values.get("members")) is None:
            found = self._those_that_run(self.suite.members)
        else:
            recipes = members_of(name, given, self.recipes, self.library)
            if nested := [key for key, recipe in recipes.items() if parse_method(key, recipe.steps).is_blend]:
                raise UserError(
                    f"{name} cannot blend {nested[0]}, which is a blend. List its members instead."
                )
            found = {key: (recipe, self.method(key, recipe)) for key, recipe in recipes.items()}
        if not found:
            raise UserError(f"No member of {name} can run on {self.source}. Name some that can.")
        self.members[name] = {key: recipe for key, (recipe, _) in found.items()}
        return blend.blending({key: method for key, (_, method) in found.items()})
