"""Conformance checks for any component. In a plugin's own tests: `check("my_component")`."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from classlab import registry
from classlab.checks import behaviour, declared, held_out, readers, views
from classlab.checks.subject import Fault, Subject, Unfit
from classlab.errors import UserError

__all__ = ["Report", "check", "examine"]

Check = tuple[Callable[[Any], None], Any]
"""A function that raises if its argument is at fault."""


@dataclass
class Report:
    """What the checks found of one component."""

    title: str
    faults: list[str] = field(default_factory=list)
    """Each says what to change."""
    skipped: str = ""
    """Why it cannot be checked here, such as a missing extra."""


def check(component: Any) -> None:
    """Raise `AssertionError` unless a registered name, or an estimator with its parameters, conforms."""
    for report in examine(component):
        if problems := report.faults or list(filter(None, [report.skipped])):
            raise AssertionError("\n- ".join([f"{report.title} does not pass:", *problems]))


def examine(component: Any) -> list[Report]:
    """A report on an estimator, or on each kind of component that has a name."""
    if not isinstance(component, str):
        return [_report(type(component).__name__, _of_estimator(component))]
    entries = registry.candidates(component, *registry.KINDS) or [registry.find(component, *registry.KINDS)]
    kinds = dict.fromkeys(entry.kind for entry in entries)
    return [_report(f"{kind} {component}", _of_name(component, kind)) for kind in kinds]


def _of_name(name: str, kind: str) -> Iterator[Check]:
    entry = registry.find(name, kind)
    try:
        cls = entry.load()
    except UserError as error:
        if entry.provider == "classlab" and isinstance(error.__cause__, ImportError):
            raise Unfit(str(error.__cause__)) from error  # An extra that is not installed.
        raise
    if kind in registry.ESTIMATOR_KINDS:
        yield from _of_estimator(registry.resolve(kind, name), kind)
    elif kind == "reader":
        yield from ((function, readers.Format(name, cls)) for function in readers.CHECKS)
    else:
        yield views.draws_what_it_collects, name


def _of_estimator(estimator: Any, kind: str | None = None) -> Iterator[Check]:
    subject = Subject.of(estimator, kind)
    subject.answer()  # If it cannot do this much, every check would only repeat the error.
    yield from ((function, subject) for function in (*behaviour.CHECKS, *declared.CHECKS, *held_out.CHECKS))


def _report(title: str, checks: Iterator[Check]) -> Report:
    report = Report(title)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            report.faults += filter(None, (_fault_of(*check) for check in checks))
        except Unfit as reason:
            report.skipped = str(reason)
        except (Fault, UserError) as error:
            report.faults.append(str(error))
        except Exception as error:  # A plugin may raise anything.
            report.faults.append(f"Make it work on ordinary data. It raised {_described(error)}")
    return report


def _fault_of(function: Callable[[Any], None], argument: Any) -> str | None:
    try:
        function(argument)
    except Fault as fault:
        return str(fault)
    except Exception as error:
        return f"{function.__doc__} In testing that, it raised {_described(error)}"
    return None


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
