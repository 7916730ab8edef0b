"""Whether any shipped method beats `ensemble` on unequal lengths, gaps, and short series of many channels.

python benchmarks/unequal.py
"""

import tempfile

import pandas as pd
from race import data_folder
from races.series import archive_entry

import classlab

SHIPPED = ["japanese_vowels", "icub", "lp1", "lp2", "lp3", "lp4", "lp5"]
METHODS = (
    "ensemble,minirocket,multirocket_hydra,shapelets,quant,channel_forest,dtw_knn,pca_ed,"
    "ssa_kernel,ssa_kl,ssa_kl_knn,martin_knn,bag_of_systems"
)


def row(name: str, *data: object) -> str:
    with tempfile.TemporaryDirectory() as out:
        results = classlab.run(*data, f"method=[{METHODS}]", "metric=accuracy", out=out, jobs=1)
        summary = pd.read_csv(results.folder / "summary.csv", index_col="method")
    scores = 100 * summary.accuracy
    rival = scores.drop("ensemble").idxmax()
    cells = name, f"{scores['ensemble']:.1f}", f"`{rival}`, {scores[rival]:.1f}", summary.standing["ensemble"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print("| data | `ensemble` | best other method | standing of `ensemble` |\n| --- | --: | --: | --- |")
    for name in SHIPPED:
        protocol = "fixed" if classlab.load(name).n_train else "cv"
        print(row(name, f"dataset={name}", f"protocol={protocol}"), flush=True)
    for name in sorted(path.name for path in (data_folder() / "unequal_series").glob("*/")):
        print(row(name, {"dataset": {name: archive_entry(name, "unequal_series")}}), flush=True)


if __name__ == "__main__":
    main()
