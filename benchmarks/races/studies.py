"""Whole studies, each a process that starts with an empty result folder, beside `scripts/hydra_study.py`."""

import sys
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from process import timed
from race import Race

SCRIPT = Path(__file__).parents[1] / "scripts" / "hydra_study.py"
KEYS = {"dataset": "dataset", "method": "method", "train_fraction": "fraction"}
SWEPT = {"spherical.alpha": "alpha", "crc.lam": "lam"}
ALPHAS = ",".join(f"{alpha:.2f}" for alpha in np.linspace(0.1, 1.9, 20))
LAMS = ",".join(f"{lam:.6f}" for lam in np.logspace(-4, 0, 10))
FAMILY = [polar + name for name in ("crc", "src", "lrc", "nrc", "procrc") for polar in ("", "e", "s")]
POLAR = ",".join([*FAMILY, "kcrc", "crc_unscaled", "src_unscaled"])


@dataclass(frozen=True)
class Job:
    """One study, in classlab's words and in the script's."""

    experiment: str
    overrides: str
    script: str
    until: str = ""


def data_and_splits(job):
    """For each data set, its arrays and each fraction's test masks, from a study that costs nothing."""
    import classlab

    with tempfile.TemporaryDirectory() as out:
        results = classlab.run(f"+experiment={job.experiment}", "method=majority", out=out)
        tested = pd.read_csv(results.folder / "predictions.csv")
    arrays = {}
    for name, rows in tested.groupby("dataset"):
        data = classlab.load(name)
        arrays[name] = {"X": data.X, "y": data.codes}
        for fraction, splits in rows.groupby("train_fraction"):
            masks = [np.isin(np.arange(len(data.y)), test) for _, test in splits.groupby("split")["case"]]
            arrays[name][str(fraction)] = masks
    return job, arrays


def accuracies(frame, keys):
    return frame.sort_values(keys).accuracy.to_numpy()


def ours(job, arrays):
    command = [sys.executable, "-m", "classlab", f"+experiment={job.experiment}", *job.overrides.split()]

    def call():
        with tempfile.TemporaryDirectory() as folder:
            result = timed(command, folder, job.until)
            summary = pd.read_csv(Path(folder, "results", job.experiment, "summary.csv"))
        swept = [key for key in SWEPT if key in summary]
        return replace(result, answer=accuracies(summary, swept or list(KEYS)))

    return call


def script(job, arrays):
    def call():
        with tempfile.TemporaryDirectory() as folder:
            for name, content in arrays.items():
                np.savez(Path(folder, name), **content)
            result = timed([sys.executable, SCRIPT, "-m", *job.script.split()], folder)
            rows = pd.read_json(Path(folder, "results.jsonl"), lines=True)
        return replace(result, answer=accuracies(rows, [*KEYS.values(), *SWEPT.values()]))

    return call


def within(points):
    return lambda ours, theirs: ours.shape == theirs.shape and np.abs(ours - theirs).max() <= points / 100


def race(name, job, target, points=0.5):
    return Race(name, partial(data_and_splits, job), ours, {"Hydra script": script}, within(points), target)


# The script keeps λ at 0.01, where classlab also tunes it: hence the wider margin of agreement.
LEAF = Job("leaf_scrc", "", "method=crc,ecrc,scrc")
RACES = [
    race("`leaf_scrc`, until the table", replace(LEAF, until="on new data"), 2, points=2),
    race("`leaf_scrc`, with MLflow and the report", LEAF, 1, points=2),
    race(
        "A sweep of 200 (α, λ) on Leaf, 20 splits",
        Job(
            "leaf_scrc",
            f"method=scrc -m method.scrc.spherical.alpha={ALPHAS} method.scrc.crc.lam={LAMS}",
            f"method=scrc alpha={ALPHAS} lam={LAMS}",
        ),
        4,
    ),
    # The two tune LRC on different inner folds, and LARS misses the optimum on Glass's duplicate rows.
    race(
        "`polar_study`",
        Job(
            "polar_study",
            "",
            f"dataset=lung,leaf,yale,wine,glass,forest method={POLAR} "
            "fraction=0.4,0.5,0.6,0.7,0.8 plain=true",
        ),
        20,
        points=4,
    ),
]
