"""The checked study. Nothing here imports a component or reads data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from classlab import metrics
from classlab.errors import UserError, unknown
from classlab.paths import user_path
from classlab.study import claims
from classlab.study.compose import Request
from classlab.study.decision import check_decision, positive_class
from classlab.study.interpolation import resolved
from classlab.study.library import Library
from classlab.study.merge import SETTINGS, Config, assigned, merged
from classlab.study.protocol import Protocol, whole_number, with_defaults
from classlab.study.sweep import sibling_configs, variants
from classlab.study.tracking import Tracking


@dataclass(frozen=True)
class Tuning:
    """What steers the choice of tuned values, and of labels."""

    metric: str
    inner_folds: int
    trials: int
    positive: str | None = None
    decision: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.metric not in metrics.CHOICES:
            raise unknown("metric", self.metric, metrics.CHOICES)
        whole_number(self.inner_folds, "inner_folds", 2)
        whole_number(self.trials, "trials", 1)
        check_decision(self.decision)

    def on(self, source: str, labels: Sequence[str], sizes: Sequence[int]) -> Self:
        """With the positive class of a data set whose classes have these labels and sizes."""
        return replace(self, positive=positive_class(self.positive, self.decision, labels, sizes, source))


@dataclass(frozen=True)
class Recipe:
    """A method as the config gives it."""

    steps: Any
    """A mapping of steps; from Python, also an estimator."""
    written: Any
    """The same, with interpolations unresolved: the form that may be stored."""
    family: str
    swept: Mapping[str, Any] = field(default_factory=dict)
    window: int | None = None
    """In a sweep over windows, how many steps of each case it sees."""


@dataclass(frozen=True)
class Study:
    """Every method on every data set, on the same splits."""

    name: str
    datasets: Mapping[str, Mapping[str, Any]]
    recipes: Mapping[str, Recipe]
    """Empty for the default suite."""
    protocol: Protocol | None
    """None to choose one from the data."""
    seed: int
    tuning: Tuning
    timeout: float | None
    budget: float | None
    claims: Sequence[Mapping[str, Any]]
    config: Config
    """As composed, with interpolations unresolved. It is a study file that gives this study again."""
    library: Library
    published: Sequence[Path] = ()
    """Files of others' scores."""


def studies(request: Request) -> list[Study]:
    """What a request comes to: one study, or the siblings of a sweep."""
    library = Library.installed(request.config_dirs)
    folder = request.study.absolute().parent if isinstance(request.study, Path) else Path.cwd()
    return [_study(config, library, folder) for config in sibling_configs(request, library)]


def _study(config: Config, library: Library, folder: Path) -> Study:
    for key, values in config["sweep"].items():
        assigned(config, key, values[0])  # Refuses a sweep over a method that the study lacks.
    Tracking.of(config)
    values = resolved(config)
    if not values.get("dataset"):
        raise UserError("The study has no data set. Add dataset=NAME or --data FILE.")
    for name, entry in values["dataset"].items():
        if not isinstance(entry, Mapping):
            raise UserError(f"dataset.{name} must be a mapping such as {{path: FILE, target: COLUMN}}.")
    for key in ("timeout", "budget"):
        if (seconds := values.get(key)) is not None and (
            type(seconds) not in (int, float) or not seconds > 0
        ):
            raise UserError(f"{key} must be a positive number of seconds, or null, not {seconds!r}.")
    decision = {key: value for key, value in values.get("decision", {}).items() if value is not None}
    recipes = _recipes(config)
    return Study(
        name=_folder_name(values["name"]),
        datasets=merged({}, {"dataset": values["dataset"]}, "the study", folder)["dataset"],
        recipes=recipes,
        protocol=Protocol.parse(values["protocol"]) if values.get("protocol") else None,
        seed=whole_number(values.get("seed"), "seed", 0),
        tuning=Tuning(
            values.get("metric", ""),
            values.get("inner_folds", 0),
            values.get("trials", 0),
            values.get("positive"),
            decision,
        ),
        timeout=values.get("timeout"),
        budget=values.get("budget"),
        claims=_claims(values, recipes, library),
        config=_tidy(config, values),
        library=library,
        published=_published(values.get("published") or [], folder),
    )


def _published(paths: Sequence[Any], folder: Path) -> list[Path]:
    if not all(isinstance(path, str) for path in paths):
        raise UserError("published must name a CSV file or a folder, or list some: published=scores.csv.")
    return [folder / user_path(path) for path in paths]


def _recipes(config: Config) -> dict[str, Recipe]:
    return {
        name: Recipe(resolved(variant)["method"][family], variant["method"][family], family, swept)
        for family in config.get("method", {})
        for name, variant, swept in variants(config, family)
    }


def _claims(config: Config, recipes: Mapping[str, Recipe], library: Library) -> list[Mapping[str, Any]]:
    stated = config.get("claims") or []
    if stated:
        deselected = config.get("_known", [])
        datasets = {*config["dataset"], *library.options("dataset"), *deselected}
        claims.parse(stated, datasets, {*recipes, *library.options("method"), *deselected})
    return list(stated)


def _tidy(config: Config, values: Config) -> Config:
    """The config in reading order, with its protocol spelt out."""
    protocol = config.get("protocol") and with_defaults(values["protocol"]) | config["protocol"]
    groups = {"dataset": config["dataset"], "method": config.get("method"), "protocol": protocol}
    groups |= {"sweep": config["sweep"], "decision": config.get("decision"), "mlflow": config.get("mlflow")}
    tidy = {key: value for key, value in groups.items() if value}
    return {"name": config["name"], **tidy, **{key: config[key] for key in SETTINGS if key in config}}


def _folder_name(name: Any) -> str:
    text = str(name)
    if (
        not text.strip()
        or re.search(r"^\.|[/\\\x00-\x1f]|^(record|mlflow)\.", text)
        or len(text.encode()) > 200
    ):
        raise UserError(
            f"The study's name {text!r} cannot name its folder: it must be short, hold no slash, and not "
            "start with '.', 'record.' or 'mlflow.'. Choose another with name=NAME."
        )
    return text
