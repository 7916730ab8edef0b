"""How often `predict` warns of fresh data, and how often it names a column that has changed.

    python benchmarks/drift.py [FOLDER]

FOLDER holds a folder for each data set, with two halves of it, `a.csv` and `b.csv`, whose last column is the
label. Simulated sources are always measured. Files of several sizes are drawn from the fresh cases.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import classlab
from classlab import data
from classlab.data.profile import Profile

SIZES = (1, 5, 20, 100, 1000)
DRAWS = 6
Source = tuple[str, pd.DataFrame, pd.DataFrame]


def simulated(random: np.random.Generator) -> Iterator[Source]:
    shapes = {
        "normal": random.standard_normal,
        "lognormal": lambda size: random.lognormal(size=size),
        "counts": lambda size: random.poisson(2.0, size).astype(float),
    }
    for name, draw in shapes.items():
        for n_cases in (40, 400):
            y = random.integers(2, size=n_cases + 1000)
            X = draw((len(y), 12)) + y[:, None] * (np.arange(12) < 3)
            frame = pd.DataFrame(X * np.arange(1, 13) + 10 * np.arange(12)).add_prefix("c").assign(label=y)
            yield f"{name}, {n_cases}", frame[:n_cases], frame[n_cases:]


def halves(folder: Path) -> Iterator[Source]:
    for path in sorted(folder.glob("*/a.csv")):
        yield path.parent.name, pd.read_csv(path), pd.read_csv(path.with_name("b.csv"))


def measure(old: pd.DataFrame, new: pd.DataFrame, random: np.random.Generator) -> dict[str, list[Any]]:
    trained = classlab.load(old, target=old.columns[-1], independent=True)
    profile, found = Profile.of(trained.X, trained.codes, trained.units), defaultdict(list)
    measured = [name for name in trained.reading["ranges"] if old[name].nunique() > 10]

    def warnings(frame: pd.DataFrame) -> "pd.Series[str]":
        return data.read_new(frame, trained.reading, profile).about["warning"]

    for size in sorted({min(size, len(new)) for size in SIZES}):
        for _ in range(DRAWS if size < len(new) else 1):
            said = warnings(new.sample(size, random_state=random))
            found["rows"] += list(said != "")
            found["files"].append((said != "").any())
            found["files unlike"].append(said.str.contains("unlike|outside").any())
    for _ in range(DRAWS if len(measured) > 1 else 0):
        file, (a, b) = new.sample(min(100, len(new)), random_state=random), random.choice(measured, 2, False)
        for change, changed in {
            "unit x10": {a: file[a] * 10},
            "shift 2 sd": {a: file[a] + 2 * old[a].std()},
            "swap": {a: file[b], b: file[a]},
        }.items():
            found[change].append(warnings(file.assign(**changed)).str.contains(repr(str(a))).mean() > 0.5)
    return found


def main() -> None:
    random = np.random.default_rng(0)
    groups = {"simulated": simulated(random)} | {name: halves(Path(name)) for name in sys.argv[1:]}
    for group, sources in groups.items():
        rates = {
            name: {key: 100 * np.mean(values) for key, values in measure(old, new, random).items()}
            for name, old, new in sources
        }
        table = pd.DataFrame(rates).T
        print(group, pd.concat([table, table.mean().to_frame("mean (%)").T]).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main()
