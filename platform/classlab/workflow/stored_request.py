"""From a stored study back to one that can be run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from classlab.data.reading import Reading
from classlab.errors import UserError
from classlab.fit.task import Runner, Workload
from classlab.plan.recipes import steps_again
from classlab.splits import Splitter
from classlab.store.stored import StoredStudy
from classlab.study import chain
from classlab.study.compose import Request
from classlab.study.method import Method, parse_method
from classlab.study.protocol import Protocol
from classlab.study.recordings import adapted
from classlab.study.study import Study, Tuning, studies
from classlab.study.suite import shipped
from classlab.study.yaml_file import parse_yaml


def _config(stored: StoredStudy) -> dict[str, Any]:
    return parse_yaml(stored.config, f"The config of {stored.name}")


def study_again(stored: StoredStudy, **changes: Any) -> Study:
    """The study that a stored config describes, with the methods as they were scored."""
    study = studies(Request(study=_config(stored) | {"published": None} | changes))[0]
    entries = {name: entry for kept in stored.recipes.values() for name, entry in kept["methods"].items()}
    recipes = {
        name: replace(recipe, steps=steps_again(name, entries[name], study.config))
        if name in entries
        else recipe
        for name, recipe in study.recipes.items()
    }
    return replace(study, recipes=recipes)


def method_again(stored: StoredStudy, dataset: str, name: str) -> tuple[Method, Mapping[str, Any]]:
    """One method as it was scored on a data set, and the settings of its tuning."""
    if (kept := stored.recipes.get(dataset)) is None:
        return _of_format_1(stored, dataset, name)

    def method(key: str, entry: Any) -> Method:
        return parse_method(key, steps_again(key, entry, _config(stored)))

    members = {key: method(key, entry) for key, entry in kept["members"].get(name, {}).items()}
    whole = method(name, kept["methods"][name])
    return whole.blending(members) if members else whole, kept


def runner_again(stored: StoredStudy, dataset_name: str, name: str) -> tuple[Runner, Method]:
    """`method_again`, ready for its data set, and what fits it as the study did."""
    dataset, (method, kept) = stored.datasets[dataset_name], method_again(stored, dataset_name, name)
    kind, gap = kept["in_time"] or ("cv", None)
    splitter = Splitter.of(dataset, Protocol(kind, gap=gap))
    runner = Runner(Workload(dataset, {}, splitter, stored.seed, Tuning(**kept["tuning"])))
    method = chain.fitted_to(name, method, dataset.kind, f"the data set {dataset_name}")
    reading, window = Reading(**dataset.reading), kept.get("windows", {}).get(name)
    return runner, adapted(method, reading, dataset.shape, window)


def _of_format_1(stored: StoredStudy, dataset: str, name: str) -> tuple[Method, Mapping[str, Any]]:
    """That format kept only the config, which names an estimator object and does not hold it."""
    study = study_again(stored, dataset={dataset: {}}, protocol={}, claims=[])
    steps = (study.recipes.get(name) or shipped(name, study.library)).steps
    if any(str(step).startswith("<") for step in (steps.values() if isinstance(steps, dict) else [steps])):
        raise UserError(
            f"{name} was given as a Python object. Run its study again, and it can then be saved."
        )
    return parse_method(name, steps), {"tuning": vars(study.tuning), "in_time": None}
