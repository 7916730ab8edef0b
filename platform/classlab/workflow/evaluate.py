"""Scores a saved model on labelled cases that it has not seen. They are analysed as a study of one split."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from classlab import data
from classlab.analysis import cases, frames, rates, wording
from classlab.analysis.comparison import Comparison
from classlab.contract import Dataset, Labels, Split
from classlab.data.cohort import cohort_of, true_labels
from classlab.data.reading import Reading
from classlab.data.timeline import Timeline
from classlab.errors import UserError
from classlab.metrics import METRICS
from classlab.model import Model
from classlab.publish import files
from classlab.records import Fit
from classlab.store.outputs import claim
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `classlab.evaluate` returns."""

    comparison: Comparison
    cautions: list[str]
    """What was left out, or had to be assumed."""
    timeline: Timeline | None
    """Of recordings, with the true labels in the model's spelling."""
    predictions: Labels
    """For every case of the file, scored or not."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """As `summary.csv`: a study's columns, and one row."""
        return frames.summary(self.comparison.study, [self.comparison])

    @property
    def groups(self) -> pd.DataFrame:
        """As `groups.csv`; empty where the cases have no groups."""
        return cases.groups([self.comparison])

    def probabilities(self) -> pd.DataFrame:
        """As `probabilities.csv`: a row for each case that was scored."""
        return cases.probabilities([self.comparison])

    @cached_property
    def sentences(self) -> list[str]:
        """The answer in plain words."""
        comparison, [result] = self.comparison, self.comparison.ranked
        metric, chance = comparison.metric, comparison.verdict.chance
        ends = result.intervals[metric]
        interval = "one group gives no interval" if np.isnan(ends).any() else ""
        is_clear = all(METRICS[metric].sign * (end - chance) > 0 for end in ends)
        return [
            f"On {wording.counted(comparison.design.n_tested, 'case')} of {comparison.dataset}, "
            f"{result.method} scores {wording.score(metric, result.means[metric])} "
            f"{wording.METRIC_NAMES[metric]} ({interval or f'95% interval {wording.span(metric, ends)}'}).",
            f"That is {'not ' * (not is_clear)}clearly better than guessing, which gives "
            f"{wording.rounded(metric, chance)}.",
            *rates.sentence(comparison),
        ]

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, *self.cautions])

    def save(self, folder: Path) -> None:
        """Write the files and the report, unless any would take the place of a file of the user's."""
        if folder.exists() and not folder.is_dir():
            raise UserError(f"--to {folder} is a file. Name a folder, for summary.csv and report.html.")
        with TemporaryDirectory() as temporary:
            self._write(staged := Path(temporary))
            made = {folder / path.relative_to(staged): path for path in staged.rglob("*") if path.is_file()}
            claim(made, "evaluate")
            for target, path in made.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)

    def _write(self, folder: Path) -> None:
        from classlab.publish import report
        from classlab.publish.report import timeline

        files.write_csv(self.summary, folder / "summary.csv")
        files.write_probabilities([self.comparison.design], folder / "probabilities.csv")
        if len(groups := self.groups):
            files.write_csv(groups, folder / "groups.csv")
        drawings = [timeline.drawing(self.timeline, self.predictions)] if self.timeline else []
        words = {"sentences": self.sentences, "cautions": self.cautions, "paragraph": list(self._paragraph())}
        threshold = self.comparison.study.provenance.get("threshold")
        report.write_evaluation(self.comparison, threshold, drawings, folder, **words)

    def _paragraph(self) -> Iterator[str]:
        origin = self.comparison.study.provenance
        size = f" ({wording.counted(origin['n_cases'], 'case')})" if "n_cases" in origin else ""
        yield f"The model, {origin['method']}, was developed on {origin['dataset']}{size}."
        if threshold := origin.get("threshold"):
            yield f"It gives the label {origin['positive']!r} from a probability of {threshold:.3g} up."
        yield "It was applied as saved, with no refitting or recalibration."
        yield from self.sentences


def evaluate(model: Model, source: Any, y: Any = None, **options: Any) -> Evaluation:
    """`target` and `group` name columns not called as in training. The rest are `predict`'s options."""
    renamed = {role: name for role in ("target", "group") if (name := options.pop(role, None))}
    trained = Reading(**{**model.reading, **renamed})
    if isinstance(source, pd.DataFrame) and trained.id in source.index.names:
        options.setdefault("id", trained.id)
    new = data.read_new(source, vars(trained), model.profile, **options)
    if "group" in renamed:
        new.draft.table.find(renamed["group"])
    notes = list(new.notes)
    labels = true_labels(new, trained, model.classes, notes, y)
    cohort, kept = cohort_of(new, labels, trained, model.classes, model.traces, notes)
    start = perf_counter()
    given = model.answer(new.X)
    seconds = perf_counter() - start
    fit = Fit(
        given.predictions[kept].astype(np.int16),
        given.scores[kept].astype(np.float32),
        probabilistic=model.method.decision is not None,
        predict_seconds=seconds,
    )
    name = Path(source).stem if isinstance(source, str | PathLike) else "the data"
    cautions = [note.text for note in notes if note.level != "detail" and "column `warning`" not in note.text]
    timeline = new.timeline and replace(new.timeline, truth=labels)
    return Evaluation(_scored(model, name, cohort, fit), cautions, timeline, model.classes[given.predictions])


def _scored(model: Model, name: str, cohort: Dataset, fit: Fit) -> Comparison:
    """By the study's metric; or by accuracy, where these cases or this model cannot give that."""
    origin, n_cases = model.provenance, len(cohort.y)
    method, metric = origin["method"], origin.get("metric", "accuracy")
    block = Block(
        name, 0.0, [Split(np.arange(0), np.arange(n_cases))], [Row(method, "", lambda: [fit])], "fixed"
    )
    methods = {method: StoredMethod(origin.get("parameters", {}), tuple(dict(model.steps)), method)}
    study = StoredStudy(f"{method} on {name}", metric, 0, {name: cohort}, methods, [block], provenance=origin)
    if positive := origin.get("positive"):
        study = replace(
            study, recipes={name: {"tuning": vars(replace(study.tuning(name), positive=positive))}}
        )
    comparison = Comparison.of(study, block, metric)
    return comparison if comparison.ranked else Comparison.of(study, block, "accuracy")
