"""A saved model as `mlflow.pyfunc` loads and serves it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from classlab.model import Model


@dataclass(frozen=True)
class Served:
    """Answers a request with the table that `classlab predict` writes."""

    model: Model

    def predict(self, cases: Any) -> pd.DataFrame:
        """A row a case: its `prediction`, and a `score_LABEL` for each class."""
        if isinstance(cases, pd.DataFrame) and len(cases) and pd.api.types.is_list_like(cases.iloc[0, 0]):
            cases = self._long(cases)
        return self.model.label(cases)

    def _long(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A row of lists becomes rows: a series' time steps, or a table that MLflow took for one case."""
        reading, frame = self.model.reading, frame.reset_index(drop=True)
        lists = [name for name in frame if pd.api.types.is_list_like(frame[name].iloc[0])]
        frame = frame.explode(lists).infer_objects()
        if reading["kind"] == "series":
            steps = frame.groupby(level=0).cumcount().to_numpy()
            for name, values in ((reading["case"], frame.index), (reading["time"], steps)):
                if name and name not in frame:
                    frame[name] = values
        return frame.reset_index(drop=True)


def _load_pyfunc(path: str) -> Served:
    """The hook by which `mlflow.pyfunc` loads a logged model."""
    return Served(Model.load(Path(path)))
