"""Where the polar maps put the test cases: points on the circle and on the sphere."""

from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from classlab.contract import Floats, Integers, Scene, View
from classlab_representation.polar import euler, spherical

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_N_FEATURES = 3
_MOST_CASES = 400
_LONGEST_LINE = 22
# Okabe and Ito's colours. Classes beyond them are grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_ELEVATION = np.radians(20)


def separations(X: Floats, codes: Integers) -> Floats:
    """The share of each feature's variance that lies between the classes."""
    centred, sizes = X - X.mean(axis=0), np.bincount(codes)
    sums = np.zeros((len(sizes), X.shape[1]))
    np.add.at(sums, codes, centred)
    shares: Floats = (sums**2 / sizes[:, None]).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-300)
    return shares


class _PolarView(View):
    """Write `_points` and `_backdrop`."""

    def collect(self, scene: Scene) -> Mapping[str, Any]:
        """The features that tell the classes apart best. The largest classes get the colours."""
        X = np.clip(scene.X, 0.0, 1.0)
        labels, codes, sizes = np.unique(scene.labels, return_inverse=True, return_counts=True)
        features = np.argsort(-separations(X, codes), kind="stable")[:_N_FEATURES]
        rows = np.unique(np.linspace(0, len(X) - 1, _MOST_CASES).astype(np.intp))
        order = np.argsort(-sizes, kind="stable")
        return {
            "parameters": scene.step.get_params(),
            "features": [scene.columns[j] if scene.columns else j + 1 for j in features.tolist()],
            "values": X[rows][:, features].T.round(4).tolist(),
            "classes": [str(label) for label in labels[order[: len(_COLOURS)]]],
            "places": order.argsort()[codes[rows]].tolist(),
        }

    def draw(self, figure: "Figure", collected: Mapping[str, Any]) -> None:
        """A panel for each feature. The grey curve is the image of [0, 1]."""
        parameters, classes = collected["parameters"], collected["classes"]
        places = np.minimum(collected["places"], len(classes))
        names = [fill(name, _LONGEST_LINE) for name in classes]
        curve = self._points(np.linspace(0, 1, 200), parameters)
        figure.set_figheight(2.9)
        panels = figure.subplots(1, len(collected["features"]), squeeze=False)[0]
        for axes, feature, values in zip(panels, collected["features"], collected["values"], strict=True):
            axes.plot(*self._backdrop().T, color="0.88", linewidth=0.6)
            axes.plot(*curve.T, color="0.55", linewidth=1)
            for end, point in (("0", curve[0]), ("1", curve[-1])):
                axes.annotate(end, point, xytext=(-9, -9), textcoords="offset points", color="0.35")
            points = self._points(np.array(values), parameters)
            for place, name in enumerate([*names, "others"][: places.max() + 1]):
                is_named = place < len(names)
                axes.plot(
                    *self._lifted(points[places == place], place).T,
                    "o",
                    markersize=4 if is_named else 2.5,
                    color=_COLOURS[place] if is_named else "0.6",
                    zorder=3 + is_named,
                    label=name,
                )
            title = fill(feature, 28) if isinstance(feature, str) else f"feature {feature}"
            axes.set(title=title, aspect="equal", xlim=(-1.4, 1.4), ylim=(-1.4, 1.4))
            axes.set_axis_off()
        handles = panels[0].lines[2:]
        labels = [str(handle.get_label()) for handle in handles]  # Given, or a leading _ would hide one.
        figure.legend(
            handles, labels, loc="outside lower center", ncols=4 if max(map(len, labels)) > 8 else 7
        )

    def _points(self, values: Floats, parameters: Mapping[str, float]) -> Floats:
        """(n, 2): where values fall on the page."""
        raise NotImplementedError

    def _backdrop(self) -> Floats:
        """(n, 2): faint lines, parted by NaN."""
        raise NotImplementedError

    def _lifted(self, points: Floats, place: int) -> Floats:
        return points


class Circle(_PolarView):
    """The three most telling features on the Euler map's circle."""

    title = "The most telling features on the Euler circle, each class on a ring of its own"

    def _points(self, values: Floats, parameters: Mapping[str, float]) -> Floats:
        return euler(values[:, None], parameters["alpha"])

    def _backdrop(self) -> Floats:
        return self._points(np.linspace(0, 1, 200), {"alpha": 2})

    def _lifted(self, points: Floats, place: int) -> Floats:
        return points * (1 + 0.055 * ((place + 1) % (len(_COLOURS) + 1)))


class Sphere(_PolarView):
    """The three most telling features on the spherical map's sphere."""

    title = "The most telling features on the sphere"

    def _points(self, values: Floats, parameters: Mapping[str, float]) -> Floats:
        return _seen(spherical(values[:, None], parameters["alpha"], parameters["beta"]))

    def _backdrop(self) -> Floats:
        turn = np.append(np.linspace(0, 2 * np.pi, 100), np.nan)
        cos, sin = np.cos(turn), np.sin(turn)
        parallels = [
            np.column_stack([np.cos(latitude) * cos, np.cos(latitude) * sin, np.sin(latitude) + 0 * turn])
            for latitude in np.radians([-60, -30, 0, 30, 60])
        ]
        return np.concatenate([np.column_stack([cos, sin]), *map(_seen, parallels)])


def _seen(points: Floats) -> Floats:
    """(n, 3) -> (n, 2), looking along the y axis from a little above."""
    x, y, z = points.T
    return np.column_stack([x, z * np.cos(_ELEVATION) - y * np.sin(_ELEVATION)])
