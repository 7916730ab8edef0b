"""Small labelled data of each kind. The classes overlap, so that a fault changes some scores."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from classlab.contract import Floats, Gaussians, Labels, Series, Systems

N_CASES = 60
_N_CHANNELS = 4
_CODES = np.arange(N_CASES) % 3

LABELS: Labels = np.array(["oak", "ash", "elm"])[_CODES]
"""Text, and not in order, as users' labels are."""


def _table(random: np.random.Generator) -> Floats:
    return (random.random((N_CASES, 5)) + random.random((3, 5))[_CODES]) / 2


def _frame(random: np.random.Generator) -> pd.DataFrame:
    frame = pd.DataFrame(_table(random), columns=list("abcde"))
    frame.loc[::7, "b"] = np.nan
    return frame.assign(site=pd.Categorical(random.choice(["north", "south", "east"], N_CASES)))


def _series(random: np.random.Generator) -> Floats:
    waves = np.sin(np.arange(40) * random.uniform(0.2, 1.2, (3, _N_CHANNELS, 1))[_CODES])
    series: Floats = waves + random.normal(0, 1.5, waves.shape) + random.normal(0, 0.3, (N_CASES, 1, 1))
    return series


def _gaussians(random: np.random.Generator) -> Gaussians:
    series = _series(random)
    return Gaussians(series.mean(axis=2), np.array([np.cov(case) for case in series]))


def _systems(random: np.random.Generator) -> Systems:
    A = random.normal(size=(3, 2, 2))[_CODES] + random.normal(0, 0.3, (N_CASES, 2, 2))
    A *= 0.8 / np.abs(np.linalg.eigvals(A)).max(axis=1)[:, None, None]
    C = random.normal(size=(3, _N_CHANNELS, 2))[_CODES] + random.normal(0, 0.3, (N_CASES, _N_CHANNELS, 2))
    return Systems(A, np.linalg.qr(C).Q)


def _probabilities(random: np.random.Generator) -> Floats:
    truth = LABELS[:, None, None] == np.unique(LABELS)
    scores: Floats = random.normal(size=(N_CASES, 4, 3)) + truth * np.arange(4)[:, None]
    return softmax(scores, axis=2)


_MAKERS = {
    "any": _table,
    "table": _table,
    "frame": _frame,
    "series": _series,
    "gaussians": _gaussians,
    "systems": _systems,
    "probabilities": _probabilities,
}


def cases(kind: str) -> Any:
    """Cases that go with `LABELS`; None for a kind that a plugin added."""
    return _MAKERS[kind](np.random.default_rng(0)) if kind in _MAKERS else None


def ragged(series: Series) -> list[Floats]:
    """The same series, cut to unequal lengths."""
    return [case[:, : case.shape[1] - index % 7].copy() for index, case in enumerate(series)]
