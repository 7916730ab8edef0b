"""A fitted method with all that it needs to label new data."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.exceptions import InconsistentVersionWarning

from classlab import data
from classlab.contract import Labels
from classlab.fit.answers import answers
from classlab.fit.steps import through
from classlab.publish.text import printable
from classlab.store.model_file import read_model, write_model


@dataclass(frozen=True, eq=False)
class Model:
    """What `classlab fit` saves and `classlab.load_model` returns."""

    steps: Sequence[tuple[str, Any]]
    imputer: Any
    """Fills gaps in new cases, where the training table had none and so the steps do not."""
    classes: Labels
    columns: Sequence[str]
    reading: Mapping[str, Any]
    provenance: Mapping[str, Any]
    """The study, data set and method that it came from, its tuned values, and the versions used."""

    def __repr__(self) -> str:
        return f"<Model: {self.provenance['method']} fitted to {self.provenance['dataset']}>"

    def save(self, path: Path) -> None:
        """Write a model file."""
        header = {"labels": self.classes.tolist(), "columns": list(self.columns), "reading": self.reading}
        fitted = {"steps": [list(step) for step in self.steps], "imputer": self.imputer}
        write_model(path, {**header, "provenance": self.provenance}, fitted)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file. Nothing in it is run."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)  # Said once below, not once a tree.
            header, fitted = read_model(path)
        then, now = header["provenance"]["versions"]["scikit-learn"], version("scikit-learn")
        if then.split(".")[:2] != now.split(".")[:2]:
            logging.getLogger("classlab").warning(
                "%s was fitted with scikit-learn %s, and this is %s. To be safe, fit it again.",
                path,
                then,
                now,
            )
        steps = [(key, step) for key, step in fitted["steps"]]
        labels = np.array(header["labels"])
        return cls(
            steps, fitted["imputer"], labels, header["columns"], header["reading"], header["provenance"]
        )

    def predict(self, source: Any, **options: Any) -> Labels:
        """A label for each case of a file, DataFrame or array. Columns are matched by name."""
        return self.label(source, **options)["prediction"].to_numpy(dtype=str)

    def label(self, source: Any, **options: Any) -> pd.DataFrame:
        """A row a case: `prediction`, a `score_LABEL` for each class, what names it, `line` and `warning`.

        What had to be assumed to read the cases is also summed up in one `UserWarning`.
        """
        cases = data.read_new(source, self.reading, **options)
        if doubts := [printable(note.text) for note in cases.notes if note.level != "detail"]:
            warnings.warn("\n".join(doubts), stacklevel=2)
        X = cases.X
        if self.imputer is not None and isinstance(X, pd.DataFrame):
            X = self.imputer.transform(X)
        if self.provenance["takes"] == "frame" and not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=list(self.columns))
        given = answers(self.steps[-1][1], through(self.steps, X), self.classes)
        scores = np.eye(len(self.classes))[given.predictions] if given.scores is None else given.scores
        columns = {"prediction": self.classes[given.predictions]}
        columns |= {f"score_{label}": column for label, column in zip(self.classes, scores.T, strict=True)}
        return pd.DataFrame(columns).join(cases.about)


def _load_pyfunc(path: str) -> Model:
    """The hook by which `mlflow.pyfunc` loads a logged model."""
    return Model.load(Path(path))
