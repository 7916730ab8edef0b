"""Logs a model file as an MLflow `pyfunc` model, with no pickle."""

from importlib.metadata import version
from pathlib import Path

import mlflow
from mlflow import MlflowClient

from classlab.publish.tracking.sync import KEY_TAG


def log_model(client: MlflowClient, study: str, run_key: str, path: Path) -> str:
    """Attach it to the run of the method that it was fitted from, and return its address."""
    experiment = client.get_experiment_by_name(study)
    assert experiment is not None
    runs = client.search_runs([experiment.experiment_id], f"tags.`{KEY_TAG}` = '{run_key}'")
    mlflow.set_tracking_uri(client.tracking_uri)
    mlflow.set_experiment(experiment_id=experiment.experiment_id)
    logged = mlflow.models.Model.log(
        artifact_path=None,
        flavor=mlflow.pyfunc,
        name="model",
        run_id=runs[0].info.run_id if runs else None,
        loader_module="classlab.model",
        data_path=str(path),
        pip_requirements=[f"classlab=={version('classlab')}"],
    )
    return str(logged.model_uri)
