"""The tables and the verdict, for a terminal or a pipe."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from classlab.analysis import Analysis
from classlab.publish import across, tables
from classlab.publish.tables import Cell, Table
from classlab.publish.text import printable
from classlab.store.stored import StoredStudy

_MOST_ROWS = 24
_ROWS_OF_MANY = 10
_MOST_TABLES = 8
_MOST_REMARKS = 6
_LONG_NAME = 20
_SIGNS = {"best": "* ", "tied": "= "}
_STYLES = {
    "best": "bold green",
    "tied": "green",
    "failed": "red",
    "baseline": "dim",
    "holds": "green",
    "does not hold": "red",
}


def renderable(study: StoredStudy, analysis: Analysis) -> RenderableType:
    """The scores, the claims if they are few, and last the verdict, where the eye lands."""
    return Group(*_parts(analysis, max(map(len, study.methods)) > _LONG_NAME))


def findings(table: Table, sentences: Sequence[str], cautions: Sequence[str]) -> RenderableType:
    """One table, and what it comes to."""
    said = (Text(printable(sentence)) for sentence in sentences)
    return Group(*_table(table), *said, *_remarks("Note:", "bold yellow", cautions))


def _parts(analysis: Analysis, long_names: bool) -> Iterator[RenderableType]:
    results = across.for_console(analysis, n_other_metrics=0 if long_names else 2)
    for table in results[:_MOST_TABLES]:
        yield from _table(table)
    if len(results) > _MOST_TABLES:
        yield Text(f"summary.csv has the rows of {len(results) - _MOST_TABLES} more tables.", "dim")
    if analysis.ranking or any(len(comparison.ranked) > 1 for comparison in analysis.comparisons):
        yield Text("* best   = not significantly worse than the best\n", "dim")
    if 0 < len(analysis.claims) <= _MOST_ROWS:
        yield from _table(tables.claims(analysis.claims))
    yield from (Text(printable(sentence)) for sentence in analysis.sentences)
    yield from _remarks("Failed:", "bold red", analysis.failures)
    yield from _remarks("Note:", "bold yellow", analysis.cautions)


def _table(table: Table) -> Iterator[RenderableType]:
    rows = table.rows
    if len(rows) > _MOST_ROWS:
        kept = [row for row in rows[_ROWS_OF_MANY:] if any(c.mark in ("best", "baseline") for c in row)]
        rows = [*rows[:_ROWS_OF_MANY], *kept]
    texts = [[_cell(cell, signed=len(rows) > 1) for cell in row] for row in rows]
    columns = [Column(Text(printable(title)), overflow="fold") for title in table.header]
    for column, *cells in list(zip(columns, *texts, strict=True))[table.n_words :]:
        column.justify, column.min_width = "right", max(map(len, cells))  # Words may wrap; figures may not.
    grid = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row_texts in texts:
        grid.add_row(*row_texts)
    yield Text(printable(table.caption), "bold")
    yield grid
    if len(rows) < len(table.rows):
        yield Text(f"... and {len(table.rows) - len(rows):,} more in summary.csv", "dim")
    yield Text()


def _cell(cell: Cell, signed: bool) -> Text:
    sign = _SIGNS.get(cell.mark, "") if signed else ""
    return Text(sign + printable(cell.text), _STYLES.get(cell.mark, ""))


def _remarks(label: str, style: str, remarks: Sequence[str]) -> Iterator[RenderableType]:
    if remarks:
        yield Text()
    for remark in remarks[:_MOST_REMARKS]:
        yield Text.assemble((label, style), " ", printable(remark))
    if len(remarks) > _MOST_REMARKS:
        yield Text(f"... and {len(remarks) - _MOST_REMARKS:,} more in report.html", "dim")
