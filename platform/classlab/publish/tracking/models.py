"""Logs a model file as an MLflow `pyfunc` model, with no pickle, and with the code that loads it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
import numpy as np
from mlflow.models import ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema, TensorSpec

from classlab.publish.tracking.experiment import Experiment
from classlab.publish.tracking.wheels import requirements


def log_model(
    experiment: Experiment, run_key: str, path: str, model_signature: ModelSignature, modules: Sequence[str]
) -> str:
    """Attach it to the run of the method that it was fitted from, and return its address."""
    run = experiment.find(run_key)
    mlflow.set_tracking_uri(experiment.client.tracking_uri)
    mlflow.set_experiment(experiment_id=experiment.id)
    with TemporaryDirectory() as folder:
        pins, wheels = requirements(modules, Path(folder))
        logged = mlflow.models.Model.log(
            artifact_path=None,
            flavor=mlflow.pyfunc,
            name="model",
            run_id=run and run.info.run_id,
            loader_module="classlab.serving",
            data_path=path,
            signature=model_signature,
            code_paths=[str(wheel.parent) for wheel in wheels],
            pip_requirements=[*pins, *(f"code/{wheel.parent.name}/{wheel.name}" for wheel in wheels)],
        )
    return str(logged.model_uri)


def signature(reading: Mapping[str, Any], labels: Sequence[str]) -> ModelSignature:
    """What a request holds, given the training data's `Dataset.reading`, and what comes back."""
    scores = [ColSpec("double", f"score_{label}") for label in labels]
    outputs = Schema([ColSpec("string", "prediction"), *scores, ColSpec("string", "warning")])
    return ModelSignature(_inputs(reading), outputs)


def _inputs(reading: Mapping[str, Any]) -> Schema:
    """Columns have no type, since the model reads cells as training did: `20.5%`, `01`, a date, a gap.

    MLflow's `double` would refuse all of these in a frame, and whole numbers too.
    """
    names = reading["columns"]
    had_a_row_a_step = any(reading.get(role) in reading["layout"] for role in ("case", "time", "target"))
    if reading["kind"] == "series" and not had_a_row_a_step:
        return Schema([TensorSpec(np.dtype(float), (-1, len(names), -1))])
    if reading["kind"] == "table" and not reading["named"]:
        return Schema([TensorSpec(np.dtype(float), (-1, len(names)))])
    beside = dict.fromkeys(reading.get(role) for role in ("id", "case", "time", "group"))
    optional = [ColSpec(AnyType(), name, required=False) for name in beside if name and name not in names]
    return Schema([*(ColSpec(AnyType(), name) for name in names), *optional])
