"""30 resamples of an archive, against tsml-eval. Each side is one process tree, timed by its CPU time."""

import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from process import timed
from race import Race, data_folder

SCRIPT = Path(__file__).parents[1] / "scripts" / "tsml_resamples.py"
SMALL = ("Chinatown", "BasicMotions", "BME")
METHODS = {"dtw_knn": "1nn-dtw", "minirocket": "minirocket"}
N_RESAMPLES = 30


def archive(names):
    """The text of each file. tsml-eval reads only .ts, so both sides get that."""
    files = {}
    for name in names:
        for file in (data_folder() / "series_benchmark" / name).iterdir():
            text = file.read_text()
            files[f"{name}/{file.stem}.ts"] = text if file.suffix == ".ts" else as_ts(name, text)
    return (files,)


def as_ts(name, tsv):
    rows = [line.split("\t") for line in tsv.splitlines()]
    head = [f"@problemName {name}", "@timeStamps false", "@missing false", "@univariate true"]
    head += ["@equalLength true", f"@classLabel true {' '.join(sorted({row[0] for row in rows}))}", "@data"]
    return "\n".join([*head, *(f"{','.join(values)}:{label}" for label, *values in rows), ""])


def contestant(arguments, read, files):
    def call():
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, "archive", name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, "archive", name).write_text(text)
            before = sum(os.times()[2:4])
            result = timed([sys.executable, *arguments], folder)
            seconds = sum(os.times()[2:4]) - before
            return replace(result, seconds=seconds, answer=read(Path(folder, "results")).to_dict())

    return call


def our_scores(results):
    return pd.read_csv(results / "archive/scores.csv", index_col=["method", "dataset", "split"]).accuracy


def their_scores(results):
    scores = {}
    for ours, theirs in METHODS.items():
        for file in (results / theirs).rglob("testResample*.csv"):
            key = (ours, file.parent.name, int(file.stem.removeprefix("testResample")))
            scores[key] = float(file.read_text().splitlines()[2].split(",")[0])
    return pd.Series(scores)


def agree(ours, theirs):
    """DTW scores the same on each resample, unless neighbours tie. MiniRocket, being random, on average."""
    gaps = pd.Series(ours) - pd.Series(theirs)
    same, lead = (gaps["dtw_knn"].abs() < 1e-9).mean(), gaps["minirocket"].mean()
    print(
        f"DTW is the same on {same:.1%} of the resamples. MiniRocket leads by {lead:+.4f}.", file=sys.stderr
    )
    return gaps.notna().all() and same >= 0.95 and lead > -0.005


def race(title, names):
    line = f"--data archive protocol=resample protocol.repeats={N_RESAMPLES} method=[{','.join(METHODS)}]"
    ours = partial(contestant, ["-m", "classlab", *line.split(), "--jobs", "1"], our_scores)
    theirs = partial(contestant, [str(SCRIPT), str(N_RESAMPLES), *METHODS.values()], their_scores)
    name = f"{N_RESAMPLES} resamples of `dtw_knn` and `minirocket`, {title}"
    return Race(name, partial(archive, names), ours, {"tsml-eval": theirs}, agree, target=3)


RACES = [race("3 small sets", SMALL)]
