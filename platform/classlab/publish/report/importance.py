"""The section "What matters": importances, effects, odds ratios and the features that were selected."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classlab.analysis import Analysis
from classlab.analysis.importance import frames, wording
from classlab.analysis.wording import ABSENT
from classlab.publish.report import canvas
from classlab.publish.report.canvas import INK, Drawing
from classlab.publish.report.palette import look_at
from classlab.publish.tables import Cell, Table, method_cell
from classlab.publish.text import shortened
from classlab.store.stored import Explanation, StoredStudy

SECTION = "matters"
_MOST_BARS, _MOST_CLASSES, _MOST_ROWS = 15, 5, 20
_COLOUR = "#0072B2"
_RISE = "rise in Brier score when shuffled"

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Matters:
    """What `templates/matters.html` sets, beside the figures."""

    sentences: Sequence[str]
    tables: Sequence[Table]
    unexplained: bool
    """Whether some data set has no method explained."""


def gather(study: StoredStudy, analysis: Analysis) -> Matters:
    """The section's words and tables."""
    explained = _explained(study)
    sentences = [
        f"{wording.sentence(f'{method} on {dataset}', explanation)} {wording.measure(explanation)}"
        for (dataset, method), explanation in explained.items()
    ]
    odds = [
        _odds_table(*key, explanation) for key, explanation in explained.items() if explanation.odds_ratios
    ]
    unexplained = bool(study.datasets.keys() - {dataset for dataset, _ in explained})
    return Matters(sentences, [*_selected_tables(analysis), *odds], unexplained)


def _explained(study: StoredStudy) -> dict[tuple[str, str], Explanation]:
    return {key: explanation for key, explanation in study.explanations.items() if explanation.importances}


def _selected_tables(analysis: Analysis) -> Iterator[Table]:
    """Of each data set's best method that selects."""
    for dataset, of_data in frames.selected(analysis).groupby("dataset", sort=False):
        frame = of_data[of_data["method"] == (method := of_data["method"].iloc[0])]
        rows = [
            [method_cell(method), Cell(name), Cell(f"{n} of {n_splits}", order=n)]
            for name, n, n_splits in frame[["feature", "n_selected", "n_splits"]].to_numpy()[:_MOST_ROWS]
        ]
        caption = f"How often each feature of {dataset} was selected{_cut(len(frame))}"
        yield Table(f"selected-{dataset}", caption, ["method", "feature", "splits"], rows, n_words=2)


def _odds_table(dataset: str, method: str, explanation: Explanation) -> Table:
    """The features in order of importance, each change with the class whose odds it most clearly moves."""
    places = {name: place for place, row in enumerate(explanation.importances) for name in row["names"]}
    by_size = sorted(explanation.odds_ratios, key=_least_effect, reverse=True)
    largest = {(row["feature"], row["change"]): row for row in reversed(by_size)}
    shown = sorted(largest.values(), key=lambda row: places[row["feature"]])[:_MOST_ROWS]
    rows = [
        [
            *(Cell(row[key]) for key in ("feature", "change", "label")),
            Cell(_ratio(row["odds_ratio"]), order=row["odds_ratio"]),
            Cell(ABSENT if math.isnan(row["low"]) else f"{_ratio(row['low'])} to {_ratio(row['high'])}"),
        ]
        for row in shown
    ]
    caption = (
        f"How {method} multiplies the odds of a class against {shown[0]['against']} on {dataset}, when one "
        f"feature changes and the others stay{_cut(len(by_size), len(shown))}"
    )
    header = ["feature", "change", "class", "odds ratio", "95% interval"]
    return Table(f"odds-ratios-{dataset}-{method}", caption, header, rows, n_words=3)


def _least_effect(row: Mapping[str, Any]) -> float:
    """How far the interval stays from an odds ratio of 1."""
    low, high = (row["odds_ratio"],) * 2 if math.isnan(row["low"]) else (row["low"], row["high"])
    return max(math.log(low), -math.log(high))


def _ratio(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e6 else f"{value:.3g}"


def _cut(n_rows: int, n_shown: int = _MOST_ROWS) -> str:
    return f" ({n_shown} of {n_rows:,} rows)" if n_rows > n_shown else ""


def drawings(study: StoredStudy) -> Iterator[Drawing]:
    """For each method that was explained."""
    for (dataset, method), explanation in list(_explained(study).items())[: canvas.MOST_PANELS]:
        subject, data = f"{method} on {dataset}", study.datasets[dataset]
        times = [row for row in explanation.importances if row["kind"] == "time"]
        features = [row for row in explanation.importances if row["kind"] != "time"]
        shown, text = features[:_MOST_BARS], repr([explanation.importances, explanation.effects])
        caption = f"What {subject} relies on, with 95% intervals. A hollow mark's interval holds zero."
        caption += f" The first {_MOST_BARS} of {len(features)} are drawn." * (len(features) > _MOST_BARS)
        draw = partial(_importances, shown, sorted(times, key=lambda row: row["span"]))
        yield Drawing(f"importance-{dataset}-{method}", SECTION, caption, draw, text)
        if effects := explanation.effects:
            labels = data.classes.tolist()
            positive = study.tuning(dataset).positive
            classes = {labels.index(positive): positive} if positive else _most_moved(effects, labels)
            caption = (
                f"The mean probability that {subject} gives when held-out cases take each value of a feature."
            ) + f" These {len(classes)} classes move most." * (2 < len(labels) > len(classes))
            caption += " Correlated features move with it." * any(len(e["names"]) > 1 for e in effects)
            draw = partial(_effects, effects, classes)
            yield Drawing(f"effects-{dataset}-{method}", SECTION, caption, draw, text)


def _most_moved(effects: Rows, labels: Sequence[str]) -> dict[int, str]:
    moves = sum(np.ptp(effect["probabilities"], axis=0) for effect in effects)
    return {index: labels[index] for index in sorted(np.argsort(-moves)[:_MOST_CLASSES].tolist())}


def _mark(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "color": _COLOUR,
        "markerfacecolor": _COLOUR if wording.is_clear(row) else "white",
        "markersize": 6,
    }


def _importances(features: Rows, times: Rows, figure: Figure) -> None:
    figure.set_size_inches(canvas.WIDTH, max(0.8 + 0.2 * len(features), 2.4 * bool(times)))
    axes, *others = figure.subplots(1, 1 + bool(times), squeeze=False).flat
    axes.axvline(0, color=INK, linewidth=0.6)
    for place, row in enumerate(features):
        axes.plot([row["low"], row["high"]], [place, place], color=_COLOUR)
        axes.plot(row["importance"], place, "o", **_mark(row))
    names = [wording.name_of([shortened(name, 28) for name in row["names"]]) for row in features]
    axes.set_yticks(range(len(features)), names)
    axes.set(ylim=(len(features) - 0.4, -0.6), xlabel=_RISE)
    axes.tick_params(axis="y", length=0)
    axes.locator_params("x", nbins=5 if times else 8)
    axes.grid(axis="x")
    for other in others:
        axes.set_title("by channel", loc="left")
        _in_time(other, times)


def _in_time(axes: Axes, times: Rows) -> None:
    axes.axhline(0, color=INK, linewidth=0.6)
    for row in times:
        middle = 50 * sum(row["span"])
        axes.plot([middle, middle], [row["low"], row["high"]], color=_COLOUR)
        axes.plot(middle, row["importance"], "o", **_mark(row))
    axes.set(xlim=(0, 100), xlabel="share of the series' length (%)", ylabel="rise in Brier score")
    axes.set_title("by stretch of time", loc="left")
    axes.grid(axis="y")


def _effects(effects: Rows, classes: Mapping[int, str], figure: Figure) -> None:
    panels = canvas.panels(figure, [effect["names"][0] for effect in effects], 1.9, sharey=True)
    looks = {index: look_at(name, place) for place, (index, name) in enumerate(classes.items())}
    for axes, effect in zip(panels, effects, strict=True):
        values, probabilities = effect["values"], 100 * np.array(effect["probabilities"])
        is_category = isinstance(values[0], str)
        places = range(len(values)) if is_category else values
        for index, look in looks.items():
            style: dict[str, Any] = canvas.line_style(look) | ({"linestyle": ""} if is_category else {})
            axes.plot(places, probabilities[:, index], **style, markersize=4, clip_on=False)
        if is_category:
            names = [shortened(value, 14) for value in values]
            turned: dict[str, Any] = (
                {"rotation": 40, "ha": "right"} if len(names) * (1 + max(map(len, names))) > 26 else {}
            )
            axes.set_xticks(places, names, **turned)
            axes.set_xlim(-0.5, len(values) - 0.5)
        axes.grid(axis="y")
    panels[0].set_ylim(bottom=0)
    only = f" of {shortened(next(iter(classes.values())), 20)}" * (len(classes) == 1)
    canvas.name_axes(figure, panels, "", f"probability{only} (%)")
    if len(classes) > 1:
        canvas.legend(figure, looks.values())
