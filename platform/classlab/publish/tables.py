"""The tables that people read, as text. The console, the page, LaTeX and Markdown each set them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from classlab.analysis import Analysis, wording
from classlab.analysis.claims import Judgement
from classlab.analysis.comparison import Comparison, by_dataset
from classlab.analysis.results import Result
from classlab.analysis.wording import ABSENT, counted
from classlab.metrics import METRICS

_MOST_COLUMNS = 6
ROWS_A_PAGE = 40


@dataclass(frozen=True)
class Cell:
    """Plain text, never markup."""

    text: str
    mark: str = ""
    """A standing, such as `best` or `tied`, or a claim's outcome."""
    order: float | None = None
    """What a column of figures sorts by."""
    method: str | None = None
    """The method whose colour goes beside it."""
    span: tuple[float, float, float] | None = None
    """An interval to draw: its start, its mean and its end, each from 0 to 1."""


@dataclass(frozen=True)
class Table:
    """The first `n_words` columns hold words, and the rest figures."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    n_words: int = 1
    n_totals: int = 0
    """The last rows, which sum up the others."""

    @property
    def widths(self) -> list[int]:
        """Of each column, in characters, with the gap after it."""
        columns = zip(self.header, *([cell.text for cell in row] for row in self.rows), strict=True)
        return [2 + max(map(len, column)) for column in columns]

    @property
    def marks(self) -> set[str]:
        """Those that occur in it."""
        return {cell.mark for row in self.rows for cell in row}


def method_cell(method: str) -> Cell:
    """A method's name."""
    return Cell(method, method=method)


def score_cell(comparison: Comparison, method: str, metric: str) -> Cell:
    """A mean score. That of the comparison's own metric is marked with the method's standing."""
    result = comparison.results.get(method)
    mark = comparison.standing(method) if metric == comparison.metric else ""
    if result is None or metric not in result.means:
        return Cell("failed" if mark == "failed" else ABSENT, mark)
    text = wording.number(metric, result.means[metric])
    if mark == "tied" and text == wording.number(metric, comparison.ranked[0].means[metric]):
        mark = "best"  # Scores that read alike are marked alike.
    return Cell(text, mark, result.means[metric])


def interval_cell(result: Result, metric: str) -> Cell:
    """`71.2 to 82.4`."""
    low, high = result.intervals.get(metric, (math.nan, math.nan))
    if math.isnan(low):
        return Cell(ABSENT)
    return Cell(f"{wording.number(metric, low)} to {wording.number(metric, high)}", order=low)


def time_cell(result: Result, name: str) -> Cell:
    """The mean of `fit_seconds` or `predict_seconds`."""
    return Cell(wording.duration(result.means.get(name, math.nan)), order=result.means.get(name))


def in_order(comparisons: Sequence[Comparison]) -> list[str]:
    """The methods of these comparisons by their mean score. Those that lack some scores come last."""

    def place(method: str) -> tuple[int, float]:
        scores = [comparison.scores[method] for comparison in comparisons if method in comparison.scores]
        return -len(scores), round(-METRICS[comparisons[0].metric].sign * fmean(scores or [0]), 12)

    return sorted(
        dict.fromkeys(method for comparison in comparisons for method in comparison.results), key=place
    )


def results(analysis: Analysis, n_other_metrics: int = 2) -> list[Table]:
    """The study's scores: in detail for one block, and else methods against fractions or data sets."""
    comparisons, groups = analysis.comparisons, by_dataset(analysis.comparisons)
    if len(comparisons) == 1:
        return [_detail(comparisons[0], n_other_metrics)]
    scored = wording.heading(comparisons[0].metric)
    if len(groups) == len(comparisons):
        protocols = {wording.protocol(comparison.design) for comparison in comparisons}
        caption = f"Mean {scored} by data set" + (f": {min(protocols)}" if len(protocols) == 1 else "")
        return _grids("results", caption, comparisons, list(groups))
    return [
        table
        for name, group in groups.items()
        for table in _grids(
            f"results-{name}",
            f"{name}: {scored} by training fraction, {counted(len(group[0].design.sizes), 'split')} each; "
            + _chance(group[-1]),
            group,
            [wording.fraction(comparison.train_fraction) for comparison in group],
        )
    ]


def _chance(comparison: Comparison) -> str:
    return (
        f"{wording.chance(comparison.metric)} {wording.score(comparison.metric, comparison.verdict.chance)}"
    )


def setting(comparison: Comparison) -> str:
    """What a comparison was run on, and how."""
    data = comparison.design.data
    return (
        f"{comparison.dataset}: {counted(len(data.y), 'case')}, {counted(len(data.classes), 'class')}; "
        f"{wording.protocol(comparison.design)}; {_chance(comparison)}"
    )


def _detail(comparison: Comparison, n_other_metrics: int) -> Table:
    metric = comparison.metric
    short = {"accuracy": "accuracy", "balanced_accuracy": "balanced", "f1_macro": "macro F1"}
    others = [name for name in short if name != metric][:n_other_metrics]
    rows = [
        [
            method_cell(method),
            score_cell(comparison, method, metric),
            interval_cell(comparison.results[method], metric),
            *(score_cell(comparison, method, other) for other in others),
            time_cell(comparison.results[method], "fit_seconds"),
        ]
        for method in in_order([comparison])
    ]
    header = ["method", wording.heading(metric), "95% interval", *(short[name] for name in others), "fit"]
    return Table("results", setting(comparison), header, rows)


def _grids(name: str, caption: str, comparisons: Sequence[Comparison], titles: Sequence[str]) -> list[Table]:
    methods, tables = in_order(comparisons), []
    width = math.ceil(len(comparisons) / math.ceil(len(comparisons) / _MOST_COLUMNS))
    for start in range(0, len(comparisons), width):
        part = slice(start, start + width)
        rows = [[method_cell(m), *(score_cell(c, m, c.metric) for c in comparisons[part])] for m in methods]
        if len({comparison.dataset for comparison in comparisons}) > 1:
            metric, levels = comparisons[0].metric, [c.verdict.chance for c in comparisons[part]]
            floor = [Cell(wording.number(metric, level), order=level) for level in levels]
            rows.append(
                [Cell(wording.chance(metric) + " (%)" * wording.in_percent(metric), "baseline"), *floor]
            )
        tables.append(Table(name, caption, ["method", *titles[part]], rows))
    return tables


def in_parts(table: Table, width: int) -> list[Table]:
    """Cut into even parts whose figures take about `width` characters at most. Each repeats the words."""
    n, widths = table.n_words, table.widths[table.n_words :]
    size = math.ceil(len(widths) / math.ceil(sum(widths) / width))
    starts = range(n, len(table.header), size)
    return [
        replace(
            table,
            caption=table.caption + f". Part {part} of {len(starts)}" * (len(starts) > 1),
            header=[*table.header[:n], *table.header[start : start + size]],
            rows=[[*row[:n], *row[start : start + size]] for row in table.rows],
        )
        for part, start in enumerate(starts, 1)
    ]


def claims(judgements: Sequence[Judgement]) -> Table:
    """Each claimed figure beside the measured one."""
    return Table(
        "claims",
        "Claimed and measured leads, in points",
        ["data set", "claim", "outcome", "claimed", "measured", "interval"],
        [_claim_row(judgement) for judgement in judgements],
        n_words=3,
    )


def _claim_row(judgement: Judgement) -> list[Cell]:
    claim, found = judgement.claim, judgement.finding
    text = f"{(' and ' if claim.everywhere else ' or ').join(claim.methods)} over {claim.rival}"
    if claim.metric != "accuracy":
        text += f" in {wording.METRIC_NAMES[claim.metric]}"
    if len(claim.train_fractions) == 1:
        text += f" at {wording.fraction(claim.train_fractions[0])}"
    elif claim.train_fractions:
        ends = " to ".join(wording.fraction(end(claim.train_fractions)) for end in (min, max))
        text += f" at {'all' if claim.everywhere else 'any'} of {ends}"
    return [
        Cell(claim.dataset),
        Cell(text),
        Cell(judgement.outcome, judgement.outcome),
        Cell(f"{claim.points:g}" if claim.points else "> 0", order=claim.points),
        Cell(ABSENT) if math.isnan(found.points) else Cell(f"{found.points:+z.1f}", order=found.points),
        Cell(ABSENT)
        if math.isnan(found.low)
        else Cell(f"{found.low:z.1f} to {found.high:z.1f}", order=found.low),
    ]
