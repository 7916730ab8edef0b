"""What a paper needs: a paragraph of methods, and the cohort's figures. TRIPOD+AI lists both."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from classlab.analysis import rates, wording
from classlab.analysis.comparison import Comparison
from classlab.analysis.wording import ABSENT, METRIC_NAMES, counted
from classlab.contract import Dataset
from classlab.data import phrases
from classlab.metrics import METRICS
from classlab.publish.report import listings
from classlab.publish.tables import Cell, Table

_MOST_CLASSES, _MOST_FEATURES, _MOST_LEVELS = 5, 30, 4
_RULES = {
    "likeliest": "Each case was given its most probable class.",
    "equal_priors": "Each case was given the class whose probability was largest against its share of the "
    "training cases.",
    "tuned": "Each case was given the class whose probability was largest against a power of its share of "
    "the training cases, which was chosen there too.",
}


def paragraph(comparison: Comparison) -> str:
    """Of one data set, from what the record holds."""
    parts = _data(comparison), _validation(comparison), _model(comparison), _findings(comparison)
    return " ".join(sentence for part in parts for sentence in part)


def _data(comparison: Comparison) -> Iterator[str]:
    design, data = comparison.design, comparison.design.data
    yield f"The data set {comparison.dataset} had {listings.audit(data)}"
    if len(data.classes) == 2:
        n, label = int((data.codes == design.positive).sum()), str(data.classes[design.positive])
        yield f"The outcome was {label!r} in {counted(n, 'case')} ({100 * n / len(data.y):.1f}%)."
    if data.kind == "frame" and (gaps := data.X.isna().to_numpy()).any():
        yield (
            f"{counted(int(gaps.any(axis=1).sum()), 'case')} lacked {counted(int(gaps.sum()), 'value')}. "
            "They were kept, and any imputation was learnt from training cases alone."
        )


def _validation(comparison: Comparison) -> Iterator[str]:
    design, study = comparison.design, comparison.study
    families = dict.fromkeys(study.methods[name].family for name in comparison.results)
    yield (
        f"We assessed {counted(len(comparison.results), 'method')} ({phrases.listed(families, 12)}) by "
        f"{METRIC_NAMES[comparison.metric]}, on cases held out from training ({wording.protocol(design)})."
    )
    if design.data.groups is not None:
        yield "The cases of a group stayed on one side of each split."
    yield "Preprocessing and any tuning were done anew on the training cases of each split."


def _model(comparison: Comparison) -> Iterator[str]:
    study, chosen = comparison.study, comparison.candidates[0]
    method, tuning = study.methods[chosen.method], study.tuning(comparison.dataset)
    steps = "".join(f"{step} and then " for step in method.steps[:-1]) + method.steps[-1]
    made = f"blended {', '.join(method.members)}" if method.members else f"ran {steps}"
    tuned = f", with {phrases.listed(chosen.tuned)} tuned" * bool(chosen.tuned)
    yield f"The chosen method, {chosen.method}, {made}{tuned}."
    if comparison.dataset in study.recipes:  # Format 1 had neither calibration nor a rule.
        yield "Its probabilities were calibrated on held-out scores of the training cases."
        yield rule(tuning.decision, tuning.metric)


def rule(decision: Mapping[str, Any], metric: str) -> str:
    """How probabilities became labels."""
    if costs := decision.get("costs"):
        each = ", ".join(f"{cost:g} for {str(label)!r}" for label, cost in costs.items())
        return f"Labels were given at the least expected cost, a miss costing {each} and otherwise 1."
    for name, target in decision.items():
        return f"The threshold was set within the training cases, for a {name} of {wording.fraction(target)}."
    return _RULES[METRICS[metric].decision]


def _findings(comparison: Comparison) -> Iterator[str]:
    found, design = comparison.verdict, comparison.design
    if len(comparison.ranked) > 1:
        yield f"Methods were compared by the {found.test} at 5%, allowing for their number."
    if ends := found.best_score_interval:
        units = (
            "stretches of time" if design.in_time else "cases" if design.independent else "groups of cases"
        )
        picked = ", corrected for its being picked," * (len(comparison.candidates) > 1)
        yield (
            f"The chosen method's {METRIC_NAMES[found.metric]}{picked} was "
            f"{wording.rounded(found.metric, found.best_score_corrected)} (95% interval "
            f"{wording.span(found.metric, ends)}). Intervals treat {units} as independent."
        )
    yield from rates.sentence(comparison)
    if versions := comparison.study.provenance.get("versions"):
        used = (f"{name} {versions[name]}" for name in ("classlab", "scikit-learn") if name in versions)
        yield f"We used {' and '.join(used)}, with the seed {comparison.study.seed}."


def cohort(name: str, data: Dataset) -> Table:
    """A paper's first table: the features in all cases, and in each class if those are few."""
    parts = {"all": np.ones(len(data.y), bool)}
    if len(data.classes) <= _MOST_CLASSES:
        parts |= {f"class {label}": data.y == label for label in data.classes}
    if data.n_train:
        is_test = np.arange(len(data.y)) >= data.n_train
        parts |= {"training part": ~is_test, "test part": is_test}
    rows = [["cases", *(f"{part.sum():,}" for part in parts.values()), ABSENT]]
    if data.groups is not None:
        rows.append(["groups", *(f"{len(set(data.groups[part])):,}" for part in parts.values()), ABSENT])
    caption = f"The cases of {name}"
    if data.kind != "series":
        frame = pd.DataFrame(data.X).iloc[:, :_MOST_FEATURES]
        for title, (_, column) in zip(data.columns, frame.items(), strict=False):
            rows += _described(title, column, list(parts.values()))
        caption += ": median (quartiles), or count (%)"
        caption += f". These are the first {_MOST_FEATURES} features" * (len(data.columns) > _MOST_FEATURES)
    return Table(f"cohort-{name}", caption, ["", *parts, "missing"], [list(map(Cell, row)) for row in rows])


def _described(title: str, column: "pd.Series[Any]", parts: list[Any]) -> Iterator[list[str]]:
    known = column.notna().to_numpy()
    missing, values = f"{(~known).sum():,}", column.to_numpy()
    samples = [values[part & known] for part in parts]
    if column.dtype.kind == "f":
        yield [title, *map(_quartiles, samples), missing]
        return
    levels = (counts := column.value_counts()).index[counts > 0]
    for level in levels[1:] if len(levels) == 2 else levels[:_MOST_LEVELS]:
        shares = (
            f"{(s == level).sum():,} ({100 * (s == level).mean():.0f})" if len(s) else ABSENT for s in samples
        )
        yield [f"{title}: {level}", *shares, missing]


def _quartiles(values: Any) -> str:
    if not len(values):
        return ABSENT
    return "{} ({} to {})".format(*map(listings.amount, np.quantile(values, [0.5, 0.25, 0.75]))).replace(
        ",", ""
    )
