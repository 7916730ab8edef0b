"""The functions of the package `classlab`. Each imports what it needs when called."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classlab.errors import unknown
from classlab.paths import user_path
from classlab.study.compose import Request, entries
from classlab.study.interpolation import resolved
from classlab.study.library import Library
from classlab.study.protocol import whole_number
from classlab.study.study import studies

if TYPE_CHECKING:
    import pandas as pd

    from classlab.contract import Dataset
    from classlab.estimator import TunedMethod
    from classlab.model import Model
    from classlab.workflow.evaluate import Evaluation
    from classlab.workflow.results import Results

_STUDY_KEYWORDS = ("method", "protocol", "metric", "positive", "decision", "budget", "published")


def load(source: Any, y: Any = None, /, **options: Any) -> "Dataset":
    """A data set, with `.X` and `.y`: a shipped name, a file, a DataFrame, or cases and their labels.

    The options are the keys of a `dataset` entry: `target`, `group`, `drop`, `header` and so on.
    """
    from classlab import data

    if not isinstance(source, str | PathLike):
        return data.load("data", _entry_of(source, y) | options)
    library, path = Library.installed(), user_path(source)
    if isinstance(source, str) and source in library.options("dataset"):
        entry = resolved({"dataset": entries("dataset", source, library)})["dataset"][source]
        return data.load(source, entry | options)
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise unknown("data set", source, library.options("dataset"))
    return data.load(path.stem, {"path": str(path.absolute()), **options})


def _entry_of(source: Any, y: Any = None) -> dict[str, Any]:
    """The `dataset` entry for a path, a DataFrame, a loaded data set, or cases and labels."""
    if isinstance(source, str | PathLike):
        return {"path": str(source)}
    if isinstance(source, tuple) and len(source) == 2 and y is None:
        source, y = source
    if hasattr(source, "X") and hasattr(source, "y") and not hasattr(source, "iloc"):
        return {"loaded": source}
    return {"data": source} if y is None else {"X": source, "y": y}


def method(steps: Any, /, **settings: Any) -> "TunedMethod":
    """A whole method as a scikit-learn estimator that tunes itself: a shipped name, steps, or a pipeline.

    The settings are `metric`, `positive`, `decision`, `inner_folds`, `trials`, `seed`, and `cv` for inner
    folds of your own.
    """
    from classlab.estimator import TunedMethod

    if isinstance(steps, str):
        steps = resolved({"method": entries("method", steps, Library.installed())})["method"][steps]
    return TunedMethod(steps, **settings)


def explain(
    study: "str | PathLike[str] | Results",
    method: str | None = None,
    *,
    dataset: str | None = None,
    jobs: int | None = None,
) -> "pd.DataFrame":
    """`classlab explain`, for a study's folder or what `run` returned. Gives its rows of `importance.csv`."""
    from classlab.analysis.importance import frames
    from classlab.workflow import explain as workflow

    folder = user_path(study) if isinstance(study, str | PathLike) else study.folder
    results, asked = workflow.explain(folder, method, dataset, None, jobs and whole_number(jobs, "jobs", 1))
    return frames.importance({key: results.study.explanations[key] for key in asked})


def evaluate(
    model: "Model | str | PathLike[str]",
    source: Any,
    y: Any = None,
    /,
    *,
    to: str | PathLike[str] | None = None,
    **options: Any,
) -> "Evaluation":
    """`classlab evaluate`, for a file or a DataFrame that holds the labels, or for cases and their labels."""
    from classlab.workflow import evaluate as workflow

    loaded = load_model(model) if isinstance(model, str | PathLike) else model
    found = workflow.evaluate(loaded, source, y, **options)
    if to is not None:
        found.save(user_path(to))
    return found


def load_model(path: str | PathLike[str]) -> "Model":
    """A model that `classlab fit` saved. Loading runs no code from the file."""
    from classlab.model import Model

    return Model.load(Path(path))


def run(
    *arguments: str | PathLike[str] | Mapping[str, Any],
    out: str | PathLike[str] = "results",
    jobs: int | None = None,
    scheduler: str | None = None,
    multirun: bool = False,
    config_dirs: tuple[str | PathLike[str], ...] = (),
    data: Any = None,
    **reading: Any,
) -> "Results | list[Results]":
    """Run a study, as `classlab run` does. A sweep that makes sibling studies returns a list.

    `arguments` are overrides such as `"method=scrc"`, and at most one study: a YAML file, or a mapping in
    which a method or a step may be an estimator. `data` is a file, a DataFrame, `(X, y)` or what `load`
    returned; further keywords, such as `target`, say how to read it. The keys `method`, `protocol`,
    `metric`, `positive`, `decision`, `budget` and `published` may be keywords too.
    """
    from classlab.publish.tracking.tracker import Tracker

    settings = {key: reading.pop(key) for key in _STUDY_KEYWORDS if key in reading}
    entry = ({} if data is None else _entry_of(data)) | reading
    request = replace(
        Request.of(arguments, entry, tuple(map(Path, config_dirs)), multirun), settings=settings
    )
    if isinstance(request.study, Mapping) and isinstance(named := request.study.get("dataset"), Mapping):
        given = {name: v if isinstance(v, Mapping) else _entry_of(v) for name, v in named.items()}
        request = replace(request, study={**request.study, "dataset": given})
    wanted, folder = studies(request), user_path(out)
    with Tracker(folder) as tracker:
        from classlab.workflow import run as workflow
        from classlab.workflow.fitting import Resources

        resources = Resources(jobs if jobs is None else whole_number(jobs, "jobs", 1), scheduler)
        plans = workflow.plan_all(wanted, folder, resources)
        results = [workflow.run(plan, folder, resources, tracker, lambda _: None) for plan in plans]
    return results[0] if len(results) == 1 else results
