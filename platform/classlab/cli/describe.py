"""`classlab describe`."""

import inspect
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from classlab import registry
from classlab.errors import unknown
from classlab.publish.text import printable
from classlab.study.library import GROUPS, Library

EXAMPLE_TABLE: dict[str, Any] = {"n_cases": 200, "n_classes": 5, "n_features": 20}
EXAMPLE_SERIES = {**EXAMPLE_TABLE, "n_features": 300, "n_channels": 6, "min_length": 50, "max_length": 50}


def main(options: Namespace) -> int:
    """Show every component and config entry with the name."""
    name, library = options.name, Library.installed(options.config_dir)
    sections = [
        (f"{e.kind} {e.name} (from {e.provider})", describe(e))
        for e in registry.candidates(name, *registry.KINDS)
    ]
    for group in GROUPS:
        if path := library.options(group).get(name):
            sections.append(
                (f"{group} {name}", path.read_text("utf-8-sig").replace("# @package _global_\n", ""))
            )
    if not sections:
        known = [entry.name for entry in registry.entries(*registry.KINDS)]
        raise unknown(
            "name", name, [*known, *(option for group in GROUPS for option in library.options(group))]
        )
    text = "\n\n".join(f"{title}\n{textwrap.indent(body.strip(), '  ')}" for title, body in sections)
    print("\n".join(map(printable, text.splitlines())))
    return 0


def describe(entry: registry.Entry) -> str:
    """A component's docstring, data kinds, parameters, defaults and tuning grids."""
    cls = entry.load()
    text = inspect.cleandoc(cls.__doc__ or "")
    if entry.package == "sklearn":
        text = text.partition("\n\n")[0] + f"\nSee scikit-learn's {cls.__name__}."
    parameters = registry.parameters(cls)
    needs_values = any(default is inspect.Parameter.empty for default in parameters.values())
    if entry.kind not in registry.ESTIMATOR_KINDS or needs_values:
        return "\n".join([text, "", *_parameter_lines(cls, {})])
    from classlab.contract import Shape, facts_of
    from classlab.study.chain import declared_grids

    estimator = cls()
    facts = facts_of(estimator)
    example = EXAMPLE_TABLE if facts.takes in ("table", "frame") else EXAMPLE_SERIES
    grids = declared_grids(estimator, Shape(**example))
    gives = {"transformer": facts.gives, "distance": "distances", "classifier": "labels"}[entry.kind]
    lines = [text, "", f"takes {facts.takes}, gives {gives}", *_parameter_lines(cls, grids)]
    if grids:
        size = "20 features" if example is EXAMPLE_TABLE else "6 channels of 50 steps"
        lines.append(f"(Grids may follow the data. These are for 200 cases, 5 classes and {size}.)")
    return "\n".join(lines)


def _parameter_lines(cls: type, grids: dict[str, Any]) -> Iterator[str]:
    for name, default in registry.parameters(cls).items():
        setting = f"{name}: {'(required)' if default is inspect.Parameter.empty else _spelt(default)}"
        yield f"{setting:<28} tune: {', '.join(map(_spelt, grids[name]))}" if name in grids else setting


def _spelt(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.3g}" if isinstance(value, float) else str(getattr(value, "__name__", value))
