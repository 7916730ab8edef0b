"""Score the model that `fit` saves after a default study, beside AutoGluon, and print Markdown tables.

python benchmarks/tables.py FOLDER [--only PATTERN] [--autogluon PYTHON [--race PATTERN]] [--to FILE.csv]

FOLDER has `table_benchmark/NAME/a.csv` and `b.csv`, and others' figures in `table_reference.csv`. Each half
of a table trains, and the other tests. Times are CPU seconds on one thread.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from run import HERE, ONE_THREAD
from threadpoolctl import threadpool_limits

import classlab
from classlab.store import database
from classlab.store.studies import find_version, read_study
from classlab.workflow.final_fit import final_model, pick

ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")} | ONE_THREAD
SCORES = {
    "error": "error, %",
    "expected_error": "expected by the verdict",
    "log_loss": "log loss",
    "forgetful_error": "error without recall of copies",
    "forgetful_log_loss": "its log loss",
    "classlab_0_2_error": "0.2.0's error (quoted)",
    "autogluon_error": "AutoGluon's error (quoted)",
    "autogluon_log_loss": "its log loss (quoted)",
}


def cpu_seconds():
    return sum(os.times()[:4])


def output_of(*command, folder=None):
    return subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def saved_model(out):
    """The steps of `classlab fit`, without logging to MLflow, which would take most of the time."""
    with database.opened(out) as record:
        stored = read_study(record, out, "study", find_version(record, "study", None))
        block, row = pick(stored, None, None)
        final_model(stored, block.dataset, row.method).save(out / "best.model")
    return classlab.load_model(out / "best.model")


def study(train, test):
    """What a user gets from a default study and `fit`."""
    with tempfile.TemporaryDirectory() as folder:
        start, line = cpu_seconds(), ("--target", "label", "--jobs", "1", "name=study", "metric=accuracy")
        output_of(sys.executable, "-m", "classlab", "--data", train, *line, folder=folder)
        seconds = cpu_seconds() - start
        model = saved_model(Path(folder, "results"))
        [verdict] = json.loads(Path(folder, "results/study/verdict.json").read_text("utf-8"))
    row = {"saved": model.provenance["method"], "expected_error": 1 - verdict["best_score_corrected"]}
    row["error"], row["log_loss"] = scores(model, test)
    model.method = replace(model.method, repeats=None)
    row["forgetful_error"], row["forgetful_log_loss"] = scores(model, test)
    return row | {"study_seconds": seconds}


def scores(model, test):
    """The error rate and the log loss."""
    given, labels = model.label(test), pd.read_csv(test, dtype=str).label
    shares = np.array([given.at[case, f"score_{label}"] for case, label in labels.items()])
    return float((given.prediction != labels).mean()), float(-np.log(shares.clip(1e-15)).mean())


def ensemble_seconds(train, test):
    X, X_new = pd.read_csv(train), pd.read_csv(test).drop(columns="label")
    y, start = X.pop("label"), cpu_seconds()
    with threadpool_limits(1):
        classlab.method("ensemble").fit(X, y).predict(X_new)
    return cpu_seconds() - start


def measured(options):
    tables = sorted((options.folder / "table_benchmark").absolute().iterdir(), key=lambda path: path.name)
    ensemble_seconds(tables[-1] / "a.csv", tables[-1] / "b.csv")  # Compiles and imports.
    for index, table in enumerate(tables):
        for side, other in ("ab", "ba") if re.search(options.only, table.name) else ():
            pair = table / f"{side}.csv", table / f"{other}.csv"
            # The suite was designed on every second table, and the others were not looked at.
            row = {"table": table.name, "trained_on": side, "half": "unseen" if index % 2 else "design"}
            row |= study(*pair) | {"ensemble_seconds": ensemble_seconds(*pair)}
            if options.autogluon and re.search(options.race, f"{table.name}/{side}"):
                said = output_of(options.autogluon, HERE / "scripts" / "autogluon_fit.py", *pair)
                row |= {f"raced_{key}": value for key, value in json.loads(said.splitlines()[-1]).items()}
            print(row, file=sys.stderr, flush=True)
            yield row


def print_scores(rows):
    is_wide = rows.autogluon_error.isna()
    print(f"| tables | {' | '.join(SCORES.values())} |\n| --- |{' --: |' * len(SCORES)}")
    parts = [*rows.groupby("table"), *rows[~is_wide].groupby("half"), ("all but the wide", rows[~is_wide])]
    for name, part in parts:
        cells = (
            f"{mean:.3f}" if "loss" in key else f"{100 * mean:.2f}"
            for key, mean in part[[*SCORES]].mean().items()
        )
        print(f"| {name} | {' | '.join(cells).replace('nan', '')} |")


def print_times(rows):
    print(
        "\n| AutoGluon | fits | its seconds | `ensemble` | ratio | whole study | ratio |\n| --- |"
        + " --: |" * 6
    )
    for name, key in {"in this run": "raced_seconds", "quoted": "autogluon_cpu_seconds"}.items():
        if key in rows:
            part = rows.dropna(subset=key)
            theirs, *ours = part[[key, "ensemble_seconds", "study_seconds"]].sum()
            cells = " | ".join(f"{seconds:.1f} | {theirs / seconds:.1f}x" for seconds in ours)
            print(f"| {name} | {len(part)} | {theirs:.0f} | {cells} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="run the tables whose name matches this pattern")
    parser.add_argument("--autogluon", type=Path, help="a Python that has AutoGluon, to time in this run")
    parser.add_argument("--race", default="", help="time it only where NAME/a or NAME/b matches this pattern")
    parser.add_argument("--to", type=Path, help="write every figure to this CSV file")
    options = parser.parse_args()
    rows = pd.DataFrame(measured(options)).merge(pd.read_csv(options.folder / "table_reference.csv"))
    if options.to:
        rows.to_csv(options.to, index=False)
    print_scores(rows)
    print_times(rows)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of gaps in new cases.
        main()
