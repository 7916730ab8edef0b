"""Track features against the pandas and scikit-learn pipeline that a user would write."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from race import Race, close, create

CATEGORIES = ["side", "model", "type", "task"]


def reports(tracks: int) -> tuple[Any, ...]:
    from classlab.registry import find

    cells = find("track_simulator", "reader").load()(tracks=tracks).generate().cells
    return ({name: cells[name].to_list() for name in cells.columns.drop(["track", "group"])},)


def ours() -> Any:

    return create("track_features")


class Script:
    """The same features, in another order."""

    def fit(self, frame: Any) -> Any:
        from sklearn.preprocessing import OneHotEncoder, StandardScaler

        points = self.points(frame)
        self.centre, self.spread = points.mean(axis=0), np.sqrt(points.var(axis=0).sum() / 2)
        self.scaler = StandardScaler().fit(frame[["altitude", "speed"]].to_numpy())
        self.encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(frame[CATEGORIES])
        return self

    def points(self, frame: Any) -> Any:
        east, north = np.radians(frame["longitude"].to_numpy()), np.radians(frame["latitude"].to_numpy())
        return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])

    def transform(self, frame: Any) -> Any:
        heading = np.radians(frame["heading"].to_numpy())
        numbers = self.scaler.transform(frame[["altitude", "speed"]].to_numpy())
        filled = np.nan_to_num(np.column_stack([np.sin(heading), np.cos(heading), numbers]))
        points = (self.points(frame) - self.centre) / self.spread
        return np.hstack(
            [points, filled, np.isnan(numbers[:, :1]), self.encoder.transform(frame[CATEGORIES])]
        )


def contestant(make: Callable[[], Any], n_new: int | None, columns: dict[str, Any]) -> Callable[[], Any]:
    import pandas as pd

    frame, step = pd.DataFrame(columns).astype(dict.fromkeys(CATEGORIES, "category")), make()
    if n_new is None:
        return lambda: step.fit(frame).transform(frame)
    step.fit(frame)
    new = frame.iloc[:n_new]
    return lambda: step.transform(new)


def same_features(ours: Any, theirs: Any) -> bool:
    return close(np.sort(ours, axis=1), np.sort(theirs, axis=1))


RACES = [
    Race(
        f"track_features, {40 * tracks:,} reports: {work}",
        partial(reports, tracks),
        partial(contestant, ours, n_new),
        {"scikit-learn script": partial(contestant, Script, n_new)},
        same_features,
    )
    for tracks in (20, 2500)
    for work, n_new in (("fit and transform", None), ("transform 1", 1), ("transform all", 40 * tracks))
]
