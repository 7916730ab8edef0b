"""One study's runs in one MLflow experiment. Each step is safe to repeat after a kill."""

import json
import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag, ViewType

from classlab.digest import digest
from classlab.metrics import METRICS
from classlab.store.runs import ERROR_TAG, METRIC_TAG, Run

_KEY_TAG = "classlab.key"
_STATE_TAG = "classlab.synced"
_REPORT_TAG = "classlab.report"


@dataclass(eq=False)
class Experiment:
    """Tags note what MLflow already has, so that a study with nothing new costs one request."""

    client: MlflowClient
    entity: Any
    """MLflow's own description of it."""
    study: str
    runs: Sequence[Run]
    config_of: Callable[[int], str]
    """The text of a version's config."""

    @property
    def id(self) -> str:
        """MLflow's."""
        return str(self.entity.experiment_id)

    @property
    def page(self) -> str:
        """What follows a server's address in a link to the runs, in the saved view that has their scores."""
        return f"/#/experiments/{self.id}/runs?workflowType=machine_learning&viewStateShareKey={self._metric}"

    def add_runs(self) -> None:
        """Add the runs that are missing, and renew those that changed. Deleted ones stay deleted."""
        if self._noted.startswith(self._state):
            return
        for run in self.runs:
            key = self._key(run.key)
            if key not in self._present:
                start, tags = run.milliseconds - _duration(run), _tags(run) | {_KEY_TAG: key}
                self._present[key] = self.client.create_run(self.id, start, tags, run.name)
            found = self._present[key]
            is_current = found.data.tags.get(_STATE_TAG) == _state(run) and found.info.status == run.status
            is_outdone = (found.info.status, run.status) == ("FINISHED", "FAILED")  # By a colleague's.
            if found.info.lifecycle_stage == "active" and not is_current and not is_outdone:
                self._complete(found, run)
        self.client.set_experiment_tag(self.id, f"mlflow.sharedViewState.{self._metric}", _view(self._metric))

    def add_report(self, folder: Path, version: int, files: Collection[str]) -> None:
        """Attach the page and figures that `folder` holds of this version, and note that all is there."""
        page = folder / "report.html"
        report = digest(page.read_bytes()) if version and page.is_file() else ""
        if self._noted == (state := f"{self._state} {version} {report}"):
            return
        for run in self.runs:
            if run.with_report and report and (found := self.find(run.key)):
                has = found.data.tags.get(_REPORT_TAG)
                if has != report and (run.version == version or (run.version < version and not has)):
                    self.client.log_artifact(found.info.run_id, str(page))
                    if any(file.startswith("figures/") for file in files):
                        self.client.log_artifacts(found.info.run_id, str(folder / "figures"), "figures")
                    self.client.set_tag(found.info.run_id, _REPORT_TAG, report)
        self.client.set_experiment_tag(self.id, self._state_tag, state)

    def find(self, run_key: str) -> Any:
        """MLflow's run, unless it was deleted."""
        found = self._present.get(self._key(run_key))
        return found if found and found.info.lifecycle_stage == "active" else None

    def _key(self, run_key: str) -> str:
        """Studies that share an experiment may have a row in common, and a standing of their own for it."""
        return run_key if self.entity.name == self.study else digest(self.study, run_key)

    @property
    def _metric(self) -> str:
        return self.runs[-1].tags.get(METRIC_TAG, "accuracy")

    @property
    def _state_tag(self) -> str:
        return _STATE_TAG if self.entity.name == self.study else f"{_STATE_TAG}.{digest(self.study)[:12]}"

    @property
    def _noted(self) -> str:
        return str(self.entity.tags.get(self._state_tag, ""))

    @cached_property
    def _state(self) -> str:
        return digest(*map(_state, self.runs))

    @cached_property
    def _present(self) -> dict[str, Any]:
        present, token = dict[str, Any](), None
        while True:
            page = self.client.search_runs([self.id], run_view_type=ViewType.ALL, page_token=token)
            present |= {found.data.tags.get(_KEY_TAG, ""): found for found in page}
            if not (token := page.token):
                return present

    def _complete(self, found: Any, run: Run) -> None:
        run_id, is_new = found.info.run_id, found.info.status != run.status
        if is_new:  # First, since it reads the whole run back.
            self.client.log_text(run_id, self.config_of(run.version), "config.yaml")
        if not (found.inputs and found.inputs.dataset_inputs):
            self.client.log_inputs(run_id, [DatasetInput(_dataset(run))])
        if run.status == "FINISHED" and ERROR_TAG in found.data.tags:
            self.client.delete_tag(run_id, ERROR_TAG)
        self.client.log_batch(
            run_id,
            _points(run, found.data),
            [Param(k, v) for k, v in run.parameters.items() if k not in found.data.params],
            [RunTag(k, v) for k, v in _tags(run).items() if found.data.tags.get(k) != v],
        )
        if is_new or found.info.end_time != found.info.start_time + _duration(run):
            self.client.set_terminated(run_id, run.status, found.info.start_time + _duration(run))


def _view(metric: str) -> str:
    """MLflow's own list of runs shows no metric. Its wide `Dataset` column would push ours out of sight."""
    columns = [f"metrics.`{metric}`", f"metrics.`{metric}_corrected`"]
    columns += ["attributes.`User`", "params.`dataset`", "tags.`standing`"]
    order = {"orderByKey": columns[0], "orderByAsc": METRICS[metric].sign < 0}
    return json.dumps({**order, "selectedColumns": columns})


def _tags(run: Run) -> dict[str, str]:
    return {**run.tags, _STATE_TAG: _state(run)}


def _state(run: Run) -> str:
    return digest(vars(replace(run, version=0, with_report=False)))


def _duration(run: Run) -> int:
    """Of all its splits, in milliseconds."""
    seconds = run.metrics.get("fit_seconds", 0) + run.metrics.get("predict_seconds", 0)
    return math.ceil(1000 * seconds * int(run.parameters["n_splits"]))


def _dataset(run: Run) -> Dataset:
    path = run.parameters.get("dataset.path")
    kind, source = ("local", json.dumps({"uri": path})) if path else ("code", '{"tags": {}}')
    return Dataset(run.parameters["dataset"][:500], run.tags["classlab.data"][:8], kind, source)


def _points(run: Run, logged: Any) -> list[Metric]:
    """MLflow shows a metric's latest point and deletes none, so NaN takes a score from a former winner."""
    now, present, wanted = int(time.time() * 1000), logged.metrics, dict(run.metrics)
    if (corrected := f"{logged.tags.get(METRIC_TAG)}_corrected") in present:
        wanted.setdefault(corrected, math.nan)
    points = [Metric(name, value, now, 0) for name, value in wanted.items() if present.get(name) != value]
    for name in run.by_split.keys() - present.keys():
        points += [
            Metric(name, v, now, split) for split, v in enumerate(run.by_split[name]) if math.isfinite(v)
        ]
    return points
