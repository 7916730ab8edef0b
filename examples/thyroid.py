"""Writes first.csv and second.csv: two cohorts of the Garvan Institute's thyroid records, with named columns.

It reads two halves of the public data set `sick`, whose columns and categories have been numbered.
"""

import os
from pathlib import Path

import pandas as pd

COLUMNS = {
    "x0": "age",
    "x17": "TSH",
    "x19": "T3",
    "x21": "TT4",
    "x23": "T4U",
    "x25": "FTI",
    "x28": "referral",
}
folder = Path(os.environ["CLASSLAB_DATA"]) / "table_benchmark" / "sick"
for half, name in (("a", "first"), ("b", "second")):
    records = pd.read_csv(folder / f"{half}.csv")
    cohort = records[list(COLUMNS)].rename(columns=COLUMNS)
    cohort.insert(0, "patient", [f"{half.upper()}{number:04}" for number in records.index + 1])
    cohort["diagnosis"] = records["label"].map({"c0": "well", "c1": "sick"})
    cohort.to_csv(f"{name}.csv", index=False)
