"""The `mlflow` key of a study: where its runs go, and their tags. Neither bears on a fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from classlab.errors import UserError, unknown

_KEYS = ("experiment", "tags")


@dataclass(frozen=True)
class Tracking:
    """As written: an interpolation may be a secret, so none is resolved."""

    experiment: str | None
    """None for the study's name."""
    tags: Mapping[str, Any]

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """Check the key in a study's config."""
        entry = config.get("mlflow", {})
        for key in entry.keys() - _KEYS:
            raise unknown("key", key, _KEYS, "mlflow")
        experiment, tags = entry.get("experiment"), entry.get("tags") or {}
        if experiment is not None and not (isinstance(experiment, str) and experiment.strip()):
            raise UserError(f"mlflow.experiment must be a name or a path, not {experiment!r}.")
        if experiment and "${" in experiment:
            raise UserError(
                "mlflow.experiment cannot hold ${...}, whose value is never sent to MLflow. "
                'Let the shell fill it in: "mlflow.experiment=/Users/$USER/study".'
            )
        if not isinstance(tags, Mapping):
            raise UserError(f"mlflow.tags must be a mapping, not {tags!r}. Write mlflow.tags.NAME=VALUE.")
        return cls(experiment, dict(_flat(tags)))


def _flat(tags: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """An override nests at each dot, but `git.commit` is one tag."""
    for name, value in tags.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif value is not None:
            yield f"{prefix}{name}", value
