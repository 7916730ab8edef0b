"""Brings an MLflow store up to date with the record, study by study. No run there is ever removed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from classlab.digest import digest
from classlab.publish.tracking.experiment import Experiment
from classlab.store.folders import published
from classlab.store.runs import Run, read_config, read_runs, study_names


class Sync:
    """One record and one store. The caller holds the folder's MLflow lock."""

    def __init__(
        self, client: MlflowClient, record: sqlite3.Connection, out: Path, artifacts: str | None
    ) -> None:
        self.client, self.record, self.out, self.artifacts = client, record, out, artifacts
        self.experiments: list[Experiment] = []
        self.refused: dict[str, str] = {}
        """The error of each study that the store did not take."""
        self._homes: dict[str, str] = {}
        """The experiment that each study's latest version names."""

    def add_runs(self, current: str | None) -> None:
        """Catch up on every study. A deleted experiment comes back only if it is the one just run."""
        self.client.search_experiments(max_results=1)  # A server that is down fails once, not once a study.
        for study in study_names(self.record):
            groups: dict[str, list[Run]] = {}
            for run in sorted(read_runs(self.record, study), key=lambda run: run.version):
                self._homes[study] = run.experiment or study
                groups.setdefault(self._homes[study], []).append(run)
            for name, runs in groups.items():
                with self._alone(study, name):
                    self._add(study, name, runs, restore=study == current and name == self._homes[study])

    def add_reports(self) -> None:
        """Attach the pages and figures, once they are drawn."""
        for experiment in self.experiments:
            with self._alone(study := experiment.study, experiment.entity.name):
                experiment.add_report(self.out / study, *published(self.record, study))

    def pages(self) -> dict[str, str]:
        """Where MLflow's UI lists each study's runs, the latest study first."""
        return {e.study: e.page for e in self.experiments if e.entity.name == self._homes[e.study]}

    @contextmanager
    def _alone(self, study: str, name: str) -> Iterator[None]:
        """What fails holds up no other study. An experiment that a study has left is retried in silence."""
        try:
            yield
        except Exception as error:
            if name == self._homes[study]:
                self.refused[study] = str(error)

    def _add(self, study: str, name: str, runs: list[Run], restore: bool) -> None:
        entity = self._entity(name)
        if entity.lifecycle_stage == "deleted":
            if not restore:
                return
            self.client.restore_experiment(entity.experiment_id)
        experiment = Experiment(
            self.client, entity, study, runs, cache(partial(read_config, self.record, study))
        )
        experiment.add_runs()
        self.experiments.append(experiment)

    def _entity(self, name: str) -> Any:
        if (found := self.client.get_experiment_by_name(name)) is not None:
            return found
        try:
            self.client.create_experiment(name, self.artifacts and f"{self.artifacts}/{digest(name)[:12]}")
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # A colleague's command may have just made it.
                raise
        return self.client.get_experiment_by_name(name)
