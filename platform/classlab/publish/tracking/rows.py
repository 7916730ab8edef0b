"""Rows of the summary -> what their MLflow runs hold."""

import getpass
import json
import math
import os
import re
import time
from collections.abc import Mapping
from typing import Any

import yaml

from classlab.analysis import Analysis, wording
from classlab.digest import digest
from classlab.metrics import METRICS
from classlab.publish.tracking.address import without_password
from classlab.store.runs import ERROR_TAG, METRIC_TAG, STANDING_TAG, USER_TAG, Run
from classlab.store.stored import Block, Row, StoredStudy
from classlab.study.tracking import Tracking

MOST_RUNS_WITH_REPORT = 20

_KEYS = ("dataset", "method", "train_fraction")
_ROLES = ("target", "group", "case", "time", "order", "window", "stride")
_THE_DATA_ITSELF = ("data", "X", "y", "groups", "loaded")
_MOST_SPLITS = 200
_MOST_CHARACTERS = 5000


def run_key(block: Block, row: Row) -> str:
    """What identifies a row's run within its study."""
    return digest(block.dataset, row.method, block.train_fraction, row.key)


def runs_of(study: StoredStudy, analysis: Analysis, version: int, known: set[str]) -> list[Run]:
    """A run a row. The report goes with each winner, and the best that are not among the `known` keys."""
    pairs = [(block, row) for block in study.blocks for row in block.rows]
    summary = analysis.summary.to_dict("records")
    merit = (METRICS[study.metric].sign * analysis.summary[study.metric]).fillna(-math.inf).tolist()
    new = [index for index, pair in enumerate(pairs) if run_key(*pair) not in known]
    with_report = set(sorted(new, key=lambda index: -merit[index])[:MOST_RUNS_WITH_REPORT])
    by_split = {name: analysis.scores[name].to_numpy() for name in ("accuracy", study.metric)}
    places = analysis.scores.groupby(list(_KEYS), sort=False).indices
    corrected = {(v.dataset, v.chosen, v.train_fraction): v.best_score_corrected for v in analysis.verdicts}
    winners = {(v.dataset, v.best, v.train_fraction) for v in analysis.verdicts} | corrected.keys()
    config = yaml.safe_load(study.config)
    tracking, user = Tracking.of(config), _user()
    runs = []
    for index, ((block, row), line) in enumerate(zip(pairs, summary, strict=True)):
        place, is_ok = (block.dataset, row.method, block.train_fraction), line["status"] == "ok"
        scores: dict[Any, Any] = line | {f"{study.metric}_corrected": corrected.get(place)}
        settings = (*_KEYS, "n_splits", *study.methods[row.method].swept)
        numbers = {str(k): v for k, v in scores.items() if k not in settings and _is_number(v)}
        splits = places[place][:_MOST_SPLITS]
        runs.append(
            Run(
                key=run_key(block, row),
                version=version,
                status="FINISHED" if is_ok else "FAILED",
                name=_name(study, block, row),
                milliseconds=int(time.time() * 1000),
                parameters=_texts(_parameters(study, block, row) | _data_keys(study, block.dataset, config)),
                tags=_texts({USER_TAG: user, **_tags(study, scores), **tracking.tags}),
                metrics={safe_key(name): float(value) for name, value in numbers.items() if is_ok},
                by_split={f"split_{name}": v[splits].tolist() for name, v in by_split.items() if is_ok},
                with_report=place in winners or index in with_report,
                experiment=tracking.experiment,
            )
        )
    return runs


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _user() -> str:
    try:
        return os.environ.get("MLFLOW_TRACKING_USERNAME") or getpass.getuser()
    except (OSError, KeyError, ImportError):  # A container may run as a number with no name.
        return "unknown"


def _name(study: StoredStudy, block: Block, row: Row) -> str:
    where = [block.dataset] * (len(study.datasets) > 1)
    where += [f"{block.train_fraction:g}"] * (len(study.blocks) > len(study.datasets))
    return " | ".join([row.method, *where])[:250]


def _parameters(study: StoredStudy, block: Block, row: Row) -> dict[str, Any]:
    method = study.methods[row.method]
    return {
        "dataset": block.dataset,
        "method": row.method,
        "steps": " > ".join(method.steps),
        "protocol": block.protocol,
        "train_fraction": block.train_fraction,
        "n_splits": len(block.tests),
        "seed": study.seed,
        **method.parameters,
        **method.swept,
    }


def _data_keys(study: StoredStudy, dataset: str, config: Mapping[str, Any]) -> dict[str, Any]:
    """What was found in the data, under what the config says, whose interpolations are unresolved."""
    written = config["dataset"][dataset]
    if not isinstance(written, Mapping):  # One interpolation stands for all its keys.
        return {}
    keys = {role: study.datasets[dataset].reading.get(role) for role in _ROLES} | dict(written)
    return {f"dataset.{k}": v for k, v in keys.items() if v is not None and k not in _THE_DATA_ITSELF}


def _tags(study: StoredStudy, line: Mapping[Any, Any]) -> dict[str, Any]:
    return {
        "study": study.name,
        "dataset": line["dataset"],
        "method": study.methods[line["method"]].family,
        STANDING_TAG: line["standing"],
        "score": _score(study.metric, line),
        "mlflow.source.name": "classlab",
        METRIC_TAG: study.metric,
        "classlab.version": study.provenance["versions"]["classlab"],
        "classlab.data": study.provenance["data"][line["dataset"]],
        **({} if line["status"] == "ok" else {ERROR_TAG: line["error"]}),
    }


def _score(metric: str, line: Mapping[Any, Any]) -> str:
    """In words, since a run's page shows its tags before its metrics."""
    figures = {
        METRICS[metric].title: line[metric],
        "corrected": line[f"{metric}_corrected"],
    }
    return ", ".join(f"{what} {wording.score(metric, v)}" for what, v in figures.items() if _is_number(v))


def safe_key(name: str) -> str:
    """A key that MLflow accepts; one that it does not would cost the run its whole batch."""
    cleaned = re.sub(r"[^\w.\- ]|\.(?=\.)|^\.", "_", name)[:230]
    return cleaned if cleaned == name else f"{cleaned}_{digest(name)[:6]}"


def _texts(values: Mapping[str, Any]) -> dict[str, str]:
    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)

    return {safe_key(name): without_password(text(v))[:_MOST_CHARACTERS] for name, v in values.items()}
