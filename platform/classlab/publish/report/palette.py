"""A colour and a shape for each method, the same in every figure and table."""

from collections.abc import Mapping
from dataclasses import dataclass

from classlab.store.stored import StoredStudy

# Okabe and Ito's colours, which colour-blind readers tell apart, less the yellow that white paper loses.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
# Matplotlib's marker, and the character that looks like it. Five shapes by seven colours repeat after 35.
_SHAPES = (("o", "●"), ("s", "■"), ("^", "▲"), ("D", "◆"), ("v", "▼"))
_DASHES = ("-", "--", ":")


@dataclass(frozen=True)
class Look:
    """How a method is drawn, and what a legend calls it."""

    label: str
    colour: str
    marker: str
    glyph: str
    dashes: str


@dataclass(frozen=True)
class Palette:
    """The combinations of a sweep share their family's look, unless there are colours enough for all."""

    looks: Mapping[str, Look]

    @classmethod
    def of(cls, study: StoredStudy) -> "Palette":
        """Looks are dealt in the order of the study's methods."""
        few = len(study.methods) <= len(_COLOURS)
        labels = {name: name if few else method.family for name, method in study.methods.items()}
        looks = {label: look_at(label, place) for place, label in enumerate(dict.fromkeys(labels.values()))}
        return cls({name: looks[label] for name, label in labels.items()})

    def __getitem__(self, method: str) -> Look:
        return self.looks[method]


def look_at(label: str, place: int) -> Look:
    """The look of whatever comes at this place in a legend."""
    lap, colour = divmod(place, len(_COLOURS))
    return Look(label, _COLOURS[colour], *_SHAPES[place % len(_SHAPES)], _DASHES[lap % len(_DASHES)])
