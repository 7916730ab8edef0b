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

    ours: str
    script: str
    until: str = ""
    again: bool = False
    compiling: bool = False
    through_python: bool = False


def data_and_splits(job):
    from classlab.plan.planner import plan
    from classlab.study.compose import Request
    from classlab.study.study import studies

    [study] = studies(Request.of(job.ours.split(), {}, (), False))
    arrays = {}
    for share in plan(study).shares:
        data, cases = share.workload.dataset, np.arange(len(share.workload.dataset.y))
        masks = {str(s.train_fraction): [np.isin(cases, test) for test in s.tests] for s in share.splits}
        arrays[share.name] = {"X": data.X, "y": data.codes, **masks}
    return job, arrays


def accuracies(frame, keys):
    return frame.sort_values(keys).accuracy.to_numpy()


def ours(job, arrays):
    command = [sys.executable, "-m", "classlab", *job.ours.split(), "name=study"]
    if job.through_python:
        command[1:3] = ["-c", "import classlab, sys; classlab.run(*sys.argv[1:])"]

    def call():
        with tempfile.TemporaryDirectory() as folder:
            if job.again:
                timed(command, folder)
            cache = ["env", f"NUMBA_CACHE_DIR={folder}"] if job.compiling else []
            result = timed([*cache, *command], folder, job.until)
            summary = pd.read_csv(Path(folder, "results/study/summary.csv"))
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
LEAF = Job("+experiment=leaf_scrc", "method=crc,ecrc,scrc")
SPARSE = Job(
    "dataset=leaf method=[src,esrc,ssrc] protocol.train_fraction=[0.4,0.6,0.8] protocol.repeats=10",
    "method=src,esrc,ssrc fraction=0.4,0.6,0.8",
)
RACES = [
    race("`leaf_scrc`, until the table", replace(LEAF, until="on new data"), 2, points=2),
    race("`leaf_scrc`, with MLflow and the report", LEAF, 1, points=2),
    race("`leaf_scrc` through `classlab.run`", replace(LEAF, through_python=True), 1, points=2),
    race("`leaf_scrc` again", replace(LEAF, again=True), 10, points=2),
    race(
        "A sweep of 200 (α, λ) on Leaf, 20 splits",
        Job(
            "+experiment=leaf_scrc method=scrc -m "
            f"method.scrc.spherical.alpha={ALPHAS} method.scrc.crc.lam={LAMS}",
            f"method=scrc alpha={ALPHAS} lam={LAMS}",
        ),
        4,
    ),
    race("SRC, ESRC and SSRC on Leaf, 3 fractions, 10 splits", SPARSE, 6),
    race("The same as a first run, which compiles the lasso", replace(SPARSE, compiling=True), 2),
    # The two tune LRC on different inner folds, and LARS misses the optimum on Glass's duplicate rows.
    race(
        "`polar_study`",
        Job(
            "+experiment=polar_study",
            f"dataset=lung,leaf,yale,wine,glass,forest method={POLAR} "
            "fraction=0.4,0.5,0.6,0.7,0.8 plain=true",
        ),
        20,
        points=4,
    ),
]
