"""Adds to an MLflow store whatever the record has and it lacks. Nothing there is ever removed."""

import math
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, ViewType
from mlflow.exceptions import MlflowException

from classlab.digest import digest
from classlab.store.folders import published
from classlab.store.runs import Run, read_config, read_runs, run_states

KEY_TAG = "classlab.key"

_STATE_TAG = "classlab.synced"
_REPORT_TAG = "classlab.report"


class Sync:
    """One record and one store. The caller holds the folder's MLflow lock."""

    def __init__(
        self, client: MlflowClient, record: sqlite3.Connection, out: Path, artifacts: str | None
    ) -> None:
        self.client, self.record, self.out, self.artifacts = client, record, out, artifacts
        self._owed_reports: list[tuple[str, Run, str]] = []
        self._synced: dict[str, str] = {}

    def add_runs(self, current: str | None) -> None:
        """Catch up on every study. A deleted experiment comes back only if it is the one just run."""
        for study, state in run_states(self.record).items():
            experiment = self._experiment(study)
            if experiment.lifecycle_stage == "deleted":
                if study != current:
                    continue
                self.client.restore_experiment(experiment.experiment_id)
            if experiment.tags.get(_STATE_TAG) != state:
                self._add_study(study, experiment.experiment_id)
                self._synced[experiment.experiment_id] = state

    def add_reports(self) -> None:
        """Attach the pages and figures, once they are drawn, and mark the studies as complete."""
        for study, run, run_id in self._owed_reports:
            version, files = published(self.record, study)
            folder = self.out / study
            if version >= run.version and (folder / "report.html").is_file():
                self.client.log_artifact(run_id, str(folder / "report.html"))
                if any(file.startswith("figures/") for file in files):
                    self.client.log_artifacts(run_id, str(folder / "figures"), "figures")
                self.client.set_tag(run_id, _REPORT_TAG, "report.html")
            else:
                self._synced.pop(self._experiment(study).experiment_id, None)
        for experiment_id, state in self._synced.items():
            self.client.set_experiment_tag(experiment_id, _STATE_TAG, state)

    def _experiment(self, study: str) -> Any:
        if (found := self.client.get_experiment_by_name(study)) is not None:
            return found
        try:
            self.client.create_experiment(study, self.artifacts and f"{self.artifacts}/{digest(study)[:12]}")
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # A colleague's command may have just made it.
                raise
        return self.client.get_experiment_by_name(study)

    def _add_study(self, study: str, experiment_id: str) -> None:
        present = {found.data.tags.get(KEY_TAG): found for found in self._runs(experiment_id)}
        configs: dict[int, str] = {}
        for run in read_runs(self.record, study):
            found = present.get(run.key)
            if found is None:
                tags = {**run.tags, KEY_TAG: run.key}
                found = self.client.create_run(experiment_id, run.milliseconds, tags, run.name)
            if found.info.lifecycle_stage != "active":
                continue
            if found.info.status not in (run.status, "FINISHED"):
                if run.version not in configs:
                    configs[run.version] = read_config(self.record, study, run.version)
                self._complete(found, run, configs[run.version])
            if run.with_report and _REPORT_TAG not in found.data.tags:
                self._owed_reports.append((study, run, found.info.run_id))

    def _runs(self, experiment_id: str) -> Iterator[Any]:
        token = None
        while True:
            page = self.client.search_runs([experiment_id], run_view_type=ViewType.ALL, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _complete(self, found: Any, run: Run, config: str) -> None:
        """Safe to repeat after a kill: MLflow ignores a parameter or a metric point that it already has."""
        run_id, at = found.info.run_id, run.milliseconds
        points = [Metric(name, value, at, 0) for name, value in run.metrics.items()]
        for name, values in run.by_split.items():
            points += [Metric(name, v, at, split) for split, v in enumerate(values) if math.isfinite(v)]
        parameters = [Param(k, v) for k, v in run.parameters.items() if k not in found.data.params]
        self.client.log_text(run_id, config, "config.yaml")  # First, since it reads the whole run back.
        self.client.log_batch(run_id, points, parameters)
        if run.status == "FINISHED" and "classlab.error" in found.data.tags:
            self.client.delete_tag(run_id, "classlab.error")
        self.client.set_terminated(run_id, run.status, at)
