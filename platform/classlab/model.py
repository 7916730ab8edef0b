"""A fitted method with all that it needs to label new data."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from classlab import data
from classlab.contract import Floats, Labels
from classlab.data.profile import Profile
from classlab.data.traces import Traces
from classlab.errors import UserError
from classlab.fit.answers import Answers
from classlab.fit.calibration import calibrate
from classlab.fit.fitted import FittedMethod
from classlab.publish.text import printable
from classlab.store.model_file import read_model, write_model
from classlab.study.chain import encode_step


class Model(ClassifierMixin, BaseEstimator):
    """What `classlab fit` saves and `classlab.load_model` returns: a fitted scikit-learn classifier.

    Its input is a file, a DataFrame or an array, and columns are matched by name. `imputer` fills gaps in
    new cases where the training table had none. `provenance` gives the study, data set and method that it
    came from, its tuned values, and the versions used. `profile` tells when new cases are unlike its own,
    and `traces` when they are its own.
    """

    def __init__(
        self,
        method: FittedMethod,
        imputer: Any,
        classes: Labels,
        columns: Sequence[str],
        reading: Mapping[str, Any],
        provenance: Mapping[str, Any],
        profile: Profile | None = None,
        traces: Traces | None = None,
    ) -> None:
        self.method, self.imputer, self.classes, self.profile = method, imputer, classes, profile
        self.columns, self.reading, self.provenance, self.traces = columns, reading, provenance, traces

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"<Model: {self.provenance['method']} fitted to {self.provenance['dataset']}>"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> Labels:
        """The labels, as text, in the order of `predict_proba`'s columns."""
        return self.classes

    @property
    def steps(self) -> Sequence[tuple[str, Any]]:
        """The fitted steps, under their keys."""
        return self.method.steps

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file."""
        header = {"labels": self.classes.tolist(), "columns": list(self.columns), "reading": self.reading}
        fitted = {
            "method": self.method,
            "imputer": self.imputer,
            "profile": self.profile,
            "traces": self.traces,
        }
        write_model(Path(path), {**header, "provenance": self.provenance}, fitted)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file. Nothing in it is run."""
        header, fitted = read_model(path)
        labels = np.array(header["labels"])
        method = fitted.get("method") or FittedMethod(
            [(key, step) for key, step in fitted["steps"]], labels, None
        )
        described = header["columns"], header["reading"], header["provenance"]
        return cls(method, fitted["imputer"], labels, *described, fitted.get("profile"), fitted.get("traces"))

    def fit(self, X: Any, y: Any) -> NoReturn:
        """Refused: a score from cross-validating a model that is already fitted would mean nothing."""
        raise UserError("A saved model is not fitted again. To train its method anew, use classlab.method().")

    def predict(self, source: Any, **options: Any) -> Labels:
        """A label for each case."""
        labels: Labels = self.classes[self.answer(self._read(source, options).X).predictions]
        return labels

    def predict_proba(self, source: Any, **options: Any) -> Floats:
        """(n_cases, n_classes) calibrated probabilities."""
        scores = self.answer(self._read(source, options).X).scores
        if self.method.decision is None:  # Format 1 has no calibration, and may have no probabilities.
            return calibrate(scores[:0], np.arange(0), None, scores).probabilities(scores)
        return scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. Labels are compared as text."""
        return float(super().score(X, np.asarray(y).astype(str), sample_weight))

    def label(self, source: Any, segments: bool = False, **options: Any) -> pd.DataFrame:
        """A row a case: `prediction`, a `score_LABEL` for each class, what names it, `line` and `warning`.

        A DataFrame's rows keep their index.
        Windows also get `start` and `end`. With `segments`, a row is a stretch of them that has one label.
        """
        if segments and not self.reading.get("window"):
            raise UserError("Segments are made of windows, and this model cuts none. Remove --segments.")
        cases = self._read(source, options)
        given = self.answer(cases.X)
        columns = {"prediction": self.classes[given.predictions]}
        columns |= {
            f"score_{label}": column for label, column in zip(self.classes, given.scores.T, strict=True)
        }
        table = pd.DataFrame(columns).join(cases.about)
        if isinstance(source, pd.DataFrame) and not (
            cases.draft.is_long or self.reading.get("cases_in_columns")
        ):
            table.index = source.index[table["line"].to_numpy() - 1]
        return cases.timeline.segments(table, self.classes) if segments and cases.timeline else table

    def answer(self, X: Any) -> Answers:
        """For cases that have been read already."""
        if self.imputer is not None and isinstance(X, pd.DataFrame):
            X = self.imputer.transform(X)
        return self.method.answer(X, self.columns)

    def _read(self, source: Any, options: Mapping[str, Any]) -> data.NewCases:
        """What had to be assumed to read the cases is summed up in one `UserWarning`."""
        cases = data.read_new(source, self.reading, self.profile, **options)
        if doubts := [printable(note.text) for note in cases.notes if note.level != "detail"]:
            warnings.warn("\n".join(doubts), stacklevel=3)
        return cases


def imputer_for(X: Any, columns: Sequence[str]) -> Any:
    """None unless `X` is a table with no gaps, whose steps have therefore learnt to fill none."""
    if not isinstance(X, np.ndarray) or X.ndim != 2 or np.isnan(X).any():
        return None
    return encode_step().build().fit(pd.DataFrame(X, columns=list(columns)))


def _load_pyfunc(path: str) -> Model:
    """The hook by which `mlflow.pyfunc` loads a model that version 0.2.0 logged."""
    return Model.load(Path(path))
