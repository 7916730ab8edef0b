"""Multi-class strategies. Each says which binary machines to train, and how their margins become scores.

The machines are the rows of `sides` (n_machines, n_classes): −1 and +1 mark the two groups of classes that
a machine tells apart, and 0 the classes that it never sees. Margins are (n_machines, n_cases), and scores
(n_classes, n_cases).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import pdist, squareform

from classlab.contract import Floats, Integers

Sides: TypeAlias = NDArray[np.int8]


def every_pair(centroids: Floats) -> Sides:
    """One machine for each pair of classes i < j, in lexicographic order, with j on the positive side."""
    lower, higher = _pairs(len(centroids))
    sides = np.zeros((len(lower), len(centroids)), dtype=np.int8)
    machines = np.arange(len(lower))
    sides[machines, lower], sides[machines, higher] = -1, 1
    return sides


def each_against_rest(centroids: Floats) -> Sides:
    """One machine for each class, against all the others."""
    return 2 * np.eye(len(centroids), dtype=np.int8) - np.int8(1)


def split_off_farthest(distances: Floats) -> NDArray[np.bool_]:
    """Mark the class that is on average farthest from the others."""
    marked: NDArray[np.bool_] = np.arange(len(distances)) == distances.sum(axis=1).argmax()
    return marked


def split_in_two(distances: Floats) -> NDArray[np.bool_]:
    """Mark one of the two groups that Ward's clustering of the classes ends with."""
    merges = linkage(squareform(distances, checks=False), "ward")
    root_child = int(merges[-1, 0])
    return np.isin(np.arange(len(distances)), to_tree(merges, rd=True)[1][root_child].pre_order())


def binary_tree(centroids: Floats, split: Callable[[Floats], NDArray[np.bool_]]) -> Sides:
    """K − 1 machines, each parent before its children. `split` picks a node's positive classes."""
    distances = squareform(pdist(centroids))
    sides = np.zeros((len(centroids) - 1, len(centroids)), dtype=np.int8)
    groups = [np.arange(len(centroids))]
    for node in sides:
        classes = groups.pop()
        positive = split(distances[np.ix_(classes, classes)])
        node[classes] = np.where(positive, 1, -1)
        groups += [group for group in (classes[~positive], classes[positive]) if len(group) > 1]
    return sides


def least_margin(margins: Floats, sides: Sides) -> Floats:
    """The least signed margin on the way to each class: positive only for the leaf that a case reaches."""
    machines, classes = np.nonzero(sides.T)[::-1]
    signed = margins[machines] * sides[machines, classes][:, None]
    return np.minimum.reduceat(signed, np.searchsorted(classes, np.arange(sides.shape[1])))


def own_margin(margins: Floats, sides: Sides) -> Floats:
    """Each class's margin over the rest."""
    return margins


def votes(margins: Floats, sides: Sides) -> Floats:
    """Duels won, plus the summed margins squeezed into (−⅓, ⅓) to break ties, as scikit-learn does."""
    duels, signs = _duels(sides.shape[1])
    leads = margins[duels] * signs[:, :, None]
    total = leads.sum(axis=1)
    scores: Floats = (leads > 0).sum(axis=1) + total / (3 * (np.abs(total) + 1))
    return scores


def elimination(margins: Floats, sides: Sides) -> Floats:
    """The first and last classes left duel, until one remains (Platt's decision DAG).

    A class scores its least signed margin in the duels that it fought: positive only for the survivor.
    """
    n_classes, cases = sides.shape[1], np.arange(margins.shape[1])
    duels, _ = _duels(n_classes)
    scores = np.full((n_classes, len(cases)), np.inf)
    first = np.zeros_like(cases)
    for gap in range(n_classes - 1, 0, -1):
        last = first + gap
        lead = margins[duels[last, first], cases]
        scores[first, cases] = np.minimum(scores[first, cases], -lead)
        scores[last, cases] = np.minimum(scores[last, cases], lead)
        first += lead > 0
    return scores


@cache
def _pairs(n_classes: int) -> tuple[Integers, Integers]:
    return np.triu_indices(n_classes, 1)


@cache
def _duels(n_classes: int) -> tuple[Integers, Floats]:
    """(n_classes, n_classes − 1): each class's machines in `every_pair`, and its side in them."""
    lower, higher = _pairs(n_classes)
    duels = np.empty((n_classes, n_classes - 1), dtype=np.intp)
    duels[lower, higher - 1] = duels[higher, lower] = np.arange(len(lower))
    return duels, 2 * np.tri(n_classes, n_classes - 1, -1) - 1


@dataclass(frozen=True)
class Strategy:
    """`sides` lays out the machines, given the class centroids; `scores` reads their margins."""

    sides: Callable[[Floats], Sides]
    scores: Callable[[Floats, Sides], Floats]


STRATEGIES = {
    "chain": Strategy(partial(binary_tree, split=split_off_farthest), least_margin),
    "tree": Strategy(partial(binary_tree, split=split_in_two), least_margin),
    "dag": Strategy(every_pair, elimination),
    "ovo": Strategy(every_pair, votes),
    "ovr": Strategy(each_against_rest, own_margin),
}

TWO_CLASSES = Strategy(every_pair, lambda margins, sides: sides.T * margins.sum(axis=0) / 2)
"""What every strategy comes to: one machine, whose margin is the second class's lead over the first."""
