"""Fits a method to what only the data knows of its series: the window, the rate and the fixed columns."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from classlab.contract import Shape
from classlab.data.durations import seconds
from classlab.data.reading import Reading
from classlab.study.chain import hook
from classlab.study.method import Method, parse_method
from classlab.study.spec import Spec
from classlab.study.study import Recipe

_WITHOUT_FIXED = "(fixed)"


def at_window(recipe: Recipe, reading: Reading, window: str) -> Recipe:
    """For one window of a sweep. All are scored on the cases of the longest, and see their middles."""
    steps = reading.windows[window]
    swept: dict[str, float] = {"window": steps}
    if reading.rate and any(map(seconds, reading.windows)):
        swept = {"window_seconds": seconds(window) or steps / reading.rate}
    return replace(recipe, swept={**recipe.swept, **swept}, window=steps)


def adapted(method: Method, reading: Reading, shape: Shape, window: int | None) -> Method:
    """The method with the steps and values that the data's reading calls for."""
    if method.is_blend:
        members = {key: adapted(member, reading, shape, window) for key, member in method.members.items()}
        return replace(method, members=members)
    if method.specs[0].facts.takes != "series":
        return method
    steps = dict(method.steps)
    if window and window != reading.window:
        steps = {"(window)": _step("crop", length=window), **steps}
    steps = _with_rates(steps, reading.usual_rate, shape)
    return replace(method, steps=_with_fixed(steps, reading.n_fixed) if reading.fixed else steps)


def notes_on(name: str, methods: Mapping[str, Method]) -> list[str]:
    """Which of a data set's methods cannot use its fixed columns."""
    keys = (key for key, method in methods.items() if _WITHOUT_FIXED in method.steps)
    if not (names := dict.fromkeys(key.rpartition(" > ")[2].partition(" ")[0] for key in keys)):
        return []
    return [
        f"On {name}, methods that make no table of features go without the fixed columns: {', '.join(names)}."
    ]


def _step(name: str, **values: Any) -> Spec:
    return parse_method(name, {name: values, "majority": {}}).specs[0]


def _with_rates(steps: Mapping[str, Spec], rate: float | None, shape: Shape) -> dict[str, Spec]:
    """A `data_rate` that is left unset becomes the rate of that step's input, unless tuning decides that."""
    told = {}
    for key, spec in steps.items():
        told[key] = spec.having(("data_rate",), rate) if spec.values.get("data_rate", 0) is None else spec
        if rate or "data_rate" in spec.values:
            step = told[key].build()
            rate = (
                None
                if spec.slots and hasattr(step, "output_rate")
                else hook(step, "output_rate", shape, default=rate)
            )
            shape = hook(step, "output_shape", shape, default=shape)
    return told


def _with_fixed(steps: Mapping[str, Spec], n_fixed: int) -> dict[str, Spec]:
    """The fixed columns pass by the steps for series, and join the first table. With none, they go."""
    bare, transformers = _step("with_fixed", n_fixed=n_fixed), list(steps)[:-1]
    on_series = list(takewhile(lambda key: steps[key].facts.takes == "series", transformers))
    if not on_series or steps[on_series[-1]].facts.gives != "table":
        return {_WITHOUT_FIXED: bare, **steps}
    return {key: bare.having(("step",), spec) if key in on_series else spec for key, spec in steps.items()}
