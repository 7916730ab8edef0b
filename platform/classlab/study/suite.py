"""The methods that a data set gets when the study names none."""

from classlab.contract import Dataset
from classlab.study.compose import entries
from classlab.study.library import Library
from classlab.study.study import Recipe
from classlab.study.yaml_file import read_yaml

_MEASURES = {
    "n_cases": "cases",
    "n_classes": "classes",
    "n_features": "features",
    "n_channels": "channels",
    "max_length": "time steps",
}


def default_suite(dataset: Dataset, library: Library) -> tuple[dict[str, Recipe], dict[str, str]]:
    """The methods to run, and those left out for cost with the reason."""
    recipes, left_out = {}, {}
    suite = read_yaml(library.find("suite", "series" if dataset.kind == "series" else "table"))
    for name, limits in suite.items():
        passed = [measure for measure, limit in limits.items() if getattr(dataset.shape, measure) > limit]
        if passed:
            left_out[name] = f"it is slow past {limits[passed[0]]:,} {_MEASURES[passed[0]]}"
        else:
            steps = entries("method", name, library)[name]
            recipes[name] = Recipe(steps, steps, name)
    return recipes, left_out
