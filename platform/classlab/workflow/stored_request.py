"""From a stored study back to one that can be run."""

from dataclasses import replace

from classlab.errors import UserError
from classlab.store.stored import StoredStudy
from classlab.study.compose import Request
from classlab.study.study import Study, studies
from classlab.study.yaml_file import parse_yaml


def study_again(stored: StoredStudy, dataset: str | None = None, method: str | None = None) -> Study:
    """The study that a stored config describes; or the part of it that has one data set and one method."""
    config = parse_yaml(stored.config, f"The config of {stored.name}")
    if dataset is not None:
        config |= {"dataset": {dataset: {}}, "protocol": {}, "claims": []}
    study = studies(Request(study=config))[0]
    if method in study.recipes:
        study = replace(study, recipes={str(method): study.recipes[str(method)]})
    for name, recipe in study.recipes.items():
        specs = recipe.steps.values() if isinstance(recipe.steps, dict) else [recipe.steps]
        if any(isinstance(spec, str) and spec.startswith("<") for spec in specs):
            raise UserError(
                f"The method {name} was given as a Python object, which the record cannot rebuild. "
                "Fit it from Python with classlab.method(), or register it as a plugin."
            )
    return study
