"""The result files that scripts and spreadsheets read."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from classlab.analysis import Analysis
from classlab.analysis.design import Design
from classlab.records import Fit
from classlab.store.stored import StoredStudy

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_ROWS_AT_ONCE = 10_000


def write(study: StoredStudy, analysis: Analysis, folder: Path) -> None:
    """Write the CSV and JSON files, and the config."""
    write_csv(analysis.summary, folder / "summary.csv")
    write_csv(analysis.scores, folder / "scores.csv")
    with _opened(folder / "predictions.csv") as stream:
        stream.write("dataset,method,train_fraction,split,case,label,prediction\n")
        for comparison in analysis.comparisons:
            stream.writelines(_predictions(comparison.design))
    for name, text in {
        "verdict.json": _json([asdict(verdict) for verdict in analysis.verdicts]),
        "provenance.json": _json(dict(study.provenance)),
        "config.yaml": study.config,
    }.items():
        (folder / name).write_text(text, encoding="utf-8")


def write_csv(frame: pd.DataFrame, target: str | PathLike[str] | IO[str]) -> None:
    """Write a table, without its index, so that a spreadsheet runs none of its text as a formula."""
    with _opened(Path(target)) if isinstance(target, str | PathLike) else nullcontext(target) as stream:
        stream.write(",".join(_field(str(name)) for name in frame.columns) + "\n")
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            columns = [_fields(column) for _, column in frame.iloc[start : start + _ROWS_AT_ONCE].items()]
            stream.write("".join([(",".join(row) or '""') + "\n" for row in zip(*columns, strict=True)]))


def _opened(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8", newline="")


def _json(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n"


def _field(text: str) -> str:
    if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(column: "pd.Series[Any]") -> Iterable[str]:
    """Each distinct value is written once, which is most of the gain over `DataFrame.to_csv`."""
    if column.dtype == object:  # Where 1, 1.0 and True would count as one value.
        column = column.map(str, na_action="ignore")
    positions, values = column.factorize()
    if values.dtype == np.float64:
        texts = list(map(repr, values.tolist()))
    else:
        texts = [_field(str(value)) for value in values.tolist()]
    fields: list[str] = np.array([*texts, ""], dtype=object)[positions].tolist()
    return fields


def _predictions(design: Design) -> Iterator[str]:
    """The lines of one block, a split at a time."""
    block = design.block
    labels = [_field(str(label)) for label in design.data.classes]
    endings = np.array([f"{label}\n" for label in labels], dtype=object)
    cases = [
        np.array(
            [f"{split},{c},{labels[t]}," for c, t in zip(test.tolist(), truth.tolist(), strict=True)], object
        )
        for split, (test, truth) in enumerate(zip(block.tests, design.split_truths, strict=True))
    ]
    for row in block.rows:
        keys = f"{_field(block.dataset)},{_field(row.method)},{float(block.train_fraction)!r},"
        for middles, fit in zip(cases, row.fits(), strict=True):
            if isinstance(fit, Fit):
                yield keys + keys.join((middles + endings[fit.predictions]).tolist())
