"""Rows of the summary -> what their MLflow runs hold."""

import json
import math
import re
import time
from collections.abc import Mapping
from typing import Any

from classlab import metrics
from classlab.analysis import Analysis
from classlab.digest import digest
from classlab.records import Failure
from classlab.store.runs import Run
from classlab.store.stored import Block, Row, StoredStudy

MOST_RUNS_WITH_REPORT = 20

_KEYS = ("dataset", "method", "train_fraction")
_MOST_SPLITS = 200
_MOST_CHARACTERS = 5000


def run_key(block: Block, row: Row) -> str:
    """What identifies a row's run within its experiment."""
    return digest(block.dataset, row.method, block.train_fraction, row.key)


def runs_of(study: StoredStudy, analysis: Analysis, version: int, known: set[str]) -> list[Run]:
    """A run a row. The report goes with the best of those that are not among the `known` keys."""
    pairs = [(block, row) for block in study.blocks for row in block.rows]
    summary = analysis.summary.to_dict("records")
    merit = (metrics.direction(study.metric) * analysis.summary[study.metric]).fillna(-math.inf).tolist()
    new = [index for index, pair in enumerate(pairs) if run_key(*pair) not in known]
    with_report = set(sorted(new, key=lambda index: -merit[index])[:MOST_RUNS_WITH_REPORT])
    by_split = {name: analysis.scores[name].to_numpy() for name in ("accuracy", study.metric)}
    places = analysis.scores.groupby(list(_KEYS), sort=False).indices
    runs = []
    for index, ((block, row), line) in enumerate(zip(pairs, summary, strict=True)):
        swept, is_ok = study.methods[row.method].swept, line["status"] == "ok"
        splits = places[block.dataset, row.method, block.train_fraction][:_MOST_SPLITS]
        numbers = {
            str(k): v for k, v in line.items() if k not in (*_KEYS, "n_splits", *swept) and _is_number(v)
        }
        runs.append(
            Run(
                key=run_key(block, row),
                version=version,
                status="FINISHED" if is_ok else "FAILED",
                name=_name(study, block, row),
                milliseconds=int(time.time() * 1000),
                parameters=_texts(_parameters(study, block, row)),
                tags=_texts(_tags(study, block, row, is_ok)),
                metrics={safe_key(name): float(value) for name, value in numbers.items() if is_ok},
                by_split={f"split_{name}": v[splits].tolist() for name, v in by_split.items() if is_ok},
                with_report=index in with_report,
            )
        )
    return runs


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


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


def _tags(study: StoredStudy, block: Block, row: Row, is_ok: bool) -> dict[str, Any]:
    tags = {
        "dataset": block.dataset,
        "method": study.methods[row.method].family,
        "mlflow.source.name": "classlab",
        "classlab.version": study.provenance["versions"]["classlab"],
        "classlab.data": study.provenance["data"][block.dataset],
    }
    if not is_ok:
        tags["classlab.error"] = next((fit.message for fit in row.fits() if isinstance(fit, Failure)), "")
    return tags


def safe_key(name: str) -> str:
    """A key that MLflow accepts; one that it does not would cost the run its whole batch."""
    cleaned = re.sub(r"[^\w.\- ]|\.(?=\.)|^\.", "_", name)[:230]
    return cleaned if cleaned == name else f"{cleaned}_{digest(name)[:6]}"


def _texts(values: Mapping[str, Any]) -> dict[str, str]:
    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)

    return {safe_key(name): text(value)[:_MOST_CHARACTERS] for name, value in values.items()}
