"""One row of the benchmark: the same job done by classlab and by its peers."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


def data_folder() -> Path:
    """Where the public data sets are."""
    return Path(os.environ["CLASSLAB_DATA"]).resolve()


def create(name: str, **parameters: Any) -> Any:
    """`classlab.create`, imported late, since the peers' environment has no classlab."""
    import classlab

    return classlab.create(name, **parameters)


def close(ours: Any, theirs: Any) -> bool:
    """Equal up to rounding."""
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=1e-6, atol=1e-8)


def mostly_equal(ours: Any, theirs: Any) -> bool:
    """The same labels, but for the 1% of cases that rounding or a tie may decide."""
    return np.shape(ours) == np.shape(theirs) and np.mean(np.asarray(ours) == np.asarray(theirs)) >= 0.99


@dataclass(frozen=True)
class Race:
    """Each module in `races/` lists these as `RACES`.

    The peers' environment has no classlab and ours has no peers, so the functions import what they need
    themselves. A contestant takes the inputs, does whatever should not be timed (imports; the fit, in a
    race of predictions) and returns the call to time. That call's result is its answer.
    """

    name: str
    inputs: Callable[[], tuple[Any, ...]]
    """Runs in our environment. Returns NumPy arrays and plain data."""
    ours: Callable[..., Callable[[], Any]]
    peers: Mapping[str, Callable[..., Callable[[], Any]]]
    agree: Callable[[Any, Any], bool] = close
    """Of our answer and a peer's."""
    target: float = 2.0
    """The least ratio of the fastest peer's time to ours."""
    targets: Mapping[str, float] = field(default_factory=dict)
    """Further ratios to reach, against the peers named."""
