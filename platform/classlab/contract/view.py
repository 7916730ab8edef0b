"""Views: figures of a fitted step, or of a data set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from classlab.contract.kinds import Labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Scene:
    """The test cases of a study's first split, as one step saw them."""

    step: Any
    """The fitted step; None for a view of the data."""
    X: Any
    """The step's input."""
    labels: Labels
    predictions: Labels
    """Of the whole method."""
    groups: Labels | None
    columns: tuple[str, ...] = ()
    """The names of the features or channels of `X`; none if an earlier step does not name its output."""


class View:
    """Registered as `COMPONENT.NAME`, it shows each method with that step; as `data.NAME`, each method.

    The two halves run apart, so that a report is rebuilt with no fitting. Keep Matplotlib's imports inside
    `draw`: workers import the view to collect.
    """

    title: ClassVar[str]

    def collect(self, scene: Scene) -> Mapping[str, Any] | None:
        """The little that the figure needs, as data that JSON can hold; None if there is nothing to show."""
        raise NotImplementedError

    def draw(self, figure: "Figure", collected: Mapping[str, Any]) -> None:
        """Draw on an empty figure with constrained layout. Text is never parsed as mathematics."""
        raise NotImplementedError
