"""The accuracy of the strong methods for series beside published figures, and then their speed.

python benchmarks/archive.py [--seed N] [--accuracy-only] [options of run.py]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from race import data_folder
from races.series import archive_entry, archive_names

import classlab

PUBLISHED = {
    "ensemble": "HC2",
    "multirocket_hydra": "MR-Hydra",
    "shapelets": "RDST",
    "quant": "QUANT",
    "minirocket": "MiniROCKET",
}


def accuracies(seed: int) -> pd.DataFrame:
    """A row for each set and a column for each method, on the archive's own splits."""
    study = {"name": "archive", "dataset": {name: archive_entry(name) for name in archive_names()}}
    with tempfile.TemporaryDirectory() as out:
        results = classlab.run(
            study, f"method=[{','.join(PUBLISHED)}]", "metric=accuracy", f"seed={seed}", out=out
        )
        summary = pd.read_csv(results.folder / "summary.csv")
    return summary.pivot_table("accuracy", "dataset", "method").loc[archive_names()]


def row(method: str, ours: pd.Series, published: pd.Series) -> str:
    """Both means cover the sets that have a published figure."""
    both = 100 * pd.concat([ours, published.reindex(ours.index)], axis=1)
    parts = (part.dropna().mean() for part in (both.iloc[::2], both.iloc[1::2], both))
    cells = [f"{mine:.1f} ({theirs:.1f})" for mine, theirs in parts]
    return f"| `{method}` ({published.name}) | {len(both.dropna())} | {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--accuracy-only", action="store_true")
    options, others = parser.parse_known_args()
    ours, published = (
        accuracies(options.seed),
        pd.read_csv(data_folder() / "series_published.csv", index_col=0),
    )
    print("| method (published) | sets | design half | other half | all |\n| --- |" + " --: |" * 4)
    print(
        *(row(name, ours[name], published[rival]) for name, rival in PUBLISHED.items()), sep="\n", flush=True
    )
    races = [sys.executable, Path(__file__).with_name("run.py"), "series", *others]
    return 0 if options.accuracy_only else subprocess.run(races).returncode


if __name__ == "__main__":
    raise SystemExit(main())
