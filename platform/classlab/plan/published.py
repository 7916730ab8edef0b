"""Others' scores, read from their files and matched to the study's data sets."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from classlab.contract.reader import MISSING, Source
from classlab.data.phrases import counted, listed
from classlab.errors import UserError
from classlab.metrics import METRICS
from classlab.splits import OWN_SIZES, Splits

_TSML_METRICS = {
    "accuracy": "accuracy",
    "balacc": "balanced_accuracy",
    "auroc": "roc_auc",
    "logloss": "log_loss",
    "nll": "log_loss",
}
_LAYOUT = (
    "It needs a first row that names the methods, and then a row for each data set, with its name first."
)


@dataclass(frozen=True)
class Figure:
    """One published score."""

    method: str
    dataset: str
    resample: int | None
    """None for a figure that does not say which splits it is of."""
    score: Decimal
    metric: str | None
    """None unless its file says."""
    rounding: float = 0.0
    """How far it may lie from the score that it stands for."""


def read(paths: Sequence[Path]) -> list[Figure]:
    """From tables, and from folders of them or of tsml-eval's predictions."""
    figures: list[Figure] = []
    for path in paths:
        if predictions := sorted(path.rglob("testResample*.csv")):
            figures += map(_of_predictions, predictions)
            continue
        files = sorted(path.glob("*.csv")) if path.is_dir() else [path]
        if not files or not path.exists():
            raise UserError(f"published names {path}, but there is no CSV file there. Check the path.")
        for file in files:
            figures += [_of_predictions(file)] if file.match("testResample*") else _of_table(file)
    return figures


def metric_of(figures: Sequence[Figure]) -> str:
    """What `metric=auto` must mean beside these figures."""
    return next((figure.metric for figure in figures if figure.metric), "accuracy")


def _rows(file: Path, most: int | None = None) -> list[tuple[int, list[str]]]:
    """With their line numbers."""
    try:
        text = Source(file).content().decode("utf-8-sig", errors="replace")
        separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in islice(reader, most)]
    except (OSError, csv.Error) as error:
        raise UserError(f"Cannot read {file}: {error}. Save it as CSV.") from error
    return [(line, row) for line, row in rows if any(row)]


def _number(cell: str, file: Path, line: int) -> Decimal:
    try:
        if (number := Decimal(cell.removesuffix("%").replace(",", "."))).is_finite():
            return number
    except InvalidOperation:
        pass
    raise UserError(f"{file.name}, line {line}: {cell[:40]!r} is not a score. Write a number, or nothing.")


def _of_predictions(file: Path) -> Figure:
    """Its first line names the data set and the method, and its third starts with the accuracy."""
    rows, resample = _rows(file, 3), file.stem.removeprefix("testResample")
    if len(rows) < 2 or len(rows[0][1]) < 2 or not resample.isdecimal():
        raise UserError(f"{file} is not a whole result file of tsml-eval. Write it again, or remove it.")
    (dataset, method, *_), (line, (score, *_)) = rows[0][1], rows[-1]
    return Figure(method, dataset, int(resample), _number(score, file, line), "accuracy", 1e-9)


def _of_table(file: Path) -> list[Figure]:
    """A column is a method; or, in tsml's `METHOD_METRIC.csv`, a resample."""
    rows = _rows(file)
    if len(rows) < 2 or len(header := rows[0][1][1:]) < 1:
        raise UserError(f"{file.name} holds no scores. {_LAYOUT}")
    by_resample = header == [str(index) for index in range(len(header))]
    words = file.stem.lower().split("_")
    is_tsml = by_resample or rows[0][1][0] == "Estimators:"
    metric = _TSML_METRICS.get(words[-1 if by_resample else 0]) if is_tsml else None
    name = file.stem.rpartition("_")[0] if metric or words[-1] == "testfolds" else file.stem
    figures = []
    for line, (dataset, *cells) in rows[1:]:
        if any(cell for cell, title in zip(cells, header + [""] * len(cells), strict=False) if not title):
            raise UserError(f"{file.name}, line {line}: a score has no method above it. {_LAYOUT}")
        for index, (title, cell) in enumerate(zip(header, cells, strict=False)):
            if cell.lower() not in MISSING:
                method, resample = (name or file.stem, index) if by_resample else (title, None)
                figures.append(Figure(method, dataset, resample, _number(cell, file, line), metric))
    decimals = max([1, *(-int(figure.score.as_tuple().exponent) for figure in figures)])
    return [replace(figure, rounding=0.5 * 0.1**decimals) for figure in figures]


def _plain(dataset: str) -> str:
    """A data set that was given by its training file is named after that."""
    return dataset.casefold().removesuffix("_train")


def quoted(
    figures: Sequence[Figure], metric: str, splits: Mapping[str, Splits]
) -> tuple[dict[str, dict[str, dict[str, Any]]], list[str]]:
    """`StoredStudy.quoted`, and what a reader should know of it."""
    if other := next((f for f in figures if f.metric not in (None, metric)), None):
        raise UserError(
            f"The published scores of {other.method} are {other.metric}, but the study's metric is {metric}. "
            f"Add metric={other.metric}, or give published only files of {metric}."
        )
    names = {_plain(name): name for name in splits}
    found: dict[tuple[str, str], dict[int | None, Figure]] = defaultdict(dict)
    for figure in _in_our_unit(figures, metric):
        name = names.get(_plain(figure.dataset))
        if name and found[figure.method, name].setdefault(figure.resample, figure).score != figure.score:
            raise UserError(f"published gives {figure.method} two scores on {name}. Keep one of them.")
    if not found:
        theirs = listed(dict.fromkeys(figure.dataset for figure in figures), 3) or "none"
        raise UserError(
            f"published has no score for this study's data sets ({listed(splits, 3)}). It has: {theirs}. "
            + _LAYOUT
        )
    scores: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    notes = list(_of_protocol({name: splits[name] for _, name in found}))
    for (method, name), resamples in found.items():
        n_wanted = len(splits[name].splits) if splits[name].kind in OWN_SIZES else math.inf
        same = [figure for index, figure in resamples.items() if index is None or index < n_wanted]
        if values := [float(figure.score) for figure in same]:
            sd = stdev(values) if len(values) > 1 else None
            scores[method][name] = {"score": fmean(values), "sd": sd, "rounding": same[0].rounding}
        if None not in resamples and len(same) < n_wanted < math.inf:
            notes.append(f"{method} is quoted from {counted(len(same), 'resample')} of the {n_wanted} here.")
    is_resampled = any(block.kind == "resample" and len(block.splits) > 1 for block in splits.values())
    if is_resampled and (unsaid := [method for (method, _), resamples in found.items() if None in resamples]):
        notes.append(
            f"The quoted scores of {listed(dict.fromkeys(unsaid), 3)} do not say which splits they are of. "
            "If that is the data's own split, compare them with protocol=fixed, which fits nothing again."
        )
    return dict(scores), notes


def _in_our_unit(figures: Sequence[Figure], metric: str) -> Iterator[Figure]:
    """A method with a share above 1 is in per cent."""
    is_share, (low, high) = METRICS[metric].bounds[1] == 1, METRICS[metric].bounds
    in_percent = {figure.method for figure in figures if is_share and figure.score > 1}
    for figure in figures:
        scale = 100 if figure.method in in_percent else 1
        if not low <= figure.score / scale <= high:
            raise UserError(
                f"published gives {figure.method} {figure.score} on {figure.dataset}, which no {metric} can "
                "be. Remove any column that does not hold scores."
            )
        # Nobody rounds a share to tenths: a file of 0.9 and 1.0 has merely dropped its zeros.
        yield replace(figure, score=figure.score / scale, rounding=min(figure.rounding / scale, 0.005))


def _of_protocol(splits: Mapping[str, Splits]) -> Iterator[str]:
    if ours := [name for name, block in splits.items() if block.kind not in OWN_SIZES]:
        yield (
            f"The quoted scores of {listed(ours, 3)} come from other splits than this study's. An archive's "
            "figures need its own: protocol=fixed, or protocol=resample."
        )
