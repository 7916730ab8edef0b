"""Labels, groups and other columns from a second file, joined to the data on the cases' ids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from classlab.contract import Integers, Note
from classlab.contract.reader import Cases, Table
from classlab.data.categorical import Categorical
from classlab.data.labels import guess_target
from classlab.data.phrases import counted, quoted
from classlab.data.reading import Reading
from classlab.data.sheet import Sheet, sheet_of
from classlab.data.sources import Parts, read_file
from classlab.data.spec import Spec
from classlab.data.transposing import transposed
from classlab.errors import UserError

_ROW_NUMBERS = re.compile(r"unnamed:? \d+|__index_level_\d+__", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class _Join:
    key: str
    """The labels' column of ids."""
    column: str | None
    """The data's; None if the ids are the names of its columns."""
    rows: Integers
    """For each of the data's rows, or columns: its row of the labels, or -1."""


def completed(parts: Parts, spec: Spec, reading: Reading) -> tuple[Parts, bool]:
    """The parts with a case in each row and the columns of `spec.labels`; and whether cases were columns."""
    if reading.cases_in_columns:
        parts = [(name, _as_trained(name, part, spec, reading)) for name, part in parts]
    if spec.labels is None:
        return parts, False
    own = Spec(spec.name, spec.labels, encoding=spec.encoding, target=spec.target, missing=spec.missing)
    if not isinstance(table := read_file(own, spec.labels, reading), Table):
        raise UserError(f"{spec.labels.name} must be a table, with a column of ids and one of labels.")
    notes = list(table.notes)
    labels = sheet_of(spec.labels.name, table, own, notes)
    if len(parts) > 1 and len(labels.columns) == 1:
        raise UserError(f"{labels.name} needs a column of ids, to say which labels are the test part's.")
    joined = [(name, *_joined(name, part, labels, spec, reading, notes)) for name, part in parts]
    return [(name, part) for name, part, _ in joined], joined[0][2]


def _as_trained(name: str, part: Table | Cases, spec: Spec, reading: Reading) -> Table | Cases:
    """New cases may come in columns, as training's did, or in rows."""
    if isinstance(part, Cases):
        return part
    table = sheet_of(name, part, spec, [])
    in_rows = sum(table.match(column) is not None for column in reading.columns)
    in_columns = len(set(reading.columns).intersection(table.text(next(iter(table.columns))).values))
    return transposed(table, str(reading.id)) if in_columns > in_rows else part


def _joined(
    name: str, part: Table | Cases, labels: Sheet, spec: Spec, reading: Reading, notes: list[Note]
) -> tuple[Table | Cases, bool]:
    notes = [*part.notes, *notes]
    if isinstance(part, Cases):
        ids = {"names": pa.array(part.names)} if part.names is not None else {"": pa.nulls(len(part.X))}
        join = _join(
            sheet_of(name, Table(pa.table(ids)), Spec(name, spec.labels), []), None, labels, spec, notes
        )
        target = labels.find(spec.target) if spec.target else guess_target(labels, {join.key}, notes)
        y = labels[target].take(pa.array(join.rows, mask=join.rows < 0)).to_pylist()
        return replace(part, y=y, notes=tuple(notes)), False
    data = sheet_of(name, part, spec, notes)
    join = _join(data, spec.case or part.case, labels, spec, notes)
    if in_columns := join.column is None:
        part = transposed(data, join.key, set(labels.text(join.key).values))
        notes += part.notes
        data = sheet_of(name, part, Spec(name, spec.labels), notes)
        join = _Join(join.key, join.key, _rows(data.text(join.key), labels.text(join.key)))
    return _widened(part, data, labels, join, spec, reading, notes), in_columns


def _widened(
    part: Table, data: Sheet, labels: Sheet, join: _Join, spec: Spec, reading: Reading, notes: list[Note]
) -> Table:
    target = labels.match(spec.target)
    if reading.is_training and not spec.target:
        target = guess_target(labels, {join.key, *map(labels.match, (spec.group, *spec.drop))}, notes)
    own = {name: data[name] for name in data.columns if name != data.match(target)}
    new = [name for name in labels.columns if name == target or not (name == join.key or data.match(name))]
    rows = pa.array(join.rows, mask=join.rows < 0)
    if reading.is_training and (others := [name for name in new if name != target]):
        notes.append(Note(f"{labels.name} also adds {quoted(others)}. --drop leaves a column out."))
    if join.column and join.column not in (data.match(spec.case), part.case):
        is_id = len(data.text(join.column).values) == len(data.part)
        part = replace(part, id=join.column) if is_id else replace(part, group=part.group or join.column)
        part = replace(part, unused={**part.unused, join.column: ""})
    return replace(
        part,
        cells=pa.table(own | {name: labels[name].take(rows) for name in new}),
        target=target or part.target,
        notes=tuple(notes),
    )


def _join(data: Sheet, case: str | None, labels: Sheet, spec: Spec, notes: list[Note]) -> _Join:
    """On the first kind of key by which most ids match. Labels with no ids go by the order of the rows."""
    if len(labels.columns) == 1 and len(labels.part) == len(data.part):
        notes.append(Note(f"{labels.name} has no ids, so its labels are taken in the order of the rows."))
        return _Join("", "", np.arange(len(data.part)))
    keys = [name for name in labels.columns if 2 * len(labels.text(name).values) > len(labels.part)]
    keys = [name for name in keys if name != labels.match(spec.target)]
    for pairs in _pairings(data, data.match(case), labels, keys, spec):
        joins = [_Join(key, column, _rows(_ids(data, column), labels.text(key))) for key, column in pairs]
        if joins := [join for join in joins if _is_mostly_matched(join, data, labels)]:
            return _checked(joins, data, labels, notes)
    if len(labels.columns) == 1:
        raise UserError(
            f"{labels.name} has {counted(len(labels.part), 'label')} and no ids, but {data.name} has "
            f"{counted(len(data.part), 'row')}. Give both files a column of ids."
        )
    key = labels.match(spec.id) or [*keys, *labels.columns][0]
    column = data.match(spec.id) or data.match(case) or data.match(key) or next(iter(data.columns))
    raise UserError(
        f"The ids of {labels.name} ({quoted(labels.text(key).values, 3)}) are not those of {data.name} "
        f"({quoted(data.text(column).values, 3)}), nor its column names. Spell them alike, with a row of "
        f"{labels.name} for each, and name their column with --id."
    )


def _pairings(
    data: Sheet, case: str | None, labels: Sheet, keys: list[str], spec: Spec
) -> Iterator[list[tuple[str, str | None]]]:
    """Columns of the labels and of the data that may hold the same ids, the surest kind first."""
    named = [key for key in keys if not _ROW_NUMBERS.fullmatch(key)]
    if key := labels.match(spec.id):
        keys = named = [key]
    column = data.match(spec.id) or case
    shared = [(key, found) for key in named if (found := data.match(key))]
    yield [pair for pair in shared if pair[1] == column]
    yield [*shared] if not data.match(spec.id) else []
    yield [(key, None) for key in keys if data.named]
    yield [(key, column or next(iter(data.columns))) for key in (keys if column else [*keys[:1], *named[:1]])]


def _ids(data: Sheet, column: str | None) -> Categorical:
    return data.text(column) if column else Categorical(list(data.columns), np.arange(len(data.columns)))


def _rows(ids: Categorical, known: Categorical) -> Integers:
    """The first row of `known` with each id. A file's path may be there without its folder or its ending."""
    codes, firsts = np.unique(known.codes, return_index=True)
    row_of = {known.values[code]: row for code, row in zip(codes, firsts, strict=True) if code >= 0}
    rows = [row_of.get(id, -1) for id in ids.values]
    if max(rows, default=0) < 0 and all(re.search(r"\.[A-Za-z]\w*$", id) for id in ids.values):
        paths = list(map(PurePosixPath, ids.values))
        forms = ([str(p.with_suffix("")) for p in paths], [p.name for p in paths], [p.stem for p in paths])
        distinct = (form for form in forms if len(set(form)) == len(form))
        rows = max(([row_of.get(id, -1) for id in form] for form in distinct), key=max, default=rows)
    return np.array([*rows, -1])[ids.codes]


def _is_mostly_matched(join: _Join, data: Sheet, labels: Sheet) -> bool:
    fewest = min(len(_ids(data, join.column).values), len(labels.text(join.key).values))
    return 2 * len(np.unique(join.rows[join.rows >= 0])) > fewest


def _checked(joins: list[_Join], data: Sheet, labels: Sheet, notes: list[Note]) -> _Join:
    """The one join that these amount to. An id may repeat among the labels only with its whole row."""
    joins = [join for join in joins if labels.text(join.key).counts().max() == 1] or joins
    join, ids = joins[0], labels.text(joins[0].key)
    if rivals := [other.key for other in joins if not np.array_equal(other.rows, join.rows)]:
        raise UserError(
            f"{labels.name} could be joined to {data.name} on {quoted([join.key, *rivals])}, which pair the "
            "rows differently. Name the column of ids with --id."
        )
    firsts = _rows(ids, ids)
    for name in (name for name in labels.columns if not _ROW_NUMBERS.fullmatch(name)):
        codes = labels.text(name).codes
        for row in np.flatnonzero((codes != codes[firsts]) & (firsts >= 0))[:1].tolist():
            raise UserError(
                f"{labels.place(row)} has the id {ids.values[ids.codes[row]]!r} again, with another "
                f"{name!r}. Keep one row for each id."
            )
    where = repr(join.column) if join.column else "the column names"
    n_matched = len(np.unique(join.rows[join.rows >= 0]))
    text = f"{n_matched:,} of the {len(ids.values):,} ids in {join.key!r} of {labels.name} match {where}"
    is_plain = join.column == join.key and n_matched == len(ids.values)
    notes.append(Note(f"{text} of {data.name}.", "detail" if is_plain else "notice"))
    return join
