"""When each window of some new recordings was taken, and the stretches of one label that they make."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from classlab.contract import Floats, Integers, Labels
from classlab.data.clock import Clock
from classlab.data.draft import Draft


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each field but the last two has an entry for each window."""

    recordings: Labels
    """The name of its recording. Where a clock starts again, the later ones are `NAME (2)` and so on."""
    stretches: Integers
    """Equal for windows with no gap between them."""
    spans: Floats
    """(n, 2): the second at which it starts, and that at which it is over. Steps, where there is no time."""
    truth: Labels
    """The label that all its rows have; empty if they have none, or several."""
    groups: Labels | None
    clock: Clock
    is_timed: bool

    @classmethod
    def of(cls, draft: Draft) -> Self | None:
        """None unless the cases are windows."""
        if (cuts := draft.cuts) is None:
            return None
        assert draft.names is not None
        names = pd.Series([name.rpartition("[")[0] for name in draft.names])
        nth = pd.Series(draft.origin).groupby(names).rank(method="dense").astype(int)
        recordings = names.where(nth == 1, names + " (" + nth.astype(str) + ")").to_numpy(str)
        labels = draft.table.text(draft.reading.target if draft.is_long else "y")
        changes = np.cumsum(np.diff(labels.codes, prepend=0) != 0)
        is_pure = changes[draft.rows] == changes[cuts.last_rows]
        truth = np.array([*labels.values, ""])[np.where(is_pure, labels.codes[draft.rows], -1)]
        groups = draft.cases.text(draft.reading.group).texts() if draft.reading.group else None
        is_timed = draft.times is not None or bool(draft.reading.rate)
        return cls(recordings, cuts.stretches, cuts.spans, truth, groups, draft.clock, is_timed)

    def frame(self) -> pd.DataFrame:
        """`recording`, `start` and `end` in the time column's own units, and the true `label`."""
        return pd.DataFrame({"recording": self.recordings, **self.ends(self.spans), "label": self.truth})

    def ends(self, spans: Floats) -> dict[str, Any]:
        """The columns `start` and `end`."""
        start, end = self.clock.written(spans.ravel()).reshape(-1, 2).T
        return {"start": start, "end": end}

    def runs(self, labels: Labels) -> tuple[Integers, Floats]:
        """The first window and the span of each run of one label. Runs meet halfway between their windows."""
        goes_on = self.stretches[1:] == self.stretches[:-1]
        firsts = np.flatnonzero(np.append(True, ~goes_on | (labels[1:] != labels[:-1])))
        starts, ends = self.spans.T.copy()
        starts[1:][goes_on] = ends[:-1][goes_on] = ((starts[1:] + ends[:-1]) / 2)[goes_on]
        return firsts, np.column_stack([starts[firsts], ends[np.append(firsts[1:], len(labels)) - 1]])

    def smoothed(self, codes: Integers, scores: Floats, reach: int) -> Integers:
        """The commonest class among each window and `reach` on either side; of equals, the likeliest."""
        windows, stretches = np.arange(len(codes)), self.stretches
        low = np.maximum(windows - reach, stretches.searchsorted(stretches))
        high = np.minimum(windows + reach + 1, stretches.searchsorted(stretches, "right"))
        shares = pd.DataFrame(scores).rank(axis=1, pct=True).to_numpy() if scores.min() < 0 else scores
        votes = np.eye(scores.shape[1])[codes] + np.nan_to_num(shares / shares.max()) / (4 * reach + 2)
        totals = np.vstack([0 * votes[0], votes.cumsum(axis=0)])
        winners: Integers = (totals[high] - totals[low]).argmax(axis=1)
        return winners

    def segments(self, windows: pd.DataFrame, classes: Labels) -> pd.DataFrame:
        """From `predict`'s row for each window, one for each stretch of one label, with its mean scores."""
        scores = windows[[f"score_{label}" for label in classes]]
        strides = np.diff(self.spans[:, 0])[np.diff(self.stretches) == 0]
        length = np.median(np.diff(self.spans))
        reach = max(1, round(length / np.median(strides))) if strides.any() else 1
        codes = pd.Index(classes).get_indexer(pd.Index(windows["prediction"]))
        labels = classes[self.smoothed(codes, scores.to_numpy(), reach)]
        firsts, spans = self.runs(labels)
        run = firsts.searchsorted(np.arange(len(labels)), "right") - 1
        doubts = (
            windows["warning"].groupby(run).agg(lambda texts: "; ".join(dict.fromkeys(filter(None, texts))))
        )
        return pd.DataFrame(
            {"prediction": labels[firsts], **scores.groupby(run).mean(), "case": self.recordings[firsts]}
            | {"line": windows["line"].to_numpy()[firsts], "warning": doubts, **self.ends(spans)}
            | {"n_windows": np.bincount(run)}
        )
