"""The fitted tree of a `chain` or `tree` SVM, as a diagram."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from classlab.contract import Scene, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INCHES_A_CLASS = 0.17
_MOST_INCHES = 40
_LONGEST_NAME = 40


class ClassTree(View):
    """Which classes each machine of a `chain` or `tree` SVM tells apart."""

    title = "The tree of binary SVMs"

    def collect(self, scene: Scene) -> Mapping[str, Any] | None:
        """The classes from top to bottom, and each machine's (first, cut, end) among them, root first."""
        svm = scene.step
        if svm.strategy not in ("chain", "tree"):
            return None
        order = np.lexsort(-svm.sides_[::-1])
        sides = svm.sides_[:, order]
        firsts, positives, sizes = (
            (sides > 0).argmax(axis=1),
            (sides > 0).sum(axis=1),
            (sides != 0).sum(axis=1),
        )
        return {
            "classes": [str(label) for label in svm.classes_[order]],
            "machines": np.column_stack([firsts, firsts + positives, firsts + sizes]).tolist(),
        }

    def draw(self, figure: "Figure", collected: Mapping[str, Any]) -> None:
        """The root is on the left and each class has a row, so the figure grows with the classes."""
        from matplotlib.collections import LineCollection
        from matplotlib.ticker import MaxNLocator

        classes = collected["classes"]
        forks = _forks(collected["machines"], len(classes))
        height = min(1 + _INCHES_A_CLASS * max(len(classes), 10), _MOST_INCHES)
        row_points = 72 * (height - 1) / len(classes)
        figure.set_figheight(height)
        axes = figure.subplots()
        axes.add_collection(LineCollection(forks, colors="0.45", linewidths=0.9))
        joints = (forks[:, 1] + forks[:, 2]) / 2
        axes.scatter(joints[:, 0], joints[:, 1], s=min(row_points / 2.5, 7) ** 2, color="C0", zorder=3)
        names = [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in classes]
        axes.set_yticks(range(len(names)), names, fontsize=min(0.7 * row_points, 10), parse_math=False)
        axes.tick_params(axis="y", length=0, labelleft=False, labelright=True)
        axes.set(ylim=(len(classes) - 0.5, -0.5), xlim=(0.5, forks[:, :, 0].max()))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set_xticks([tick for tick in axes.get_xticks() if 1 <= tick <= joints[:, 0].max()])
        axes.set_xlabel("Depth. Each dot is one binary SVM, which sends a case up or down.")
        axes.spines[:].set_visible(False)
        axes.grid(visible=False)


def _forks(machines: list[list[int]], n_classes: int) -> Any:
    """(n_machines, 4, 2): for each machine, the line from its upper child past itself to its lower child."""
    depths = {(0, n_classes): 1}
    for first, cut, end in machines:
        depths[first, cut] = depths[cut, end] = depths[first, end] + 1
    points = {(row, row + 1): (max(depths.values()), float(row)) for row in range(n_classes)}
    forks = []
    for first, cut, end in reversed(machines):
        upper, lower, depth = points[first, cut], points[cut, end], depths[first, end]
        points[first, end] = (depth, (upper[1] + lower[1]) / 2)
        forks.append([upper, (depth, upper[1]), (depth, lower[1]), lower])
    return np.array(forks)
