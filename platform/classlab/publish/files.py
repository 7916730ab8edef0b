"""The result files that scripts and spreadsheets read."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import cache
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classlab.analysis import Analysis, cases
from classlab.analysis.design import Design
from classlab.metrics.formulas import Scores
from classlab.store.stored import StoredStudy

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_ROWS_AT_ONCE = 10_000
_MOST_IN_FULL, _STEPS = 1_000_000, 10_000
"""A file of more probabilities has them to four decimals."""


def write(study: StoredStudy, analysis: Analysis, folder: Path) -> None:
    """Write the CSV and JSON files, and the config."""
    write_csv(analysis.summary, folder / "summary.csv")
    write_csv(analysis.scores, folder / "scores.csv")
    if len(groups := cases.groups(analysis.leading)):
        write_csv(groups, folder / "groups.csv")
    (folder / "probabilities").mkdir(exist_ok=True)
    with (folder / "predictions.csv").open("wb") as stream:
        stream.write(b"dataset,method,train_fraction,split,case,label,prediction\n")
        for dataset, name in _file_names(study.datasets).items():
            designs = [c.design for c in analysis.comparisons if c.dataset == dataset]
            write_probabilities(designs, folder / "probabilities" / f"{name}.csv", stream)
    verdicts = [asdict(verdict) for verdict in analysis.verdicts]
    if analysis.ranking:  # In an entry, since scripts expect one for each block and no other.
        verdicts[0]["across_datasets"] = analysis.ranking.as_json()
    for name, text in {
        "verdict.json": _json(verdicts),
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


def _file_names(datasets: Iterable[str]) -> dict[str, str]:
    """The data sets' own names, as far as every file system takes them and tells them apart."""
    names: dict[str, str] = {}
    for dataset in datasets:
        name = _UNSAFE_IN_NAMES.sub("_", dataset).encode()[:200].decode(errors="ignore")
        while name.casefold() in map(str.casefold, names.values()):
            name += "_"
        names[dataset] = name
    return names


def write_probabilities(designs: Sequence[Design], path: Path, predictions: IO[bytes] | None = None) -> None:
    """Write the file of one data set. The same reading of the fits gives its lines of `predictions.csv`."""
    data = designs[0].data
    n_numbers = len(data.classes) * sum(len(design.cases) * len(design.block.rows) for design in designs)
    labels = _texts(data.classes)
    with path.open("wb") as stream:
        stream.write((",".join(map(_field, cases.header(data))) + "\n").encode())
        for design in designs:
            about, block = {key: _texts(values) for key, values in cases.about(design).items()}, design.block
            long, short = _joined(*about.values()), _joined(about["split"], about["case"], about["label"])
            for row in block.rows:
                made, codes, scores = cases.answers(design, row)
                keys, said = f"{_field(row.method)},{float(block.train_fraction)!r}", labels.take(codes)
                _write_lines(stream, keys, long.take(made), said, _numbers(scores, n_numbers > _MOST_IN_FULL))
                if predictions:
                    _write_lines(predictions, f"{_field(block.dataset)},{keys}", short.take(made), said)


def _texts(values: Any) -> pa.Array:
    return pa.array(_fields(pd.Series(values)), pa.large_string())


def _joined(*columns: Any, by: str = ",") -> pa.Array:
    """A column is an array of fields, or one field for all lines."""
    return pc.binary_join_element_wise(
        *(pa.scalar(c, pa.large_string()) if isinstance(c, str) else c for c in (*columns, by))
    )


def _numbers(scores: Scores, rounded: bool) -> pa.Array:
    """Each row of probabilities as one text. Looking digits up takes a fraction of working them out."""
    flat = scores.ravel()
    if rounded:
        texts = _rounded_texts().take(np.nan_to_num(flat * _STEPS + 0.5, nan=_STEPS + 1).astype(np.int32))
    else:
        texts = pa.array(flat, from_pandas=True).cast(pa.large_string()).fill_null("")
    rows = pa.LargeListArray.from_arrays(np.arange(len(scores) + 1) * scores.shape[1], texts)
    return pc.binary_join(rows, pa.scalar(",", pa.large_string()))


@cache
def _rounded_texts() -> pa.Array:
    return pa.array([*(f"{step / _STEPS:g}" for step in range(_STEPS + 1)), ""], pa.large_string())


def _write_lines(stream: IO[bytes], *columns: Any) -> None:
    lines = _joined(_joined(*columns), "", by="\n")
    if len(lines):
        stream.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
