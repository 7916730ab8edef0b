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
        """A row a case, as `Model.label` gives. A request's row may hold a whole series, as lists."""
        if not isinstance(cases, pd.DataFrame) or cases.empty:
            return self.model.label(cases)
        if not (lists := [name for name in cases if pd.api.types.is_list_like(cases[name].iloc[0])]):
            return self.model.label(cases)
        long = cases.reset_index(drop=True).explode(lists).infer_objects()
        if (reading := self.model.reading)["kind"] != "series":  # MLflow takes columns of words for one row.
            return self.model.label(long.reset_index(drop=True))
        case, time = reading["case"] or "case", reading["time"]
        implied: dict[str, Any] = {case: long.index, time: long.groupby(level=0).cumcount().to_numpy()}
        long = long.assign(**{name: values for name, values in implied.items() if name and name not in long})
        return self.model.label(long.reset_index(drop=True), case=case)


def _load_pyfunc(path: str) -> Served:
    """The hook by which `mlflow.pyfunc` loads a logged model."""
    return Served(Model.load(Path(path)))
