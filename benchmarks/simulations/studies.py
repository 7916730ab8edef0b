"""Simulated studies of the cheap learners, each with what its final models truly score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from simulations.learners import LEARNERS
from simulations.populations import Population

from classlab.contract import Dataset, Floats, Integers, Split
from classlab.fit.answers import Answers
from classlab.metrics import METRICS
from classlab.records import Fit
from classlab.splits import default_protocol, splits_of
from classlab.store.stored import Block, Row, StoredMethod, StoredStudy
from classlab.study.protocol import Protocol

BLEND = "ensemble"


@dataclass(frozen=True)
class Simulated:
    """Probabilities on every split, from which the study can be judged by any metric."""

    data: Dataset
    protocol: str
    splits: Sequence[Split]
    probabilities: Mapping[str, Sequence[Floats]]
    fresh: Dataset
    final: Callable[[str], Floats]
    """For the fresh cases, the probabilities of a method that is trained as `fit` would."""

    def truth(self, method: str, metric: str) -> float:
        """What that model scores."""
        p = self.final(method)
        return true_score(metric, self.fresh.codes, Answers(_decided(metric, p, self.data.codes), p))

    def stored(self, metric: str, with_blend: bool = False) -> StoredStudy:
        """As the record would hold it."""
        trained = [self.data.codes[split.train] for split in self.splits]
        fits = {
            name: [Fit(_decided(metric, p, y), p, True) for p, y in zip(by_split, trained, strict=True)]
            for name, by_split in self.probabilities.items()
            if with_blend or name != BLEND
        }
        rows = [Row(name, name, lambda name=name: fits[name]) for name in fits]
        methods = {name: StoredMethod({}, (), name, members=tuple(fits) * (name == BLEND)) for name in fits}
        block = Block("data", len(trained[0]) / len(self.data.y), self.splits, rows, self.protocol)
        return StoredStudy("simulated", metric, 0, {"data": self.data}, methods, [block])


def simulate(
    population: Population, protocol: Protocol | None, seed: int, equals: str | None = None
) -> Simulated:
    """All learners and their mean; or the learner `equals` on each view, which makes equal methods."""
    rng = np.random.default_rng(seed)
    data = population.sample(rng)
    [drawn] = splits_of("data", data, protocol or default_protocol(data), seed)
    splits, Y = drawn.splits, np.eye(len(data.classes))[data.codes]

    def answers(train: Integers, new: Floats) -> dict[str, Floats]:
        if equals:
            views = zip(*(np.hsplit(X, population.n_views) for X in (data.X[train], new)), strict=True)
            found = {f"view{i}": LEARNERS[equals](X, Y[train], part) for i, (X, part) in enumerate(views)}
        else:
            found = {name: learner(data.X[train], Y[train], new) for name, learner in LEARNERS.items()}
            found[BLEND] = np.mean([found[name] for name in ("means", "lda", "7nn")], axis=0)
        return {name: p.astype(np.float32) for name, p in found.items()}

    by_split = [answers(split.train, data.X[split.test]) for split in splits]
    probabilities = {name: [one[name] for one in by_split] for name in by_split[0]}
    fresh = data if equals else population.fresh(rng)
    finals = cache(lambda: answers(np.arange(data.n_train or len(Y)), fresh.X))
    return Simulated(data, drawn.kind, splits, probabilities, fresh, lambda method: finals()[method])


def _decided(metric: str, probabilities: Floats, trained: Integers) -> Integers:
    sizes = np.bincount(trained, minlength=probabilities.shape[1]) + 1
    power = {"likeliest": 0.0, "tuned": 0.5, "equal_priors": 1.0}[METRICS[metric].decision]
    return (probabilities / sizes**power).argmax(axis=1).astype(np.int16)


def true_score(metric: str, truth: Integers, answers: Answers) -> float:
    """Of a model's answers for fresh cases."""
    if METRICS[metric].needs == "probabilities":
        return METRICS[metric].of_scores(truth, answers.scores)
    return float(METRICS[metric].of_predictions(truth, answers.predictions, answers.scores.shape[1]))
