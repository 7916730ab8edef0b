"""A finished study, as Python gets it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from classlab.analysis import Analysis, Verdict, analyse, cases
from classlab.errors import UserError, unknown
from classlab.store import database
from classlab.store.stored import StoredStudy
from classlab.store.studies import read_study


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `classlab.run` returns. It displays as a table and a verdict."""

    study: StoredStudy
    analysis: Analysis
    folder: Path
    """Where the result files are."""
    stored_as: tuple[Path, int]
    """The record's folder, and the study's version in it."""

    @property
    def summary(self) -> pd.DataFrame:
        """As `summary.csv`."""
        return self.analysis.summary

    @property
    def scores(self) -> pd.DataFrame:
        """As `scores.csv`."""
        return self.analysis.scores

    @cached_property
    def groups(self) -> pd.DataFrame:
        """As `groups.csv`; empty where the data has no groups."""
        with self._read_again(self.study.datasets) as analysis:
            return cases.groups(analysis.leading)

    def probabilities(self, dataset: str | None = None, method: str | None = None) -> pd.DataFrame:
        """As `probabilities/DATASET.csv`, or one method's rows of it. One data set needs no name."""
        names = list(self.study.datasets)
        if dataset is None and len(names) > 1:
            raise UserError(f"{self.study.name} has several data sets. Name one: {', '.join(names)}.")
        if dataset not in (None, *names):
            raise unknown("data set", dataset, names, self.study.name)
        with self._read_again([dataset or names[0]]) as analysis:
            if method not in (None, *(known := analysis.comparisons[0].results)):
                raise unknown("method", method, known, self.study.name)
            return cases.probabilities(analysis.comparisons, method)

    @contextmanager
    def _read_again(self, datasets: Collection[str]) -> Iterator[Analysis]:
        """The fits are too large to keep, and the record was closed when the study ended."""
        out, version = self.stored_as
        with database.opened(out) as record:
            study = read_study(record, out, self.study.name, version)
            yield analyse(
                replace(study, blocks=[b for b in study.blocks if b.dataset in datasets], claims=())
            )

    @property
    def verdicts(self) -> list[Verdict]:
        """As `verdict.json`."""
        return self.analysis.verdicts

    @property
    def failed(self) -> bool:
        """Whether any fit failed."""
        return bool(self.analysis.failures)

    @cached_property
    def _brief(self) -> pd.DataFrame:
        metric = self.study.metric
        wanted = ["dataset", "method", "train_fraction", "n_splits", metric, f"{metric}_sd", "fit_seconds"]
        return self.summary[[column for column in wanted if column in self.summary]]

    def _sentences(self) -> list[str]:
        return [*self.analysis.sentences, *self.analysis.failures, *self.analysis.cautions]

    def __repr__(self) -> str:
        return "\n".join([self._brief.to_string(index=False, max_rows=60), "", *self._sentences()])

    def _repr_html_(self) -> Any:
        table = self._brief.to_html(index=False, max_rows=60, float_format="{:.3f}".format)
        return table + "".join(f"<p>{escape(sentence)}</p>" for sentence in self._sentences())
