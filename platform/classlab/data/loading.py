"""The two ways into the pipeline: a data set to learn from, and new cases to label."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classlab.contract import Dataset, Note
from classlab.contract.reader import Source
from classlab.data import audit, durations, fixed
from classlab.data.amounts import amount
from classlab.data.dependence.examination import examine
from classlab.data.dependence.remedies import Dependence
from classlab.data.doubts import warnings_of
from classlab.data.draft import Draft
from classlab.data.joining import completed
from classlab.data.pipeline import read_cases
from classlab.data.profile import Profile
from classlab.data.reading import Reading
from classlab.data.sources import Parts, paths_of, read_parts
from classlab.data.spec import Spec
from classlab.data.timeline import Timeline
from classlab.errors import UserError, unknown

_OPTIONS = (
    *("encoding", "header", "sheet", "case", "time", "id", "decimal", "reader", "labels", "missing"),
    *("pattern", "stride", "rate", "time_unit", "max_gap"),
)


def load(name: str, entry: Mapping[str, Any]) -> Dataset:
    """Read, type and audit the data that one entry of the `dataset` group describes."""
    spec = Spec.parse(name, entry)
    paths = paths_of(spec)
    reading = _timed(Reading(window=1 if spec.window else None, heeds_time=True), spec)
    parts, in_columns = completed(read_parts(spec, paths, reading), spec, reading)
    reading = replace(reading, cases_in_columns=in_columns, missing=list(spec.missing))
    dataset, dependence = _audited(parts, spec, paths, reading)
    if not dependence.remedies:
        return dataset
    careless = _audited(parts, dependence.overruled(), paths, reading)[0]
    # A clock that is kept can lengthen a recording whose other channels end early.
    is_comparable = np.array_equal(careless.y, dataset.y)
    return replace(dataset, safeguard=dependence.safeguard(careless)) if is_comparable else dataset


def _audited(parts: Parts, spec: Spec, paths: list[Path], reading: Reading) -> tuple[Dataset, Dependence]:
    notes = list[Note]()
    if paths:
        reading = replace(
            reading, suffix=Source(paths[0]).suffix, reader=spec.reader, options=dict(spec.options)
        )
    draft = read_cases(parts, spec, reading, notes)
    n_train = int((draft.part == 0).sum()) if len(paths) > 1 else None
    if n_train in (0, len(draft.part)):
        raise UserError(f"{paths[bool(n_train)].name} has no labelled cases. Both parts need their labels.")
    dependence = examine(draft, spec, notes)
    draft = dependence.draft
    units = audit.units_of(draft, dependence.clumps, spec, notes)
    reading = draft.learnt("series") if draft.fixed else draft.reading
    X, columns = fixed.joined(draft, reading, notes)
    dataset = Dataset(
        X,
        draft.labels.texts(),
        tuple(columns),
        draft.groups.texts("(none)") if draft.groups else None,
        units,
        n_train,
        tuple(dict.fromkeys([*audit.overview(draft), *notes, *audit.findings(draft, units)])),
        files=tuple(str(path) for path in (*paths, spec.labels) if path),
        order=dependence.order,
        gap=dependence.gap,
        ids=draft.ids(),
    )
    return replace(dataset, reading=vars(draft.learnt(dataset.kind))), dependence


def _timed(reading: Reading, spec: Spec) -> Reading:
    """With what the user said of this file's times."""
    unit, gap = spec.time_unit or reading.time_unit, durations.seconds(spec.max_gap) or reading.max_gap
    return replace(reading, time_unit=unit, max_gap=gap)


@dataclass(frozen=True, eq=False)
class NewCases:
    """Cases of the kind that a model was trained on, with its columns in its order."""

    X: Any
    """A frame in place of a table, where there are missing cells."""
    about: pd.DataFrame
    """A row for each case: `case` and the id column where there are such, then `line` and `warning`."""
    notes: tuple[Note, ...]
    draft: Draft
    """Where each case came from, with the columns that the model does not use."""
    timeline: Timeline | None = None
    """Of windows, whose `about` also has `start` and `end`."""


def read_new(
    source: Any, reading: Mapping[str, Any], profile: Profile | None = None, /, **options: Any
) -> NewCases:
    """From a path, a DataFrame, an array or a list, given the training data's `Dataset.reading`."""
    for option in set(options).difference(_OPTIONS):
        raise unknown("option", option, _OPTIONS)
    trained, notes = Reading(**reading), list[Note]()
    options = {key: value for key, value in options.items() if value is not None}
    for key in options.keys() & {"stride", "max_gap"}:
        if not trained.window:
            raise UserError(f"This model cuts no windows, so `{key}` does not apply: remove it.")
        options["window"] = trained.window
    spec = Spec.parse("X", _entry(source, trained, options))
    spec = replace(spec, missing=(*trained.missing, *spec.missing))
    parts = completed(read_parts(spec, paths_of(spec), trained), spec, trained)[0]
    draft = read_cases(parts, spec, _timed(trained, spec), notes)
    X, about = fixed.joined(draft, trained, notes)[0], _about(draft, notes, profile)
    if timeline := Timeline.of(draft):
        about = about.assign(**timeline.ends(timeline.spans))
    return NewCases(X, about, tuple(dict.fromkeys(notes)), draft, timeline)


def _entry(source: Any, reading: Reading, options: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(source, str | os.PathLike):
        is_row = not reading.is_series and len(source) and np.isscalar(next(iter(source)))
        if isinstance(source, pd.Series) and is_row:
            source = source.to_frame().T.infer_objects()
        elif is_row and not isinstance(source, pd.DataFrame):
            source = [list(source)]
        elif reading.window and isinstance(source, np.ndarray) and source.ndim == 2:
            is_recording = source.shape[1] == len(reading.columns)  # Or else a series a row.
            source = source.T[None] if is_recording else source[:, None]
        return {"X": source} | options
    same: dict[str, Any] = {"path": source}
    if Source(Path(source)).suffix == reading.suffix and "reader" not in options:
        same |= {"reader": reading.reader, "options": reading.options}
    if reading.named and not reading.cases_in_columns and amount(reading.columns[-1], "."):
        same["header"] = True  # Names that are numbers, as wavelengths are, look like a first case.
    return same | options


def _about(draft: Draft, notes: list[Note], profile: Profile | None) -> pd.DataFrame:
    about: dict[str, Any] = {} if draft.names is None else {"case": draft.names}
    if name := draft.reading.id:
        is_taken = name in {*about, "prediction", "line", "warning"} or name.startswith("score_")
        about[f"id ({name})" if is_taken else name] = draft.ids()
    lines = draft.table.lines()[draft.rows]
    if draft.series is None and len(gaps := np.flatnonzero(np.diff(lines) > 1)):
        notes.append(Note(f"No case starts on line {lines[gaps[0]] + 1}, so match the rows by `line`."))
    return pd.DataFrame(about | {"line": lines, "warning": warnings_of(draft, notes, profile)})
