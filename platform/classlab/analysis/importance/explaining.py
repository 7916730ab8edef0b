"""Puts the same questions to a method's fit on each split, and sums up the answers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from classlab.analysis.design import Design
from classlab.analysis.importance import effects, shuffling
from classlab.analysis.importance.bundles import Bundle
from classlab.analysis.inference import Estimate
from classlab.contract import Floats, Split, take
from classlab.data.profile import numbers
from classlab.store.stored import Explanation

_SHUFFLED_CASES, _MOST_SHUFFLES = 3000, 10
_MOST_EFFECTS, _MOST_CONTRASTED = 6, 200


@dataclass(frozen=True, eq=False)
class Findings:
    """Of one fit, on its test cases."""

    own: Floats
    """(n_cases, n_classes) probabilities."""
    rises: Floats
    """(n_bundles, n_cases), in the Brier score."""
    totals: Sequence[Floats]
    """See `Bins.totals`."""
    log_odds_ratios: Floats | None


@dataclass(frozen=True, eq=False)
class Inquiry:
    """The splits to refit on, and what to shuffle in their test cases."""

    design: Design
    bundles: Sequence[Bundle]
    positive: str | None = None

    @property
    def n_shuffles(self) -> int:
        """Many cases need few. Series cost more, and each shuffle changes many of their values."""
        wanted = min(_MOST_SHUFFLES, math.ceil(_SHUFFLED_CASES / len(self.design.cases)))
        return math.ceil(wanted / 4) if self.design.data.kind == "series" else wanted

    @cached_property
    def _values(self) -> Floats:
        return numbers(self.design.data.X)

    @cached_property
    def _bins(self) -> list[effects.Bins]:
        """Of each bundle's leading column. Bundles of columns come first."""
        leads = [int(bundle.columns[0]) for bundle in self.bundles if bundle.kind == "column"]
        return [effects.Bins.of(self.design.data.X, self._values[:, lead], lead) for lead in leads]

    @cached_property
    def _contrasts(self) -> list[tuple[str, effects.Contrast]]:
        named = [bundle for bundle in self.bundles if bundle.kind == "column"]
        members = [(k, b.names[k], int(b.columns[k])) for b in named for k in range(len(b.names))]
        return [
            (name, contrast)
            for _, name, column in sorted(members, key=lambda member: member[0])[:_MOST_CONTRASTED]
            for contrast in effects.contrasts(self.design.data.X, self._values[:, column], column)
        ]

    @property
    def _reference(self) -> int:
        """The class that odds are set against: the negative one, or the commonest."""
        data = self.design.data
        if self.positive is None:
            return int(np.bincount(data.codes).argmax())
        return int((data.classes != self.positive).argmax())

    def examine(self, predict: shuffling.Predict, split: Split, is_linear: bool) -> Findings:
        """`predict` was fitted to the split's training side. Donors are test cases too, and so new to it."""
        data = self.design.data
        X, truth = take(data.X, split.test), data.codes[split.test]
        own, random = predict(X), np.random.default_rng(int(split.key, 16))
        donors = shuffling.draw_donors(len(truth), self.n_shuffles, random)
        loss, rises, totals = shuffling.brier(own, truth), [], []
        for index, probabilities in enumerate(shuffling.shuffled(predict, X, own, self.bundles, donors)):
            rises.append((shuffling.brier(probabilities, truth) - loss).mean(axis=0))
            if index < len(self._bins):
                totals.append(self._bins[index].totals(split.test[donors], probabilities, own))
        changes = [contrast for _, contrast in self._contrasts] if is_linear else []
        ratios = effects.log_odds_ratios(predict, X, own, changes, self._reference) if changes else None
        return Findings(own, np.array(rises).round(12), totals, ratios)

    def explanation(self, findings: Sequence[Findings]) -> Explanation:
        """From the findings on each split, in order."""
        design, own = self.design, np.concatenate([found.own for found in findings])
        estimates = [
            shuffling.importance(rises, design.units, is_crossed=len(findings) > 1)
            for rises in np.hstack([found.rises for found in findings])
        ]
        ranked = sorted(range(len(estimates)), key=lambda index: -estimates[index].value)
        rows = [
            {"kind": self.bundles[i].kind, "names": self.bundles[i].names, "span": self.bundles[i].span}
            | dict(zip(("importance", "low", "high"), _figures(estimates[i]), strict=True))
            for i in ranked
        ]
        leading = [i for i in ranked if i < len(self._bins) and estimates[i].value > 0][:_MOST_EFFECTS]
        return Explanation(
            importances=rows,
            effects=[self._effect(index, findings, own.mean(axis=0)) for index in leading],
            odds_ratios=list(self._odds_ratios(findings)),
            brier=float(shuffling.brier(own, design.truth).mean()),
            n_cases=design.n_tested,
        )

    def _effect(self, index: int, findings: Sequence[Findings], mean: Floats) -> dict[str, Any]:
        totals = np.sum([found.totals[index] for found in findings], axis=0)
        seen = np.flatnonzero(totals[:, 0]).tolist()
        return {
            "names": self.bundles[index].names,
            "values": [self._bins[index].marks[place] for place in seen],
            "probabilities": (mean + totals[seen, 1:] / totals[seen, :1]).clip(0, 1).tolist(),
        }

    def _odds_ratios(self, findings: Sequence[Findings]) -> Iterator[dict[str, Any]]:
        """The splits' geometric mean. Each leaves out some cases, so their spread is a jackknife's."""
        by_split = [found.log_odds_ratios for found in findings if found.log_odds_ratios is not None]
        if len(by_split) < len(findings):
            return
        logs, block, classes = np.array(by_split), self.design.block, self.design.data.classes
        odds = np.mean([len(split.train) / len(split.test) for split in block.splits])
        is_jackknife = len(logs) > 1 and block.protocol != "forward"
        means, errors = logs.mean(axis=0), logs.std(axis=0) * np.sqrt(odds if is_jackknife else np.nan)
        for change, label in np.argwhere(abs(means) > 1e-9).tolist():
            estimate = Estimate(means[change, label], errors[change, label], max(1, len(logs) - 1))
            name, contrast = self._contrasts[change]
            figures = np.exp(np.clip(_figures(estimate), -700, 700)).tolist()
            yield {
                "feature": name,
                "change": contrast.text,
                "label": str(classes[label]),
                "against": str(classes[self._reference]),
            } | dict(zip(("odds_ratio", "low", "high"), figures, strict=True))


def _figures(estimate: Estimate) -> tuple[float, float, float]:
    return estimate.value, *estimate.interval()
