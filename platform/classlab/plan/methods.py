"""From recipes to the methods that run on one data set: checked, and with their members."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from classlab.contract import Shape
from classlab.data.reading import Reading
from classlab.errors import UserError
from classlab.study import chain
from classlab.study.library import Library
from classlab.study.method import Method, parse_method
from classlab.study.recordings import adapted, at_window
from classlab.study.study import Recipe
from classlab.study.suite import Suite, members_of


@dataclass
class Lineup:
    """Builds the methods for one data set. `admit` may refuse one that the machine cannot carry."""

    source: str
    kind: str
    shape: Shape
    """Of the largest training side."""
    sized: Suite | None
    """The suite for the whole data set and the budget; None to take the one for `shape`."""
    library: Library
    recipes: Mapping[str, Recipe]
    """Those that the study names; none for the default suite."""
    admit: Callable[[str, Method], None] = lambda name, method: None
    reading: Reading = field(default_factory=Reading)
    window: int | None = None
    """In steps: that of a sweep's windows which this lineup is for."""
    members: dict[str, dict[str, Recipe]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, UserError] = field(default_factory=dict)
    """Of the methods that the study names. The planner raises those that no other data set makes up for."""
    _built: dict[tuple[str, bool], Method] = field(default_factory=dict)

    @cached_property
    def suite(self) -> Suite:
        """Read only if a method needs it: that takes longer than a small fit."""
        return self.sized or Suite.of(self.kind, self.shape, self.library)

    def methods(self) -> dict[str, tuple[Recipe, Method]]:
        """Those that can run here."""
        if self.reading.windows and self.window is None:
            return dict(pair for window in self.reading.windows for pair in self._at_window(window))
        if self.recipes:
            return self._those_that_run(list(self.recipes), are_named=True)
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
            if not method.is_blend:
                method = adapted(method, self.reading, self.shape, recipe.window or self.window)
            chain.check_for_data(name, method, self.source, self.shape)
            self.admit(name, method)
            self._built[key] = method
        return self._built[key]

    def _at_window(self, window: str) -> Iterator[tuple[str, tuple[Recipe, Method]]]:
        lineup = replace(self, window=self.reading.windows[window], members={}, _built={})
        for name, (recipe, method) in lineup.methods().items():
            if method.specs[0].facts.takes == "any":  # It never looks at a case, so one row will do.
                yield name, (recipe, method)
                continue
            if name in lineup.members:
                self.members[f"{name} window={window}"] = lineup.members[name]
            yield f"{name} window={window}", (at_window(recipe, self.reading, window), method)

    def _those_that_run(self, names: list[str], are_named: bool = False) -> dict[str, tuple[Recipe, Method]]:
        methods = {}
        for name in names:
            try:
                recipe = self.recipes[name] if are_named else self.suite.recipe(name, self.library)
                methods[name] = recipe, self.method(name, recipe)
            except UserError as error:
                self.left_out[name] = str(error).rstrip(".")
                if are_named:
                    self.refusals[name] = error
                    self.members.pop(name, None)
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
