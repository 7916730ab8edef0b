"""All that a plugin imports."""

from sklearn.utils._param_validation import Interval, StrOptions

from classlab.contract.dataset import Dataset, Note, Safeguard
from classlab.contract.estimators import Classifier, Component, Distance, Transformer, smallest
from classlab.contract.facts import Facts, Shape, facts_of
from classlab.contract.kinds import (
    Batch,
    Floats,
    Gaussians,
    Integers,
    Labels,
    Precomputed,
    Series,
    Split,
    Systems,
    checked,
    squared_lengths,
    take,
)
from classlab.contract.reader import Reader
from classlab.contract.sizes import check_sizes
from classlab.contract.view import Scene, View
from classlab.errors import UserError, unknown
from classlab.registry import resolve

__all__ = [
    "Batch",
    "Classifier",
    "Component",
    "Dataset",
    "Distance",
    "Facts",
    "Floats",
    "Gaussians",
    "Integers",
    "Interval",
    "Labels",
    "Note",
    "Precomputed",
    "Reader",
    "Safeguard",
    "Scene",
    "Series",
    "Shape",
    "Split",
    "StrOptions",
    "Systems",
    "Transformer",
    "UserError",
    "View",
    "check_sizes",
    "checked",
    "facts_of",
    "resolve",
    "smallest",
    "squared_lengths",
    "take",
    "unknown",
]
