"""What every view must do."""

import json

from classlab import registry
from classlab.checks import samples
from classlab.checks.subject import Subject, require
from classlab.contract import Scene


def draws_what_it_collects(name: str) -> None:
    """A view must collect data that JSON can hold, and draw a figure from that alone."""
    from matplotlib.figure import Figure

    view = registry.find(name, "view").load()()
    require(isinstance(getattr(view, "title", None), str), "Give it a `title`, for the figure's caption.")
    collected = view.collect(_scene(name.partition(".")[0]))
    if collected is not None:
        figure = Figure(layout="constrained")
        view.draw(figure, json.loads(json.dumps(collected)))
        require(figure.axes, "draw leaves the figure empty. Draw on figure.subplots().")
        figure.draw_without_rendering()


def _scene(component: str) -> Scene:
    if component == "data":
        return Scene(None, samples.cases("table"), samples.LABELS, samples.LABELS, None)
    subject = Subject.of(registry.create(component))
    labels = subject.y[subject.test]
    return Scene(subject.fit(subject.fresh()), subject.cases(subject.test), labels, labels, None)
