"""The tables of a study on many data sets: scores, ranks, and each pair of methods."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from classlab.analysis import Analysis, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.ranking import Ranking
from classlab.analysis.scoreboard import Scoreboard
from classlab.analysis.wording import ABSENT
from classlab.publish import tables
from classlab.publish.tables import Cell, Table, in_parts

_MOST_METHODS = 24
"""Past this many of the study's own, as in a sweep, they are better off as rows."""
_FEW_DATASETS = 6
_PAPER, _CONSOLE = 150, 54
"""How many characters the columns of scores may take."""


def for_paper(analysis: Analysis) -> list[Table]:
    """The scores, with data sets as rows where there are several."""
    if not _has_rows(analysis):
        return tables.results(analysis)
    is_long = len(analysis.comparisons) + 2 > tables.ROWS_A_PAGE  # It cannot be shrunk to fit.
    by_dataset = _by_dataset(analysis, _CONSOLE if is_long else _PAPER, in_full=True)
    return by_dataset if len(analysis.comparisons) > 1 else [*tables.results(analysis), *by_dataset]


def for_console(analysis: Analysis, n_other_metrics: int) -> list[Table]:
    """The same for a narrow screen, where a few data sets are best as columns."""
    has_rows, is_many = _has_rows(analysis), len(analysis.comparisons) > _FEW_DATASETS
    found = [] if has_rows and is_many else tables.results(analysis, n_other_metrics)
    if has_rows and (is_many or analysis.comparisons[0].study.quoted):
        if is_many or not analysis.ranking:
            found += _by_dataset(analysis, _CONSOLE, in_full=not analysis.ranking)
        found += [ranks(analysis.ranking)] if analysis.ranking else []
    return found


def of_ranking(ranking: Ranking | None) -> list[Table]:
    """The ranks and the pairs."""
    return [ranks(ranking), pairs(ranking)] if ranking else []


def _has_rows(analysis: Analysis) -> bool:
    study, n_datasets = analysis.comparisons[0].study, len(analysis.leading)
    if n_datasets == len(analysis.comparisons) and len(study.methods) <= _MOST_METHODS:
        return n_datasets > 1 or bool(study.quoted)
    return False


def _by_dataset(analysis: Analysis, width: int, in_full: bool) -> list[Table]:
    """`in_full` adds the quoted methods and the deviations."""
    ranking, comparisons = analysis.ranking, analysis.comparisons
    board = ranking.board if ranking else Scoreboard.of(comparisons, comparisons[0].metric)
    ordered = dict.fromkeys([*(ranking.mean_ranks if ranking else ()), *board.scores.columns])
    methods = [method for method in ordered if in_full or method not in board.quoted]
    rows = {c.dataset: _scores(board, c, methods, in_full) for c in comparisons}
    lines = [[Cell(name), *cells] for name, cells in rows.items()]
    lines += _footer(ranking, methods) if ranking and in_full else []
    protocols = {wording.protocol(c.design) for c in comparisons}
    how = f": {min(protocols)}" if len(protocols) == 1 else ""
    if {c.design.block.protocol for c in comparisons} == {"fixed"}:
        how = ", on its own test part"
    spread = " ± its standard deviation over the splits," * any("±" in c.text for row in lines for c in row)
    caption = f"Mean {wording.heading(board.metric)}{spread} by data set{how}"
    if ranking and in_full and ranking.n_datasets < len(rows):
        caption += f". The means are over the {ranking.n_datasets} data sets that all ranked methods have"
    name = "results" if len(rows) > 1 else "quoted"
    header = ["data set", *map(board.short, methods)]
    whole = Table(name, caption + board.key(methods), header, lines, n_totals=len(lines) - len(rows))
    return in_parts(whole, width)


def _scores(board: Scoreboard, comparison: Comparison, methods: Sequence[str], spread: bool) -> list[Cell]:
    """Quoted scores come with no predictions to test, so beside them only the best is marked."""
    number, name = partial(wording.number, board.metric), comparison.dataset
    scores = {method: float(board.scores[method][name]) for method in methods}
    best, cells = _best(scores, board), []
    for method, score in scores.items():
        standing, deviation = comparison.standing(method), float(board.deviations[method][name])
        if math.isnan(score):
            cells.append(Cell("failed" if standing == "failed" else ABSENT, standing))
            continue
        is_tied = standing == "tied" and not board.quoted.intersection(methods)
        mark = "best" if number(score) == best and len(methods) > 1 else "tied" * is_tied
        text = number(score) + f" ± {number(deviation)}" * (spread and not math.isnan(deviation))
        cells.append(Cell(text, mark, score))
    return cells


def _best(scores: Mapping[str, float], board: Scoreboard) -> str:
    """As it is written, so that scores which read alike are marked alike."""
    known = [score for score in scores.values() if not math.isnan(score)]
    return wording.number(board.metric, max(known, key=lambda score: board.sign * score, default=math.nan))


def _mean(ranking: Ranking, method: str) -> Cell:
    text = wording.number(ranking.board.metric, score := ranking.mean_scores[method])
    return Cell(text, "best" * (text == _best(ranking.mean_scores, ranking.board)), score)


def _rank(ranking: Ranking, method: str) -> Cell:
    return Cell(f"{ranking.mean_ranks[method]:.2f}", ranking.standing(method), ranking.mean_ranks[method])


def _footer(ranking: Ranking, methods: Sequence[str]) -> Iterator[list[Cell]]:
    """Beside quoted scores it marks only the best, as the rows above it do."""
    for title, cell in (("mean", _mean), ("mean rank", _rank)):
        cells = [cell(ranking, m) if m in ranking.mean_ranks else Cell(ABSENT) for m in methods]
        plain = (replace(c, mark="") if c.mark == "tied" and ranking.board.quoted else c for c in cells)
        yield [Cell(title), *plain]


def _name(ranking: Ranking, method: str) -> Cell:
    return Cell(ranking.board.short(method), method=None if method in ranking.board.quoted else method)


def ranks(ranking: Ranking) -> Table:
    """Mean ranks, mean scores and total times."""
    rows = []
    for method in ranking.mean_ranks:
        seconds = ranking.total_seconds.get(method, math.nan)
        time = Cell(wording.duration(seconds), order=seconds)
        rows.append([_name(ranking, method), _rank(ranking, method), _mean(ranking, method), time])
    caption = f"Mean rank over {ranking.n_datasets} data sets, and the time for one split of them all"
    header = ["method", "mean rank", wording.heading(ranking.board.metric), "time"]
    return Table("ranks", caption + ranking.board.key(list(ranking.mean_ranks)), header, rows)


def pairs(ranking: Ranking) -> Table:
    """The best of the study's own methods against each other one."""
    board, rows = ranking.board, []
    rivals = [method for method in ranking.leading(_MOST_METHODS) if method != ranking.focus]
    for pair in (ranking.pair(ranking.focus, rival) for rival in rivals):
        counts = (Cell(str(n), order=n) for n in (pair.wins, pair.ties, pair.losses))
        gap = Cell(difference(board.metric, pair.mean_difference), order=pair.mean_difference)
        rows.append([_name(ranking, pair.rival), *counts, gap, Cell(wording.p_value(pair.p_value))])
    caption = (
        f"{ranking.focus} against each method, on the data sets that both have: the mean difference in "
        f"{wording.heading(board.metric)}, and Wilcoxon's p for that pair alone{board.key(rivals)}"
    )
    return Table("pairs", caption, ["against", "wins", "ties", "losses", "difference", "p"], rows)


def difference(metric: str, value: float) -> str:
    """`+0.42`, with one figure more than a score has."""
    return f"{100 * value:+z.2f}" if wording.in_percent(metric) else f"{value:+z.4f}"
