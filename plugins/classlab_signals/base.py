"""What the steps from series to series share."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from classlab.contract import Facts, Floats, Series, Transformer


def by_length(X: Series, function: Callable[[Floats], Floats]) -> Series:
    """Apply a function of (n_cases, n_channels, n_times) to the cases of each length together."""
    if not isinstance(X, list):
        return function(X)
    positions = defaultdict(list)
    for position, case in enumerate(X):
        positions[case.shape[1]].append(position)
    results: dict[int, Floats] = {}
    for same in positions.values():
        results.update(zip(same, function(np.array([X[position] for position in same])), strict=True))
    cases = [results[position] for position in range(len(X))]
    return np.array(cases) if len({case.shape for case in cases}) == 1 else cases


class SignalStep(Transformer):
    """Write `_map`, from (n_cases, n_channels, n_times) to the like. The channels keep their names."""

    @property
    def facts(self) -> Facts:
        return Facts(takes="series", gives="series", learns=False)

    def _transform(self, X: Series) -> Series:
        return by_length(X, self._map)

    def _map(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _feature_names(self, names: list[str]) -> list[str]:
        return names


def lacks_rate(step: str, unit: str) -> str:
    """The refusal of a step that was given hertz, for data whose rate is not known."""
    return (
        f"{step} is given {unit} in Hz, but its series have no one known rate. Add --rate HZ, or set its "
        "data_rate."
    )
